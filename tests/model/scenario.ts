// What can happen to a stack: edits, commands, other writers and faults.
import fc from "fast-check";
import type { Spec } from "./world";

const die = fc.nat(8191);
const name = fc.constantFrom("a", "b", "c");
const sometimes = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 });

const spec: fc.Arbitrary<Spec> = fc.record(
  {
    shape: fc.nat(59),
    target: fc.nat(11),
    picks: fc.noBias(die),
    lists: fc.noBias(fc.nat(175)),
    keep: sometimes(fc.nat(5)),
    onDelete: sometimes(fc.constantFrom("revoke", "undo", "retain")),
    respelt: fc.boolean(),
  },
  { noNullPrototype: true },
);

const tagged = <T extends object>(fields: { [K in keyof T]: fc.Arbitrary<T[K]> }) =>
  fc.record(fields, { noNullPrototype: true }) as fc.Arbitrary<T>;

const edit = fc.oneof(
  tagged({ declare: name, spec }),
  tagged({ edit: die, with: spec, field: fc.constantFrom("picks", "picks", "lists", "target", "keep", "respelt") }),
  tagged({ rename: die, to: name }),
  tagged({ drop: die }),
);

const FAULTS = ["throttle", "server-error", "conflict", "stale-read", "lost-answer", "disconnect", "expired"] as const;

/** `at` counts the requests of a command. */
const at = fc.nat(14);
const mishap = fc.oneof(
  {
    weight: 4,
    arbitrary: tagged({ at, fault: fc.constantFrom(...FAULTS), times: fc.constantFrom(1, 1, 2, Infinity) }),
  },
  { weight: 3, arbitrary: tagged({ at, outsiderToggles: die }) },
  { weight: 1, arbitrary: tagged({ at, kill: fc.constant(true) }) },
);

const round = tagged({
  edits: fc.array(edit, { maxLength: 2 }),
  drift: fc.array(die, { maxLength: 2 }),
  command: fc.constantFrom("up", "up", "up", "up", "up", "preview and up", "refresh", "destroy"),
  mishaps: fc.array(mishap, { maxLength: 2 }),
});

export const scenario = tagged({
  live: fc.array(die, { maxLength: 16, size: "max" }),
  start: fc.array(spec, { minLength: 1, maxLength: 2 }),
  rounds: fc.array(round, { minLength: 1, maxLength: 4 }),
});

type Of<A> = A extends fc.Arbitrary<infer T> ? T : never;
export type Scenario = Of<typeof scenario>;
export type Round = Of<typeof round>;

export type Specs = Record<string, Spec>;

export function edited(specs: Specs, change: Of<typeof edit>): Specs {
  if ("declare" in change) return { ...specs, [change.declare]: change.spec };
  const names = Object.keys(specs);
  const chosen =
    names[("edit" in change ? change.edit : "drop" in change ? change.drop : change.rename) % names.length];
  if (!chosen) return specs;
  const { [chosen]: old, ...others } = specs;
  // Each edit also changes the order of the checks.
  if ("edit" in change) return { ...others, [chosen]: { ...old, [change.field]: change.with[change.field] } };
  return "drop" in change ? others : { [change.to]: old, ...others };
}
