import { createHash } from "node:crypto";
import { fromAccess, memberFor, toAccess } from "./access";
import { conditionKey, foldCase, hasConditions, storedForm } from "./bindings";
import { GoogleStore, projectIn } from "./store";
import type { Resource } from "./store";
import type {
  AccessEntry,
  Binding,
  BucketSeed,
  Condition,
  DatasetSeed,
  FolderSeed,
  GoogleSettings,
  PolicySeed,
  PolicyState,
  ProjectSeed,
} from "./types";

function legacyBucketBindings(project: string, uniformAccess: boolean): Binding[] {
  return (uniformAccess ? ["Bucket", "Object"] : ["Bucket"]).flatMap((scope) => [
    { role: `roles/storage.legacy${scope}Owner`, members: [`projectEditor:${project}`, `projectOwner:${project}`] },
    { role: `roles/storage.legacy${scope}Reader`, members: [`projectViewer:${project}`] },
  ]);
}

function prefixed(collection: string, id: string | number): string {
  return String(id).startsWith(`${collection}/`) ? String(id) : `${collection}/${id}`;
}

/**
 * Google Cloud. Its methods act at once, skip Google's rules, move etags, and leave no entry in the request log.
 *
 * A resource is named by its full resource name, as `gs://bucket`, or by the relative name of a project, folder,
 * organization, billing account, service account, topic, subscription, secret, key ring, key, dataset or table.
 * Each `put` creates a resource or replaces its policy, creates missing parents, and returns the full resource name.
 */
export class GoogleCloud {
  /** Whom the token in `env` belongs to. */
  readonly defaultCaller = "serviceAccount:ci@example-ci.iam.gserviceaccount.com";
  readonly settings: GoogleSettings = {
    enforcePermissions: false,
    allowedDomains: undefined,
    refuseUninvitedOwners: false,
    requireOwner: false,
    disabledApis: [],
    missingAccounts: [],
    missingRoles: [],
  };
  /** @internal */
  readonly store = new GoogleStore();
  /** Members, by token. @internal */
  readonly tokens = new Map<string, string>();
  /** @internal */
  readonly roles = new Map<string, string[]>();
  /** @internal */
  readonly groups = new Map<string, string[]>();
  private serial = 0;

  /** @internal */
  constructor(readonly now: () => number) {
    this.tokenFor(this.defaultCaller);
  }

  /** The `domain` defaults to `example.com`. */
  putOrganization(id: string | number, seed: PolicySeed & { domain?: string } = {}): string {
    const organization = this.seed(prefixed("organizations", id), seed);
    organization.domain = seed.domain ?? organization.domain;
    return organization.name;
  }

  putFolder(id: string | number, seed: FolderSeed = {}): string {
    return this.seed(prefixed("folders", id), seed, seed.parent).name;
  }

  putProject(id: string, seed: ProjectSeed = {}): string {
    const project = this.seed(prefixed("projects", id), seed, seed.parent);
    if (seed.number !== undefined) this.numberProject(project, String(seed.number));
    return project.name;
  }

  putBucket(name: string, seed: BucketSeed = {}): string {
    const { project = "example-project", defaultBindings = true } = seed;
    const { uniformAccess = true, publicAccessPrevention = false } = seed;
    const bindings = [
      ...(defaultBindings ? legacyBucketBindings(project, uniformAccess) : []),
      ...(seed.bindings ?? []),
    ];
    const bucket = this.seed(`gs://${name.replace("gs://", "")}`, { ...seed, bindings }, `projects/${project}`);
    bucket.bucket = { uniformAccess, publicAccessPrevention };
    return bucket.name;
  }

  /** Takes `projects/PROJECT/datasets/DATASET`. */
  putDataset(name: string, seed: DatasetSeed = {}): string {
    const { bindings, authorizations } = fromAccess(
      seed.access ?? [
        { role: "OWNER", specialGroup: "projectOwners" },
        { role: "WRITER", specialGroup: "projectWriters" },
        { role: "READER", specialGroup: "projectReaders" },
        { role: "OWNER", iamMember: this.defaultCaller },
      ],
    );
    const dataset = this.ensure(name);
    this.store.write(dataset, { bindings: storedForm(bindings), authorizations });
    return dataset.name;
  }

  /** Takes an address in `PROJECT.iam.gserviceaccount.com`; for others, use `putResource`. */
  putServiceAccount(email: string, seed: PolicySeed & { uniqueId?: string } = {}): string {
    const account = this.seed(`projects/${/@([^.]+)/.exec(email)?.[1]}/serviceAccounts/${email}`, seed);
    if (seed.uniqueId) this.numberAccount(account, seed.uniqueId);
    return account.name;
  }

  /** Any kind of resource, with exactly this policy. */
  putResource(name: string, policy: PolicySeed = {}): string {
    return this.seed(name, policy).name;
  }

  /** Defines a custom role, or redefines a predefined one. */
  putRole(name: string, includedPermissions: readonly string[]): void {
    this.roles.set(name, [...includedPermissions]);
  }

  /** Sets who is in a group, for permission checks. Groups can hold groups. */
  putGroup(email: string, members: readonly string[]): void {
    this.groups.set(foldCase(`group:${email.replace(/^group:/, "")}`), members.map(memberFor).map(foldCase));
  }

  has(name: string): boolean {
    return this.store.find(name) !== undefined;
  }

  /** A resource's policy now; for a dataset, its `access` as bindings. Throws if there is no such resource. */
  policy(name: string): PolicyState {
    const { etag, bindings, auditConfigs, otherFields } = this.existing(name).current;
    return structuredClone({ version: hasConditions(bindings) ? 3 : 1, etag, bindings, auditConfigs, otherFields });
  }

  /** Who holds a role under a condition, or with none given, unconditionally. */
  members(name: string, role: string, condition?: Condition): string[] {
    const key = conditionKey(condition);
    const { bindings } = this.existing(name).current;
    return bindings.flatMap((binding) =>
      binding.role === role && conditionKey(binding.condition) === key ? binding.members : [],
    );
  }

  /** A dataset's `access` now. */
  access(name: string): AccessEntry[] {
    const { bindings, authorizations } = this.existing(name).current;
    return structuredClone(toAccess(bindings, authorizations));
  }

  projectNumber(id: string): string {
    return this.existing(prefixed("projects", id)).number ?? "";
  }

  grant(name: string, role: string, member: string, condition?: Condition): void {
    const resource = this.existing(name);
    const bindings = [...resource.current.bindings, { role, members: [member], condition }];
    this.store.write(resource, { bindings: this.asStored(bindings) });
  }

  revoke(name: string, role: string, member: string, condition?: Condition): void {
    const resource = this.existing(name);
    const bindings = resource.current.bindings.map((binding) =>
      binding.role === role && conditionKey(binding.condition) === conditionKey(condition)
        ? { ...binding, members: binding.members.filter((held) => foldCase(held) !== foldCase(member)) }
        : binding,
    );
    this.store.write(resource, { bindings: storedForm(bindings) });
  }

  /** Moves the etag and nothing else, as changing a bucket's labels does. */
  touch(name: string): void {
    this.store.write(this.existing(name), {});
  }

  /** Deletes a resource and everything under it. */
  delete(name: string): void {
    const target = this.existing(name);
    const doomed = [...this.store.resources.values()].filter((resource) =>
      this.store.lineage(resource).includes(target),
    );
    for (const resource of doomed) {
      this.store.resources.delete(resource.name);
      this.store.projectIds.delete(resource.number ?? "");
      this.store.accountPaths.delete(resource.number ?? "");
    }
  }

  /** A token for an address or a member. It serves as an access token, a refresh token or a federated subject token. */
  tokenFor(email: string): string {
    const member = memberFor(email);
    const token = `ya29.emulator-${createHash("sha256").update(member).digest("hex").slice(0, 32)}`;
    this.tokens.set(token, member);
    return token;
  }

  private seed(name: string, { bindings, auditConfigs, otherFields }: PolicySeed, parent?: string): Resource {
    const resource = this.ensure(name);
    if (parent) resource.parent = this.ensure(parent).name;
    if (
      bindings ||
      auditConfigs ||
      otherFields ||
      resource.generation > 0 ||
      resource.service === "cloudresourcemanager"
    ) {
      this.store.write(resource, {
        bindings: this.asStored(bindings ?? []),
        auditConfigs: structuredClone([...(auditConfigs ?? [])]),
        otherFields: structuredClone(otherFields ?? {}),
      });
    }
    return resource;
  }

  /** Takes the capitals of a seeded member as the account's own. */
  private asStored(bindings: readonly Binding[]): Binding[] {
    return storedForm(bindings, (member) => {
      if (member !== foldCase(member)) this.store.spellings.set(foldCase(member), member);
      return member;
    });
  }

  private ensure(name: string): Resource {
    const resource = this.store.ensure(name);
    const project = projectIn(resource.path);
    if (project === undefined) return resource;
    if (resource.service !== "cloudresourcemanager" || resource.path !== `projects/${project}`) {
      this.ensure(`projects/${project}`);
    } else if (!resource.number) {
      this.numberProject(resource, /^\d+$/.test(project) ? project : String(900_000_000_000 + ++this.serial));
    }
    if (resource.service === "iam" && /\/serviceAccounts\/[^/]+$/.test(resource.path) && !resource.number) {
      this.numberAccount(resource, `1${String(++this.serial).padStart(20, "0")}`);
    }
    return resource;
  }

  private numberProject(project: Resource, number: string): void {
    this.store.projectIds.delete(project.number ?? "");
    project.number = number;
    this.store.projectIds.set(number, project.path.slice("projects/".length));
  }

  private numberAccount(account: Resource, uniqueId: string): void {
    account.number = uniqueId;
    this.store.accountPaths.set(uniqueId, account.path);
    this.store.accountPaths.set(account.path.replace(/.*\//, "").toLowerCase(), account.path);
  }

  private existing(name: string): Resource {
    const resource = this.store.find(name);
    if (!resource) throw new Error(`There is no resource ${name}.`);
    return resource;
  }
}
