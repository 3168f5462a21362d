// The entry that the stub in Pulumi's state loads, in the provider process.
import * as pulumi from "@pulumi/pulumi";
import { lifecycle } from "./lifecycle/lifecycle";
import { type Log, Run } from "./lifecycle/run";
import { shortenStackTraces } from "./stack-traces";

/** One provider serves a whole run of one stack. */
export function createProvider(): pulumi.dynamic.ResourceProvider {
  // The engine starts the process with its own address as the argument.
  pulumi.runtime.resetOptions("", "", 1, process.argv[2] ?? "", "", false, "");
  return lifecycle(new Run({ env: process.env, log }));
}

const log: Log = (severity, urn, text) => {
  const restoreStackTraces = shortenStackTraces();
  try {
    return pulumi.log[severity === "warning" ? "warn" : "info"](text, new pulumi.DependencyResource(urn));
  } finally {
    restoreStackTraces();
  }
};
