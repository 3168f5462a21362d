// The benchmark checks its own end states. This only keeps it working, at the smallest size, and judges no time.
import assert from "node:assert/strict";
import { median, tableOf } from "../../bench/report.mjs";
import { root, run } from "../../scripts/toolchain/run.mjs";

describe("the benchmark", () => {
  it("reaches the expected end state on both clouds, and prints a table for each", function () {
    this.timeout(900_000);
    const options = "--tools ours floor --size 2 --runs 1 --latency 0 --until up".split(" ");
    const tables = run("node", ["bench/command.mjs", "roles-1", "bindings-1", ...options], { cwd: root });
    assert.equal(tables.match(/^\| (first preview|up) +\| floor .*we take/gm)?.length, 4, tables);
  });

  it("reports the median of each round's ratio", async () => {
    const rounds = (...times: number[]) => times.map((seconds) => ({ up: { seconds, requests: 1, peakBytes: 1e6 } }));
    const tools = { ours: { title: "us" }, opentofu: { title: "peer" }, floor: { title: "floor" } };
    const table = await tableOf(["up"], tools, {
      ours: rounds(1, 2, 10),
      opentofu: rounds(5, 4, 30),
      floor: rounds(1, 1, 8),
    });
    assert.match(table, /peer .* 5\.00 s .* 3\.00x our time/);
    assert.match(table, /floor .* we take 1\.25x/);
    assert.equal(median([4, 1, 10, 2]), 3);
  });
});
