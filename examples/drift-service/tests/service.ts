// A sandbox with short timeouts, and ways to steer and inspect what happens in it.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { DECLARED, type Sandbox, startSandbox, STRAY } from "../dev/sandbox";
import { until } from "../dev/until";
import { decide, show } from "../src/commands";
import { checkSignal, STACK_WORKFLOW, TASK_QUEUE, workflowIdOf } from "../src/protocol";

const TIMEOUTS = { preview: 900_000, update: 900_000, heartbeat: 8000, stop: 3000 };

export type Service = Awaited<ReturnType<typeof startService>>;

export async function startService() {
  // So low that every test also runs across continue-as-new.
  const flags = ["--dynamic-config-value", "limit.historyCount.suggestContinueAsNew=25"];
  const sandbox = await startSandbox({ flags });
  const { client, cloud } = sandbox;
  const workflowOf = (stack: string) => client.workflow.getHandle(workflowIdOf(stack));
  const lockFolder = (stack: string) => join(sandbox.folder, "home/state/.pulumi/locks/organization/access", stack);

  return {
    ...sandbox,
    workflowOf,
    lockFolder,
    locks: (stack: string) =>
      existsSync(lockFolder(stack)) ? readdirSync(lockFolder(stack)).filter((file) => file.endsWith(".json")) : [],
    policies: (role: string) => cloud.aws.role(role).managedPolicyArns.toSorted(),
    writesTo: (role: string) => cloud.writes.filter(({ params }) => params.RoleName === role),
    page: (stack: string) => show(client, stack),
    approve: (stack: string, reportId = "") => decide(client, stack, { verdict: "approve", reportId, by: "ann" }),

    configure(config: object) {
      const timeouts = Object.fromEntries(Object.entries(TIMEOUTS).map(([name, ms]) => [name, `${ms}ms`]));
      sandbox.configure({ concurrency: 1, timeouts, ...config });
    },

    /** A stack whose role holds a policy too many. */
    addDrifted(stack: string, program?: string) {
      cloud.aws.putRole(stack, { managedPolicyArns: [DECLARED, STRAY] });
      return sandbox.addStack(stack, program);
    },

    /** What a sweep does, for one stack. */
    check: (stack: string) =>
      client.workflow.signalWithStart(STACK_WORKFLOW, {
        workflowId: workflowIdOf(stack),
        taskQueue: TASK_QUEUE,
        args: [{ stack, timeouts: TIMEOUTS }],
        signal: checkSignal,
        signalArgs: [TIMEOUTS],
      }),

    /** The worker that has the stack's job, once it has sent a heartbeat that contains `text`. */
    workerOn: (stack: string, text = "") =>
      until(`a worker to have ${stack}`, async () => {
        const [job] = (await workflowOf(stack).describe()).raw.pendingActivities ?? [];
        const details = job?.heartbeatDetails?.payloads?.[0]?.data;
        if (!details || !Buffer.from(details).includes(text)) return undefined;
        return sandbox.workers.find(({ pid }) => job.lastWorkerIdentity?.startsWith(`${pid}@`));
      }),

    /** Leaves a role's writes unanswered, until the result is removed. */
    holdWrites: (role: string) =>
      cloud.fault({ kind: "hang", write: true, when: ({ params }) => params.RoleName === role, times: Infinity }),

    histories: () => historiesOf(sandbox),
  };
}

/** Every run of every workflow, with its events as text and its payloads decoded. */
async function historiesOf({ client }: Sandbox) {
  const runs = [];
  for await (const { workflowId, runId } of client.workflow.list()) {
    const events = (await client.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
    runs.push({ workflowId, events, text: textsIn(events).join("\n") });
  }
  return runs;
}

function textsIn(value: unknown): string[] {
  if (value instanceof Uint8Array) return [Buffer.from(value).toString()];
  if (typeof value !== "object" || value === null) return [String(value)];
  return Object.entries(value).flatMap(([key, part]) => [key, ...textsIn(part)]);
}
