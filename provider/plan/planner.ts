import type { OnDelete } from "../resource-types";
import { among, type Area, type Change, distinct, type Grant, slotOf, within, without } from "./grant";
import { type KeepRule, keptBy } from "./keep";

/** What one resource wants of its target. */
export interface Intent {
  readonly scope: readonly Area[];
  readonly declared: readonly Grant[];
  readonly keep: readonly KeepRule[];
}

export interface Outcome extends Change {
  /** Undeclared grants that `keep` leaves. */
  readonly kept: readonly Grant[];
  /** Undeclared grants that stay because the cloud put them there. */
  readonly defaults: readonly Grant[];
  /** Declared grants that cannot be written, because something that must stay is in their slot. */
  readonly blocked: readonly Grant[];
}

/** A test for whether a resource would remove a grant, leaving the cloud's own defaults aside. */
export function strayTo({ scope, declared, keep }: Intent): (grant: Grant) => boolean {
  const [isOwned, isDeclared, isKept] = [within(scope), among(declared), keptBy(keep)];
  return (grant) => isOwned(grant) && !isDeclared(grant) && !isKept(grant);
}

/** The change that makes the owned part of `live` exactly what is declared. */
export function planChange(intent: Intent, live: readonly Grant[], cloudDefaults: readonly Grant[] = []): Outcome {
  const undeclared = without(live.filter(within(intent.scope)), intent.declared);
  const kept = undeclared.filter(keptBy(intent.keep));
  const strays = without(undeclared, kept);
  const defaults = strays.filter(among(cloudDefaults));
  const missing = without(distinct(intent.declared), live);
  const blocked = missing.filter(among(kept, slotOf));
  return { add: without(missing, blocked), remove: without(strays, defaults), kept, defaults, blocked };
}

/**
 * Narrows a change planned just before writing to the removals that were shown. What appeared in between stays, and
 * so nothing is written over it.
 */
export function limitToShown(fresh: Change, shown: readonly Grant[]): Change & { readonly unshown: readonly Grant[] } {
  const unshown = without(fresh.remove, shown);
  const isOccupied = among(unshown, slotOf);
  return { add: fresh.add.filter((grant) => !isOccupied(grant)), remove: without(fresh.remove, unshown), unshown };
}

export interface Tenure extends Intent {
  readonly onDelete: OnDelete;
  /** The slots that were already filled when they were first declared. */
  readonly adopted: readonly string[];
}

/** The most that deleting a resource removes. */
export function revokedOnDelete({ declared, keep, onDelete, adopted }: Tenure): Grant[] {
  if (onDelete === "retain") return [];
  const isKept = keptBy(keep);
  const stays = new Set(onDelete === "undo" ? adopted : []);
  return declared.filter((grant) => !isKept(grant) && !stays.has(slotOf(grant)));
}

/** The declared slots that count as adopted after this run. */
export function adoptedSlots(declared: readonly Grant[], live: readonly Grant[], before?: Tenure): string[] {
  const wasDeclared = among(before?.declared ?? [], slotOf);
  const wasAdopted = new Set(before?.adopted);
  const isLive = among(live, slotOf);
  return declared.filter((grant) => (wasDeclared(grant) ? wasAdopted.has(slotOf(grant)) : isLive(grant))).map(slotOf);
}

export function isEmpty(change: Change): boolean {
  return change.add.length === 0 && change.remove.length === 0;
}

/** One change with the effect of two: what was put back is neither added nor removed. */
export function followedBy(first: Change, second: Change): Change {
  return {
    add: distinct([...without(first.add, second.remove), ...without(second.add, first.remove)]),
    remove: distinct([...without(first.remove, second.add), ...without(second.remove, first.add)]),
  };
}
