import { isBasicRole } from "../provider/gcp/policy";
import { matches } from "../provider/plan/keep";
import { isPublicMember } from "../provider/plan/members";
import { additionsOf, type GrantChange } from "./changes";
import type { AccessPolicyOptions } from "./options";
import { fits } from "./patterns";
import type { Rule } from "./rule";

export function additionRules({ neverAdd, allowedDomains, allowAdd = [] }: AccessPolicyOptions): Rule[] {
  const rule = (name: string, description: string, isBanned: (addition: GrantChange) => boolean): Rule => ({
    name,
    description,
    judge: (resource) =>
      additionsOf(resource)
        .filter((addition) => isBanned(addition) && !allowAdd.some((pattern) => fits(pattern, addition) === "yes"))
        .map(({ shown, isUnsure }) => ({
          text: isUnsure
            ? `It declares ${shown} that the update will refuse, unless it is live already.`
            : `It adds ${shown}. Drop that, or have it listed in the pack's allowAdd.`,
          isDoubt: isUnsure,
        })),
  });
  return [
    rule(
      "no-basic-roles",
      "roles/owner, roles/editor and roles/viewer may not be granted.",
      ({ grant }) => grant.kind === "role" && isBasicRole(grant.role),
    ),
    rule(
      "no-public-members",
      "allUsers and allAuthenticatedUsers may not be granted a role.",
      ({ grant }) => grant.kind === "role" && isPublicMember(grant.member),
    ),
    allowedDomains &&
      rule(
        "allowed-domains",
        `Only members of these domains may be granted a role: ${allowedDomains.join(", ")}.`,
        ({ grant }) => grant.kind === "role" && !isInside(grant.member, allowedDomains),
      ),
    neverAdd &&
      rule("never-add", "Banned grants may not be added.", (addition) =>
        neverAdd.some((pattern) => fits(pattern, addition) !== "no"),
      ),
  ].filter((made) => made !== undefined);
}

/** A member with no domain, such as a federated identity, could be anyone. */
function isInside(member: string, domains: readonly string[]): boolean {
  // A dataset's names for the holders of its own project's basic roles.
  if (/^project(Owners|Writers|Readers)$/.test(member)) return true;
  const [, domain] =
    /^(?:deleted:)?(?:user|group|serviceAccount|domain):(?:[^@[]*@)?([^@[?]+)(?:\[.*\]|\?uid=\w+)?$/.exec(member) ?? [];
  return domain !== undefined && domains.some((pattern) => matches(pattern, domain.toLowerCase()));
}
