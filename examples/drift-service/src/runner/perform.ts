import { existsSync } from "node:fs";
import { LocalWorkspace, type Stack } from "@pulumi/pulumi/automation";
import { applyAccess, previewAccess, StaleReportError } from "pulumi-exact-iam/automation";
import { JobError } from "../job-error";
import type { Finding } from "../protocol";
import { checkOut } from "./checkout";
import { findingOf } from "./finding";
import type { Order } from "./messages";
import { recover } from "./recover";

export async function perform({ stack: config, home, task }: Order, signal: AbortSignal) {
  const { folder, commit } = config.git
    ? await checkOut(config.git, home, signal)
    : { folder: config.folder!, commit: undefined };
  if (!existsSync(folder)) throw new JobError("Failed", "The stack's folder does not exist.");
  const stack = await LocalWorkspace.selectStack({ stackName: config.stack, workDir: folder });
  signal.throwIfAborted();

  switch (task.kind) {
    case "preview":
      return findingOf(await previewAccess(stack, { signal }), commit);
    case "apply":
      return apply(stack, task.approved, commit, signal);
    case "recover":
      return recover(stack, task.claims, signal);
  }
}

async function apply(stack: Stack, approved: Finding, commit: string | undefined, signal: AbortSignal) {
  let report = commit === approved.commit ? approved.report : undefined;
  if (!report) {
    // The code has changed, or the report was too large for the history and has to be made again.
    report = await previewAccess(stack, { signal });
    const fresh = findingOf(report, commit);
    if (commit !== approved.commit || fresh.digest !== approved.digest) return fresh;
  }
  try {
    await applyAccess(stack, report, { signal });
    return undefined;
  } catch (error) {
    if (error instanceof StaleReportError) return findingOf(error.report, commit);
    throw error;
  }
}
