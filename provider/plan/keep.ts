import type { Grant } from "./grant";

/** Grants to leave alone, with the fields of one cloud. `*` stands for any text. */
export interface KeepRule {
  /** Google: every field that is given must match. */
  readonly role?: string;
  readonly conditionTitle?: string;
  /** A Google member, or a user in an AWS group. */
  readonly member?: string;
  /** AWS: a rule has exactly one field. */
  readonly managedPolicyArn?: string;
  readonly inlinePolicy?: string;
  readonly group?: string;
}

export function keptBy(rules: readonly KeepRule[]): (grant: Grant) => boolean {
  return (grant) => rules.some((rule) => covers(rule, grant));
}

function covers(rule: KeepRule, grant: Grant): boolean {
  switch (grant.kind) {
    case "role": {
      // Google ignores case in addresses, but not in federated identities.
      const memberMatches = /^(deleted:|iamMember:)*principal/.test(grant.member) ? matches : matchesAnyCase;
      return (
        matches(rule.role ?? "*", grant.role) &&
        memberMatches(rule.member ?? "*", grant.member) &&
        (rule.conditionTitle === undefined ||
          (grant.condition !== undefined && matches(rule.conditionTitle, grant.condition.title ?? "")))
      );
    }
    case "managedPolicy":
      return matchesAnyCase(rule.managedPolicyArn, grant.arn);
    case "inlinePolicy":
    case "group":
    case "member":
      return matchesAnyCase(rule[grant.kind], grant.name);
    default:
      return false;
  }
}

function matchesAnyCase(pattern: string | undefined, text: string): boolean {
  return pattern !== undefined && matches(pattern.toLowerCase(), text.toLowerCase());
}

/** Whether `text` fits a pattern whose only special character is `*`. Never backtracks, whatever the text. */
export function matches(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return pattern === text;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    position = text.indexOf(part, position);
    if (position < 0) return false;
    position += part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}
