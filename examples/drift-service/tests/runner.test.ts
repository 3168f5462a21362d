// One job at a time in the built runner, with this test as its worker.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DECLARED } from "../dev/sandbox";
import type { FromRunner, Outcome, Task, ToRunner } from "../src/runner/messages";
import { type Service, startService } from "./service";

const LONG = 900_000;

describe("the runner", () => {
  let service: Service;

  async function run(name: string, task: Task, { lease = LONG, preview = LONG } = {}) {
    const runner = fork(join(__dirname, "../dist/runner/main.js"), { env: service.env, execArgv: [], detached: true });
    const order = {
      stack: { name, stack: name, folder: service.projectOf(name), env: {} },
      home: join(service.folder, "data", name),
      timeouts: { preview, update: LONG, heartbeat: lease, stop: 1000 },
      task,
    };
    let outcome: Outcome = {};
    runner.on("message", (message: FromRunner) => "outcome" in message && (outcome = message.outcome));
    runner.send({ order, leaseEnds: Date.now() + lease } satisfies ToRunner);
    await once(runner, "close");
    return outcome;
  }

  before(async () => {
    service = await startService();
    await Promise.all([service.addDrifted("app"), service.addStack("endless", "setInterval(() => {}, 1000);")]);
  });

  after(() => service?.close());

  it("stops when its lease is not renewed", async () => {
    const { failure } = await run("endless", { kind: "preview" }, { lease: 2000 });
    assert.equal(failure?.type, "Interrupted");
    assert.match(failure.message, /lost touch with Temporal/);
  });

  it("ends a preview that takes too long", async () => {
    const { failure } = await run("endless", { kind: "preview" }, { preview: 2000 });
    assert.equal(failure?.type, "Failed");
    assert.match(failure.message, /timeouts\.preview/);
  });

  it("applies a report whose data was too large to keep, if it still reads the same", async () => {
    const approved = { ...(await run("app", { kind: "preview" })).finding!, plan: undefined };
    const stale = await run("app", { kind: "apply", approved: { ...approved, digest: "another" } });
    assert.equal(stale.finding?.digest, approved.digest);
    assert.deepEqual(service.writesTo("app"), []);

    assert.deepEqual(await run("app", { kind: "apply", approved }), {});
    assert.deepEqual(service.policies("app"), [DECLARED]);
  });

  it("leaves the interrupted create of any other resource to a person", async () => {
    const exportState = async () => JSON.parse(await service.pulumi("app", "stack", "export"));
    const state = await exportState();
    const type = "aws:rds/instance:Instance";
    const resource = { urn: `urn:pulumi:app::access::${type}::database`, type, custom: true };
    state.deployment.pending_operations = [{ type: "creating", resource }];
    // `stack import` would drop the pending operation.
    const checkpoint = { stack: "organization/access/app", latest: state.deployment };
    const file = join(service.folder, "home/state/.pulumi/stacks/access/app.json");
    writeFileSync(file, JSON.stringify({ version: state.version, checkpoint }));

    const { failure } = await run("app", { kind: "recover", claims: [] });
    assert.match(failure!.message, /interrupted while it created a resource/);
    assert.equal((await exportState()).deployment.pending_operations.length, 1);
  });
});
