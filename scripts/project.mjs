// Throwaway Pulumi projects outside the checkout, for the tests, the demo and the benchmark.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pulumiEnvironment, toolchain } from "./environment.mjs";
import { start, succeeded } from "./processes.mjs";

let scratchRoot;

/** A new folder outside the checkout, removed when this process ends. */
export function scratchFolder() {
  if (!scratchRoot) {
    scratchRoot = realpathSync(mkdtempSync(join(tmpdir(), "exact-iam-")));
    process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 }));
  }
  return mkdtempSync(join(scratchRoot, "t"));
}

/** Writes files by their path in `folder`. An object is written as JSON. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** Makes a `node_modules` in which `pulumi-exact-iam` is this checkout's build. */
export async function linkCheckout(nodeModules) {
  const { checkout } = await toolchain();
  mkdirSync(nodeModules);
  symlinkSync(checkout, join(nodeModules, "pulumi-exact-iam"));
  for (const scope of ["@pulumi", "@types"])
    symlinkSync(join(checkout, "node_modules", scope), join(nodeModules, scope));
}

/** A project of these files with an empty stack `dev`. Returns the `cwd` and `env` for its commands. */
export async function newProject(files) {
  const folder = scratchFolder();
  const project = { cwd: join(folder, "project"), env: await pulumiEnvironment(join(folder, "home")) };
  writeFiles(project.cwd, { "package.json": { private: true }, ...files });
  await linkCheckout(join(project.cwd, "node_modules"));
  succeeded(await start("pulumi", ["stack", "init", "dev", "--non-interactive"], project).result);
  return project;
}
