import { z } from "zod";
import { parse } from "../schema";

const DEFAULT_RETRY_SECONDS = 120;

// Config arrives as text, with lists as JSON.
const number = z.string().trim().min(1).pipe(z.coerce.number<string>("must be a number").min(0));
const list = z.string().transform((text) => text.match(/[^\s,"'[\]]+/g) ?? []);

// A misspelt guard must not be ignored, so the namespace is closed.
const schema = z.strictObject({
  "exact-iam:maxRemovals": number.pipe(z.int()).optional(),
  "exact-iam:deployers": list.default([]),
  "exact-iam:retrySeconds": number.default(DEFAULT_RETRY_SECONDS),
  "exact-iam:bulkRead": z.enum(["true", "false"]).optional(),
});

export interface StackConfig {
  readonly maxRemovals: number | undefined;
  readonly deployers: readonly string[];
  readonly retrySeconds: number;
  readonly disabledDefaultProviders: readonly string[];
}

export function stackConfigOf(config: Readonly<Record<string, string>>): StackConfig {
  const ours = parse(
    schema,
    Object.fromEntries(Object.entries(config).filter(([key]) => key.startsWith("exact-iam:"))),
  );
  return {
    maxRemovals: ours["exact-iam:maxRemovals"],
    deployers: ours["exact-iam:deployers"],
    retrySeconds: ours["exact-iam:retrySeconds"],
    disabledDefaultProviders: list.parse(config["pulumi:disable-default-providers"] ?? ""),
  };
}
