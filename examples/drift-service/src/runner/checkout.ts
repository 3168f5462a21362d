import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { StackConfig } from "../config";
import { JobError } from "../job-error";

/** Brings the stack's own checkout to the head of its ref. Dependencies are installed once for each commit. */
export async function checkOut(git: NonNullable<StackConfig["git"]>, home: string, signal: AbortSignal) {
  const repository = join(home, "checkout");
  const folder = join(repository, git.path);
  const marker = join(home, "checkout.ready");
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
  const run = (failure: string, cwd: string, command: string, ...args: string[]) =>
    promisify(execFile)(command, args, { cwd, env, signal, maxBuffer: Infinity }).then(
      ({ stdout }) => stdout.trim(),
      (cause: unknown) => Promise.reject(new JobError("Failed", failure, { cause })),
    );
  const runGit = (...args: string[]) => run(`git ${args[0]} failed.`, repository, "git", ...args);

  // The marker is away while we work, so a checkout that was cut short is made afresh.
  const ready = existsSync(marker) ? readFileSync(marker, "utf8") : undefined;
  rmSync(ready ? marker : repository, { recursive: true, force: true });
  mkdirSync(repository, { recursive: true, mode: 0o700 });
  await runGit("init", "--quiet");
  await runGit("fetch", "--quiet", "--depth=1", "--", git.url, git.ref);
  const commit = await runGit("rev-parse", "FETCH_HEAD^{commit}");

  const wanted = JSON.stringify([commit, git.path, git.install]);
  if (ready !== wanted) {
    await runGit("checkout", "--quiet", "--force", "--detach", commit);
    await runGit("clean", "-ffdxq");
    if (!existsSync(folder)) throw new JobError("Failed", "The repository has no folder at git.path.");
    await run("The install command failed.", folder, "sh", "-c", git.install);
  }
  writeFileSync(marker, wanted);
  return { folder, commit };
}
