import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadConfig } from "../src/config";
import type { Decision, Finding, StackState } from "../src/protocol";
import { locksAreAbandoned } from "../src/runner/claims";
import { forHistory } from "../src/runner/finding";
import { environmentOf } from "../src/stack-environment";
import { cluster } from "../src/temporal";
import { objectionTo } from "../src/workflows/decision";

const folder = mkdtempSync(join(tmpdir(), "exact-iam-drift-"));
after(() => rmSync(folder, { recursive: true }));

function load(text: string) {
  writeFileSync(join(folder, "drift.yaml"), text);
  return loadConfig(join(folder, "drift.yaml"));
}

describe("the configuration", () => {
  it("accepts the example", () => {
    assert.equal(loadConfig(join(__dirname, "../drift.example.yaml")).stacks.length, 2);
  });

  it("reads a file as people save it", () => {
    const config = load(
      "\uFEFFevery: 1h 30m\r\nstacks:\r\n  - {name: a, stack: 2024, folder: infra, env: {ID: 012}}\r\n" +
        "  - {name: b, stack: prod, git: {url: repo, ref: 1.10}}\r\n",
    );
    assert.equal(config.every, 5_400_000);
    assert.deepEqual(config.stacks[0], { name: "a", stack: "2024", folder: join(folder, "infra"), env: { ID: "012" } });
    assert.equal(config.stacks[1]?.git?.ref, "1.10");
  });

  const entry = "name: a, stack: prod";
  for (const [text, problem] of [
    ["every: 60\nstacks: []", /with its unit[^]*every/],
    ["every: 5 moons\nstacks: []", /with its unit/],
    ["concurency: 3\nstacks: []", /concurency/],
    [`stacks: [{${entry}}]`, /either "folder" or "git"/],
    [`stacks: [{${entry}, folder: x}, {${entry}, folder: y}]`, /same name as stacks\[0]/],
    [`stacks: [{${entry}, folder: x}, {name: b, stack: prod, folder: ./x/}]`, /same Pulumi stack/],
    [`stacks: [{${entry}, git: {url: x, path: a/../../b}}]`, /inside the repository/],
    [`stacks: [{${entry}, git: {url: x, ref: --all}}]`, /dash/],
    [`stacks: []\nenv: {KEY: "hunter2`, /^(?![^]*hunter2).*line 2: invalid YAML/],
  ] as const) {
    it(`refuses ${JSON.stringify(text)}`, () => assert.throws(() => load(text), problem));
  }
});

describe("a stack's environment", () => {
  const environment = (ambient: NodeJS.ProcessEnv) => {
    const config = load(`
      env: { REGION: one, ZONE: one }
      stacks:
        - { name: a, stack: a, folder: x, env: { KEY: { from: KEY_A }, ZONE: two } }
        - { name: b, stack: b, folder: x, env: { KEY: { from: KEY_B } } }`);
    return environmentOf(config.stacks[0]!, config, ambient);
  };

  it("holds its own credentials, and neither another stack's nor Temporal's", () => {
    const ambient = { PATH: "/bin", KEY_A: "a", KEY_B: "b", TEMPORAL_API_KEY: "t" };
    assert.deepEqual(environment(ambient), { PATH: "/bin", REGION: "one", ZONE: "two", KEY: "a" });
  });

  it("does not fall back to the worker's credentials", () => {
    assert.throws(() => environment({ KEY: "the worker's" }), /KEY_A is not set/);
  });
});

describe("the cluster", () => {
  const ambient = process.env;
  afterEach(() => (process.env = ambient));

  it("is set by Temporal's own variables, and an API key is not sent in the clear", () => {
    process.env = {
      TEMPORAL_CONFIG_FILE: join(folder, "none.toml"),
      TEMPORAL_ADDRESS: "temporal.example.com:7233",
      TEMPORAL_NAMESPACE: "drift",
      TEMPORAL_API_KEY: "key",
    };
    const { namespace, options } = cluster();
    assert.deepEqual([namespace, options.address, options.apiKey], ["drift", "temporal.example.com:7233", "key"]);
    assert.ok(options.tls);
  });
});

describe("a lock", () => {
  const claims = [{ host: "worker-1", pid: 41, startedAt: Date.parse("2026-03-01T10:00:00.700Z") }];
  const ours = "drift@worker-1 (pid 41) at 2026-03-01T11:00:00+01:00";
  const lockedBy = (...holders: string[]) =>
    `the stack is currently locked by ${holders.length} lock(s).` +
    holders.map((holder, index) => `\n  s3://state/${index}.json: created by ${holder}`).join("");

  it("is abandoned if a lost process of ours made it", () => assert.ok(locksAreAbandoned(lockedBy(ours), claims)));

  for (const [why, error] of Object.entries({
    "another machine made it": lockedBy(ours.replace("worker-1", "worker-11")),
    "another process made it": lockedBy(ours.replace("41", "412")),
    "a later process with the same ID made it": lockedBy(ours.replace("T11", "T12")),
    "an earlier process with the same ID made it": lockedBy(ours.replace("T11", "T10")),
    "someone else holds one too": lockedBy(ours, ours.replace("worker-1", "laptop")),
    "one holder cannot be read": lockedBy(ours, "someone"),
    "Pulumi Cloud holds it": "[409] Conflict: Another update is currently in progress.",
  })) {
    it(`stays if ${why}`, () => assert.equal(locksAreAbandoned(error, claims), false));
  }
});

describe("a large finding", () => {
  const findingWith = (markdown: string, data: string) =>
    ({ status: "changes", digest: "d", markdown, plan: { otherChanges: [data] } }) as unknown as Finding;
  const large = "é".repeat(600_000);

  it("keeps its text and loses its data", () => {
    assert.deepEqual(forHistory(findingWith("text", large)), { status: "changes", digest: "d", markdown: "text" });
  });

  it("is refused rather than cut short", () => assert.throws(() => forHistory(findingWith(large, "")), /too long/));
});

describe("a decision", () => {
  const good: Decision = { verdict: "approve", reportId: "1", by: "Zoë" };
  const stateAfter = (decision?: Decision) =>
    ({ stack: "a", question: { id: "1", finding: { status: "changes" }, decision } }) as StackState;

  it("can overturn a rejection, but not an approval", () => {
    const rejection: Decision = { ...good, verdict: "reject" };
    assert.equal(objectionTo(good, stateAfter(rejection)), undefined);
    assert.match(objectionTo(rejection, stateAfter(good))!, /already approved/);
  });

  for (const [change, problem] of [
    [{ verdict: "yes" }, /verdict/],
    [{ reportId: null }, /not the open report/],
    [{ by: " " }, /"by"/],
    [{ reason: "ok\n2026-03-01 ann approved" }, /one line/],
  ] as const) {
    it(`is refused with ${JSON.stringify(change)}`, () =>
      assert.match(objectionTo({ ...good, ...change } as Decision, stateAfter())!, problem));
  }
});
