import { join } from "node:path";
import { ApplicationFailure, heartbeat, log } from "@temporalio/activity";
import type { Client } from "@temporalio/client";
import type { Config } from "./config";
import { JobError } from "./job-error";
import {
  type Activities,
  checkSignal,
  type Claim,
  type Finding,
  type Job,
  OPEN_STACKS,
  STACK_WORKFLOW,
  type StackState,
  TASK_QUEUE,
  workflowIdOf,
} from "./protocol";
import type { Task } from "./runner/messages";
import { environmentOf } from "./stack-environment";
import { supervise } from "./supervise";

export function createActivities(config: Config, client: Client): Activities {
  async function requestChecks() {
    const { timeouts } = config;
    const names = new Set(config.stacks.map(({ name }) => name));
    // A stack that has left the list learns so from its check, and closes.
    for await (const { workflowId } of client.workflow.list({ query: OPEN_STACKS })) {
      names.add(workflowId.slice(workflowIdOf("").length));
    }
    for (const stack of names) {
      await client.workflow.signalWithStart(STACK_WORKFLOW, {
        workflowId: workflowIdOf(stack),
        taskQueue: TASK_QUEUE,
        args: [{ stack, timeouts } satisfies StackState],
        signal: checkSignal,
        signalArgs: [timeouts],
      });
      heartbeat();
    }
    return config.stacks.length;
  }

  function run({ stack: name, timeouts }: Job, task: Task) {
    let claims: readonly Claim[] = [];
    return withSafeFailure(
      () => claims,
      () => {
        const stack = config.stacks.find((entry) => entry.name === name);
        if (!stack) throw new JobError("NotListed", "The stack is not in the worker's list.");
        const home = join(config.dataFolder, encodeURIComponent(name));
        const env = environmentOf(stack, config, process.env);
        return supervise(client, { stack, home, timeouts, task }, env, (latest) => (claims = latest));
      },
    );
  }

  return {
    requestChecks,
    preview: (job) => run(job, { kind: "preview" }) as Promise<Finding>,
    apply: (job) => run(job, { kind: "apply", approved: job.approved }),
    recover: async (job) => void (await run(job, { kind: "recover", claims: job.claims })),
  };
}

/** Temporal would record an error's message, stack and causes. Only a `JobError`'s own message gets that far. */
async function withSafeFailure<T>(claims: () => readonly Claim[], work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof JobError)) log.error("The job could not be run", { error });
    const { type, message } =
      error instanceof JobError ? error : new JobError("Failed", "The job could not be run. See the worker's log.");
    throw ApplicationFailure.create({ type, message, nonRetryable: type !== "Interrupted", details: [claims()] });
  }
}
