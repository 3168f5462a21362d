// Installs the package outside the checkout, in each way that a user might.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFiles } from "../../scripts/project.mjs";
import { cached } from "../../scripts/toolchain/cache.mjs";
import { root, run } from "../../scripts/toolchain/run.mjs";
import { packages } from "../../package-lock.json";
import { scratchFolder } from "../support/stack";

const QUIETLY = ["--no-audit", "--no-fund", "--prefer-offline"];
const locked = (name: string) => `${name}@${packages[`node_modules/${name}`].version}`;

/** A repository with the files as they are now, committed or not. It has no build: installing must make one. */
export function gitUrl() {
  const repository = scratchFolder();
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args: string[]) => run("git", [...author, ...args], { cwd: repository });
  git("init");
  git("--work-tree", root, "add", "--all");
  git("commit", "--message", "Snapshot");
  return pathToFileURL(repository).href;
}

/** Packs a folder that is built already. */
export function pack(cwd: string) {
  const folder = scratchFolder();
  return join(folder, run("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder], { cwd }));
}

/** The same package as a later release, whose provider runs `code` as it loads. */
export function laterRelease(tarball: string, code: string) {
  const cwd = scratchFolder();
  run("tar", ["-xzf", tarball, "--strip-components=1"], { cwd });
  run("npm", ["pkg", "set", "version=99.0.0"], { cwd });
  appendFileSync(join(cwd, "dist", "provider", "index.js"), `\n${code}\n`);
  return pack(cwd);
}

export const npm = (cwd: string, ...specs: string[]) => run("npm", ["install", ...QUIETLY, ...specs], { cwd });

export async function pnpm(cwd: string, ...specs: string[]) {
  const folder = await cached("pnpm-10", (prefix) => npm(prefix, "--prefix", prefix, "pnpm@10"));
  // With no hoisting, a dependency that the package forgot to list is not found.
  run(join(folder, "node_modules", ".bin", "pnpm"), ["add", "--config.hoist=false", ...specs], { cwd });
}

/** A new folder with the package beside what `pulumi new typescript` installs, and none of the optional peers. */
export async function install(add: typeof npm | typeof pnpm, spec: string) {
  const folder = scratchFolder();
  writeFiles(folder, { "package.json": { private: true } });
  await add(folder, spec, locked("@pulumi/pulumi"), locked("@types/node"), "typescript@5");
  return folder;
}
