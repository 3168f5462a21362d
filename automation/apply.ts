import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Stack, UpResult } from "@pulumi/pulumi/automation";
import { renderList } from "../provider/plan/render";
import { nameOfUrn, printable } from "../provider/plan/text";
import { unapprovedIn } from "./compare";
import { ReportError, StaleReportError } from "./errors";
import { type AccessOptions, previewAccess, previewSaving, watch } from "./preview";
import type { AccessReport } from "./report";
import { checkedReport } from "./report-schema";

// The engine's words when a resource departs from the saved plan, and the provider's when the cloud does.
const DEPARTED = /violates plan|is not allowed by the plan|expected resource operations|changed after the plan/;
const REFUSED = /has a problem/;

/**
 * Updates the whole stack, provided that every change of access is one that `report` holds. It previews again, compares,
 * and binds the update to that preview with a saved plan.
 *
 * Rejects with a `StaleReportError` if the cloud or the code now needs another change, and with a `ReportError` if the
 * report is malformed, refused or for another stack. Any other failure is as in `previewAccess` and `Stack.up`.
 */
export async function applyAccess(stack: Stack, report: AccessReport, options: AccessOptions = {}): Promise<UpResult> {
  const approved = checkedReport(report);
  if (approved.status === "refused" || approved.refusals.length) {
    const refusals = approved.refusals.map(({ message }) => message);
    throw new ReportError(renderList("The report was refused, so it cannot be applied:", refusals));
  }
  requireSame("stack", approved.stack, stack.name.split("/").at(-1));

  const folder = await mkdtemp(join(tmpdir(), "exact-iam-"));
  try {
    const plan = join(folder, "plan.json");
    const fresh = await previewSaving(stack, options, plan);
    requireSame("project", approved.project, fresh.project);
    const reasons = reasonsAgainst(fresh, approved);
    if (reasons.length) throw new StaleReportError(fresh, reasons, false);

    const { preview, outcome } = await watch(options, (watched) => stack.up({ ...watched, plan }));
    if (outcome.status === "fulfilled") return outcome.value;
    const departed = preview.errors.filter(({ message }) => DEPARTED.test(message));
    if (!departed.length && !preview.errors.some(({ message }) => REFUSED.test(message))) throw outcome.reason;

    // The engine's own message is not passed on, since it prints the values that differ, secret or not.
    const latest = await previewAccess(stack, options);
    const found = reasonsAgainst(latest, approved);
    if (!found.length && !departed.length) throw outcome.reason;
    const suspects = departed.map(({ urn }) => `${urn ? nameOfUrn(urn) : "the stack"} changed while the update ran`);
    throw new StaleReportError(latest, found.length ? found : [...new Set(suspects)], true);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function reasonsAgainst(fresh: AccessReport, approved: AccessReport): string[] {
  return [...fresh.refusals.map(({ message }) => message), ...unapprovedIn(fresh, approved)];
}

function requireSame(what: string, reported: string, actual: string | undefined): void {
  if (reported !== actual)
    throw new ReportError(printable(`The report is for ${what} "${reported}", but this is ${what} "${actual}".`));
}
