import type { Config, StackConfig } from "./config";
import { JobError } from "./job-error";

/** A stack's program gets the worker's environment, without Temporal's settings and other stacks' credentials. */
export function environmentOf(stack: StackConfig, config: Config, ambient: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const handedOut = new Set(
    [config, ...config.stacks]
      .flatMap(({ env }) => Object.values(env))
      .flatMap((value) => (typeof value === "string" ? [] : [value.from])),
  );
  const shared = Object.entries(ambient).filter(([name]) => !name.startsWith("TEMPORAL_") && !handedOut.has(name));
  const own = Object.entries({ ...config.env, ...stack.env }).map(([name, value]) => {
    if (typeof value === "string") return [name, value];
    // Going on without it could run the stack as the worker's own identity.
    if (!ambient[value.from]) throw new JobError("Failed", `${value.from} is not set on the worker.`);
    return [name, ambient[value.from]];
  });
  return Object.fromEntries([...shared, ...own]);
}
