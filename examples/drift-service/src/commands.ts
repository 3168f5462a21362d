// What a person can ask of the service.
import {
  type Client,
  isGrpcDeadlineError,
  WorkflowNotFoundError,
  type WorkflowHandle,
  WorkflowUpdateFailedError,
  WorkflowUpdateRPCTimeoutOrCancelledError,
} from "@temporalio/client";
import {
  type Decision,
  decideUpdate,
  OPEN_STACKS,
  type Overview,
  pageQuery,
  SCHEDULE_ID,
  workflowIdOf,
} from "./protocol";

const ANSWER_WITHIN_MS = 60_000;

/** The stacks that need attention or are being worked on. */
export async function list(client: Client): Promise<Overview[]> {
  const overviews: Overview[] = [];
  for await (const { memo } of client.workflow.list({ query: OPEN_STACKS })) {
    if (memo?.overview) overviews.push(memo.overview as Overview);
  }
  return overviews.sort((a, b) => a.stack.localeCompare(b.stack));
}

export const show = (client: Client, stack: string) => ask(client, stack, (workflow) => workflow.query(pageQuery));

/** Resolves once the decision is in the history. */
export const decide = (client: Client, stack: string, decision: Decision) =>
  ask(client, stack, (workflow) => workflow.executeUpdate(decideUpdate, { args: [decision] }));

export const checkNow = (client: Client) => client.schedule.getHandle(SCHEDULE_ID).trigger("BUFFER_ONE");

async function ask<T>(client: Client, stack: string, question: (workflow: WorkflowHandle) => Promise<T>): Promise<T> {
  const workflow = client.workflow.getHandle(workflowIdOf(stack));
  try {
    return await client.withDeadline(Date.now() + ANSWER_WITHIN_MS, () => question(workflow));
  } catch (cause) {
    if (cause instanceof WorkflowUpdateFailedError) throw cause.cause;
    if (cause instanceof WorkflowNotFoundError) throw new Error(`Nothing is open for a stack "${stack}".`, { cause });
    if (cause instanceof WorkflowUpdateRPCTimeoutOrCancelledError || isGrpcDeadlineError(cause)) {
      throw new Error("No worker answered. A decision may still arrive once one does: check with `show`.", { cause });
    }
    throw cause;
  }
}
