import { Refusal } from "../errors";
import { Mask } from "../plan/mask";
import { renderProblems } from "../plan/render";
import type { Run } from "./run";
import type { Receipt } from "./state";

export function problemsOf(error: unknown): readonly string[] {
  if (error instanceof Refusal) return error.problems;
  return [error instanceof Error ? error.message : String(error)];
}

export function maskOf(run: Run, { holding: { secrets }, provider }: Receipt): Mask {
  return new Mask({ ...secrets, fragments: [...secrets.fragments, ...run.credentials(provider)] });
}

/** An error that is safe to hand to the engine, which prints stacks as they are. */
export function failureOf(error: unknown, mask?: Mask): Error {
  const failure = new Error(renderProblems(problemsOf(error).map((problem) => mask?.text(problem) ?? problem)));
  failure.stack = "";
  return failure;
}
