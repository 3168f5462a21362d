// The worker's side of a job. The job runs in a process of its own, the runner, which outlives a killed worker in order
// to stop Pulumi, and which works only for as long as Temporal confirms that the job is still this worker's.
import { fork, type StdioOptions } from "node:child_process";
import { once } from "node:events";
import { Context } from "@temporalio/activity";
import type { Client } from "@temporalio/client";
import { JobError } from "./job-error";
import { kill } from "./kill";
import type { Claim, Finding } from "./protocol";
import type { FromRunner, Order, Outcome, ToRunner } from "./runner/messages";

const BEATS_PER_TIMEOUT = 6;

export async function supervise(
  client: Client,
  order: Order,
  env: NodeJS.ProcessEnv,
  onClaims: (claims: readonly Claim[]) => void,
): Promise<Finding | undefined> {
  const context = Context.current();
  const lease = order.timeouts.heartbeat;
  const stdio: StdioOptions = ["ignore", "ignore", "inherit", "ipc"];
  // Detached, so that a signal to the worker's process group does not end it before Pulumi.
  const runner = fork(require.resolve("./runner/main"), { env, execArgv: [], detached: true, stdio });
  // A runner that is gone is noticed through its exit.
  const send = (message: ToRunner) => runner.send(message, () => {});
  let claims: readonly Claim[] = [];
  let outcome: Outcome | undefined;

  // The SDK's heartbeat is throttled and gives no receipt, so the lease rests on a direct call.
  function beat() {
    const leaseEnds = Date.now() + lease;
    context.heartbeat(claims);
    client.activity.heartbeat(context.info.taskToken, claims).then(
      () => send({ leaseEnds }),
      (error: unknown) => outcome ?? context.log.warn("Temporal did not confirm a heartbeat", { error }),
    );
  }

  runner.on("message", (message: FromRunner) => {
    if ("outcome" in message) {
      outcome = message.outcome;
    } else {
      onClaims((claims = message.claims));
      beat();
    }
  });
  send({ order, leaseEnds: Date.now() + lease });
  const timer = setInterval(beat, lease / BEATS_PER_TIMEOUT);
  try {
    await once(runner, "close");
  } finally {
    clearInterval(timer);
  }

  if (!outcome) {
    // With its runner gone, nothing else would stop Pulumi.
    kill(-runner.pid!);
    throw new JobError("Interrupted", "The job's process died. See the worker's log and its free memory.");
  }
  if (outcome.failure) throw new JobError(outcome.failure.type, outcome.failure.message);
  return outcome.finding;
}
