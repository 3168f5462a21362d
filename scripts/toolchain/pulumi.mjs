// Finds or gets the Pulumi CLI.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { cached, fromCondaForge, isCached } from "./cache.mjs";

const EXECUTABLE_SUFFIX = process.platform === "win32" ? ".exe" : "";
const LAUNCHERS = join(import.meta.dirname, "launchers");
const CONNECT_TIMEOUT_MS = 4000;

const holds = (folder, program) => existsSync(join(folder, program + EXECUTABLE_SUFFIX));

/** Each gives the folder that holds the CLI. They are tried in this order. */
const SOURCES = {
  path() {
    const folder = process.env.PATH.split(delimiter).find((entry) => holds(entry, "pulumi"));
    if (!folder) throw new Error("there is no pulumi on PATH");
    return folder;
  },
  async official() {
    const folder = await cached("pulumi-official", async (root) => {
      // The installer would wait two minutes on a network that drops packets.
      await fetch("https://get.pulumi.com/install.sh", {
        method: "HEAD",
        signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS),
      });
      const { PulumiCommand } = await import("@pulumi/pulumi/automation/index.js");
      await PulumiCommand.install({ root });
    });
    return join(folder, "bin");
  },
  "conda-forge": () => fromCondaForge("pulumi-conda-forge", "pulumi-core"),
};

function sourcesToTry() {
  const names = Object.keys(SOURCES);
  const chosen = process.env.EXACT_IAM_PULUMI;
  if (!chosen) return new Set(["path", ...names.filter((name) => isCached(`pulumi-${name}`)), ...names]);
  if (!names.includes(chosen)) throw new Error(`EXACT_IAM_PULUMI is "${chosen}". Use one of: ${names.join(", ")}.`);
  return [chosen];
}

/** Returns the folder that holds the CLI. */
export async function getPulumi() {
  const failures = [];
  for (const name of sourcesToTry()) {
    try {
      return await SOURCES[name]();
    } catch (error) {
      failures.push(`  ${name}: ${error.message}`);
    }
  }
  throw new Error(
    `Could not get Pulumi.\n${failures.join("\n")}\n` +
      "Install it (https://www.pulumi.com/docs/install/), or put micromamba on PATH, and run this again.",
  );
}

/** Returns a folder with this CLI and a language host for Node: its own, or else the stand-in. */
export async function withLanguageHost(folder) {
  const cli = realpathSync(join(folder, `pulumi${EXECUTABLE_SUFFIX}`));
  // A small file is a version manager's shim, which leads to an official build somewhere else.
  const { size, mtimeMs } = statSync(cli);
  const isShim = size < 2 ** 20;
  if (isShim || holds(dirname(cli), "pulumi-language-nodejs")) return folder;

  // The engine warns on every run about a language host that is not beside its real path, hence the copy.
  const key = createHash("sha256").update(`${cli} ${mtimeMs}`);
  for (const file of readdirSync(LAUNCHERS)) key.update(readFileSync(join(LAUNCHERS, file)));
  return cached(`language-host-${key.digest("hex").slice(0, 12)}`, (into) => {
    cpSync(LAUNCHERS, into, { recursive: true });
    cpSync(cli, join(into, "pulumi"));
  });
}
