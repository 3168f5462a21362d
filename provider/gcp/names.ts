// Turns each form of `resource` into a kind and a path. A host only ever comes from the table of kinds.
import { Refusal } from "../errors";
import { containerOf, isBucket, KINDS, type Kind } from "./kinds";

export interface Resource {
  readonly kind: Kind;
  /** The relative name, not escaped. */
  readonly path: string;
}

const MAX_NAME_LENGTH = 2048;
const FORMS = "projects/ID, gs://BUCKET or //SERVICE.googleapis.com/NAME";
const SERVICE_ALIASES: Readonly<Record<string, string>> = { bigtable: "bigtableadmin" };

/** What the segment after a collection must look like. A location may become part of a host. */
const SEGMENTS: Readonly<Record<string, readonly [RegExp, string]>> = {
  projects: [/^([a-z0-9][a-z0-9.-]*:)?[a-z0-9][a-z0-9-]*$/, "a project's ID or number"],
  folders: [/^[1-9]\d*$/, "a folder's number"],
  organizations: [/^[1-9]\d*$/, "an organization's number"],
  billingAccounts: [/^[0-9A-Z-]+$/, "a billing account's ID, in capitals"],
  locations: [/^[a-zA-Z0-9-]+$/, "a location"],
  buckets: [/^[a-z0-9][a-z0-9._-]*$/, "a bucket's name"],
  serviceAccounts: [/^(\d+|[^@]+@[^@]+)$/, "a service account's e-mail address or unique ID"],
};

/** Throws a `Refusal` that says what to write instead. */
export function parseName(written: string): Resource {
  const name = written.trim();
  if (name.length > MAX_NAME_LENGTH) throw refusal(`is longer than ${MAX_NAME_LENGTH} characters`);
  if (/^[\w-]+:[\w/]+:\w+$/.test(name)) throw unsupportedObject(name);
  const [, host, path = ""] = /^(?:\/\/([^/]*)\/)?(.*)$/s.exec(expandStorageName(name)) ?? [];
  const kinds = host === undefined ? KINDS.filter((kind) => isRelativeName(kind, path)) : kindsAt(host, name);
  const segments = path.replace(/\/$/, "").split("/");
  const found = kinds.flatMap((kind) => match(kind, segments) ?? []);
  const [resource] = found;

  if (found.length > 1)
    throw refusal(`${quoted(name)} could be several things. Write one of: ${found.map(fullName).join(", ")}`);
  if (!resource && host !== undefined)
    throw refusal(`${quoted(name)} is no kind with a policy. ${host} has: ${kinds.map((k) => k.pattern).join(", ")}`);
  if (!resource) throw refusal(`${quoted(name)} is not a resource name. Write ${suggestionFor(name)}`);
  return checked(resource, path.endsWith("/"));
}

export function fullName({ kind, path }: Resource): string {
  return `//${kind.service}.googleapis.com/${path}`;
}

/** The shortest form that names the resource and nothing else. */
export function labelOf(resource: Resource): string {
  const { kind, path } = resource;
  if (isBucket(kind)) return `gs://${bucketOf(resource)}`;
  const segments = path.split("/");
  const shared = KINDS.some((other) => other !== kind && isRelativeName(other, path) && match(other, segments));
  return shared || !isRelativeName(kind, path) ? fullName(resource) : path;
}

/** The ID or number of the project that a name holds, if it holds one. */
export function projectOf({ path }: Resource): string | undefined {
  return /^projects\/([^/_-][^/]*)/.exec(path)?.[1];
}

export function bucketOf({ kind, path }: Resource): string | undefined {
  return kind.service === "storage" ? path.split("/")[3] : undefined;
}

export function isServiceAccount({ kind }: Resource): boolean {
  return kind.collection === "serviceAccounts";
}

/** The project that a service account's address names, or Google's wildcard. */
export function projectOfAccount(email: string): string {
  const [, app, project] = /^(?:([a-z0-9-]+)@appspot|[^@]+@([a-z0-9-]+)\.iam)\.gserviceaccount\.com$/.exec(email) ?? [];
  return app ?? project ?? "-";
}

function expandStorageName(name: string): string {
  const [, bucket, rest] = /^(?:gs:\/\/|b\/)([^/]*)\/?(.*)$/s.exec(name) ?? [];
  if (bucket === undefined) return name;
  const full = `//storage.googleapis.com/projects/_/buckets/${bucket}`;
  if (!rest) return full;
  throw refusal(`${quoted(name)} is not a bucket. Write ${full}/managedFolders/NAME or ${full}/objects/NAME`);
}

function kindsAt(host: string, name: string): Kind[] {
  const service = /^([a-z]+)\.googleapis\.com$/.exec(host)?.[1] ?? "";
  const kinds = KINDS.filter((kind) => kind.service === (SERVICE_ALIASES[service] ?? service));
  if (kinds.length) return kinds;
  throw refusal(`${quoted(name)} names no Google service that has policies. See docs/google-kinds.md`);
}

/** Identity-Aware Proxy's pattern fits any path in a project, so a relative name has to show that it is meant. */
function isRelativeName(kind: Kind, path: string): boolean {
  return kind.service !== "iap" || /^projects\/[^/]+\/iap_(web|tunnel)(\/|$)/.test(path);
}

/** Takes the fixed segments from the pattern, since versions of one API differ in their case. */
function match(kind: Kind, segments: readonly string[]): Resource | undefined {
  const pattern = kind.segments;
  if (pattern.at(-1) === "**" ? segments.length < pattern.length : segments.length !== pattern.length) return undefined;
  const path = segments.map((segment, index) => (pattern[index]?.startsWith("*") === false ? pattern[index] : segment));
  const fits = path.every((segment, index) => segment?.toLowerCase() === segments[index]?.toLowerCase());
  return fits ? { kind, path: path.join("/") } : undefined;
}

function checked(resource: Resource, endsInSlash: boolean): Resource {
  const { kind, path } = resource;
  const segments = path.split("/");
  const pattern = kind.segments;
  const last = segments.at(-1) ?? "";
  segments.forEach((segment, index) => {
    if (pattern[index]?.startsWith("*") === false) return;
    if (segment === "-" && index === 1 && isServiceAccount(resource)) return;
    const isFreeText = kind.service === "storage" && index > 3;
    const unusable = isFreeText ? /^\.{0,2}$|[\p{Cc}\p{Cs}]/u : /^(\.{0,2}|-)$|[\s\p{C}*?#\\{}]/u;
    const [form, meaning = "a usable part of a name"] = ruleFor(kind, pattern[index - 1] ?? "", index) ?? [];
    if (unusable.test(segment) || form?.test(segment) === false)
      throw refusal(`${quoted(segment)} in ${quoted(path)} is not ${meaning}`);
  });

  // These APIs also answer to a numeric ID, which would make one resource look like two.
  const hasNumericAlias = ["compute", "dns"].includes(kind.service) && kind.collection !== "licenseCodes";
  if (hasNumericAlias && projectOf(resource) && /^\d+$/.test(last))
    throw refusal(`${quoted(path)} ends in a numeric ID. Write the resource's name there`);
  if (isServiceAccount(resource) && last.includes("@")) return serviceAccount(resource, last.toLowerCase());
  const keepsSlash = kind.collection === "managedFolders" || (kind.dialect === "storage-object" && endsInSlash);
  return keepsSlash ? { kind, path: `${path}/` } : resource;
}

function ruleFor(kind: Kind, collection: string, index: number): readonly [RegExp, string] | undefined {
  // Apigee's organizations, Dataform's folders and Logging's buckets are other things by the same names.
  if (collection === "buckets" && kind.service !== "storage") return undefined;
  if (collection === "folders" && index > 1) return undefined;
  if (collection === "organizations" && !containerOf(kind)) return undefined;
  return SEGMENTS[collection];
}

/** Through its own project, a missing account answers 404. Through the wildcard it looks like a denial. */
function serviceAccount(resource: Resource, email: string): Resource {
  const [written, own] = [projectOf(resource), projectOfAccount(email)];
  const path = `projects/${own}/serviceAccounts/${email}`;
  if (written && own !== "-" && written !== own && !/^\d+$/.test(written))
    throw refusal(`${email} is not in project ${written}. Write ${path}`);
  return { kind: resource.kind, path };
}

function suggestionFor(name: string): string {
  const link = /^https:\/\/(?:www\.googleapis\.com\/(\w+)|(\w+)\.googleapis\.com(?:\/\2)?)\/(?:v\d\w*|beta)\/(\S+)$/;
  const [, first, second, path] = link.exec(name) ?? [];
  if (path) return path.startsWith("b/") ? `gs://${path.slice(2)}` : `//${first ?? second}.googleapis.com/${path}`;
  if (/^[\w.-]+@[\w.-]+$/.test(name)) return `projects/-/serviceAccounts/${name}`;
  if (/^\d+$/.test(name)) return `projects/${name}, folders/${name} or organizations/${name}`;
  return /^[\w.-]+$/.test(name) ? `projects/${name} or gs://${name}` : FORMS;
}

/** The program sends a type token for an object that it cannot name. */
function unsupportedObject(token: string): Refusal {
  const [, module = "", type = ""] = /^gcp:([a-z]+)[^:]*:(\w+)$/.exec(token.toLowerCase()) ?? [];
  const alike = KINDS.filter(({ collection }) => type && singular(collection.toLowerCase()) === type);
  const inModule = alike.filter(({ service }) => service.includes(module) || module.includes(service));
  const names = (inModule.length ? inModule : alike).map((kind) => fullName({ kind, path: kind.pattern }));
  const form = names.length ? `${names.join(" or ")}, with each * filled in` : `${FORMS} (see docs/google-kinds.md)`;
  return refusal(`the name of a ${token} cannot be taken from the object. Write ${form}`);
}

function singular(collection: string): string {
  return collection.replace(/ies$/, "y").replace(/s$/, "");
}

function quoted(text: string): string {
  return JSON.stringify(text);
}

function refusal(problem: string): Refusal {
  return new Refusal(`resource: ${problem}`);
}
