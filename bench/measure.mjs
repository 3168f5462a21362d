import { processTree, start, succeeded } from "../scripts/processes.mjs";

const SAMPLE_EVERY_MS = 200;

/** Runs a command to success. Gives its output, its wall time and the peak memory of its whole process tree. */
export async function measure([command, ...args], place) {
  const began = performance.now();
  const { child, result } = start(command, args, place);
  let peakBytes = 0;
  const sampler = setInterval(async () => {
    const tree = await processTree(child.pid);
    peakBytes = Math.max(
      peakBytes,
      tree.reduce((sum, { bytes }) => sum + bytes, 0),
    );
  }, SAMPLE_EVERY_MS);
  const { output } = succeeded(await result.finally(() => clearInterval(sampler)));
  return { output, seconds: (performance.now() - began) / 1000, peakBytes };
}
