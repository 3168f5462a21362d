// Installs the package outside the checkout, in each way that a user might.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cached } from "../../scripts/toolchain/cache.mjs";
import { root, run } from "../../scripts/toolchain/run.mjs";
import { packages } from "../../package-lock.json";
import { scratchFolder } from "../support/stack";

const QUIETLY = ["--no-audit", "--no-fund", "--prefer-offline"];
const locked = (name: string) => `${name}@${packages[`node_modules/${name}`].version}`;

function tarball() {
  const folder = scratchFolder();
  // `npm test` has built already, and other tests are reading the build.
  return join(folder, run("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder], { cwd: root }));
}

/** A repository with the files as they are now, committed or not. It has no build: installing must make one. */
function gitUrl() {
  const repository = scratchFolder();
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args: string[]) => run("git", [...author, ...args], { cwd: repository });
  git("init");
  git("--work-tree", root, "add", "--all");
  git("commit", "--message", "Snapshot");
  return `git+${pathToFileURL(repository)}`;
}

function install(command: string, args: string[]) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "package.json"), "{}");
  run(command, [...args, locked("@pulumi/pulumi"), locked("@types/node"), "typescript@5"], { cwd });
  return join(cwd, "node_modules");
}

async function pnpm() {
  const folder = await cached("pnpm-10", (prefix) => run("npm", ["install", ...QUIETLY, "--prefix", prefix, "pnpm@10"]));
  return join(folder, "node_modules", ".bin", "pnpm");
}

/** Each returns the `node_modules` folder that it made. */
export const installers = {
  "a tarball": async () => install("npm", ["install", ...QUIETLY, tarball()]),
  "a git URL": async () => install("npm", ["install", ...QUIETLY, gitUrl()]),
  "a tarball under pnpm": async () => install(await pnpm(), ["add", tarball()]),
};
