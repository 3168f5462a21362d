import assert from "node:assert/strict";
import fc from "fast-check";
import { applied, type Area, type Grant, keyOf, slotOf } from "../../provider/plan/grant";
import { keptBy, matches } from "../../provider/plan/keep";
import { adoptedSlots, followedBy, limitToShown, planChange, revokedOnDelete } from "../../provider/plan/planner";
import { boundary, inline, managed, role, SEEDED } from "./grants";

const [ann, bob, cy] = ["ann", "bob", "cy"].map((name) => role("viewer", name));
const [A, B] = [managed("A"), managed("B")];
const [logs, editedLogs] = [inline("logs", "Allow logs:*"), inline("logs", "Allow *")];
const VIEWER: Area[] = [["role", "roles/viewer"]];
const keys = (grants: readonly Grant[]) => grants.map(keyOf).sort();

describe("the planner", () => {
  const table = {
    "adds and removes": { scope: VIEWER, live: [ann, bob], declared: [ann, cy], add: [cy], remove: [bob] },
    "leaves another role": { scope: VIEWER, live: [role("editor", "bob")], declared: [] },
    "leaves a role whose name only starts the same": { scope: VIEWER, live: [role("viewer2", "bob")], declared: [] },
    "owns a role under every condition": {
      scope: VIEWER,
      live: [ann, role("viewer", "ann", "true")],
      declared: [ann],
      remove: [role("viewer", "ann", "true")],
    },
    "ignores the case of an address": { scope: VIEWER, live: [ann], declared: [role("viewer", "ANN")] },
    "adds a repeated grant once": { scope: VIEWER, live: [], declared: [ann, ann], add: [ann] },
    "leaves an omitted list": { scope: [["managedPolicy"]], live: [A, logs], declared: [], remove: [A] },
    "overwrites an edited document": {
      scope: [["inlinePolicy"]],
      live: [editedLogs],
      declared: [logs],
      add: [logs],
      remove: [editedLogs],
    },
    "leaves what keep names": {
      scope: VIEWER,
      live: [ann, bob],
      keep: [{ member: "user:a*" }],
      remove: [bob],
      kept: [ann],
    },
    "leaves the cloud's defaults": { scope: VIEWER, live: [ann, bob], cloud: [ann], remove: [bob], defaults: [ann] },
    "does not overwrite what keep names": {
      scope: [["inlinePolicy"]],
      live: [editedLogs],
      declared: [logs],
      keep: [{ inlinePolicy: "l*" }],
      kept: [editedLogs],
      blocked: [logs],
    },
  };
  for (const [name, row] of Object.entries<any>(table)) {
    it(name, () => {
      const { scope, live, declared = [], keep = [], cloud, ...expected } = row;
      const nothing = { add: [], remove: [], kept: [], defaults: [], blocked: [] };
      assert.deepEqual(planChange({ scope, declared, keep }, live, cloud), { ...nothing, ...expected });
    });
  }

  for (const [onDelete, revoked] of [
    ["revoke", [A, B]],
    ["undo", [B]],
    ["retain", []],
  ] as const) {
    it(`revokes ${revoked.length} on a delete with "${onDelete}"`, () => {
      const declared = [A, B, managed("kept")];
      const tenure = {
        scope: [],
        declared,
        keep: [{ managedPolicyArn: "*/kept" }],
        adopted: adoptedSlots(declared, [A]),
      };
      assert.deepEqual(revokedOnDelete({ ...tenure, onDelete }), revoked);
    });
  }

  it("counts a grant as adopted by what was live when it was first declared", () => {
    const before = { scope: [], declared: [A, B], keep: [], onDelete: "undo" as const, adopted: [slotOf(A)] };
    assert.deepEqual(adoptedSlots([A, B, logs, ann], [B, logs], before), [A, logs].map(slotOf));
  });

  const keepTable = [
    [{ role: "roles/view*" }, ann, true],
    [{ role: "roles/view" }, ann, false],
    [{ role: "roles/viewer", member: "group:*" }, ann, false],
    [{ member: "USER:ann@*" }, ann, true],
    [{ member: "user:a.n@*" }, ann, false],
    [{ member: "principal://x/ann" }, role("viewer", "principal://x/Ann"), false],
    [{ conditionTitle: "*" }, ann, false],
    [{ conditionTitle: "wh*" }, role("viewer", "ann", "true"), true],
    [{ managedPolicyArn: "*" }, boundary("A"), false],
    [{ inlinePolicy: "*" }, A, false],
    [{ group: "ops" }, { kind: "member", name: "ops" }, false],
  ] as const;
  for (const [rule, grant, isKept] of keepTable)
    it(`keep ${JSON.stringify(rule)} ${isKept ? "covers" : "misses"} ${slotOf(grant)}`, () =>
      assert.equal(keptBy([rule])(grant), isKept));
});

describe("the planner, for any input,", () => {
  const some = fc.shuffledSubarray([ann, bob, cy, role("editor", "ann"), role("viewer", "ann", "true"), A, B]);
  const holding = fc.tuple(some, fc.constantFrom([], [logs], [editedLogs])).map((parts) => parts.flat());
  const intent = fc.record({
    scope: fc.constant<Area[]>([...VIEWER, ["managedPolicy"], ["inlinePolicy"]]),
    declared: holding.map((grants) => grants.filter((grant) => grant["role"] !== "roles/editor")),
    keep: fc.subarray([{ member: "user:bob@*" }, { managedPolicyArn: "*/B" }]),
  });
  const holds = (name: string, ...property: any[]) =>
    it(name, () => fc.assert((fc.property as any)(...property), SEEDED));

  holds("converges in one step", intent, holding, (wanted, live) => {
    const { add, remove } = planChange(wanted, applied(live, planChange(wanted, live)));
    assert.deepEqual([add, remove], [[], []]);
  });

  holds("ends with what is declared, kept or not owned, and nothing else", intent, holding, (wanted, live) => {
    const stays = live.filter((grant) => grant.role === "roles/editor" || keptBy(wanted.keep)(grant));
    assert.deepEqual(keys(applied(live, planChange(wanted, live))), [...new Set(keys([...wanted.declared, ...stays]))]);
  });

  holds("ignores order", intent, holding, (wanted, live) => {
    const plans = [
      planChange(wanted, live),
      planChange({ ...wanted, declared: wanted.declared.toReversed() }, live.toReversed()),
    ];
    assert.deepEqual(...(plans.map(({ add, remove }) => [keys(add), keys(remove)]) as [unknown, unknown]));
  });

  holds("neither removes nor overwrites what was not shown", intent, holding, holding, (wanted, seen, now) => {
    const shown = planChange(wanted, seen).remove;
    const after = applied(now, limitToShown(planChange(wanted, now), shown));
    assert.ok(now.every((grant) => after.includes(grant) || shown.includes(grant)));
    assert.equal(new Set(after.map(slotOf)).size, after.length);
  });

  holds("joins two changes into one that can be put back", intent, intent, holding, (first, second, live) => {
    const one = planChange(first, live);
    const two = planChange(second, applied(live, one));
    const { add, remove } = followedBy(one, two);
    assert.deepEqual(keys(applied(applied(applied(live, one), two), { add: remove, remove: add })), keys(live));
  });

  const word = (letters: string) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  holds("matches patterns as a regular expression would", word("ab**"), word("ab"), (pattern, text) => {
    assert.equal(matches(pattern, text), new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text));
  });
});
