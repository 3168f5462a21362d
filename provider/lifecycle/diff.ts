import type * as pulumi from "@pulumi/pulumi";
import { type Grant, keyOf, slotOf } from "../plan/grant";
import { inAnyOrder } from "../plan/guards";
import { isEmpty } from "../plan/planner";
import { resourceTypes } from "../resource-types";
import { isUnknown } from "../unknown";
import type { Run } from "./run";
import { memoryIn, type Properties, type Receipt, receiptIn, urnIn } from "./state";

export function diff(run: Run, outputs: Properties, inputs: Properties): pulumi.dynamic.DiffResult {
  const stored = receiptIn(outputs);
  const verdict = run.verdicts.get(urnIn(inputs));
  // `refresh` passes the stored plan, which is done with. Only one from this process's `check` counts.
  if (!verdict) return replacementOfDependency(run, stored, inputs) ?? { changes: run.drifted.has(stored.holding.urn) };

  // The old one is deleted last, when the ledger knows everything that the stack still declares.
  if (verdict.replacedBy) return { changes: true, replaces: [verdict.replacedBy] };
  const { settled } = verdict;
  if (!settled || !isEmpty(settled.change)) return { changes: true };
  // An engine that sends the config itself has no use for a stored copy, however old.
  const config = run.engineConfig ? undefined : stored.config;
  return { changes: meaningOf(settled.receipt) !== meaningOf({ ...stored, config }) };
}

/** What a later `delete` or `read` depends on, in any order and spelling. */
function meaningOf({ holding, provider, config }: Receipt): string {
  const { scope, declared, adopted, linked, keep, keepDefaults, onDelete, allowLockout, secrets } = holding;
  const hidden = { values: secrets.values, documents: secrets.documents };
  const options = { keep, keepDefaults, onDelete, allowLockout, provider, config };
  return inAnyOrder({ scope: scope.map(String), declared: declared.map(keyOf), adopted, linked, hidden, options });
}

const KINDS_THAT_BLOCK_DELETION: Readonly<Record<string, Grant["kind"]>> = {
  managedPolicyArns: "managedPolicy",
  groups: "group",
  members: "member",
};

/**
 * Before the engine deletes a resource in order to replace it, it asks each dependant, with the dependent arguments
 * unknown and no `check`. AWS will not delete what is still attached, so we step aside, and come back as we were.
 */
function replacementOfDependency(
  run: Run,
  { holding }: Receipt,
  inputs: Properties,
): pulumi.dynamic.DiffResult | undefined {
  const { cloud, target } = resourceTypes[holding.address.type];
  const unknown = Object.keys(inputs).filter((name) => isUnknown(inputs[name]));
  if (cloud !== "aws" || holding.onDelete === "retain" || unknown.length === 0) return undefined;
  const memory = memoryIn(inputs) ?? { holding, removed: [] };

  if (unknown.includes(target)) {
    run.handovers.set(holding.urn, { memory: { ...memory, holding: { ...holding, declared: [], adopted: [] } } });
    return { changes: true, replaces: [target] };
  }
  const kinds = unknown.map((name) => KINDS_THAT_BLOCK_DELETION[name]);
  const released = holding.declared.filter(
    (grant) => kinds.includes(grant.kind) && holding.linked.includes(slotOf(grant)),
  );
  if (released.length === 0) return undefined;
  run.handovers.set(holding.urn, { memory, released });
  return { changes: true, replaces: unknown };
}
