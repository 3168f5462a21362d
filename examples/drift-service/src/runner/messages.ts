// What a worker and its runner say to each other. None of it is recorded.
import type { StackConfig } from "../config";
import type { Claim, FailureType, Finding, Timeouts } from "../protocol";

export type Task =
  | { readonly kind: "preview" }
  | { readonly kind: "apply"; readonly approved: Finding }
  | { readonly kind: "recover"; readonly claims: readonly Claim[] };

export interface Order {
  readonly stack: StackConfig;
  /** The stack's own folder on this machine, for its checkout and its latest failure. */
  readonly home: string;
  readonly timeouts: Timeouts;
  readonly task: Task;
}

export interface Outcome {
  readonly finding?: Finding;
  readonly failure?: { readonly type: FailureType; readonly message: string };
}

export interface ToRunner {
  readonly order?: Order;
  /** Epoch milliseconds. Until then, Temporal gives the job to nobody else. */
  readonly leaseEnds: number;
}

export type FromRunner = { readonly claims: readonly Claim[] } | { readonly outcome: Outcome };
