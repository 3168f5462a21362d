import { Refusal } from "../errors";
import type { Mask } from "../plan/mask";
import { renderProblems } from "../plan/render";

export function problemsOf(error: unknown): readonly string[] {
  if (error instanceof Refusal) return error.problems;
  return [error instanceof Error ? error.message : String(error)];
}

/** An error that is safe to hand to the engine, which prints stacks as they are. */
export function failureOf(error: unknown, mask?: Mask): Error {
  const failure = new Error(renderProblems(problemsOf(error).map((problem) => mask?.text(problem) ?? problem)));
  failure.stack = "";
  return failure;
}
