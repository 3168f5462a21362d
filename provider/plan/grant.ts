import { foldMember } from "./members";
import { canonicalDocument } from "./statements";

/** A Google IAM condition. */
export interface Condition {
  readonly expression: string;
  readonly title?: string;
  readonly description?: string;
  readonly location?: string;
}

/** One small fact about access on a target. Everything that either cloud holds is a set of these. */
export type Grant =
  | { readonly kind: "role"; readonly role: string; readonly member: string; readonly condition?: Condition }
  | { readonly kind: "auditLog"; readonly service: string; readonly logType: string; readonly exemptedMember?: string }
  | { readonly kind: "managedPolicy"; readonly arn: string }
  | { readonly kind: "inlinePolicy"; readonly name: string; readonly document: string }
  | { readonly kind: "boundary"; readonly arn: string }
  | { readonly kind: "group"; readonly name: string }
  | { readonly kind: "member"; readonly name: string };

export type GrantOf<K extends Grant["kind"]> = Extract<Grant, { kind: K }>;

/** Grants to add and to remove. An overwrite is a removal and an addition in the same slot. */
export interface Change {
  readonly add: readonly Grant[];
  readonly remove: readonly Grant[];
}

/** The start of a path, which stands for every grant below it: `["role"]`, `["inlinePolicy", "logs"]`. */
export type Area = readonly [Grant["kind"], ...string[]];

/** Where a grant sits on its target, folded as the cloud folds it. */
export function pathOf(grant: Grant): Area {
  switch (grant.kind) {
    case "role": {
      const { expression = "", title = "", description = "" } = grant.condition ?? {};
      return [grant.kind, grant.role, foldMember(grant.member), expression, title, description];
    }
    case "auditLog":
      return [grant.kind, grant.service, grant.logType, foldMember(grant.exemptedMember ?? "")];
    case "managedPolicy":
      return [grant.kind, grant.arn.toLowerCase()];
    case "boundary":
      return [grant.kind];
    default:
      return [grant.kind, grant.name.toLowerCase()];
  }
}

/** Two grants with one slot cannot both be live: writing one overwrites the other. */
export const slotOf = remembered((grant) => JSON.stringify(pathOf(grant)));

/** Two grants with one key are the same grant, however each is spelt. */
export const keyOf = remembered((grant) => {
  if (grant.kind === "inlinePolicy") return slotOf(grant) + canonicalDocument(grant.document);
  if (grant.kind === "boundary") return slotOf(grant) + grant.arn.toLowerCase();
  return slotOf(grant);
});

/** A test for whether a grant lies in any of the areas. */
export function within(areas: readonly Area[]): (grant: Grant) => boolean {
  const prefixes = areas.map((area) => JSON.stringify(area).slice(0, -1));
  return (grant) => prefixes.some((prefix) => slotOf(grant).startsWith(prefix));
}

/** A test for whether a grant is one of `grants`, by key unless told otherwise. */
export function among(grants: readonly Grant[], identify = keyOf): (grant: Grant) => boolean {
  const known = new Set(grants.map(identify));
  return (grant) => known.has(identify(grant));
}

export function without(grants: readonly Grant[], others: readonly Grant[]): Grant[] {
  const isOther = among(others);
  return grants.filter((grant) => !isOther(grant));
}

export function distinct(grants: readonly Grant[]): Grant[] {
  return [...new Map(grants.map((grant) => [keyOf(grant), grant])).values()];
}

/** What a target holds once a change is made. */
export function applied(live: readonly Grant[], change: Change): Grant[] {
  const staying = without(live, change.remove);
  return [...staying, ...without(change.add, staying)];
}

/** The grant with each of its texts changed. */
export function mapTexts(grant: Grant, change: (text: string) => string): Grant {
  const changed = (key: string, value: unknown): unknown =>
    typeof value === "string" && key !== "kind" ? change(value) : value;
  return JSON.parse(JSON.stringify(grant, changed)) as Grant;
}

// Many resources compare against one policy, so each grant is folded once.
function remembered(compute: (grant: Grant) => string): (grant: Grant) => string {
  const results = new WeakMap<Grant, string>();
  return (grant) => {
    let result = results.get(grant);
    if (result === undefined) results.set(grant, (result = compute(grant)));
    return result;
  };
}
