// The plan as inputs. `--diff` shows them, policy packs judge them, and `up --plan` fails a resource whose inputs differ
// from the preview's. So they hold nothing that depends on the caller or on kept grants.
import type { Grant } from "../plan/grant";
import { labelOf } from "../plan/label";
import type { Mask } from "../plan/mask";
import { inOrder } from "../plan/rows";
import { holdsUnknown, UNKNOWN } from "../unknown";
import { type Assessment, type Subject, traceOf } from "./assess";
import { secret } from "./sealing";
import type { Properties } from "./state";

export const PLAN_INPUTS = ["target", "toRemove", "toAdd", "toRevoke"];

export function planInputs({ context, args, mask }: Subject, { plan, change, revoked }: Assessment): Properties {
  const isUnsettled = holdsUnknown(args) || plan.status !== "existing";
  // Under a saved plan, an entry whose value was unknown may be missing, but no other entry may appear.
  const mayShrink = isUnsettled || context.waitsFor === "created";
  return {
    target: plan.status === "unknown" ? UNKNOWN : plan.target,
    // A new target is approved as "whatever is not declared". One that could not even be named may lose nothing.
    toRemove: plan.status === "new" ? UNKNOWN : entries(change.remove, mask, mayShrink),
    toAdd: plan.pending.length || context.targetMayBeRemade ? UNKNOWN : entries(change.add, mask, mayShrink),
    toRevoke: entries(revoked, mask, mayShrink),
  };
}

function entries(grants: readonly Grant[], mask: Mask, mayShrink: boolean): Properties {
  const seen = new Map<string, number>();
  return Object.fromEntries(
    inOrder(grants).map((grant) => {
      const label = mask.label(grant);
      const count = (seen.get(label) ?? 0) + 1;
      seen.set(label, count);
      // A masked label could stand for any grant, so the value pins down which.
      const isMasked = grant.kind === "inlinePolicy" ? mask.hidesDocument(grant.name) : label !== labelOf(grant);
      const value = mayShrink ? UNKNOWN : isMasked ? secret(traceOf(grant)) : "planned";
      return [count > 1 ? `${label} (${count})` : label, value];
    }),
  );
}
