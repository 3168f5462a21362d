import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse } from "yaml";
import { fromCondaForge } from "../../scripts/toolchain/cache.mjs";
import { digestOf, own, viewer } from "../automation/previews";
import { scratchFolder } from "../support/stack";
import { COMMAND } from "./run";

const WORKFLOW = join(__dirname, "../../examples/github-actions/access.yml");

describe("the GitHub Actions example", () => {
  it("passes actionlint, with shellcheck", async () => {
    const bin = await fromCondaForge("actionlint", "actionlint", "shellcheck");
    const env = { PATH: bin + delimiter + process.env.PATH };
    const { status, stdout, stderr } = spawnSync(join(bin, "actionlint"), [WORKFLOW], { env, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
  });

  const cases = [
    ["no change", digestOf([]), 0, 0, /no change/],
    ["a change", digestOf([own("create", "a", { add: [viewer("ann")] })]), 0, 0, /adds 1/],
    ["a refusal", digestOf([own("create", "a", { refusals: ["too many"] })]), 255, 1, /too many/],
    ["a preview that does not start", "", 255, 1, /preview failed/],
    ["a preview that fails in silence", digestOf([]), 255, 1, /preview failed/],
  ] as const;
  for (const [name, digest, previewCode, stepCode, comment] of cases)
    it(`has the right comment and result for ${name}`, () => {
      const { run } = parse(readFileSync(WORKFLOW, "utf8")).jobs.report.steps.find(({ id }) => id === "report");
      const cwd = scratchFolder();
      writeFileSync(join(cwd, "digest"), digest);
      const commands = `pulumi() { cat digest; return ${previewCode}; }; npx() { node "${COMMAND}" "\${@:3}"; }`;
      assert.equal(spawnSync("bash", ["-eo", "pipefail", "-c", `${commands}\n${run}`], { cwd }).status, stepCode);
      assert.match(readFileSync(join(cwd, "access.md"), "utf8"), comment);
    });
});
