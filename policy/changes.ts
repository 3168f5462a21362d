// What a resource adds and removes, from its checked inputs.
import { traceOf } from "../provider/lifecycle/assess";
import { phraseOf } from "../provider/plan/describe";
import { type Grant, pathOf } from "../provider/plan/grant";
import { grantOf } from "../provider/plan/label";
import type { Likeness } from "../provider/stock";
import { fieldsOf, isHidden, mayBe } from "../provider/stock/effect";
import { isUnknown } from "../provider/unknown";
import type { Ours, Resource } from "./resource";
import { oursIsOn, stockIsOn } from "./targets";

/** One grant that is added or removed. */
export interface GrantChange {
  /** An addition's secrets are plain text here. A removal's read `[secret]`. */
  readonly grant: Grant;
  /** For messages. */
  readonly shown: string;
  /** The fingerprint of the real grant behind a masked one. Unknown until the update, where the plan may yet shrink. */
  readonly trace?: string;
  /** Whether only the update can tell that it happens. */
  readonly isUnsure?: boolean;
  isOn(this: void, targetPattern: string): Likeness;
}

// The pack is not told which arguments are secret.
const UNNAMED = "a grant";

export function removalsOf(ours: Ours): GrantChange[] {
  // The plan does not name the target of the resource that this one replaces.
  const revoked = entriesOf(ours, "toRevoke").map((change) => ({ ...change, isOn: () => "maybe" as const }));
  return [...entriesOf(ours, "toRemove"), ...revoked];
}

/** A stock resource has no plan, so all that it declares counts. */
export function additionsOf(resource: Resource): GrantChange[] {
  if (resource.kind === "stock") {
    return resource.access.effects.flatMap(({ adds, target }) =>
      adds.map((grant) => ({ grant, shown: UNNAMED, isOn: stockIsOn(target) })),
    );
  }
  const { inputs, declaration } = resource;
  if (isUnknown(inputs.toAdd)) {
    // On a new target all of it is added. Elsewhere it may be live already.
    const isUnsure = !isUnknown(inputs.toRemove);
    return declaration.grants.map((grant) => ({ grant, shown: UNNAMED, isUnsure, isOn: oursIsOn(resource) }));
  }
  return entriesOf(resource, "toAdd").flatMap((change) => {
    if (!isHidden(JSON.stringify(change.grant))) return change;
    const isUnsure = isUnknown(change.trace);
    const isIt = (grant: Grant): boolean =>
      isUnsure ? mayBe(pathOf(change.grant), pathOf(grant)) : traceOf(grant) === change.trace;
    const real = declaration.grants.filter(isIt).map((grant) => ({ ...change, grant, isUnsure }));
    return real.length ? real : change;
  });
}

function entriesOf(ours: Ours, input: "toRemove" | "toRevoke" | "toAdd"): GrantChange[] {
  return Object.entries(fieldsOf(ours.inputs[input])).map(([label, value]) => {
    const grant = grantOf(label);
    return { grant, shown: phraseOf(grant), trace: String(value), isOn: oursIsOn(ours) };
  });
}
