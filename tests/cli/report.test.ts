import assert from "node:assert/strict";
import { reportOf } from "../../automation/build-report";
import { previewIn } from "../../cli/preview-json";
import { digestOf, own, reportFor, viewer } from "../automation/previews";
import { exactIam } from "./run";

const change = own("create", "people", { remove: [viewer('zoë}"{')] });
const digest = digestOf([change]);
const read = (input: string | Buffer) => reportOf(previewIn(Buffer.from(input)));

describe("reading a preview", () => {
  const windows = `\uFEFF${digest.replaceAll("\n", "\r\n")}`;
  const forms = {
    "a byte order mark and CRLF": windows,
    "UTF-16 from PowerShell": Buffer.from(windows, "utf16le"),
    "big-endian UTF-16": Buffer.from(windows, "utf16le").swap16(),
    "one line": JSON.stringify(JSON.parse(digest)),
    "an indent": digest.replace(/^/gm, "  "),
    "noise around it": `> pulumi preview {json}\n{"level":"info"}\n${digest}warning: a new version is available\n`,
  };
  for (const [name, input] of Object.entries(forms))
    it(`is the same with ${name}`, () => assert.deepEqual(read(input), reportFor(change)));

  const failures = {
    nothing: ["", /input is empty/],
    "the plain display": ["Previewing update (dev):\n", /no JSON/],
    "other JSON": ['{"version": 3}', /not a preview/],
    "the wrong shape": ['{"steps": 1}', /not a preview/],
    "a stream of events": ['{"sequence":0}\n{"sequence":1}\n', /stream of events/],
    "two previews": [digest + digest, /2 previews/],
    "other output in the middle": [digest.replace("\n", '\n  "a": 1 warning\n'), /line 1 is damaged/],
    "only the engine's error": ["error: no stack named 'x' found\n", /no stack named/],
    "an error after the JSON": [`${digestOf([])}\x1b[31merror: \x1b[0mpreview failed\n`, /preview failed/],
    "an error in the JSON": [digestOf([], { diagnostics: [{ severity: "error", message: "boom" }] }), /boom/],
    "no summary": [digestOf([], { changeSummary: undefined }), /did not run to its end/],
    "another encoding": [Buffer.from(digest, "latin1"), /neither UTF-8 nor UTF-16/],
  } as const;
  for (const [name, [input, message]] of Object.entries(failures))
    it(`fails on ${name}`, () => assert.throws(() => read(input), message));

  it("fails wherever it is cut", () => {
    for (let length = 1; length < digest.trimEnd().length; length++)
      assert.throws(() => read(digest.slice(0, length)), /cut short/, `at ${length}`);
  });
});

describe("exact-iam report", () => {
  it("exits 0 for no change, 2 for a change or a new target, and 1 for a refusal", async () => {
    const plans = [{}, { add: [viewer("ann")] }, { status: "new" as const }, { refusals: ["too many"] }];
    const results = await Promise.all(
      plans.map((plan) => exactIam(["report"], { input: digestOf([own("create", "a", plan)]) })),
    );
    assert.deepEqual(
      results.map(({ code }) => code),
      [0, 2, 2, 1],
    );
    assert.match(results[1].stdout, /^\+ roles\/viewer {2}user:ann@example.com$/m);
    assert.match(results[3].stdout, /^! too many$/m);
    assert.match(results[3].stderr, /refused: .*too many/);
  });

  it("prints the report with --json", async () => {
    assert.deepEqual(JSON.parse((await exactIam(["report", "--json"], { input: digest })).stdout), reportFor(change));
  });

  it("prints only an error for a failed preview, with no control character", async () => {
    const input = digestOf([], { diagnostics: [{ severity: "error", message: "boom \x07\u202e" }] });
    assert.deepEqual(await exactIam(["report"], { input }), {
      code: 1,
      stdout: "",
      stderr: "error: The preview failed:\n  * boom \\u0007\\u202e\n",
    });
  });

  it("explains itself, a bad option and a missing file", async () => {
    assert.match((await exactIam(["report", "--help"])).stdout, /Exit status/);
    for (const [args, message] of [
      [["--max-bytes", "9"], /at least 2000/],
      [["absent.json"], /absent.json/],
    ] as const) {
      const { code, stderr } = await exactIam(["report", ...args]);
      assert.equal(code, 1);
      assert.match(stderr, message);
    }
  });
});
