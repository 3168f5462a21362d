import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { reportOf } from "../automation/build-report";
import { toMarkdown } from "../automation/markdown";
import { Refusal } from "../provider/errors";
import { escapeUnprintable, nameOfUrn, printable } from "../provider/plan/text";
import { previewIn } from "./preview-json";
import { withProgress } from "./progress";

const EXIT_CODES = { unchanged: 0, refused: 1, changes: 2 } as const;

export async function report(file: string | undefined, options: { json?: boolean; maxBytes: number }): Promise<void> {
  const result = reportOf(previewIn(await input(file)));
  process.stdout.write(options.json ? asJson(result) : toMarkdown(result, options));
  // Standard output often goes to a file, and the log should still say why the step failed.
  for (const { urn, message } of result.refusals) console.error(printable(`refused: ${nameOfUrn(urn)}: ${message}`));
  process.exitCode = EXIT_CODES[result.status];
}

function input(file: string | undefined): Promise<Buffer> {
  if (file !== undefined && file !== "-") return readFile(file);
  if (process.stdin.isTTY) throw new Refusal("there is no input. Pipe `pulumi preview --json` in, or name a file.");
  return withProgress(() => "Waiting for the preview", buffer(process.stdin));
}

/** JSON that is also safe to show on a terminal. */
export function asJson(value: unknown): string {
  return JSON.stringify(value, undefined, 2).split("\n").map(escapeUnprintable).join("\n") + "\n";
}
