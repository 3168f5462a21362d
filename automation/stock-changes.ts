// What a stock IAM resource will do, as far as its arguments say. Nothing here reads the cloud.
import { phraseOf } from "../provider/plan/describe";
import { among, type Grant, slotOf, without } from "../provider/plan/grant";
import { Mask, NO_SECRETS, SECRET } from "../provider/plan/mask";
import type { Plan } from "../provider/plan/plan";
import { rowsOf } from "../provider/plan/rows";
import { nameOfUrn } from "../provider/plan/text";
import { stockAccessOf, type StockEffect } from "../provider/stock";
import { isHidden, shown } from "../provider/stock/effect";
import { UNKNOWN } from "../provider/unknown";
import type { Declarations } from "./declarations";
import { PreviewFailedError } from "./errors";
import { changesAccess, emptyPlan, type ResourceReport } from "./report";
import { type Fate, isDeleted } from "./steps";

const UNLISTED = "this stock resource is authoritative, so it may also remove grants that no preview lists";

export function stockChanges(fate: Fate, declarations: Declarations): ResourceReport[] {
  const { urn, type, operation, old } = fate;
  if (operation === "same") return [];
  const isUpdate = operation === "update";
  const before = old && (isUpdate || isDeleted(fate)) ? stockAccessOf(type, old.inputs ?? {}, old.outputs) : undefined;
  // An update keeps what the provider chose, such as the project.
  const after = fate.new && stockAccessOf(type, fate.new.inputs ?? {}, isUpdate ? old?.outputs : undefined);
  const [olds, news] = [before?.effects ?? [], after?.effects ?? []];
  // A role that is created, or that was authoritative already, has no strays to lose.
  const takesOver = after?.authoritative && (!after.isTarget || (isUpdate && !before?.authoritative));
  const wipes = !isUpdate && before?.authoritative && !before.isTarget && type.startsWith("gcp:");
  // What we declare on a role that is replaced, we put on the new one.
  const isRemade = before?.isTarget && operation === "replace";

  return [...new Set([...olds, ...news].map(({ target }) => target.label))].flatMap((label) => {
    const isHere = ({ target }: StockEffect): boolean => target.label === label;
    const wanted = news.filter(isHere).flatMap(listedBy);
    const losses = olds.filter(isHere).map((effect) => (isUpdate ? asUpdate(effect, wanted) : effect));
    const had = olds.filter(isHere).flatMap(listedBy);
    const lost = had.filter((grant) => isUpdate || losses.some((effect) => effect.revokes(grant)));
    const remove = except(lost, wanted);
    const takesNothing = isRemade || (isUpdate && remove.length === 0);
    const plan: Plan = {
      ...emptyPlan(label),
      ...(takesOver || wipes ? { status: "unknown", remarks: [UNLISTED] } : {}),
      ...rowsFor(remove, except(wanted, had), isUpdate ? "remove" : "revoke"),
      refusals: takesNothing ? [] : losses.flatMap((effect) => refusalsOf(fate, effect, declarations)),
    };
    return changesAccess(plan) || plan.refusals.length ? [{ urn, type, operation, ...plan }] : [];
  });
}

function listedBy({ adds, addsHidden }: StockEffect): Grant[] {
  return [...adds, ...addsHidden];
}

/** Two secrets look alike, so they never cancel out. */
function except(grants: readonly Grant[], others: readonly Grant[]): Grant[] {
  return without(
    grants,
    others.filter((grant) => !isHidden(JSON.stringify(grant))),
  );
}

/** An update takes away what the resource no longer lists. */
function asUpdate(effect: StockEffect, wanted: readonly Grant[]): StockEffect {
  const [wasListed, isListed] = [among(effect.adds, slotOf), among(wanted, slotOf)];
  return { ...effect, revokes: (grant) => wasListed(grant) && !isListed(grant) };
}

function rowsFor(remove: Grant[], add: Grant[], removal: "remove" | "revoke"): Pick<Plan, "rows" | "pending"> {
  const unknown = add.filter((grant) => JSON.stringify(grant).includes(UNKNOWN));
  const documents = [...remove, ...add].flatMap((grant) =>
    grant.kind === "inlinePolicy" && grant.document === SECRET ? grant.name.toLowerCase() : [],
  );
  const mask = new Mask({ ...NO_SECRETS, documents });
  return {
    rows: rowsOf({ remove, add: without(add, unknown) }, { mask }, removal),
    pending: [...new Set(unknown.map((grant) => shown(phraseOf(grant))))],
  };
}

/** Deletes come last, so a stock resource would revoke its grant just after one of ours has adopted it. */
function refusalsOf({ urn, operation }: Fate, effect: StockEffect, declarations: Declarations): string[] {
  if (!declarations.isComplete) {
    throw new PreviewFailedError(
      `${nameOfUrn(urn)} may revoke a grant that an unchanged resource declares, and this preview leaves those out. ` +
        "Run `pulumi preview --json --show-sames`.",
    );
  }
  return declarations.all.flatMap(({ urn: declarer, target, grants }) => {
    const [first, ...others] = grants.filter((grant) => effect.revokes(grant));
    const likeness = first ? effect.target.is(target) : "no";
    if (!first || likeness === "no") return [];
    const isCertain = likeness === "yes" && effect.addsHidden.length === 0;
    const verb = { delete: "deleting", replace: "replacing" }[operation as string] ?? "updating";
    return (
      `${verb} ${nameOfUrn(urn)} ${isCertain ? "would" : "may"} revoke ${phraseOf(first)}` +
      `${others.length ? ` and ${others.length} more` : ""} on ${target}, which ${nameOfUrn(declarer)} declares. ` +
      "Put the stock resource back as it was with retainOnDelete: true, apply that, and then drop it."
    );
  });
}
