// What `.ci/run` does. It goes on past a failure, and its last line has the totals of all the runs.
import { stripVTControlCharacters } from "node:util";
import { join } from "node:path";
import { start } from "./processes.mjs";
import { setUp } from "./set-up.mjs";
import { CI_ONLY_TESTS, ENGINE_TESTS } from "./test-kinds.mjs";
import { root } from "./toolchain/run.mjs";

const DRIFT_SERVICE = join(root, "examples", "drift-service");

/** Cheapest first. */
const STEPS = [
  { command: ["npx", "prettier", "--check", "."] },
  { command: ["npx", "publint", "--strict"] },
  { command: ["npm", "run", "typecheck"] },
  { command: ["npm", "run", "lint"] },
  { command: ["npm", "test"] },
  { command: ["npm", "test", "--", ...CI_ONLY_TESTS] },
  { command: ["npm", "test"], cwd: DRIFT_SERVICE },
  { command: ["npm", "run", "typecheck"], cwd: DRIFT_SERVICE },
  { command: ["npm", "test", "--", ...ENGINE_TESTS], env: { EXACT_IAM_TEST_LINE: "newest" } },
];

/** From the last of mocha's summaries. */
function countsIn(output) {
  const summaries = stripVTControlCharacters(output).matchAll(
    /^ +(\d+) passing .*(?:\n +\d+ pending)?(?:\n +(\d+) failing)?/gm,
  );
  const [, passed = 0, failed = 0] = [...summaries].at(-1) ?? [];
  return { passed: Number(passed), failed: Number(failed) };
}

async function runStep({ command, cwd = root, env = {} }) {
  const settings = Object.entries(env).map((pair) => pair.join("="));
  const title = `${[...settings, ...command].join(" ")} in ${cwd}`;
  console.log(`\n== ${title}`);
  const began = Date.now();
  const { child, result } = start(command[0], command.slice(1), { cwd, env: { ...process.env, ...env } });
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  const { code, stdout } = await result;
  const { passed, failed } = countsIn(stdout);
  const succeeded = code === 0 && (passed > 0 || command[1] !== "test");
  // A check or a crash has no count of its own.
  return {
    title,
    passed,
    failed: Math.max(failed, succeeded ? 0 : 1),
    seconds: Math.round((Date.now() - began) / 1000),
  };
}

await setUp();
const results = [];
for (const step of STEPS) results.push(await runStep(step));

const total = (field) => results.reduce((sum, result) => sum + result[field], 0);
console.log();
for (const { title, failed, seconds } of results)
  console.log(`${failed ? "FAILED" : "ok    "} ${title} (${seconds} s)`);
console.log(`${total("passed")} passed, ${total("failed")} failed`);
process.exitCode = total("failed") ? 1 : 0;
