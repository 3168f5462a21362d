// Orders the steps of a write. On the way a principal gets nothing that neither the old nor the new state gives it,
// and keeps what both give it. Where no order does both, the first wins.
import type { Grant } from "../plan/grant";
import { effectsOf, EVERY_ACTION, overlap, type Effects } from "./effects";
import type { Step } from "./steps";

/** The documents behind a managed policy, a boundary or a group, where they are known. */
export type Lookup = (grant: Grant) => readonly string[] | undefined;

export interface Order {
  /** The steps of one phase may run at once. */
  readonly phases: readonly (readonly Step[])[];
  /** The removals whose access a Deny in this step holds back, should the step have to go early. */
  guardedBy(step: Step): Step[];
}

interface Shift {
  readonly step: Step;
  readonly gains: Effects;
  readonly loses: Effects;
  /** What it allows that no removed policy did, and what it allowed that no added policy will. */
  readonly opens: readonly string[];
  readonly closes: readonly string[];
  /** What it comes to deny, or ceases to, that another step's policy does not deny as well. */
  imposesBeside(other: Step): readonly string[];
  liftsBeside(other: Step): readonly string[];
}

const NOTHING: Effects = { allows: [], denies: [] };
const ANYTHING: Effects = { allows: EVERY_ACTION, denies: EVERY_ACTION };

/** The managed policies, boundaries and groups whose content could change the order. */
export function worthReading(steps: readonly Step[]): Grant[] {
  const hasMembers = steps.some(isMembership);
  const swapsBoundary = steps.some(({ add, remove }) => add?.kind === "boundary" && remove);
  return (["add", "remove"] as const).flatMap((side) => {
    const grants = steps.flatMap((step) => step[side] ?? []);
    if (grants.length < 2 && !hasMembers && !(swapsBoundary && steps.length > 1)) return [];
    return grants.filter(
      ({ kind }) => kind === "managedPolicy" || kind === "group" || (kind === "boundary" && swapsBoundary),
    );
  });
}

export function orderOf(steps: readonly Step[], lookup: Lookup): Order {
  const documentsOf: Lookup = (grant) => (grant.kind === "inlinePolicy" ? [grant.document] : lookup(grant));
  const shifts = shiftsOf(
    steps.filter((step) => !isMembership(step)),
    documentsOf,
  );
  // Those who leave a group must not get its new access, nor those who join its old access.
  const joining = steps.filter((step) => isMembership(step) && step.add);
  const leaving = steps.filter((step) => isMembership(step) && !step.add);
  const restricts = shifts.some(({ gains, loses }) => gains.denies.length + loses.denies.length > 0);
  const widens = restricts || shifts.some(({ gains }) => gains.allows.length > 0);
  const narrows = restricts || shifts.some(({ loses }) => loses.allows.length > 0);
  const phases = [narrows ? [] : joining, widens ? leaving : [], ...phasesOf(shifts), narrows ? joining : []];
  return {
    phases: [...phases, widens ? [] : leaving].filter(({ length }) => length),
    guardedBy(doomed) {
      const isKnown = doomed.remove && documentsOf(doomed.remove);
      const denies = (isKnown && shifts.find(({ step }) => step === doomed)?.loses.denies) ?? [];
      return shifts.flatMap(({ step, closes }) =>
        !step.add && step !== doomed && overlap(closes, denies) ? step : [],
      );
    },
  };
}

function isMembership({ add, remove }: Step): boolean {
  return (add ?? remove).kind === "member";
}

function shiftsOf(steps: readonly Step[], documentsOf: Lookup): Shift[] {
  const beyond = (grant: Grant | undefined, others: readonly (Grant | undefined)[]): Effects => {
    if (!grant) return NOTHING;
    const documents = documentsOf(grant);
    const known = others.flatMap((other) => (other && documentsOf(other)) ?? []);
    return documents ? effectsOf(documents, known) : ANYTHING;
  };
  const policies = steps.filter(({ add, remove }) => policyOf(add ?? remove));
  const [added, removed] = [policies.map(({ add }) => add), policies.map(({ remove }) => remove)];
  return steps.map((step) => {
    const { add, remove } = step;
    const [gains, loses] = [beyond(add, [remove]), beyond(remove, [add])];
    if (!policies.includes(step)) return boundaryShift(step, gains, loses);
    return {
      step,
      gains,
      loses,
      opens: beyond(add, removed).allows,
      closes: beyond(remove, added).allows,
      imposesBeside: (other) => (gains.denies.length ? beyond(add, [remove, policyOf(other.add)]).denies : []),
      liftsBeside: (other) => (loses.denies.length ? beyond(remove, [add, policyOf(other.remove)]).denies : []),
    };
  });
}

function policyOf(grant: Grant | undefined): Grant | undefined {
  return grant?.kind === "boundary" ? undefined : grant;
}

/** A boundary grants nothing, and denies whatever it does not allow. */
function boundaryShift(step: Step, gains: Effects, loses: Effects): Shift {
  const { add, remove } = step;
  const imposes = !add ? [] : remove ? [...gains.denies, ...loses.allows] : EVERY_ACTION;
  const lifts = !remove ? [] : add ? [...loses.denies, ...gains.allows] : EVERY_ACTION;
  return {
    step,
    gains: { allows: [], denies: imposes },
    loses: { allows: [], denies: lifts },
    opens: [],
    closes: [],
    imposesBeside: () => imposes,
    liftsBeside: () => lifts,
  };
}

function phasesOf(shifts: readonly Shift[]): Step[][] {
  const waiting = new Set(shifts);
  const [isSafe, isSeamless] = [readiness(waiting, guards), readiness(waiting, takesOver)];
  const phases: Step[][] = [];
  while (waiting.size) {
    const safe = [...waiting].filter(isSafe);
    const ready = [safe.filter(isSeamless), safe].find(({ length }) => length) ?? [...waiting];
    const first = Math.min(...ready.map(rankOf));
    const phase = ready.filter((shift) => rankOf(shift) === first);
    for (const shift of phase) waiting.delete(shift);
    phases.push(phase.map(({ step }) => step));
  }
  return phases;
}

/** A test for whether everything that has to go before a shift has left `waiting`. */
function readiness(
  waiting: ReadonlySet<Shift>,
  goesBefore: (earlier: Shift, later: Shift) => boolean,
): (shift: Shift) => boolean {
  const all = [...waiting];
  const before = new Map(all.map((later) => [later, all.filter((one) => one !== later && goesBefore(one, later))]));
  return (shift) => !before.get(shift)?.some((earlier) => waiting.has(earlier));
}

/** In the other order, something would be allowed that neither state allows. */
function guards(earlier: Shift, later: Shift): boolean {
  const imposed = earlier.imposesBeside(later.step);
  return (
    overlap(imposed, later.opens) ||
    overlap(imposed, later.loses.denies) ||
    overlap(earlier.closes, later.liftsBeside(earlier.step))
  );
}

/** In the other order, something that both states allow could lapse. */
function takesOver(earlier: Shift, later: Shift): boolean {
  return overlap(earlier.gains.allows, later.loses.allows);
}

/** Other things being equal, restrictions go in first and out last, and access is added before it is removed. */
function rankOf({ step, gains, loses }: Shift): number {
  if (gains.denies.length) return gains.allows.length + loses.allows.length ? 1 : 0;
  if (loses.denies.length) return loses.allows.length ? 5 : 6;
  if (!loses.allows.length) return step.add ? 2 : 4;
  return gains.allows.length ? 3 : 4;
}
