// `npm start`, `npm test` and `npm run measure`: from a fresh clone to a built service, and then the task.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "../../../scripts/set-up.mjs";
import { run } from "../../../scripts/toolchain/run.mjs";

const TASKS = {
  start: ["--require", "tsx/cjs", "dev/demo.ts"],
  measure: ["--require", "tsx/cjs", "dev/measure.ts"],
  test: ["node_modules/mocha/bin/mocha.js", "--reporter", "../../scripts/reporter.mjs"],
};
const cwd = join(import.meta.dirname, "..");
const [task, ...args] = process.argv.slice(2);

await setUp();
if (!existsSync(join(cwd, "node_modules", ".package-lock.json"))) {
  console.error("Installing the service's dependencies ...");
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd });
}
run("npm", ["run", "build"], { cwd });

const child = spawn(process.execPath, [...TASKS[task], ...args], { cwd, stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code) => process.exit(code ?? 1));
