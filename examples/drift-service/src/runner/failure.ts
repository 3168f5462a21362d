import { mkdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { ConcurrentUpdateError, StackNotFoundError } from "@pulumi/pulumi/automation";
import { JobError } from "../job-error";
import type { Outcome } from "./messages";

/** A command's output can hold anything, so it stays in a file on this machine and the history gets fixed words. */
export function describeFailure(error: unknown, signal: AbortSignal, home: string): Outcome["failure"] {
  const { type, message } = classify(signal.aborted ? signal.reason : error);
  const file = join(home, "failure.log");
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(file, `${new Date().toISOString()}\n${inspect(error, { maxStringLength: null })}\n`, { mode: 0o600 });
  return { type, message: `${message} Details: ${file} on ${hostname()}.` };
}

function classify(error: unknown): JobError {
  if (error instanceof JobError) return error;
  if (error instanceof StackNotFoundError) return new JobError("Failed", "Pulumi has no such stack.");
  if (error instanceof ConcurrentUpdateError) {
    return new JobError("Locked", "Another update holds the stack's lock. If none is running, run `pulumi cancel`.");
  }
  return new JobError("Failed", "Pulumi failed.");
}
