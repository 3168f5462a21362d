import { createHash } from "node:crypto";
import { type AccessReport, toMarkdown } from "pulumi-exact-iam/automation";
import { JobError } from "../job-error";
import type { Finding } from "../protocol";

/** Temporal refuses a payload of 2 MB, and an event batch of 4 MB. */
const MAX_BYTES = 1_000_000;

const fits = (value: unknown) => Buffer.byteLength(JSON.stringify(value)) <= MAX_BYTES;

export function findingOf(report: AccessReport, commit: string | undefined): Finding {
  const digest = createHash("sha256").update(JSON.stringify(report)).digest("hex");
  const shown = { status: report.status, digest, commit, markdown: toMarkdown(report) };
  if (!fits(shown)) {
    throw new JobError("Failed", "The report is too long to approve here. Review and apply it with Pulumi.");
  }
  const whole = { ...shown, report };
  return report.status === "changes" && fits(whole) ? whole : shown;
}
