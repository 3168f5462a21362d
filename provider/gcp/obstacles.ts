// What Google is certain to refuse, found in the preview.
import { applied, type Change, type Grant, type GrantOf } from "../plan/grant";
import { foldMember, isPublicMember } from "../plan/members";
import { PROJECT_GROUPS } from "./dataset";
import { containerOf, type Kind } from "./kinds";
import { labelOf, type Resource } from "./names";
import { isAuditGrant, isBasicRole, isRoleGrant, strandedExemptions } from "./policy";

type RoleGrant = GrantOf<"role">;

interface Limit {
  readonly most: number;
  readonly what: string;
  readonly wayOut: string;
  count(grants: readonly RoleGrant[]): number;
}

const LIMITS: readonly Limit[] = [
  { most: 1500, what: "grants", wayOut: "Grant roles to groups instead", count: (grants) => grants.length },
  {
    most: 250,
    what: "groups",
    wayOut: "Nest some groups in another",
    count: (grants) =>
      new Set(grants.map(({ member }) => foldMember(member)).filter((m) => m.startsWith("group:"))).size,
  },
  {
    most: 20,
    what: "conditions for one role and member",
    wayOut: "Join some of them with ||",
    count(grants) {
      const counts = new Map<string, number>();
      for (const { role, member } of grants.filter(({ condition }) => condition)) {
        const key = `${role} ${foldMember(member)}`;
        counts.set(key, (counts.get(key) ?? 0) + 1);
      }
      return Math.max(0, ...counts.values());
    },
  },
];

export function obstaclesTo(resource: Resource, live: readonly Grant[], change: Change): string[] {
  const problems = [
    ...change.add.flatMap((grant) => faultIn(grant, resource.kind) ?? []),
    ...strandedExemptions(live, change),
    ...(change.add.length ? overLimits(live.filter(isRoleGrant), applied(live, change).filter(isRoleGrant)) : []),
  ];
  return [...new Set(problems)].map((problem) => `${labelOf(resource)}: ${problem}.`);
}

/** A policy that Google already holds over a limit has had that limit raised. */
function overLimits(before: readonly RoleGrant[], after: readonly RoleGrant[]): string[] {
  return LIMITS.filter((limit) => limit.count(after) > limit.most && limit.count(before) <= limit.most).map(
    (limit) =>
      `the policy would hold ${limit.count(after)} ${limit.what}, and Google allows ${limit.most}. ${limit.wayOut}`,
  );
}

function faultIn(grant: Grant, kind: Kind): string | undefined {
  if (isAuditGrant(grant) && !kind.takesAuditConfigs)
    return "this kind of resource has no audit configs. Set them on its project";
  if (!isRoleGrant(grant)) return undefined;
  const { role, member, condition } = grant;
  if (condition && (kind.service === "pubsub" || kind.dialect === "storage-object"))
    return `this kind of resource takes no conditions. Drop the one on ${role}, or grant the role on the project`;
  if (isBasicRole(role) && kind.service === "storage")
    return `Cloud Storage does not take ${role}. Use one of its own roles, such as roles/storage.objectViewer`;
  if (isPublicMember(member) && containerOf(kind))
    return `Google does not allow ${member} here. Grant ${role} on the resources that are to be public`;
  if (PROJECT_GROUPS.has(member) && kind.service !== "bigquery")
    return `only BigQuery knows ${member}. On a bucket, write projectOwner:ID, projectEditor:ID or projectViewer:ID`;
  if (member.startsWith("deleted:"))
    return `${member} is deleted and does not hold ${role}, so it cannot be granted. Drop it from the declaration`;
  return undefined;
}
