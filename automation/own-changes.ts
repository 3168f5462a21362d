// What one of this package's resources will do: its plan, and what its delete or its replacement revokes.
import type { Properties } from "../provider/lifecycle/state";
import type { Grant } from "../provider/plan/grant";
import { grantOf } from "../provider/plan/label";
import { Mask, NO_SECRETS, SECRET } from "../provider/plan/mask";
import type { Plan, Row } from "../provider/plan/plan";
import { rowsOf } from "../provider/plan/rows";
import { nameOfUrn } from "../provider/plan/text";
import { fieldsOf } from "../provider/stock/effect";
import type { Declarations } from "./declarations";
import { PreviewFailedError } from "./errors";
import { emptyPlan, type ResourceReport } from "./report";
import { type Fate, forecastOf, isDeleted, storedOf } from "./steps";

export function ownChanges(fate: Fate, declarations: Declarations): ResourceReport[] {
  const { urn, type, operation } = fate;
  const [forecast, stored] = [forecastOf(fate), storedOf(fate)];
  if ((!forecast && fate.new && operation !== "same") || (!stored && isDeleted(fate))) {
    throw new PreviewFailedError(
      `${nameOfUrn(urn)} changes, but the preview holds no plan for it. ` +
        "Use `pulumi preview`, and the version of pulumi-exact-iam that the program uses.",
    );
  }
  const entry = (plan: Plan): ResourceReport => ({ urn, type, operation, ...plan });
  // A plan lists the most that its old half revokes. Here the whole stack is known, so that is worked out again.
  const plan = forecast && { ...forecast.plan, rows: forecast.plan.rows.filter(({ action }) => action !== "revoke") };
  if (!stored || (operation !== "delete" && operation !== "replace")) return forecast ? [entry(forecast.plan)] : [];

  const revoked = isDeleted(fate)
    ? stored.revokes.map(grantOf).filter((grant) => !declarations.settles(stored.targetId, grant))
    : [];
  const rows = revoked.flatMap((grant) => revocationOf(grant, fate.old?.inputs ?? {}));
  const remarks =
    rows.length && !declarations.isComplete
      ? ["a grant that an unchanged resource declares will stay; preview with --show-sames to leave those out"]
      : [];
  if (plan && forecast.targetId === stored.targetId)
    return [entry({ ...plan, rows: [...rows, ...plan.rows], remarks: [...plan.remarks, ...remarks] })];
  const leaving = entry({ ...emptyPlan(stored.target), rows, remarks });
  return plan ? [entry(plan), ...(rows.length ? [leaving] : [])] : [leaving];
}

/** A label holds only an inline policy's fingerprint. Its document, which tells whether a Deny goes, is in the old inputs. */
function revocationOf(grant: Grant, inputs: Properties): Row[] {
  const rowsFor = (remove: Grant, documents: string[]): Row[] =>
    rowsOf({ add: [], remove: [remove] }, { mask: new Mask({ ...NO_SECRETS, documents }) }, "revoke");
  if (grant.kind !== "inlinePolicy") return rowsFor(grant, []);
  const given = inputs.document ?? fieldsOf(inputs.inlinePolicies)[grant.name];
  const document = typeof given === "string" ? given : JSON.stringify(given ?? SECRET);
  const isHidden = grant.document === SECRET || document.includes(SECRET);
  return rowsFor({ ...grant, document }, isHidden ? [grant.name.toLowerCase()] : []).map((row) => ({ ...row, grant }));
}
