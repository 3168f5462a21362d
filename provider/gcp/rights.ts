// What can be learnt about who may set a policy. Where Google will not say, the answer is `undefined` or "not proven".
import type { Grant } from "../plan/grant";
import { ADMINISTRATOR_ROLES, foldMember } from "../plan/members";
import type { Api } from "./api";
import { escapePath, testCall, type Call } from "./dialects";
import type { Hierarchy } from "./hierarchy";
import { containerOf, permissionTo, type Kind } from "./kinds";
import { parseName, type Resource } from "./names";
import { isRoleGrant, memberOfAddress } from "./policy";
import type { Reader } from "./reader";

/** Whether a role can set a kind's policy, if its name tells. */
export function administersByName(role: string, kind: Kind): boolean | undefined {
  if (!role.startsWith("roles/")) return undefined;
  const container = containerOf(kind);
  if (container) return (ADMINISTRATOR_ROLES[container] as readonly string[]).includes(role);
  if (role === "roles/owner" && kind.service !== "storage") return true;
  return /admin|owner/i.test(role) ? undefined : false;
}

export class Rights {
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor(
    private readonly api: Api,
    private readonly hierarchy: Hierarchy,
    private readonly reader: Reader,
  ) {}

  /** The caller as a member. A federated identity has no address, and a token may lack the scope that shows it. */
  async caller(): Promise<string | undefined> {
    const email =
      (await this.api.credentials.email()) ??
      (await this.ask<{ email?: string }>({ method: "POST", service: "oauth2", prefix: "", path: "tokeninfo" }))?.email;
    return email && foldMember(memberOfAddress(email));
  }

  async administers(role: string, kind: Kind): Promise<boolean | undefined> {
    const byName = administersByName(role, kind);
    if (byName !== undefined) return byName;
    type Role = { includedPermissions?: string[]; stage?: string; deleted?: boolean };
    const found = await this.ask<Role>({ method: "GET", service: "iam", prefix: "v1/", path: escapePath(role) });
    if (!found) return undefined;
    const { includedPermissions = [], stage, deleted } = found;
    return !deleted && stage !== "DISABLED" && includedPermissions.includes(permissionTo("set", kind));
  }

  /** Whether one of the members holds the right through one of the grants, at all times. */
  async isGrantedIn(grants: readonly Grant[], kind: Kind, isHolder: (member: string) => boolean): Promise<boolean> {
    const held = grants.filter(isRoleGrant).filter(({ member, condition }) => !condition && isHolder(member));
    const roles = [...new Set(held.map(({ role }) => role))];
    if (roles.some((role) => administersByName(role, kind))) return true;
    return (await Promise.all(roles.map((role) => this.administers(role, kind)))).includes(true);
  }

  /** Whether the caller may now set the policy of resources of a kind, at or under `where`. */
  async callerMaySet(kind: Kind, where: Resource): Promise<boolean | undefined> {
    if (where.kind.dialect === "dataset") return undefined;
    const permission = permissionTo("set", kind);
    const answer = await this.ask<{ permissions?: string[] }>(testCall(where, permission));
    return answer && (answer.permissions ?? []).includes(permission);
  }

  /** A test on the parent covers every ancestor, and groups too. */
  callerInherits(resource: Resource): Promise<boolean> {
    return proven(async () => {
      const parent = await this.hierarchy.ancestorsOf(resource).next();
      return !parent.done && (await this.callerMaySet(resource.kind, parseName(parent.value))) === true;
    });
  }

  /** Google tests only the caller, so for anyone else it takes a grant that we can read. */
  inherits(resource: Resource, isHolder: (member: string) => boolean): Promise<boolean> {
    return proven(async () => {
      for await (const ancestor of this.hierarchy.ancestorsOf(resource)) {
        const policy = await this.reader.shared(parseName(ancestor), 0).catch(() => undefined);
        if (policy && (await this.isGrantedIn(policy.grants, resource.kind, isHolder))) return true;
      }
      return false;
    });
  }

  private ask<T extends object>(call: Call): Promise<T | undefined> {
    const key = JSON.stringify(call);
    const answer = this.answers.get(key) ?? this.api.get(call).catch(() => undefined);
    this.answers.set(key, answer);
    return answer as Promise<T | undefined>;
  }
}

function proven(proof: () => Promise<boolean>): Promise<boolean> {
  return proof().catch(() => false);
}
