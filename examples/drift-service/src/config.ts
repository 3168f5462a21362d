import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, normalize, resolve } from "node:path";
import parseDuration from "parse-duration";
import { LineCounter, parseDocument } from "yaml";
import { z } from "zod";

export type Config = z.output<ReturnType<typeof schemaFor>>;
export type StackConfig = Config["stacks"][number];

const DURATION = "Expected a time from 1s to 20d with its unit, such as 90s, 15m or 1h";
const duration = z
  .string(DURATION)
  .regex(/^(\d+(\.\d+)? *[a-z]+ *)+$/i, DURATION)
  .transform((text) => parseDuration(text))
  // Node's timers overflow at 24 days.
  .pipe(
    z
      .number(DURATION)
      .min(1000, DURATION)
      .max(20 * 86_400_000, DURATION),
  );

const argument = z.string().trim().regex(/^[^-]/, "Must not be empty or start with a dash");
const variables = z.record(
  z.string(),
  z.union([z.string(), z.strictObject({ from: z.string() })], "Expected text, or { from: VARIABLE }"),
);

const git = z.strictObject({
  url: argument,
  ref: argument.default("HEAD"),
  path: z
    .string()
    .default(".")
    .transform(normalize)
    .refine((path) => !isAbsolute(path) && path.split("/")[0] !== "..", "Must be a folder inside the repository"),
  install: z.string().default("pulumi install"),
});

function schemaFor(base: string) {
  const folder = argument.transform((path) => resolve(base, path.replace(/^~(?=\/|$)/, homedir())));
  const stack = z
    .strictObject({
      name: z
        .string()
        .trim()
        .regex(/^\w[\w./-]{0,99}$/, "Use up to 100 letters, digits and . _ - /"),
      stack: argument,
      folder: folder.optional(),
      git: git.optional(),
      env: variables.default({}),
    })
    .refine((entry) => !entry.folder !== !entry.git, `Give either "folder" or "git"`);

  return z.strictObject({
    every: duration.prefault("1h"),
    concurrency: z.coerce.number().int().min(1).default(2),
    dataFolder: folder.default(join(homedir(), ".cache", "exact-iam-drift")),
    timeouts: z
      .strictObject({
        preview: duration.prefault("15m"),
        update: duration.prefault("1h"),
        heartbeat: duration.prefault("1m"),
        stop: duration.prefault("5m"),
      })
      .prefault({}),
    env: variables.default({}),
    stacks: z.array(stack).superRefine((stacks, context) => {
      const seen = new Map<string, number>();
      for (const [index, { name, stack, folder, git, env }] of stacks.entries()) {
        const source = JSON.stringify([stack, folder, git?.url, git?.path, env.PULUMI_BACKEND_URL]);
        for (const [what, value] of Object.entries({ name: name.toLowerCase(), "Pulumi stack": source })) {
          const first = seen.get(value);
          if (first === undefined) seen.set(value, index);
          else context.addIssue({ code: "custom", path: [index], message: `The same ${what} as stacks[${first}]` });
        }
      }
    }),
  });
}

/** Reads YAML or JSON. An error gives every problem and its place, and quotes no value. */
export function loadConfig(file: string): Config {
  const lineCounter = new LineCounter();
  // Every scalar stays text, so that an account ID keeps its leading zero and a ref of 1.10 is not 1.1.
  const options = { schema: "failsafe", merge: true, prettyErrors: false, lineCounter };
  const document = parseDocument(readFileSync(file, "utf8"), options);
  const [error] = document.errors;
  if (error) throw new Error(`${file}, line ${lineCounter.linePos(error.pos[0]).line}: invalid YAML (${error.code}).`);

  const parsed = schemaFor(dirname(resolve(file))).safeParse(document.toJS({ maxAliasCount: -1 }));
  if (!parsed.success) throw new Error(`${file} is not valid:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}
