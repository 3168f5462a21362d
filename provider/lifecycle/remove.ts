// `delete`: at most what the resource declared, and never what the stack still declares.
import type { Connection } from "../cloud";
import { MissingTarget, Refusal } from "../errors";
import { phraseOf } from "../plan/describe";
import { among, type Grant, slotOf, without } from "../plan/grant";
import { keptBy } from "../plan/keep";
import { revokedOnDelete } from "../plan/planner";
import { renderList, renderPlan } from "../plan/render";
import { rowsOf } from "../plan/rows";
import { counted, nameOfUrn } from "../plan/text";
import { outline } from "./assess";
import { failureOf } from "./failure";
import { confirmTarget } from "./reconcile";
import type { Run } from "./run";
import { type Holding, type Properties, receiptIn } from "./state";

interface Left {
  readonly grant: Grant;
  readonly why: string;
  readonly isSurprise?: true;
}

interface Result {
  readonly revoked: readonly Grant[];
  readonly left: readonly Left[];
}

export async function remove(run: Run, outputs: Properties): Promise<void> {
  const receipt = receiptIn(outputs);
  const { holding } = receipt;
  const mask = run.mask(holding.secrets, receipt);
  const label = mask.text(holding.target.label);
  const released = run.handovers.get(holding.urn)?.released;
  const { revoked: candidates, left: unasked } = released ? { revoked: released, left: [] } : sortOut(run, holding);

  let result: Result = { revoked: [], left: [] };
  try {
    if (candidates.length) {
      if (run.unchecked)
        throw new Refusal(
          `${nameOfUrn(run.unchecked)} failed its check and may declare the same grants, so nothing was revoked. Fix it first.`,
        );
      result = await revoke(run.connect(holding.address.type, receipt), holding, candidates, released !== undefined);
      run.lastDeleted = Date.now() + 1;
    }
  } catch (error) {
    if (!(error instanceof MissingTarget)) throw failureOf(error, mask);
    if (error.certain)
      return run.log("info", holding.urn, renderList(`${label} is gone, so there is nothing to revoke`, []));
    throw failureOf(
      new Refusal(error.message, "If it is gone for good, drop this resource with `pulumi state delete`."),
      mask,
    );
  }

  if (result.revoked.length) {
    const rows = rowsOf({ add: [], remove: result.revoked }, { mask }, "revoke");
    await run.log("warning", holding.urn, renderPlan({ ...outline({ mask }, label, "existing"), rows }));
  }
  const left = [...result.left, ...unasked];
  if (left.length) {
    const lines = left.map(({ grant, why }) => `${phraseOf(mask.grant(grant))}: ${mask.text(why)}`);
    const severity = left.some(({ isSurprise }) => isSurprise) ? "warning" : "info";
    await run.log(severity, holding.urn, renderList(`${label}: left ${counted(left.length, "grant")} in place`, lines));
  }
}

/** What can be decided with no call. */
function sortOut(run: Run, holding: Holding): Result {
  const revocable = revokedOnDelete(holding);
  const stillDeclared = revocable.filter(run.ledger.declares(holding.target.id));
  const isKept = keptBy(holding.keep);
  const whyNot = (grant: Grant): string =>
    holding.onDelete === "retain"
      ? 'onDelete is "retain"'
      : isKept(grant)
        ? "keep names it"
        : "it was there before this resource";
  return {
    revoked: without(revocable, stillDeclared),
    left: [
      ...stillDeclared.map((grant) => ({ grant, why: "the stack still declares it" })),
      ...without(holding.declared, revocable).map((grant) => ({ grant, why: whyNot(grant) })),
    ],
  };
}

async function revoke(
  connection: Connection,
  holding: Holding,
  candidates: readonly Grant[],
  isTemporary: boolean,
): Promise<Result> {
  const { address, scope } = holding;
  await confirmTarget(connection, holding);
  let revoked: Grant[] = [];
  let left: Left[] = [];
  await connection.write({
    address,
    scope,
    async decide(live) {
      const remove = live.filter(among(candidates));
      const edited = without(live.filter(among(candidates, slotOf)), remove);
      const review =
        remove.length && (isTemporary || !holding.allowLockout)
          ? await connection.review(address, live, { add: [], remove })
          : undefined;
      const lockouts = holding.allowLockout ? [] : (review?.lockouts ?? []);
      // The rest of the target's access stays meanwhile, so a Deny must too.
      const denials = isTemporary ? (review?.notes ?? []).filter(({ widens }) => widens) : [];
      left = [
        ...lockouts.map(({ grant, reason }) => ({ grant, why: `lock-out (${reason}); only allowLockout revokes it` })),
        ...denials.map(({ grant, text }) => ({ grant, why: text })),
        ...edited.map((grant) => ({ grant, why: "someone changed it, so it is no longer what was declared" })),
      ].map((entry) => ({ ...entry, isSurprise: true }));
      return {
        add: [],
        remove: without(
          remove,
          left.map(({ grant }) => grant),
        ),
      };
    },
    record(change) {
      revoked = without([...revoked, ...without(change.remove, revoked)], change.add);
    },
  });
  return { revoked, left };
}
