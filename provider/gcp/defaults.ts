// Tells what Google put on a target from what only looks like it.
import type { Review } from "../cloud";
import { MissingTarget } from "../errors";
import type { Grant, GrantOf } from "../plan/grant";
import { foldMember } from "../plan/members";
import { agentOf, resemblanceOf } from "./agents";
import { PROJECT_GROUPS } from "./dataset";
import { forcedExpiry } from "./expressions";
import { orElse, type Hierarchy } from "./hierarchy";
import { isBucket } from "./kinds";
import type { Resource } from "./names";
import { isRoleGrant } from "./policy";

type RoleGrant = GrantOf<"role">;

const PAM_TITLE = "Created by: PAM";
const LONGEST_PAM_GRANT_MS = 7 * 24 * 60 * 60 * 1000;
/** A grant for the full seven days must not be removed because our clock is behind Google's. */
const CLOCK_SKEW_MS = 5 * 60 * 1000;

const BUCKET_OWNER_ROLES = ["roles/storage.legacyBucketOwner", "roles/storage.legacyObjectOwner"];
const BUCKET_DEFAULTS: ReadonlyMap<string, readonly string[]> = new Map([
  ["projectOwner", BUCKET_OWNER_ROLES],
  ["projectEditor", BUCKET_OWNER_ROLES],
  ["projectViewer", ["roles/storage.legacyBucketReader", "roles/storage.legacyObjectReader"]],
]);

/** Refuses when a look-up fails, since either guess could be an outage or a breach. */
export async function defaultsAmong(grants: readonly Grant[], resource: Resource, hierarchy: Hierarchy) {
  const judge = (grant: RoleGrant) =>
    isDefault(grant, resource, hierarchy).catch((error: unknown) => {
      // A target that is yet to be created holds nothing, and is judged again once it exists.
      if (error instanceof MissingTarget && error.certain) return true;
      const unsure = `decide about ${grant.member} in ${grant.role}, which Google may have put there`;
      return orElse(`${unsure}: declare it, add it to keep, or set keepGoogleDefaults: false`)(error);
    });
  const candidates = grants.filter(isRoleGrant);
  const verdicts = await Promise.all(candidates.map(judge));
  return candidates.filter((_, index) => verdicts[index]);
}

async function isDefault(grant: RoleGrant, resource: Resource, hierarchy: Hierarchy): Promise<boolean> {
  const { role, member, condition } = grant;
  if (condition?.title === PAM_TITLE && expiresSoon(condition.expression)) return true;
  const agent = agentOf(member);
  if (agent) return agent.isOwnRole(role) && hierarchy.isWithin(resource, agent.owner);
  if (condition) return false;
  if (resource.kind.dialect === "dataset") return PROJECT_GROUPS.get(member) === role;

  const [, type = "", project] = /^(\w+):(.+)$/.exec(foldMember(member)) ?? [];
  if (!isBucket(resource.kind) || !BUCKET_DEFAULTS.get(type)?.includes(role)) return false;
  const own = await hierarchy.projectOf(resource);
  return own?.id === project || own?.number === project;
}

function expiresSoon(expression: string): boolean {
  return forcedExpiry(expression) <= Date.now() + LONGEST_PAM_GRANT_MS + CLOCK_SKEW_MS;
}

/** Says of each removal that could be taken for one of Google's own grants what it is. */
export async function notesOn(removals: readonly Grant[], resource: Resource, hierarchy: Hierarchy) {
  const noteOn = async (grant: RoleGrant): Promise<Review["notes"]> => {
    const text = await describe(grant, resource, hierarchy);
    return text ? [{ grant, text }] : [];
  };
  return (await Promise.all(removals.filter(isRoleGrant).map(noteOn))).flat();
}

async function describe({ role, member, condition }: RoleGrant, resource: Resource, hierarchy: Hierarchy) {
  if (condition?.title === PAM_TITLE && !expiresSoon(condition.expression))
    return "titled like a Privileged Access Manager grant, but nothing makes it expire within seven days";
  const agent = agentOf(member);
  if (!agent) return resemblanceOf(member);
  // A note decides nothing, so it can do without the look-up.
  const isOurs = await hierarchy.isWithin(resource, agent.owner).catch(() => undefined);
  const whose = isOurs === false ? `another ${agent.owner.replace(/s\/(.+)/, " ($1)")}` : agent.owner;
  return `a service agent of ${whose}${isOurs !== false && !agent.isOwnRole(role) ? ", but not in its own role" : ""}`;
}
