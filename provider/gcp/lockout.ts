// Finds removals after which the caller, a deployer, or anyone at all, could no longer set the policy.
import type { Review } from "../cloud";
import { Refusal } from "../errors";
import { applied, type Change, type Grant, type GrantOf } from "../plan/grant";
import { foldMember, isPublicMember } from "../plan/members";
import { agentOf } from "./agents";
import { faultInMember } from "./arguments";
import { containerOf } from "./kinds";
import type { Resource } from "./names";
import { isRoleGrant, memberOfAddress } from "./policy";
import { administersByName, type Rights } from "./rights";

type RoleGrant = GrantOf<"role">;
type Lockouts = Review["lockouts"];

interface Edit {
  readonly resource: Resource;
  /** The removals whose role may carry the right. */
  readonly losses: readonly RoleGrant[];
  readonly after: readonly Grant[];
}

/** The Google identities among the deployers, as members. The others are AWS's to judge. */
export function parseDeployers(deployers: readonly string[]): string[] {
  const ours = deployers.map((text) => text.trim()).filter((text) => /[@:]/.test(text) && !/^arn:/i.test(text));
  return ours.map((text) => {
    const member = text.includes(":") ? text : memberOfAddress(text);
    const fault = faultInMember(member);
    if (fault) throw new Refusal(`Stack config exact-iam:deployers: ${JSON.stringify(text)} ${fault}.`);
    return foldMember(member);
  });
}

export class LockoutGuard {
  constructor(
    private readonly rights: Rights,
    private readonly deployers: readonly string[],
  ) {}

  async lockouts(resource: Resource, live: readonly Grant[], change: Change): Promise<Lockouts> {
    const losses = change.remove
      .filter(isRoleGrant)
      .filter(({ role, member }) => administersByName(role, resource.kind) !== false && !isDeleted(member));
    if (!losses.length) return [];
    const edit = { resource, losses, after: applied(live, change) };
    const caller = await this.rights.caller();
    const found = await Promise.all([
      this.ofCaller(edit, caller),
      ...this.deployers.filter((one) => one !== caller).map((deployer) => this.ofDeployer(edit, deployer)),
      this.ofLastAdministrator(edit),
    ]);
    return found.flat().filter(({ grant }, index, all) => all.findIndex((one) => one.grant === grant) === index);
  }

  private async ofCaller(edit: Edit, caller: string | undefined): Promise<Lockouts> {
    // Where Google does not say who the caller is, the stack's config does.
    if (!caller && this.deployers.length) return [];
    const { resource, after } = edit;
    const isCaller = (member: string) => caller !== undefined && standsFor(member, caller);
    const losses = edit.losses.filter(({ member }) => !caller || isCaller(member) || hasUnlistedMembers(member));
    if (!losses.length || (await this.rights.isGrantedIn(after, resource.kind, isCaller))) return [];
    const isGuess = !losses.some(({ member }) => isCaller(member));
    if (isGuess && (await this.isOnlyReading(resource, caller))) return [];
    if (await this.rights.callerInherits(resource)) return [];

    return this.confirmed(edit, losses, ({ member }) => {
      if (!caller)
        return "it may be what lets this deployment set the policy: Google does not say who the caller is, so name it in exact-iam:deployers";
      return isCaller(member)
        ? `${caller} runs this deployment, and no other grant is known to let it set this policy`
        : `${caller} runs this deployment, may be one of ${member}, and no other grant is known to let it set this policy`;
    });
  }

  /** A caller who cannot set the policy now has nothing to lose. Where Google has no test for it, the config tells. */
  private async isOnlyReading(resource: Resource, caller: string | undefined): Promise<boolean> {
    const maySet = await this.rights.callerMaySet(resource.kind, resource);
    return maySet === undefined ? this.deployers.length > 0 && !this.deployers.includes(caller ?? "") : !maySet;
  }

  private async ofDeployer(edit: Edit, deployer: string): Promise<Lockouts> {
    const { resource, after } = edit;
    const isDeployer = (member: string) => standsFor(member, deployer);
    const losses = edit.losses.filter(({ member }) => isDeployer(member));
    if (!losses.length || (await this.rights.isGrantedIn(after, resource.kind, isDeployer))) return [];
    if (await this.rights.inherits(resource, isDeployer)) return [];
    const reason = `${deployer} is named in exact-iam:deployers, and no other grant is known to let it set this policy`;
    return this.confirmed(edit, losses, () => reason);
  }

  private async ofLastAdministrator({ resource, losses, after }: Edit): Promise<Lockouts> {
    const { kind } = resource;
    const administrators = containerOf(kind) ? losses.filter(({ role }) => administersByName(role, kind)) : [];
    const canAct = (member: string) => !isDeleted(member) && !agentOf(member);
    if (!administrators.length || (await this.rights.isGrantedIn(after, kind, canAct))) return [];
    if (await this.rights.callerInherits(resource)) return [];
    const isDeployer = (member: string) => this.deployers.some((deployer) => standsFor(member, deployer));
    if (this.deployers.length && (await this.rights.inherits(resource, isDeployer))) return [];
    const reason = "it is the last administrator, and the caller is not known to hold that right from above";
    return administrators.map((grant) => ({ grant, reason }));
  }

  /** Those of the losses whose role carries the right, or cannot be read, and whose member keeps no other that does. */
  private async confirmed({ resource, after }: Edit, losses: readonly RoleGrant[], why: (grant: RoleGrant) => string) {
    const judge = async (grant: RoleGrant): Promise<Lockouts> => {
      const administers = await this.rights.administers(grant.role, resource.kind);
      const isSame = (member: string) => foldMember(member) === foldMember(grant.member);
      if (administers === false || (await this.rights.isGrantedIn(after, resource.kind, isSame))) return [];
      const doubt = administers ? "" : "; the role's permissions could not be read, which takes iam.roles.get";
      return [{ grant, reason: why(grant) + doubt }];
    };
    return (await Promise.all(losses.map(judge))).flat();
  }
}

/** Whether a member certainly includes an identity. */
function standsFor(member: string, identity: string): boolean {
  const domain = identity.replace(/^user:.*@/, "domain:");
  return [identity, domain].includes(foldMember(member)) || isPublicMember(member);
}

/** A group, or the like, whose members a policy does not show. A domain also stands for its organization's others. */
function hasUnlistedMembers(member: string): boolean {
  return !/^(user|serviceAccount|principal):/.test(member);
}

function isDeleted(member: string): boolean {
  return member.startsWith("deleted:");
}
