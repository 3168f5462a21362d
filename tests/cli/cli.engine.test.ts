import assert from "node:assert/strict";
import { type RunningEmulator, startEmulator } from "../../emulator";
import { join } from "node:path";
import ts from "typescript";
import { newStack, type Stack, succeeded } from "../support/stack";
import { exactIam } from "./run";
import { seed, TARGETS } from "./seed";

// Each test goes on from the one before.
describe("exact-iam with the real engine", function () {
  this.timeout(600_000);
  let cloud: RunningEmulator, stack: Stack, source: string;
  const run = (text: string) =>
    stack.files({ "index.js": ts.transpile(text, { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 }) });
  const report = async (...flags: string[]) =>
    exactIam(["report"], { input: (await stack.preview("--json", ...flags)).output });

  before(async () => {
    cloud = await startEmulator();
    seed(cloud);
    stack = await newStack({ env: cloud.env });
    source = (await exactIam(["adopt", ...TARGETS], { env: cloud.env })).stdout;
  });
  after(() => cloud.close());

  it("adopts into a program that compiles under strict", () => {
    stack.files({ "access.ts": source });
    const program = ts.createProgram([join(stack.dir, "access.ts")], {
      strict: true,
      skipLibCheck: true,
      module: ts.ModuleKind.Node20,
      paths: { "pulumi-exact-iam": [join(__dirname, "../../index.ts")] },
    });
    const problems = ts.getPreEmitDiagnostics(program, program.getSourceFile(join(stack.dir, "access.ts")));
    assert.deepEqual(
      problems.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n")),
      [],
    );
    assert.doesNotMatch(source, /[\u2028\u202e]/);
  });

  it("reports no change for its first preview, and its up writes nothing", async () => {
    run(source);
    assert.deepEqual(await report(), { code: 0, stdout: "### Access in `test/dev`: no change\n", stderr: "" });
    assert.equal(succeeded(await stack.up("--skip-preview")).steps.create, TARGETS.length + 1);
    assert.deepEqual(cloud.writes, []);
  });

  it("reports drift, also with --refresh", async () => {
    cloud.gcp.grant("projects/example-prod", "roles/editor", "user:stray@example.com");
    const plain = await report("--show-sames", "--show-replacement-steps");
    assert.equal(plain.code, 2);
    assert.match(plain.stdout, /: removes 1\n[^]*^- roles\/editor {2}user:stray@example.com$/m);
    assert.deepEqual(await report("--show-sames", "--refresh"), plain);
  });

  it("reports a refusal", async () => {
    run(source.replace('resource: "projects/example-prod",', "$& maxRemovals: 0,"));
    const { code, stdout } = await report();
    assert.equal(code, 1);
    assert.match(stdout, /refused[^]*^! .*maxRemovals is 0[^]*stray@/m);
  });

  it("fails when a mandatory policy does, although the JSON holds no violation", async () => {
    run(source).files({
      "pack/PulumiPolicy.yaml": { runtime: { name: "nodejs", options: { typescript: false } } },
      "pack/package.json": { name: "pack", version: "1.0.0" },
      "pack/index.js": `new (require("@pulumi/policy").PolicyPack)("pack", { policies: [{
        name: "never", description: "Refuses.", enforcementLevel: "mandatory", validateResource: (_, refuse) => refuse("no"),
      }] });`,
    });
    const input = (await stack.preview("--json", "--policy-pack", "pack")).stdout;
    const { code, stdout, stderr } = await exactIam(["report"], { input });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /The preview failed:\n.*preview failed/);
  });

  it("never takes a failed preview for no change", async () => {
    for (const failure of ['Error.stackTraceLimit = 1; throw new Error("broken")', "process.exit(3)"]) {
      run(failure);
      const { code, stdout, stderr } = await report();
      assert.deepEqual([code, stdout], [1, ""]);
      assert.match(stderr, /The preview failed/);
    }
  });
});
