/**
 * Rules about access for a Pulumi policy pack, so that they live outside the program that they judge.
 *
 * @module
 */
import type { ResourceValidationPolicy } from "@pulumi/policy";
import { printable } from "../provider/plan/text";
import { holdsUnknown, isUnknown } from "../provider/unknown";
import { additionRules } from "./addition-rules";
import { type AccessPolicyOptions, parseOptions } from "./options";
import { maxRemovals, neverRemove, noAllowLockout, noChangedMember } from "./removal-rules";
import { type Resource, resourceOf } from "./resource";
import type { Rule } from "./rule";
import { noStockAuthoritative, noStockRivals } from "./stock-rules";

export type { AccessPolicyOptions, GrantPattern } from "./options";

/**
 * The policies for a `PolicyPack`. Each judges a resource before it writes, also under `--skip-preview`. Basic roles,
 * public members, a changed member, `allowLockout`, and stock resources that own a list or undo ours are refused with
 * no options.
 * @example
 * new PolicyPack("access", { policies: accessPolicies({ maxRemovals: 10, allowedDomains: ["example.com"] }) });
 */
export function accessPolicies(options: AccessPolicyOptions = {}): ResourceValidationPolicy[] {
  const given = parseOptions(options);
  const rules: Rule[] = [
    ...(given.maxRemovals === undefined ? [] : [maxRemovals(given.maxRemovals)]),
    ...(given.neverRemove ? [neverRemove(given.neverRemove)] : []),
    ...additionRules(given),
    noChangedMember(given.forbidMemberSwaps ?? false),
    noAllowLockout,
    noStockAuthoritative,
    noStockRivals(),
  ];
  const found = (rule: Rule, resource: Resource, doubts: boolean): string[] =>
    rule.judge(resource).flatMap(({ text, isDoubt = false }) => (isDoubt === doubts ? text : []));

  return [
    ...rules.map((rule) => policy(rule, given.enforcementLevel ?? "mandatory", (seen) => found(rule, seen, false))),
    policy({ name: "not-judged", description: "Something here could not be judged." }, "advisory", (seen) => [
      ...unknownsOf(seen),
      ...rules.flatMap((rule) => found(rule, seen, true).map((text) => `${rule.name}: ${text}`)),
    ]),
  ];
}

function policy(
  { name, description }: Omit<Rule, "judge">,
  enforcementLevel: "mandatory" | "advisory",
  judge: (resource: Resource) => string[],
): ResourceValidationPolicy {
  return {
    name,
    description,
    // A pack's own default is advisory, which stops nothing.
    enforcementLevel,
    validateResource(args, report) {
      const resource = resourceOf(args);
      const lines = new Set(resource && judge(resource));
      if (lines.size) report([...lines].map(printable).join("\n"));
    },
  };
}

function unknownsOf(resource: Resource): string[] {
  const { inputs } = resource;
  const unknown =
    resource.kind === "ours"
      ? ["target", "toRemove", "toAdd", "allowLockout"].filter((name) => isUnknown(inputs[name]))
      : Object.keys(inputs).filter((name) => !resource.access.isTarget && holdsUnknown(inputs[name]));
  return unknown.length ? [`Not known yet: ${unknown.join(", ")}. The update judges that before this writes.`] : [];
}
