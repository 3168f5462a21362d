// Splits a change into single calls.
import { slotOf, type Change, type Grant } from "../plan/grant";
import { sizeOf } from "./principals";

/** One call. With both parts it is an overwrite. */
export type Step =
  { readonly add: Grant; readonly remove?: Grant } | { readonly add?: undefined; readonly remove: Grant };

/** Pairs an addition with the removal in its slot, since deleting after putting would delete what was just put. */
export function stepsOf({ add, remove }: Change): Step[] {
  const leaving = new Set(remove);
  const bySlot = new Map<string, Grant[]>();
  for (const grant of remove) bySlot.set(slotOf(grant), [...(bySlot.get(slotOf(grant)) ?? []), grant]);
  const additions = add.map((grant): Step => {
    const rivals = bySlot.get(slotOf(grant)) ?? [];
    const old = rivals.find((rival) => nameOf(rival) === nameOf(grant)) ?? rivals[0];
    if (!old) return { add: grant };
    leaving.delete(old);
    // Whether IAM ignores case in these names is not documented, and the live spelling is right either way.
    const isRewrite = grant.kind === "inlinePolicy" && old.kind === "inlinePolicy";
    return { add: isRewrite ? { ...grant, name: old.name } : grant, remove: old };
  });
  return [...additions, ...[...leaving].map((grant) => ({ remove: grant }))];
}

/** Whether taking `step` frees some of the quota that `blocked` needs. */
export function makesRoom(step: Step, blocked: Step): boolean {
  const { add, remove } = step;
  if (!remove || remove.kind !== blocked.add?.kind) return false;
  if (remove.kind === "inlinePolicy" && add?.kind === "inlinePolicy")
    return sizeOf(add.document) < sizeOf(remove.document);
  // The limit on groups is the user's, so other members leaving never helps.
  return remove.kind !== "member" && remove.kind !== "boundary";
}

export function reverse({ add, remove }: Step): Step {
  return remove ? { add: remove, remove: add } : { remove: add as Grant };
}

function nameOf(grant: Grant): string | undefined {
  return "name" in grant ? grant.name : undefined;
}
