import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

/** The checkout. */
export const root = resolve(import.meta.dirname, "../..");

/** Runs a set-up command and returns its stdout. All that it prints is shown only if it fails. */
export function run(command, args, options = {}) {
  const result = spawnSync(command, args, {
    encoding: "utf8",
    maxBuffer: Infinity,
    // On Windows npm is a batch file.
    shell: process.platform === "win32" && command === "npm",
    ...options,
  });
  if (result.status !== 0) {
    const reason = result.error?.message ?? result.stdout + result.stderr;
    throw new Error(`${[command, ...args].join(" ")} failed: ${reason}`);
  }
  return result.stdout.trim();
}
