import { createHash } from "node:crypto";
import type { EngineEvent, Stack } from "@pulumi/pulumi/automation";
import { previewAccess, toMarkdown } from "pulumi-exact-iam/automation";
import { JobError } from "../job-error";
import type { Finding } from "../protocol";
import { otherChangeIn, otherChangesAsMarkdown } from "./other-changes";

/** Temporal refuses a payload of 2 MB, and an event batch of 4 MB. */
const MAX_BYTES = 1_000_000;

const fits = (value: unknown) => Buffer.byteLength(JSON.stringify(value)) <= MAX_BYTES;

/** Previews the stack. The finding holds the whole report. */
export async function inspect(stack: Stack, commit: string | undefined, signal: AbortSignal) {
  const steps = new Set<string | undefined>();
  const onEvent = (event: EngineEvent) => steps.add(otherChangeIn(event));
  const report = await previewAccess(stack, { signal, onEvent });
  const otherChanges = [...steps].filter((step) => step !== undefined).sort();

  const markdown = toMarkdown(report, { maxBytes: Infinity }) + otherChangesAsMarkdown(otherChanges);
  // Pulumi makes these names up afresh in every preview.
  const stable = report.generatedNames.reduce((text, name) => text.replaceAll(name, "*"), markdown);
  const digest = createHash("sha256").update(stable).digest("hex");
  return { status: report.status, digest, commit, markdown, plan: { report, otherChanges } };
}

/** Cuts a finding down to what a history needs and can hold. What a person reads is never cut. */
export function forHistory(finding: Finding): Finding {
  const { plan, ...shown } = finding;
  if (finding.status === "unchanged") return { ...shown, markdown: "" };
  if (!fits(shown)) {
    throw new JobError("Failed", "The report is too long to approve here. Review and apply it with Pulumi.");
  }
  return finding.status === "changes" && fits(finding) ? finding : shown;
}
