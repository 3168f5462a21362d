// The plan as inputs. `--diff` shows them, policy packs judge them, and `up --plan` fails a resource whose inputs differ
// from the preview's. So they hold nothing that depends on the caller or on kept grants.
import type { Grant } from "../plan/grant";
import { labelOf } from "../plan/label";
import type { Mask } from "../plan/mask";
import { inOrder } from "../plan/rows";
import { fingerprint } from "../plan/text";
import { holdsUnknown, UNKNOWN } from "../unknown";
import { type Assessment, type Subject, traceOf } from "./assess";
import { secret } from "./sealing";
import type { Properties } from "./state";

export const PLAN_INPUTS = ["target", "toRemove", "toAdd", "toRevoke"];

export function planInputs({ context, args, mask }: Subject, { plan, change, revoked }: Assessment): Properties {
  const isUnsettled = holdsUnknown(args) || plan.status !== "existing";
  // Under a saved plan, an entry whose value was unknown may be missing, but no other entry may appear.
  const mayShrink = isUnsettled || context.waitsFor === "created";
  const lists = {
    // A new target is approved as "whatever is not declared". One that could not even be named may lose nothing.
    toRemove: plan.status === "new" ? UNKNOWN : entries(change.remove, mask, mayShrink),
    toAdd: plan.pending.length || context.targetMayBeRemade ? UNKNOWN : entries(change.add, mask, mayShrink),
    toRevoke: entries(revoked, mask, mayShrink),
  };
  // The engine walks every resource's every map at each step, so empty ones are left out. But a list that could have
  // shrunk to nothing since the preview has to be there.
  const standsAlone = context.waitsFor === "nothing" && context.linkedPaths.length === 0 && !context.provider;
  const needed = Object.entries(lists).filter(([, list]) => !standsAlone || Object.keys(list).length > 0);
  return { target: plan.status === "unknown" ? UNKNOWN : plan.target, ...Object.fromEntries(needed) };
}

// The engine crashes on a key of 16 KiB. Only a condition can be that long.
const LONGEST_KEY_BYTES = 16_000;
const START_OF_CONDITION = /^.{0,200}/su;

function keyFor(grant: Grant): string {
  const label = labelOf(grant);
  if (Buffer.byteLength(label) <= LONGEST_KEY_BYTES || grant.kind !== "role" || !grant.condition) return label;
  const start = START_OF_CONDITION.exec(grant.condition.expression)?.[0] ?? "";
  return labelOf({ ...grant, condition: { expression: `${start}... #${fingerprint(label)}` } });
}

function entries(grants: readonly Grant[], mask: Mask, mayShrink: boolean): Properties {
  const seen = new Map<string, number>();
  return Object.fromEntries(
    inOrder(grants).map((grant) => {
      const label = keyFor(mask.grant(grant));
      const count = (seen.get(label) ?? 0) + 1;
      seen.set(label, count);
      // A masked label could stand for any grant, so the value pins down which.
      const isMasked = grant.kind === "inlinePolicy" ? mask.hidesDocument(grant.name) : label !== keyFor(grant);
      const value = mayShrink ? UNKNOWN : isMasked ? secret(traceOf(grant)) : "planned";
      return [count > 1 ? `${label} (${count})` : label, value];
    }),
  );
}
