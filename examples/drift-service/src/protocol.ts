// Everything that passes through Temporal. It all enters a history, so it holds no setting of a stack but its name.
import { defineQuery, defineSignal, defineUpdate } from "@temporalio/workflow";
import type { AccessReport } from "pulumi-exact-iam/automation";

export const TASK_QUEUE = "exact-iam-drift";
export const SCHEDULE_ID = "exact-iam-drift";
export const STACK_WORKFLOW = "stackDrift";
export const OPEN_STACKS = `WorkflowType = '${STACK_WORKFLOW}' AND ExecutionStatus = 'Running'`;

/** Temporal runs one workflow with an ID at a time, which gives one run per stack. */
export const workflowIdOf = (stack: string) => `stack:${stack}`;

/** In milliseconds. */
export interface Timeouts {
  readonly preview: number;
  readonly update: number;
  /** A worker that is silent for this long counts as dead. */
  readonly heartbeat: number;
  /** How long Pulumi gets to stop by itself before it is killed. */
  readonly stop: number;
}

/** What a preview found. */
export interface Finding {
  readonly status: AccessReport["status"];
  /** Equal for reports that read the same. */
  readonly digest: string;
  readonly commit?: string;
  readonly markdown: string;
  /** What `markdown` shows, as data. Left out when it would not fit in a payload, and made again for the update. */
  readonly plan?: { readonly report: AccessReport; readonly otherChanges: readonly string[] };
}

/** A Pulumi process of ours that may hold the stack's lock. */
export interface Claim {
  readonly host: string;
  readonly pid: number;
  readonly startedAt: number;
}

export interface Job {
  readonly stack: string;
  readonly timeouts: Timeouts;
}

export interface Activities {
  /** Asks for a check of every stack, and returns how many there are. */
  requestChecks(): Promise<number>;
  preview(job: Job): Promise<Finding>;
  /** Returns nothing once applied, or a new finding if the approved one no longer holds. */
  apply(job: Job & { approved: Finding }): Promise<Finding | undefined>;
  /** Clears what the processes in `claims` left behind. They must have had their time to stop. */
  recover(job: Job & { claims: readonly Claim[] }): Promise<void>;
}

/** The `type` of a failed activity. Its first detail is its claims. */
export type FailureType = "Failed" | "Interrupted" | "Locked" | "NotListed";

export interface Decision {
  readonly verdict: "approve" | "reject";
  readonly reportId: string;
  readonly by: string;
  readonly reason?: string;
}

export interface StackState {
  readonly stack: string;
  timeouts: Timeouts;
  checkDue?: boolean;
  /** The open report. Every new question gets a new ID, so no decision can reach a later one. */
  question?: { readonly id: string; readonly finding: Finding; decision?: Decision };
  /** Why the latest check failed. */
  problem?: string;
  /** Not empty from an interrupted update until its recovery. */
  claims?: readonly Claim[];
  /** The latest events, oldest first. */
  log?: readonly string[];
}

/** Kept in the memo, so that it can be listed with no worker running. */
export interface Overview {
  readonly stack: string;
  readonly phase: "checking" | "waiting" | "applying" | "rejected" | "refused" | "failed" | "clean" | "not listed";
  readonly reportId?: string;
  readonly lastEvent?: string;
}

export const checkSignal = defineSignal<[Timeouts]>("check");
export const decideUpdate = defineUpdate<void, [Decision]>("decide");
/** The overview, the open report and the log, as Markdown. */
export const pageQuery = defineQuery<string>("page");
