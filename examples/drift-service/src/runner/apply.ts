import type { EngineEvent, Stack } from "@pulumi/pulumi/automation";
import { applyAccess, StaleReportError } from "pulumi-exact-iam/automation";
import type { Finding } from "../protocol";
import { forHistory, inspect } from "./finding";
import { otherChangeIn } from "./other-changes";

/** Returns nothing once applied, or the new finding if the approved one no longer holds. */
export async function apply(stack: Stack, approved: Finding, commit: string | undefined, signal: AbortSignal) {
  let { plan } = approved;
  if (!plan || commit !== approved.commit) {
    const fresh = await inspect(stack, commit, signal);
    if (commit !== approved.commit || fresh.digest !== approved.digest) return forHistory(fresh);
    plan = fresh.plan;
  }

  // `applyAccess` previews first and binds its update to that preview, so an abort in it comes before any write.
  const unapproved = new AbortController();
  const allowed = new Set(plan.otherChanges);
  let previewing = true;
  function onEvent(event: EngineEvent) {
    const change = otherChangeIn(event);
    if (previewing && change && !allowed.has(change)) unapproved.abort();
    if (event.summaryEvent) previewing = false;
  }

  try {
    await applyAccess(stack, plan.report, { signal: AbortSignal.any([signal, unapproved.signal]), onEvent });
    return undefined;
  } catch (error) {
    if (!(error instanceof StaleReportError || unapproved.signal.aborted)) throw error;
    return forHistory(await inspect(stack, commit, signal));
  }
}
