// Runs the real Pulumi engine on a throwaway project outside the checkout.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

import { pulumiEnvironment } from "../../scripts/environment.mjs";
import { processTree, start, succeeded } from "../../scripts/processes.mjs";
import { linkCheckout, scratchFolder, writeFiles } from "../../scripts/project.mjs";

export { scratchFolder, succeeded };

const PROJECT = "test";
const STACK = "dev";
const SETTINGS_FILE = `Pulumi.${STACK}.yaml`;

export interface StackOptions {
  /** Added to the clean environment, such as `emulator.env`. */
  env?: Record<string, string | undefined>;
  /** Stack config by full key. For a secret, use `stack.pulumi("config", "set", "--secret", key, value)`. */
  config?: Record<string, unknown>;
  /** From `startStockPlugins`, for programs that use `@pulumi/aws` or `@pulumi/gcp`. */
  plugins?: { bin: string; env: Record<string, string> };
  /** Runs the program through ts-node, as Pulumi does by default. It costs seconds. */
  typescript?: boolean;
  /** An installed `node_modules` to use in place of this checkout's build. */
  nodeModules?: string;
}

export interface Result {
  /** Null when the command was killed. */
  code: number | null;
  /** Both streams, in the order of arrival. */
  output: string;
  stdout: string;
  /** From the last summary, the root stack included: `{ create: 2, same: 1 }`. A count of zero is left out. */
  steps: Record<string, number>;
}

function countSteps(output: string) {
  const summary =
    output
      .split(/^Resources:$/m)
      .slice(1)
      .at(-1) ?? "";
  const counts = summary.matchAll(/(\d+) (?:to )?(create|update|delete|replace|import|unchanged)/g);
  return Object.fromEntries(
    [...counts].map(([, count, step]) => [step === "unchanged" ? "same" : step, Number(count)]),
  );
}

export class Stack {
  readonly project = PROJECT;
  readonly name = STACK;

  constructor(
    /** The project's folder. With `env`, it is what the Automation API needs as `workDir` and `envVars`. */
    readonly dir: string,
    /** The whole environment of each command. Change it freely between commands. */
    readonly env: Record<string, string | undefined>,
  ) {}

  /** Writes files by their path in the project. An object is written as JSON. */
  files(files: Record<string, string | object>) {
    writeFiles(this.dir, files);
    return this;
  }

  /** Sets the program: a CommonJS body with `pulumi` and `iam` in scope. */
  program(body: string) {
    const imports = `const pulumi = require("@pulumi/pulumi"), iam = require("pulumi-exact-iam");`;
    return this.files({ "index.js": `${imports}\n${body}\n` });
  }

  /** Replaces the whole stack config. */
  config(config: Record<string, unknown>) {
    const [salt] = readFileSync(join(this.dir, SETTINGS_FILE), "utf8").match(/^encryptionsalt:.*/m)!;
    return this.files({ [SETTINGS_FILE]: `${salt}\nconfig: ${JSON.stringify(config)}\n` });
  }

  /** Starts a command. `kill()` is `kill -9` on the engine and then on what it started. */
  spawn(...args: string[]) {
    const { child, result: ended } = start("pulumi", ["--non-interactive", ...args], { cwd: this.dir, env: this.env });
    const result: Promise<Result> = ended.then((run) => ({ ...run, steps: countSteps(run.output) }));
    return { child, result, kill: () => killTree(child.pid!) };
  }

  /** Runs any command. A failure is a result, not an exception. */
  pulumi = (...args: string[]) => this.spawn(...args).result;
  preview = (...flags: string[]) => this.pulumi("preview", ...flags);
  /** A plain `up`, preview included. `--skip-preview` halves the time. */
  up = (...flags: string[]) => this.pulumi("up", "--yes", ...flags);
  refresh = (...flags: string[]) => this.pulumi("refresh", "--yes", ...flags);
  destroy = (...flags: string[]) => this.pulumi("destroy", "--yes", ...flags);

  /** What `pulumi stack export` prints: the resources are in `.deployment.resources`. */
  async exportState(...flags: string[]) {
    return JSON.parse(succeeded(await this.pulumi("stack", "export", ...flags)).stdout);
  }

  async outputs() {
    return JSON.parse(succeeded(await this.pulumi("stack", "output", "--json", "--show-secrets")).stdout);
  }
}

/** The engine puts each plugin in a process group of its own, so killing its group would leave them running. */
async function killTree(root: number) {
  const pids = (await processTree(root)).map(({ pid }) => pid);
  // The command, unlike process.kill, carries on past a process that has just ended.
  spawnSync("/bin/sh", ["-c", `kill -9 ${pids.join(" ")}`]);
}

async function stackIn(folder: string) {
  return new Stack(join(folder, "project"), await pulumiEnvironment(join(folder, "home")));
}

const projectFile = (typescript: boolean) => ({ name: PROJECT, runtime: { name: "nodejs", options: { typescript } } });

let template: Promise<string> | undefined;

/** `stack init` runs once in a process. Each stack starts as a copy of what it wrote. */
async function makeTemplate() {
  const folder = scratchFolder();
  const stack = await stackIn(folder);
  stack.files({ "Pulumi.yaml": projectFile(false), "package.json": { name: PROJECT, private: true } });
  succeeded(await stack.pulumi("stack", "init", STACK));
  return folder;
}

/** An empty stack `dev` of a project `test`, in which `pulumi-exact-iam` is this checkout's build. */
export async function newStack({ env, config, plugins, typescript = false, nodeModules }: StackOptions = {}) {
  const folder = scratchFolder();
  cpSync(await (template ??= makeTemplate()), folder, { recursive: true });
  const stack = await stackIn(folder);
  stack.files({ "Pulumi.yaml": projectFile(typescript) });

  if (nodeModules) symlinkSync(nodeModules, join(stack.dir, "node_modules"));
  else await linkCheckout(join(stack.dir, "node_modules"));
  if (config) stack.config(config);
  if (plugins) Object.assign(stack.env, plugins.env, { PATH: plugins.bin + delimiter + stack.env.PATH });
  Object.assign(stack.env, env);
  selectStack(stack);
  return stack;
}

/** Saves a `stack select`. The CLI keeps the selection in a file that is named after the project's path. */
function selectStack(stack: Stack) {
  const id = createHash("sha1").update(join(stack.dir, "Pulumi.yaml")).digest("hex");
  const file = join(stack.env.PULUMI_HOME!, "workspaces", `${PROJECT}-${id}-workspace.json`);
  writeFileSync(file, JSON.stringify({ stack: STACK }));
}
