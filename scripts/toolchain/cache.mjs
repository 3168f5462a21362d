import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { run } from "./run.mjs";

/** Outside the checkout, so that a fresh clone reuses the tools. */
export const cacheDir = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pulumi-exact-iam");

export const isCached = (name) => existsSync(join(cacheDir, name));

/**
 * Returns the folder of a tool, calling `install(folder)` the first time. Each installer has a folder of its own and
 * publishes it with one link, so nobody sees half a tool and a killed installer leaves no lock behind.
 */
export async function cached(name, install) {
  const link = join(cacheDir, name);
  if (isCached(name)) return link;

  console.error(`Getting ${name} ...`);
  mkdirSync(join(cacheDir, "store"), { recursive: true });
  const folder = mkdtempSync(join(cacheDir, "store", `${name}-`));
  try {
    await install(folder);
    symlinkSync(folder, link, "junction");
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    const anotherInstallerWon = isCached(name);
    if (!anotherInstallerWon) throw error;
  }
  return link;
}

/** Returns the `bin` folder of a conda-forge environment that holds `packages`. */
export async function fromCondaForge(name, ...packages) {
  const folder = await cached(name, (into) => {
    const channel = ["--override-channels", "--channel", "conda-forge"];
    run("micromamba", ["create", "--yes", "--prefix", join(into, "env"), ...channel, ...packages]);
  });
  return join(folder, "env", "bin");
}
