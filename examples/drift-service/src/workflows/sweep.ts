import { proxyActivities } from "@temporalio/workflow";
import type { Activities } from "../protocol";

const { requestChecks } = proxyActivities<Activities>({ startToCloseTimeout: "10m", heartbeatTimeout: "1m" });

/** What the schedule starts. It waits for no stack, and its history is the same size for any number of them. */
export async function sweep(): Promise<number> {
  return requestChecks();
}
