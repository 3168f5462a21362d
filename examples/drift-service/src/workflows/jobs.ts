import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  isCancellation,
  proxyActivities,
  TimeoutFailure,
} from "@temporalio/workflow";
import type { Activities, Claim, FailureType, Timeouts } from "../protocol";

export interface JobFailure {
  readonly type: FailureType;
  readonly message: string;
  readonly claims: readonly Claim[];
}

export function jobsWith(timeouts: Timeouts): Omit<Activities, "requestChecks"> {
  // The runner enforces the limit itself, with a better message. Temporal's is the backstop.
  const limitedTo = (limit: number, options: ActivityOptions) =>
    proxyActivities<Activities>({
      heartbeatTimeout: timeouts.heartbeat,
      startToCloseTimeout: limit + timeouts.stop + timeouts.heartbeat,
      ...options,
    });
  const { preview } = limitedTo(timeouts.preview, { retry: { maximumAttempts: 3 } });
  // Temporal must not retry a write: the lost attempt may still be running. Writes go ahead of queued previews.
  const { apply, recover } = limitedTo(timeouts.update, {
    retry: { maximumAttempts: 1 },
    priority: { priorityKey: 1 },
  });
  return { preview, apply, recover };
}

/** Why a job failed. Anything else, such as the workflow's cancellation, is thrown again. */
export function failureOf(error: unknown): JobFailure {
  if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
  const { cause } = error;
  if (cause instanceof ApplicationFailure) {
    return { type: cause.type as FailureType, message: cause.message, claims: (cause.details?.[0] ?? []) as Claim[] };
  }
  const claims = cause instanceof TimeoutFailure ? (cause.lastHeartbeatDetails as Claim[] | undefined) : undefined;
  return { type: "Interrupted", message: "The worker stopped answering.", claims: claims ?? [] };
}
