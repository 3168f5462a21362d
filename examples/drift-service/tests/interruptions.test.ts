// Updates that are cut short in the middle of a write, on the real Temporal server and the real engine.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pidtree } from "pidtree";
import { DECLARED } from "../dev/sandbox";
import { until } from "../dev/until";
import { type Service, startService } from "./service";

const STACKS = ["orphaned", "powered-off", "taken-over", "patient"];

describe("an update that is cut short", () => {
  let service: Service;
  const reports = new Map<string, string | undefined>();

  /** Approves, and returns once Pulumi holds the lock and waits for the cloud to answer its write. */
  async function startUpdate(stack: string) {
    const hold = service.holdWrites(stack);
    await service.approve(stack, reports.get(stack));
    await until(`${stack} to write`, () => hold.hits > 0);
    assert.equal(service.locks(stack).length, 1);
    const lockFile = join(service.lockFolder(stack), service.locks(stack)[0]!);
    const lock = JSON.parse(readFileSync(lockFile, "utf8")) as { pid: number };
    return { worker: await service.workerOn(stack, `"pid":${lock.pid}`), lockFile, lock, hold };
  }

  async function assertEndsRight(stack: string) {
    await service.reaches(stack, "clean");
    assert.deepEqual(service.policies(stack), [DECLARED]);
    assert.deepEqual(service.locks(stack), []);
    const { deployment } = JSON.parse(await service.pulumi(stack, "stack", "export"));
    assert.deepEqual(deployment.pending_operations ?? [], []);
    assert.match(deployment.resources.at(-1).type, /RoleAccess/);
  }

  before(async () => {
    service = await startService();
    service.configure({ concurrency: 2, stacks: await Promise.all(STACKS.map((stack) => service.addDrifted(stack))) });
    await Promise.all([service.startWorker(), service.startWorker()]);
    for (const stack of STACKS) reports.set(stack, (await service.reaches(stack, "waiting")).reportId);
  });

  after(async () => {
    await service?.close();
  });

  it("ends on the other worker after kill -9, and leaves no orphan", async () => {
    const { worker, lock, hold } = await startUpdate("orphaned");
    const plugins = await pidtree(lock.pid);
    assert.notDeepEqual(plugins, []);
    await worker.end("SIGKILL");
    hold.remove();

    await assertEndsRight("orphaned");
    const table = await service.run(service.folder, "ps", "-A", "-o", "pid=", "-o", "stat=");
    const living = [...table.matchAll(/(\d+) +[^Z\s]/g)].map(([, pid]) => Number(pid));
    for (const pid of [lock.pid, ...plugins]) assert.ok(!living.includes(pid), `${pid} still runs`);
  });

  describe("when Temporal, the worker and Pulumi all die at once", () => {
    let theirLock: string;

    before(async () => {
      const [{ worker, hold }, { lockFile, lock, hold: otherHold }] = await Promise.all([
        startUpdate("powered-off"),
        startUpdate("taken-over"),
      ]);
      await worker.killTree();
      await service.temporal.kill();
      hold.remove();
      otherHold.remove();
      assert.equal(service.locks("powered-off").length, 1);

      // Someone runs `pulumi cancel`, and starts an update of their own.
      rmSync(lockFile);
      theirLock = join(service.lockFolder("taken-over"), "theirs.json");
      writeFileSync(theirLock, JSON.stringify({ ...lock, hostname: "ci-runner" }));

      await service.temporal.start();
      await service.startWorker();
    });

    it("keeps the approval, clears its own lock and pending create, and applies", async () => {
      await assertEndsRight("powered-off");
      assert.match(await service.page("powered-off"), /ann approved[^]*Recovered[^]*Applied/);
    });

    it("leaves someone else's lock alone, and applies once they are done", async () => {
      await until("the lock to be met", async () => /Another update holds/.test(await service.page("taken-over")));
      assert.deepEqual(service.locks("taken-over"), ["theirs.json"]);
      assert.equal(service.policies("taken-over").length, 2);
      rmSync(theirLock);
      await assertEndsRight("taken-over");
    });

    it("still takes an approval for a report from before", async () => {
      await service.approve("patient", reports.get("patient"));
      await assertEndsRight("patient");
    });
  });
});
