// One tool's pass through one workload, on a cloud and a state of its own.
import assert from "node:assert/strict";
import { startEmulator } from "pulumi-exact-iam/emulator";
import { measure } from "./measure.mjs";

function wroteNothing({ cloud }) {
  assert.equal(cloud.writes.length, 0, "It wrote to the cloud.");
}

function listedEveryStray({ cloud, work, output }) {
  wroteNothing({ cloud });
  const listed = output.match(/stray[-@]/g)?.length ?? 0;
  assert.ok(listed >= work.strays, `It listed ${listed} of ${work.strays} stray grants:\n${output}`);
}

const applied = ({ cloud, work }) => work.checkApplied(cloud);

/** A time counts only if the step did its work. */
const CHECKS = {
  "first preview": listedEveryStray,
  up: applied,
  "no-change preview": wroteNothing,
  refresh: wroteNothing,
  destroy: ({ cloud, work }) => work.checkDestroyed(cloud),
  previewAccess: listedEveryStray,
  applyAccess: applied,
};

/** Returns the measurements by step. */
export async function trial(tool, { work: makeWork, size, steps, config, env, rateLimit }, latencyMs) {
  const cloud = await startEmulator({ latencyMs, rateLimit });
  try {
    const work = makeWork(size);
    work.seed(cloud);
    const place = await tool.prepare(work, cloud, config);
    Object.assign(place.env, env);
    const measurements = {};
    for (const step of steps.filter((name) => name in tool.commands)) {
      cloud.clearRequests();
      const { output, ...figures } = await measure(tool.commands[step], place);
      if (tool.managesAccess) CHECKS[step]({ cloud, work, output });
      measurements[step] = { ...figures, requests: cloud.requests.length };
    }
    return measurements;
  } finally {
    await cloud.close();
  }
}
