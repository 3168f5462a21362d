import { traceOf } from "../provider/lifecycle/assess";
import type { Grant } from "../provider/plan/grant";
import { keptBy, matches } from "../provider/plan/keep";
import type { Likeness } from "../provider/stock";
import { isHidden } from "../provider/stock/effect";
import { isUnknown } from "../provider/unknown";
import type { GrantChange } from "./changes";
import type { GrantPattern } from "./options";

type Field = Exclude<keyof GrantPattern, "target">;

/** For each kind of grant, its own field for each field of a pattern. */
const FIELDS: Readonly<Record<Grant["kind"], Partial<Record<Field, string>>>> = {
  role: { role: "role", member: "member", conditionTitle: "title" },
  auditLog: { auditLog: "service" },
  managedPolicy: { managedPolicyArn: "arn" },
  boundary: { permissionsBoundary: "arn" },
  inlinePolicy: { inlinePolicy: "name" },
  group: { group: "name" },
  member: { member: "name" },
};

/** `"maybe"`: a secret, or the target, could make it match. */
export function fits({ target, ...pattern }: GrantPattern, change: GrantChange): Likeness {
  const likenesses = [target === undefined ? "yes" : change.isOn(target), grantFits(pattern, change)];
  return (["no", "maybe"] as const).find((likeness) => likenesses.includes(likeness)) ?? "yes";
}

function grantFits(pattern: GrantPattern, { grant, trace }: GrantChange): Likeness {
  const given = Object.entries(pattern).filter(([, value]) => value !== undefined) as [Field, string][];
  const fields = FIELDS[grant.kind];
  if (given.some(([field]) => !fields[field])) return "no";
  const values: Record<string, unknown> = { ...grant, ...(grant.kind === "role" && grant.condition) };
  const hidden = given.filter(([field, value]) => value !== "*" && isHidden(String(values[fields[field] ?? ""])));
  if (!given.every((entry) => hidden.includes(entry) || fieldFits(grant, ...entry))) return "no";
  if (!hidden.length) return "yes";

  // Where the pattern spells out all that is hidden, the fingerprint tells whether it is the same grant.
  const guess = { ...grant, ...Object.fromEntries(hidden.map(([field, value]) => [fields[field] ?? "", value])) };
  const isWhole = !isHidden(JSON.stringify(guess)) && !hidden.some(([, value]) => value.includes("*"));
  if (!isWhole || grant.kind === "inlinePolicy" || trace === undefined || isUnknown(trace)) return "maybe";
  return traceOf(guess) === trace ? "yes" : "no";
}

/** Patterns mean what they mean in `keep`, which has no word for audit logs and boundaries. */
function fieldFits(grant: Grant, field: Field, pattern: string): boolean {
  if (grant.kind === "auditLog") return matches(pattern, grant.service);
  if (grant.kind === "boundary") return matches(pattern.toLowerCase(), grant.arn.toLowerCase());
  return keptBy([{ [field]: pattern }])(grant);
}
