import type * as pulumi from "@pulumi/pulumi";
import { type Config, relevantConfig } from "../context";
import { Refusal } from "../errors";
import { check } from "./check";
import { diff } from "./diff";
import { failureOf } from "./failure";
import { refresh } from "./refresh";
import { remove } from "./remove";
import type { Run } from "./run";
import type { Properties } from "./state";
import { write } from "./write";

/** Pulumi's provider protocol, once, for every resource. */
export function lifecycle(run: Run): Required<pulumi.dynamic.ResourceProvider> {
  return {
    configure({ config }) {
      // The published interface cannot list keys, and an unsupported setting must not go unnoticed.
      const { rawConfig } = config as unknown as { rawConfig: Config };
      if (Object.keys(rawConfig).length) run.engineConfig = relevantConfig(rawConfig);
      return Promise.resolve();
    },
    check: (olds: Properties, news: Properties) =>
      plainly(async () => {
        const { inputs, failure } = await check(run, olds, news);
        // For a failure that names a property, the engine prints that property's value, secret or not.
        return { inputs: { ...inputs }, failures: failure === undefined ? [] : [{ property: "", reason: failure }] };
      }),
    diff: (_id, outputs: Properties, inputs: Properties) => plainly(() => diff(run, outputs, inputs)),
    create: (inputs: Properties) => plainly(() => write(run, inputs)),
    update: (_id, outputs: Properties, inputs: Properties) => plainly(() => write(run, inputs, outputs)),
    read: (id, outputs: Properties) =>
      plainly(async () => {
        const props = await refresh(run, outputs);
        return props ? { id, props } : { id: "" };
      }),
    delete: (_id, outputs: Properties) => plainly(() => remove(run, outputs)),
  };
}

/** A refusal is for the user, who needs no stack trace. */
async function plainly<T>(call: () => T | Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw error instanceof Refusal ? failureOf(error) : error;
  }
}
