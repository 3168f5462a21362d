import { existsSync } from "node:fs";
import { LocalWorkspace } from "@pulumi/pulumi/automation";
import { JobError } from "../job-error";
import { apply } from "./apply";
import { checkOut } from "./checkout";
import { forHistory, inspect } from "./finding";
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
      return forHistory(await inspect(stack, commit, signal));
    case "apply":
      return apply(stack, task.approved, commit, signal);
    case "recover":
      return recover(stack, task.claims, signal);
  }
}
