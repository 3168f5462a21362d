// `create` and `update`: removals come from the plan, additions from the declaration and a fresh read.
import { Refusal } from "../errors";
import { phraseOf } from "../plan/describe";
import { among, applied, type Change, distinct, type Grant, slotOf, without } from "../plan/grant";
import { lockedOut } from "../plan/guards";
import type { Mask } from "../plan/mask";
import { followedBy, isEmpty, limitToShown } from "../plan/planner";
import { renderList } from "../plan/render";
import { counted } from "../plan/text";
import type { LastChange } from "../program/resource";
import { failureOf } from "./failure";
import { outputsOf, type Sighting } from "./outputs";
import { reconcile } from "./reconcile";
import type { Run, Verdict } from "./run";
import { type Properties, type Receipt, receiptIn, urnIn } from "./state";

type Settled = NonNullable<Verdict["settled"]>;

interface Progress extends Sighting {
  readonly done: Change;
  readonly unshown: readonly Grant[];
}

export async function write(
  run: Run,
  inputs: Properties,
  olds?: Properties,
): Promise<{ id: string; outs: Properties }> {
  const settled = run.verdicts.get(urnIn(inputs))?.settled;
  if (!settled) throw new Refusal("this resource has no plan from this run, so nothing was written.");
  const { receipt } = settled;
  const mask = run.mask(receipt.holding.secrets, receipt);
  const id = mask.text(receipt.holding.target.id);
  let progress: Progress = { live: settled.live, kept: settled.kept, done: { add: [], remove: [] }, unshown: [] };
  const outputs = (held: Receipt): Properties => outputsOf(held, progress, lastChangeAfter(progress.done, olds), mask);

  try {
    if (!isEmpty(settled.change))
      await carryOut(run, settled, mask, (update) => (progress = { ...progress, ...update(progress) }));
  } catch (error) {
    const failure = failureOf(error, mask);
    if (isEmpty(progress.done)) throw failure;
    // With an ID the engine saves these outputs, so state holds what was written before the failure.
    const properties = { ...outputs(halfway(receipt, olds, progress.live)), __provider: inputs.__provider };
    throw Object.assign(failure, { id, properties, reasons: [failure.message] });
  }

  if (progress.unshown.length) {
    const heading = `${mask.text(receipt.holding.target.label)}: left ${counted(progress.unshown.length, "grant")} that appeared after the plan; the next preview will list ${progress.unshown.length === 1 ? "it" : "them"}`;
    await run.log(
      "warning",
      receipt.holding.urn,
      renderList(
        heading,
        progress.unshown.map((grant) => phraseOf(mask.grant(grant))),
      ),
    );
  }
  return { id, outs: outputs(receipt) };
}

function carryOut(
  run: Run,
  { receipt, change: shown }: Settled,
  mask: Mask,
  advance: (update: (progress: Progress) => Partial<Progress>) => void,
): Promise<void> {
  const { holding } = receipt;
  const { address, scope, target } = holding;
  const connection = run.connect(address.type, receipt);
  const [isOverwritten, isAnothers] = [among(holding.declared, slotOf), run.ledger.declares(target.id, holding.urn)];
  return connection.write({
    address,
    scope,
    async decide(live) {
      const fresh = await reconcile(connection, holding, live);
      // A second owner that was checked after us fails the run, but its grants must not go in the meantime.
      const remove = fresh.remove.filter((grant) => isOverwritten(grant) || !isAnothers(grant));
      const { unshown, ...change } = limitToShown({ add: fresh.add, remove }, shown.remove);
      // Going on without, say, the planned boundary could grant more than was approved.
      const [thwarted] = [...without(fresh.add, change.add), ...fresh.blocked].filter(among(shown.add));
      if (thwarted) {
        throw new Refusal(
          `${phraseOf(mask.grant(thwarted))} on ${target.label} would overwrite one that changed after the plan, so nothing was written. Preview again.`,
        );
      }
      if (change.remove.length && !holding.allowLockout) {
        const refusals = lockedOut(target.label, (await connection.review(address, live, change)).lockouts, mask);
        if (refusals.length) throw new Refusal(...refusals);
      }
      advance(() => ({ live, unshown, kept: [...fresh.defaults, ...fresh.kept] }));
      return change;
    },
    record(change) {
      advance(({ live, done }) => ({ live: applied(live, change), done: followedBy(done, change) }));
    },
  });
}

function lastChangeAfter(done: Change, olds: Properties | undefined): LastChange | undefined {
  const earlier = olds?.lastChange as LastChange | undefined;
  if (isEmpty(done)) return earlier;
  const continues = olds && earlier && receiptIn(olds).isUnfinished;
  const { add, remove } = continues ? followedBy({ add: earlier.added, remove: earlier.removed }, done) : done;
  return { added: add, removed: remove };
}

/** After a failure, grants of the old declaration may still be live, and a delete must still know them as ours. */
function halfway(receipt: Receipt, olds: Properties | undefined, live: readonly Grant[]): Receipt {
  if (!olds) return { ...receipt, isUnfinished: true };
  const [before, after] = [receiptIn(olds).holding, receipt.holding];
  const declared = distinct([...before.declared.filter(among(live)), ...after.declared]);
  const adopted = [...new Set([...before.adopted, ...after.adopted])];
  return { ...receipt, holding: { ...after, declared, adopted }, isUnfinished: true };
}
