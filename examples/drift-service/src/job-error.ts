import type { FailureType } from "./protocol";

/** The only kind of error whose message enters a history. Never build one from the output of a command. */
export class JobError extends Error {
  constructor(
    readonly type: FailureType,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
