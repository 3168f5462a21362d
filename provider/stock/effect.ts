import { among, type Grant, pathOf, slotOf } from "../plan/grant";
import { SECRET } from "../plan/mask";
import { UNKNOWN } from "../unknown";

export type Fields = Readonly<Record<string, unknown>>;

export interface StockAccess {
  /** Whether it removes grants that it does not list, which its first preview does not show. */
  readonly authoritative: boolean;
  /** Whether it is the target itself, such as a role, so that its replacement starts afresh. */
  readonly isTarget: boolean;
  /** One for each target. A membership has one for the user and one for the group. */
  readonly effects: readonly StockEffect[];
}

/** The tests ignore an inline policy's document, so they take a masked grant too. */
export interface StockEffect {
  readonly target: StockTarget;
  /** What it grants, as far as that is wholly known. */
  readonly adds: readonly Grant[];
  /** What else it grants: each has a part that reads `[secret]`, or is the placeholder for an unknown value. */
  readonly addsHidden: readonly Grant[];
  /** Whether it would remove the grant, were it live: it owns the grant's list, and the grant is not in it. */
  rejects(grant: Grant): boolean;
  /** Whether deleting it may remove the grant. A secret or unknown value could be anything. */
  revokes(grant: Grant): boolean;
}

/** `"maybe"`: a name is unknown or secret, or only the cloud could tell, as with a project's ID and its number. */
export type Likeness = "yes" | "maybe" | "no";

export interface StockTarget {
  /** For messages: `role app`, `pubsub topic example-prod/events`. */
  readonly label: string;
  /** Compares with a target of ours, as `Plan.target` and the checked input `target` name it. */
  is(ours: string): Likeness;
}

export function isAbsent(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

/** A value as text. Engine events mask a secret as an object. */
export function textOf(value: unknown): string {
  return typeof value === "string" ? value : isAbsent(value) ? UNKNOWN : SECRET;
}

/** A name for a message. */
export function shown(text: string): string {
  return text.replaceAll(UNKNOWN, "(not known yet)");
}

export function isHidden(text: string): boolean {
  return text.includes(SECRET) || text.includes(UNKNOWN);
}

/** A list that is unknown or secret as a whole has one such item. */
export function itemsOf(value: unknown): unknown[] {
  return isAbsent(value) ? [] : Array.isArray(value) ? value : [value];
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

/** Whether two paths may name one place, as far as the shorter goes. */
export function mayBe(path: readonly string[], other: readonly string[]): boolean {
  return path.every((part, index) => {
    const theirs = other[index];
    return theirs === undefined || part === theirs || isHidden(part) || isHidden(theirs);
  });
}

interface Behaviour {
  /** The grants that are its to remove unless it lists them. */
  readonly owns?: (grant: Grant) => boolean;
  /** By default, what it lists. */
  readonly revokes?: (grant: Grant) => boolean;
}

export function effect(target: StockTarget, listed: readonly Grant[], { owns, revokes }: Behaviour = {}): StockEffect {
  const isListed = among(listed, slotOf);
  const hidden = listed.filter((grant) => isHidden(slotOf(grant)));
  const mayBeListed = (grant: Grant): boolean =>
    isListed(grant) || (isHidden(slotOf(grant)) ? listed : hidden).some((other) => mayBe(pathOf(other), pathOf(grant)));
  return {
    target,
    adds: listed.filter((grant) => !hasHiddenName(grant)),
    addsHidden: listed.filter(hasHiddenName),
    rejects: (grant) => owns?.(grant) === true && !mayBeListed(grant),
    revokes: revokes ?? mayBeListed,
  };
}

export function hasHiddenName(grant: Grant): boolean {
  return isHidden(grant.kind === "boundary" ? grant.arn : slotOf(grant));
}
