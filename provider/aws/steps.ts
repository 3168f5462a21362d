// Splits a change into single calls, and orders them so that access neither lapses nor overshoots on the way.
import { slotOf, type Change, type Grant } from "../plan/grant";
import { effectsOf, type Effects } from "../plan/statements";
import { sizeOf } from "./principals";

/** One call. With both parts it is an overwrite. */
export type Step =
  { readonly add: Grant; readonly remove?: Grant } | { readonly add?: undefined; readonly remove: Grant };

/** What a managed policy or a group brings, where that is known. */
export type Lookup = (grant: Grant) => Effects | undefined;

interface Shift {
  readonly step: Step;
  readonly gains: Effects;
  readonly loses: Effects;
}

const NOTHING: Effects = { allows: false, denies: false };
const ANYTHING: Effects = { allows: true, denies: true };

// Restrictions go in first and out last. Between them, access is added before it is removed.
const PHASES = [
  "members leave early",
  "restrictions in",
  "boundary swapped early",
  "mixed policies in",
  "access in",
  "access exchanged",
  "access out",
  "mixed policies out",
  "boundary swapped late",
  "restrictions out",
  "members join late",
] as const;
type Phase = (typeof PHASES)[number];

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

/** The managed policies and groups whose content could change the order. */
export function worthReading(steps: readonly Step[]): Grant[] {
  const hasMembers = steps.some(({ add, remove }) => (add ?? remove).kind === "member");
  return (["add", "remove"] as const).flatMap((side) => {
    const grants = steps.flatMap((step) => step[side] ?? []);
    const swapsBoundary = steps.some(({ add, remove }) => add?.kind === "boundary" && remove);
    const matters = grants.length > 1 || hasMembers || swapsBoundary;
    return matters ? grants.filter(({ kind }) => kind === "managedPolicy" || kind === "group") : [];
  });
}

/** Groups of steps, in order. The steps of one group may run at once. */
export function phasesOf(steps: readonly Step[], lookup: Lookup): Step[][] {
  const shifts = steps.map((step) => shiftOf(step, lookup));
  const policies = shifts.filter(({ step }) => !["member", "boundary"].includes((step.add ?? step.remove).kind));
  const phases = shifts.map((shift) => phaseOf(shift, policies));
  return PHASES.map((phase) => steps.filter((_, index) => phases[index] === phase)).filter(({ length }) => length);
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

function shiftOf(step: Step, lookup: Lookup): Shift {
  const beyond = (grant: Grant | undefined, other: Grant | undefined): Effects => {
    if (!grant) return NOTHING;
    if (grant.kind !== "inlinePolicy") return lookup(grant) ?? ANYTHING;
    return effectsOf(grant.document, other?.kind === "inlinePolicy" ? other.document : undefined);
  };
  return { step, gains: beyond(step.add, step.remove), loses: beyond(step.remove, step.add) };
}

function phaseOf({ step, gains, loses }: Shift, policies: readonly Shift[]): Phase {
  const others = policies.filter((shift) => shift.step !== step);
  const { kind } = step.add ?? step.remove;
  if (kind === "member") {
    // Those who leave must not get the group's new access, nor those who join its old access.
    if (step.add) return others.some(narrows) ? "members join late" : "access in";
    return others.some(widens) ? "members leave early" : "access out";
  }
  if (kind === "boundary") {
    if (!step.add || !step.remove) return step.add ? "restrictions in" : "restrictions out";
    return others.some(narrows) && !others.some((shift) => shift.gains.allows)
      ? "boundary swapped late"
      : "boundary swapped early";
  }
  if (loses.denies) {
    // One call that trades a Deny for another goes first if it guards new access and unguards no old access.
    const guardsOthers = gains.denies && !others.some((shift) => shift.loses.allows);
    if (guardsOthers) return "mixed policies in";
    return loses.allows || gains.denies ? "mixed policies out" : "restrictions out";
  }
  if (gains.denies) return gains.allows ? "mixed policies in" : "restrictions in";
  if (!step.add) return "access out";
  if (!loses.allows) return "access in";
  return gains.allows ? "access exchanged" : "access out";
}

function widens({ gains, loses }: Shift): boolean {
  return gains.allows || loses.denies;
}

function narrows({ gains, loses }: Shift): boolean {
  return gains.denies || loses.allows;
}
