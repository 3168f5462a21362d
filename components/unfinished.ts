// When resources wait for each other, the program runs out of work and ends. Newer SDKs then tell the engine that it
// finished, and the engine deletes everything that was still waiting. A failing exit code prevents that.
import { isInlineProgram } from "../provider/program/internals";

const unfinished = new Set<{ readonly label: string }>();

/** Fails the program if it ends before `done` settles. */
export function mustFinish(label: string, done: Promise<unknown>): void {
  // Its process belongs to a service, and its run waits for every resource.
  if (isInlineProgram()) return void done.catch(() => undefined);
  const entry = { label };
  if (unfinished.size === 0) process.prependOnceListener("beforeExit", fail);
  unfinished.add(entry);
  const forget = (): void => {
    unfinished.delete(entry);
    if (unfinished.size === 0) process.off("beforeExit", fail);
  };
  done.then(forget, forget);
}

function fail(): void {
  if (process.exitCode) return;
  process.exitCode = 1;
  console.error(
    `The program ended before ${[...unfinished].map(({ label }) => label).join(", ")} could declare access. ` +
      "If no other error says why, openUntil never resolved, or a grant mentions a resource that waits for the " +
      "component. Drop that dependsOn, or give that resource nodes.role.arn in place of arn.",
  );
}
