// Finds the preview in what a shell made of `pulumi preview --json`.
import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import type { Preview } from "../automation/steps";
import { Refusal } from "../provider/errors";

const HOW = "Pipe in the whole output of `pulumi preview --json`.";

const properties = z.record(z.string(), z.unknown()).optional();
const state = z
  .object({ type: z.string(), inputs: properties, outputs: properties, retainOnDelete: z.boolean().optional() })
  .optional();
const digest = z.object({
  steps: z.array(z.object({ op: z.string(), urn: z.string(), oldState: state, newState: state })).default([]),
  diagnostics: z
    .array(z.object({ urn: z.string().optional(), message: z.string().default(""), severity: z.string() }))
    .default([]),
  changeSummary: z.record(z.string(), z.number()).optional(),
});

export function previewIn(bytes: Uint8Array): Preview {
  const { objects, noise } = split(decoded(bytes));
  // With `2>&1`, the engine's last words are outside the JSON.
  const lastWords = stripVTControlCharacters(noise).match(/^error: .*/gm) ?? [];
  const [found, ...others] = objects.filter((object) => Object.keys(digest.shape).some((key) => key in object));
  if (others.length) throw new Refusal(`the input holds ${others.length + 1} previews. Report on one at a time.`);
  if (!found && !lastWords.length) throw new Refusal(`${whatItIs(objects, noise)} ${HOW}`);

  const { data, error } = digest.safeParse(found ?? {});
  if (error) throw new Refusal(`the input is not a preview as Pulumi writes it:\n${z.prettifyError(error)}`);
  return {
    steps: data.steps.map(({ op, urn, oldState, newState }) => ({ op, urn, old: oldState, new: newState })),
    errors: [
      ...data.diagnostics.filter(({ severity }) => severity === "error"),
      ...lastWords.map((message) => ({ message })),
    ],
    summary: data.changeSummary,
  };
}

function whatItIs(objects: readonly object[], noise: string): string {
  if (objects.some((object) => "sequence" in object))
    return "the input is a stream of events, as from `pulumi up --json` or PULUMI_ENABLE_STREAMING_JSON_PREVIEW.";
  if (objects.length) return "the input is JSON, but not a preview.";
  return noise.trim() ? "the input holds no JSON." : "the input is empty, so the preview may have failed to start.";
}

/** Windows PowerShell saves UTF-16, always with a byte order mark. */
function decoded(bytes: Uint8Array): string {
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0] ?? 0] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal("the input is cut short, or is neither UTF-8 nor UTF-16 with a byte order mark.");
  }
}

/** The JSON objects that start a line, and the text around them. */
function split(text: string): { objects: object[]; noise: string } {
  const objects: object[] = [];
  const opening = /^[ \t]*\{(?=\s*(?:["}]|$))/gm;
  let [noise, end] = ["", 0];
  for (let match; (match = opening.exec(text)); opening.lastIndex = end) {
    noise += `${text.slice(end, match.index)}\n`;
    end = endOfObject(text, match.index);
    try {
      objects.push(JSON.parse(text.slice(match.index, end)) as object);
    } catch {
      // The parser's message would quote the input.
      const line = text.slice(0, match.index).split("\n").length;
      throw new Refusal(`the JSON that starts on line ${line} is damaged, perhaps by other output. ${HOW}`);
    }
  }
  return { objects, noise: noise + text.slice(end) };
}

function endOfObject(text: string, start: number): number {
  const token = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|[{}]/gs;
  token.lastIndex = start;
  for (let match, depth = 0; (match = token.exec(text));) {
    if (match[0] === "{") depth++;
    else if (match[0] === "}" && --depth === 0) return token.lastIndex;
  }
  throw new Refusal(`the JSON is cut short, so the preview may hold changes that cannot be seen. ${HOW}`);
}
