// Each guard gives its refusals: what would have happened, and the way out.
import { phraseOf } from "./describe";
import type { Grant } from "./grant";
import type { Mask } from "./mask";
import type { Row } from "./plan";
import { counted, nameOfUrn } from "./text";

export function tooManyRemovals(target: string, rows: readonly Row[], maxRemovals: number | undefined): string[] {
  const removals = rows.filter((row) => row.removes).length;
  if (maxRemovals === undefined || removals <= maxRemovals) return [];
  return [
    `this would remove ${counted(removals, "grant")} from ${target}, and maxRemovals is ${maxRemovals}. ` +
      `Declare or keep those that should stay, or set maxRemovals: ${removals} on this resource.`,
  ];
}

export function lockedOut(
  target: string,
  lockouts: readonly { readonly grant: Grant; readonly reason: string }[],
  mask: Mask,
): string[] {
  return lockouts.map(
    ({ grant, reason }) =>
      `lock-out: this would remove ${phraseOf(mask.grant(grant))} from ${target} (${reason.replace(/\.$/, "")}). ` +
      "Declare it, add it to keep, or set allowLockout: true.",
  );
}

export interface Dispute {
  readonly grant: Grant;
  readonly declaredBy: string;
  readonly removedBy: string;
}

/** `grant` is already masked, by both resources. */
export function twoOwners(target: string, { grant, declaredBy, removedBy }: Dispute, others: number): string {
  const remover = nameOfUrn(removedBy);
  return (
    `two owners on ${target}: ${nameOfUrn(declaredBy)} declares ${phraseOf(grant)}` +
    `${others ? ` and ${others} more` : ""}, which ${remover} would remove. ` +
    `Merge the two into one resource, or add the grant to the keep of ${remover}.`
  );
}

export function declaredAndKept(blocked: readonly Grant[], mask: Mask): string[] {
  return blocked.map(
    (grant) =>
      `${phraseOf(mask.grant(grant))} is declared, but keep protects the different one that is live. ` +
      "Narrow keep, or drop the declaration.",
  );
}

export function wrongAccount(managed: string, reached: string): string {
  return (
    `wrong account: this resource manages ${managed}, but the credentials lead to ${reached}. ` +
    "Use the first account's credentials. To move the resource on purpose, name its new target by ARN."
  );
}

type Arguments = Readonly<Record<string, unknown>>;

export function blockedChanges(
  names: readonly string[],
  before: Arguments,
  after: Arguments,
  show: (name: string, value: unknown) => string,
): string[] {
  return names
    .filter((name) => inAnyOrder(before[name]) !== inAnyOrder(after[name]))
    .map(
      (name) =>
        `blockChanges: ${name} would change from ${show(name, before[name])} to ${show(name, after[name])}. ` +
        `If that is meant, drop "${name}" from blockChanges for one run.`,
    );
}

/** Equal for values that differ only in the order of keys or items, which no argument cares about. */
export function inAnyOrder(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  const items = Array.isArray(value)
    ? value.map(inAnyOrder)
    : Object.entries(value).flatMap(([key, item]) =>
        item === undefined ? [] : `${JSON.stringify(key)}:${inAnyOrder(item)}`,
      );
  return `[${items.sort().join()}]`;
}
