import type { AccessEntry, AuditConfig, Binding } from "./types";

/** A policy at one moment. It is replaced, never changed. */
export interface Revision {
  etag: string;
  bindings: Binding[];
  auditConfigs: AuditConfig[];
  otherFields: Record<string, unknown>;
  /** A dataset's authorized views, routines and datasets. */
  authorizations: AccessEntry[];
}

export interface Resource {
  /** The full resource name, with the project's ID and a service account's address. */
  name: string;
  service: string;
  path: string;
  /** Full name of the parent, where the resource's own name does not show it. */
  parent?: string;
  /** A project's number, or a service account's unique ID. */
  number?: string;
  /** An organization's domain. */
  domain?: string;
  bucket?: { uniformAccess: boolean; publicAccessPrevention: boolean };
  generation: number;
  current: Revision;
  previous?: Revision;
}

export const MANAGER = "//cloudresourcemanager.googleapis.com/";
export const NEVER_WRITTEN = "ACAB";

/** The services that a relative name is taken to belong to. */
const RELATIVE_NAMES: [RegExp, string][] = [
  [/^(projects|folders|organizations)\/[^/]+$/, "cloudresourcemanager"],
  [/^billingAccounts\/[^/]+$/, "cloudbilling"],
  [/^projects\/[^/]+\/serviceAccounts\//, "iam"],
  [/^projects\/[^/]+\/(topics|subscriptions)\//, "pubsub"],
  [/^projects\/[^/]+\/datasets\//, "bigquery"],
  [/^projects\/[^/]+\/(locations\/[^/]+\/)?secrets\//, "secretmanager"],
  [/^projects\/[^/]+\/locations\/[^/]+\/keyRings\//, "cloudkms"],
];

/** The service and region in a host such as `run.googleapis.com`, `eu-run.googleapis.com` or `run.eu.rep.googleapis.com`. */
export function parseHost(host: string): { service: string; region: string | undefined } {
  const [first = "", second, third] = host.split(".");
  const dash = first.lastIndexOf("-");
  return {
    service: first.slice(dash + 1),
    region: third === "rep" ? second : dash > 0 ? first.slice(0, dash) : undefined,
  };
}

function splitName(name: string): [service: string, path: string] {
  if (name.startsWith("gs://")) return ["storage", `projects/_/buckets/${name.slice("gs://".length)}`];
  const [, host, path] = /^\/\/([^/]+)\/(.+)$/.exec(name) ?? [];
  if (host && path) return [parseHost(host).service, path];
  const service = RELATIVE_NAMES.find(([pattern]) => pattern.test(name))?.[1];
  if (!service) throw new Error(`Give "${name}" as a full resource name: //SERVICE.googleapis.com/PATH.`);
  return [service, name];
}

function metagenerationEtag(generation: number): string {
  const bytes = [0x08];
  let rest = generation;
  for (; rest >= 0x80; rest >>>= 7) bytes.push((rest & 0x7f) | 0x80);
  return Buffer.from([...bytes, rest]).toString("base64");
}

/** Whether the service could have issued an etag. */
export function isWellFormedEtag(service: string, etag: string): boolean {
  return service === "storage"
    ? /^C[A-P][\w+/=-]{2,}$/.test(etag)
    : etag === NEVER_WRITTEN || /^Bw[\w+/-]{9}=$/.test(etag);
}

export function projectIn(path: string): string | undefined {
  return /^projects\/(?![_-]\/)([^/]+)/.exec(path)?.[1];
}

/** Every resource, under one name however it is spelt. */
export class GoogleStore {
  readonly resources = new Map<string, Resource>();
  readonly projectIds = new Map<string, string>();
  /** Paths of service accounts, by address and by unique ID. */
  readonly accountPaths = new Map<string, string>();
  /** Accounts' own capitals, by lower-case member. */
  readonly spellings = new Map<string, string>();
  private writes = 0;

  fullName(service: string, path: string): string {
    let canonical = path.replace(/^projects\/(\d+)(?=\/|$)/, (all, number: string) => {
      return this.projectIds.has(number) ? `projects/${this.projectIds.get(number)}` : all;
    });
    const [, project, account] =
      (service === "iam" && /^projects\/([^/]+)\/serviceAccounts\/([^/]+)$/.exec(canonical)) || [];
    const known = account && this.accountPaths.get(account.toLowerCase());
    if (known && (project === "-" || project === projectIn(known))) canonical = known;
    if (service === "storage") canonical = canonical.replace(/(\/managedFolders\/.*[^/])$/, "$1/");
    return `//${service}.googleapis.com/${canonical}`;
  }

  find(name: string): Resource | undefined {
    return this.resources.get(name) ?? this.resources.get(this.fullName(...splitName(name)));
  }

  ensure(name: string): Resource {
    const found = this.find(name);
    if (found) return found;
    const fullName = this.fullName(...splitName(name));
    const [service, path] = splitName(fullName);
    const etag = service === "storage" ? metagenerationEtag(0) : NEVER_WRITTEN;
    const current = { etag, bindings: [], auditConfigs: [], otherFields: {}, authorizations: [] };
    const resource = { name: fullName, service, path, generation: 0, current };
    this.resources.set(fullName, resource);
    return resource;
  }

  /** Stores a new revision, with a new etag even if nothing changed. */
  write(resource: Resource, change: Partial<Revision>): void {
    const serial = Buffer.from([7, 6, 0, 0, 0, 0, 0, 0]);
    serial.writeUIntBE(++this.writes, 2, 6);
    resource.generation += 1;
    resource.previous = resource.current;
    const etag = resource.service === "storage" ? metagenerationEtag(resource.generation) : serial.toString("base64");
    resource.current = { ...resource.current, ...change, etag };
  }

  /** The resource, then everything that it inherits from. */
  lineage(resource: Resource): Resource[] {
    const lineage: Resource[] = [];
    for (let next: Resource | undefined = resource; next && !lineage.includes(next); next = this.parentOf(next)) {
      lineage.push(next);
    }
    return lineage;
  }

  private parentOf({ name, parent, path, service }: Resource): Resource | undefined {
    if (parent || service === "cloudresourcemanager") return this.resources.get(parent ?? "");
    for (let end = name.lastIndexOf("/"); end > 1; end = name.lastIndexOf("/", end - 1)) {
      const enclosing = this.resources.get(name.slice(0, end));
      if (enclosing) return enclosing;
    }
    return this.resources.get(MANAGER + path.split("/", 2).join("/"));
  }
}
