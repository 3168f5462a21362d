import { existsSync } from "node:fs";
import { join } from "node:path";
import { toolchain } from "./environment.mjs";
import { root, run } from "./toolchain/run.mjs";

/** Takes a fresh clone to a built package and a working Pulumi, or exits with the reason. Returns the toolchain. */
export async function setUp() {
  try {
    if (!existsSync(join(root, "node_modules", ".package-lock.json"))) {
      console.error("Installing dependencies ...");
      run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: root });
    }
    run("npm", ["run", "build"], { cwd: root });
    return await toolchain();
  } catch (error) {
    console.error(error.message);
    process.exit(1);
  }
}
