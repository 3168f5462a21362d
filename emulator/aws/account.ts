import type { AwsDirectory } from "./directory";
import { AwsStore, byName, documentAllowing } from "./store";
import type { InlinePolicy, ManagedPolicy, Principal } from "./store";
import type {
  AwsCredentials,
  AwsQuotas,
  AwsSettings,
  PolicyDocument,
  PrincipalKind,
  PrincipalName,
  PrincipalSeed,
  PrincipalState,
} from "./types";

const DEFAULT_DOCUMENT = documentAllowing("s3:ListAllMyBuckets");

function asText(document: PolicyDocument): string {
  return typeof document === "string" ? document : JSON.stringify(document);
}

function describe({ kind, name, id, arn, path, managed, inline, boundary, peers }: Principal): PrincipalState {
  const peerNames = byName(peers).map((peer) => peer.name);
  return {
    name,
    id,
    arn,
    path,
    managedPolicyArns: [...managed].map((policy) => policy.arn).sort(),
    inlinePolicies: Object.fromEntries(byName(inline).map((policy) => [policy.name, policy.document])),
    permissionsBoundary: boundary?.arn,
    groups: kind === "user" ? peerNames : [],
    members: kind === "group" ? peerNames : [],
  };
}

/** One AWS account. Its methods act at once, skip IAM's rules and quotas, and leave no entry in the request log. */
export class AwsAccount {
  readonly quotas: AwsQuotas = {
    managedPolicies: { role: 10, user: 10, group: 10 },
    inlineSize: { role: 10_240, user: 2_048, group: 5_120 },
    groupsPerUser: 10,
  };
  readonly settings: AwsSettings = { pageSize: 1000, emptyPages: false, caseSensitiveInlineNames: false };
  /** @internal */
  readonly store: AwsStore;
  /** @internal */
  readonly denials = new Set<{ caller: string; actions: RegExp }>();

  /** @internal */
  constructor(
    private readonly directory: AwsDirectory,
    readonly id: string,
    readonly partition: string,
  ) {
    this.store = new AwsStore(id, partition);
  }

  /** Creates a role, or replaces all that it holds. To give it a new ID, delete it first. */
  putRole(name: string, seed?: PrincipalSeed): PrincipalState {
    return this.put("role", name, seed);
  }

  /** Like `putRole`. */
  putUser(name: string, seed?: PrincipalSeed): PrincipalState {
    return this.put("user", name, seed);
  }

  /** Like `putRole`. */
  putGroup(name: string, seed?: PrincipalSeed): PrincipalState {
    return this.put("group", name, seed);
  }

  /** Creates or overwrites a managed policy, given as `name`, `path/name` or an ARN. Returns its ARN. */
  putPolicy(name: string, document: PolicyDocument = DEFAULT_DOCUMENT): string {
    return this.store.putPolicy(this.policyArn(name), asText(document)).arn;
  }

  /** What a role holds now. Throws if there is none. */
  role(name: string): PrincipalState {
    return describe(this.existing(`role/${name}`));
  }

  /** Like `role`. */
  user(name: string): PrincipalState {
    return describe(this.existing(`user/${name}`));
  }

  /** Like `role`. */
  group(name: string): PrincipalState {
    return describe(this.existing(`group/${name}`));
  }

  /** The names of all principals of a kind. */
  list(kind: PrincipalKind): string[] {
    return byName(this.store.principals[kind].values()).map((principal) => principal.name);
  }

  has(principal: PrincipalName): boolean {
    return this.find(principal) !== undefined;
  }

  hasPolicy(policy: string): boolean {
    return this.store.findPolicy(this.policyArn(policy)) !== undefined;
  }

  delete(principal: PrincipalName): void {
    this.store.remove(this.existing(principal));
  }

  /** Detaches a managed policy everywhere and deletes it. */
  deletePolicy(name: string): void {
    const policy = this.policy(name);
    for (const principal of this.store.everyPrincipal()) {
      if (principal.managed.has(policy)) this.store.setAttached(principal, policy, false);
      if (principal.boundary === policy) this.store.setBoundary(principal, undefined);
    }
    this.store.policies.delete(policy.arn.toLowerCase());
  }

  attach(principal: PrincipalName, policyArn: string): void {
    this.store.setAttached(this.existing(principal), this.policy(policyArn), true);
  }

  detach(principal: PrincipalName, policyArn: string): void {
    const holder = this.existing(principal);
    const policy = this.store.findPolicy(this.policyArn(policyArn));
    if (policy) this.store.setAttached(holder, policy, false);
  }

  putInlinePolicy(principal: PrincipalName, name: string, document: PolicyDocument = DEFAULT_DOCUMENT): void {
    const holder = this.existing(principal);
    const before = this.findInline(holder, name);
    this.store.replaceInline(holder, before, { name: before?.name ?? name, document: asText(document) });
  }

  deleteInlinePolicy(principal: PrincipalName, name: string): void {
    const holder = this.existing(principal);
    this.store.replaceInline(holder, this.findInline(holder, name), undefined);
  }

  /** Sets a permissions boundary, or with `undefined` removes it. */
  setBoundary(principal: PrincipalName, policyArn: string | undefined): void {
    this.store.setBoundary(this.existing(principal), policyArn === undefined ? undefined : this.policy(policyArn));
  }

  addMember(group: string, user: string): void {
    this.store.setMembership(this.ensure("group", group), this.ensure("user", user), true);
  }

  removeMember(group: string, user: string): void {
    this.store.setMembership(this.existing(`group/${group}`), this.existing(`user/${user}`), false);
  }

  /** Keys that sign requests as a user, a session of a role or the account's root. The principal need not exist. */
  credentialsFor(principal: `${"user" | "role"}/${string}` | "root"): AwsCredentials {
    return this.directory.issue({ account: this, principal, session: "emulator" });
  }

  /** Refuses a caller some actions, such as `iam:Detach*` or `GetRole`. Returns the function that lifts the denial. */
  deny(caller: `${"user" | "role"}/${string}`, actions: readonly string[]): () => void {
    const patterns = actions.map((action) => action.replace(/[^\w:*]/g, "").replaceAll("*", ".*"));
    const denial = { caller: caller.toLowerCase(), actions: new RegExp(`^(\\w+:)?(${patterns.join("|")})$`, "i") };
    this.denials.add(denial);
    return () => void this.denials.delete(denial);
  }

  /** @internal */
  findInline(principal: Principal, name: string): InlinePolicy | undefined {
    const policies = [...principal.inline];
    const exact = policies.find((policy) => policy.name === name);
    if (exact || this.settings.caseSensitiveInlineNames) return exact;
    return policies.find((policy) => policy.name.toLowerCase() === name.toLowerCase());
  }

  /** @internal */
  find(principal: string): Principal | undefined {
    const [, kind, name = ""] = /^(role|user|group)\/(.+)$/.exec(principal) ?? [];
    if (!kind) throw new Error(`Name a principal as role/NAME, user/NAME or group/NAME, not as "${principal}".`);
    return this.store.find(kind as PrincipalKind, name);
  }

  private put(kind: PrincipalKind, name: string, seed: PrincipalSeed = {}): PrincipalState {
    const principal = this.ensure(kind, name);
    const label = `${kind}/${name}` as const;
    principal.path = seed.path ?? principal.path;
    principal.arn = this.store.arn(kind + principal.path + principal.name);
    principal.managed.clear();
    principal.inline.clear();
    for (const peer of principal.peers) this.store.setMembership(principal, peer, false);

    this.setBoundary(label, seed.permissionsBoundary);
    for (const arn of seed.managedPolicyArns ?? []) this.attach(label, arn);
    for (const [policy, document] of Object.entries(seed.inlinePolicies ?? {})) {
      this.putInlinePolicy(label, policy, document);
    }
    if (kind === "user") for (const group of seed.groups ?? []) this.addMember(group, name);
    if (kind === "group") for (const user of seed.members ?? []) this.addMember(name, user);
    principal.undo = undefined;
    return describe(principal);
  }

  private ensure(kind: PrincipalKind, name: string): Principal {
    return this.store.find(kind, name) ?? this.store.create(kind, name);
  }

  private existing(name: PrincipalName): Principal {
    const principal = this.find(name);
    if (!principal) throw new Error(`Account ${this.id} has no ${name}.`);
    return principal;
  }

  private policyArn(name: string): string {
    return name.startsWith("arn:") ? name : this.store.arn(`policy/${name.replace(/^\//, "")}`);
  }

  private policy(name: string): ManagedPolicy {
    const arn = this.policyArn(name);
    return this.store.findPolicy(arn) ?? this.store.putPolicy(arn, DEFAULT_DOCUMENT);
  }
}
