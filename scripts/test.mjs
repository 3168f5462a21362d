// `npm test`. Arguments go to mocha. Without a path among them, it runs all but those that are left to CI.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { setUp } from "./set-up.mjs";
import { CI_ONLY_TESTS } from "./test-kinds.mjs";
import { root } from "./toolchain/run.mjs";

const DEFAULT_TESTS = ["tests", ...CI_ONLY_TESTS.flatMap((pattern) => ["--ignore", pattern])];

const { checkout, path } = await setUp();
const args = process.argv.slice(2);
const namesTests = args.some((arg, i) => /^tests\b/.test(relative(root, arg)) && args[i - 1] !== "--ignore");
const options = ["--parallel", "--jobs", "2", "--reporter", "./scripts/reporter.mjs"];

// Mocha kills its workers, so they cannot tidy up after themselves.
const scratch = mkdtempSync(join(tmpdir(), "exact-iam-"));
const { status } = spawnSync(
  "node",
  ["node_modules/.bin/mocha", ...options, ...(namesTests ? [] : DEFAULT_TESTS), ...args],
  { cwd: checkout, env: { ...process.env, PATH: path, TMPDIR: scratch }, stdio: "inherit" },
);
rmSync(scratch, { recursive: true, force: true });
process.exitCode = status === 0 ? 0 : 1;
