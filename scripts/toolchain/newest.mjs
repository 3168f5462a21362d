// The newest line: Node 22, a recent CLI and the latest SDKs, all outside the checkout.
import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join, relative } from "node:path";
import { cacheDir, cached, fromCondaForge } from "./cache.mjs";
import { root, run } from "./run.mjs";

const CLI_VERSION = "3.277.0";
const CLI_MODULE = "github.com/pulumi/pulumi/pkg/v3";
const UNLOCKED_PACKAGES = ["@pulumi/pulumi", "google-auth-library"];

/** Builds the CLI from source, which takes minutes the first time. Returns the folder that holds it. */
export function newestCli() {
  return cached(`pulumi-${CLI_VERSION}`, (cwd) => {
    const command = `${CLI_MODULE}/cmd/pulumi`;
    const stamp = `-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=${CLI_VERSION}`;
    writeFileSync(join(cwd, "go.mod"), `module cli\ngo 1.26\ntool ${command}\nrequire ${CLI_MODULE} v${CLI_VERSION}\n`);
    run("go", ["mod", "tidy"], { cwd });
    run("go", ["build", "-ldflags", `-s -w ${stamp}`, "-o", ".", command], { cwd });
  });
}

export const newestNode = () => fromCondaForge("node-22", "nodejs=22");

/** The locked dependencies, but for the latest release of each unlocked one. */
async function newestDependencies() {
  const latest = UNLOCKED_PACKAGES.map((name) => `${name}@${run("npm", ["view", `${name}@latest`, "version"])}`);
  const key = createHash("sha256")
    .update(readFileSync(join(root, "package-lock.json")))
    .update(latest.join());
  const env = { ...process.env, PATH: [await newestNode(), process.env.PATH].join(delimiter) };
  return cached(`newest-dependencies-${key.digest("hex").slice(0, 12)}`, (cwd) => {
    for (const file of ["package.json", "package-lock.json"]) cpSync(join(root, file), join(cwd, file));
    run("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", ...latest], { cwd, env });
  });
}

/**
 * Returns a copy of the checkout that has the newest dependencies and lasts as long as this process.
 * A link would not do: Node looks for dependencies from a file's real path.
 */
export async function newestCheckout() {
  const alreadyACopy = existsSync(cacheDir) && root.startsWith(realpathSync(cacheDir));
  if (alreadyACopy) return root;

  const dependencies = await newestDependencies();
  const copy = mkdtempSync(join(cacheDir, "checkout-"));
  process.on("exit", () => rmSync(copy, { recursive: true, force: true }));
  const filter = (path) => !/(^|[\\/])(node_modules|\.git|\.cache)$/.test(relative(root, path));
  cpSync(root, copy, { recursive: true, filter });
  symlinkSync(join(dependencies, "node_modules"), join(copy, "node_modules"), "junction");
  return copy;
}
