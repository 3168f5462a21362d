#!/usr/bin/env node
import { Command, InvalidArgumentError } from "commander";
import { DEFAULT_MAX_BYTES, SMALLEST_MAX_BYTES } from "../automation/markdown";
import type { Config } from "../provider/context";
import { problemsOf } from "../provider/lifecycle/failure";
import { printable } from "../provider/plan/text";
import { adopt } from "./adopt";
import { report } from "./report";

// By name, which leads to the same file from the source and from the build.
// eslint-disable-next-line @typescript-eslint/no-require-imports
const { version } = require("pulumi-exact-iam/package.json") as { version: string };

const program = new Command("exact-iam")
  .description("Review and adopt the access that pulumi-exact-iam manages. No command writes to a cloud.")
  .version(version)
  .showHelpAfterError("(add --help for usage)");

program
  .command("report")
  .summary("turn a Pulumi preview into Markdown for a pull request")
  .description("Reads the output of `pulumi preview --json` and prints its changes of access as Markdown.")
  .argument("[file]", "read this file in place of standard input")
  .option("--json", "print the whole report as JSON, which applyAccess accepts")
  .option("--max-bytes <n>", "cut the Markdown to this size, and say what is left out", byteCount, DEFAULT_MAX_BYTES)
  .addHelpText(
    "after",
    `
Exit status:
  0  no change of access
  2  a change of access, or a target that is new or not known yet
  1  a refusal, a failed preview, or input that is not a whole preview

Example:
  pulumi preview --json --show-sames --show-replacement-steps | exact-iam report`,
  )
  .action(report);

program
  .command("adopt")
  .summary("print a TypeScript program for the access that is live now")
  .description(
    "Reads each target and prints a TypeScript program whose first preview changes nothing. " +
      "Credentials come from the environment, as for the stock providers.",
  )
  .argument("<target...>", "the ARN of an AWS role, user or group, or the name of a Google Cloud resource")
  .option("--json", "print each resource's type, name and arguments as JSON")
  .option("-c, --config <key=value>", "a stack setting, such as aws:profile=prod; may be repeated", setting)
  .addHelpText(
    "after",
    `
Example:
  exact-iam adopt arn:aws:iam::123456789012:role/app projects/example-prod gs://example-logs > access.ts`,
  )
  .action(adopt);

function byteCount(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= SMALLEST_MAX_BYTES) return Number(text);
  throw new InvalidArgumentError(`Give a whole number of at least ${SMALLEST_MAX_BYTES}.`);
}

function setting(text: string, earlier: Config | undefined): Config {
  const [, key, value = ""] = /^((?:aws|gcp|exact-iam):\w+)=(.*)$/s.exec(text) ?? [];
  // Commander's own error would repeat the value, which may be a credential.
  if (!key) return program.error("error: --config takes aws:NAME=VALUE, gcp:NAME=VALUE or exact-iam:NAME=VALUE");
  return { ...earlier, [key]: value };
}

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

program.parseAsync().catch((error: unknown) => {
  for (const problem of problemsOf(error)) console.error(`error: ${problem.split("\n").map(printable).join("\n")}`);
  process.exitCode = 1;
});
