import type { Decision, StackState } from "../protocol";

const isOneLine = (text: unknown, limit: number) =>
  typeof text === "string" && text.length <= limit && !/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u.test(text);

/** Why a decision cannot be taken, if so. It may come from Temporal's UI, so its shape is not trusted. */
export function objectionTo(decision: Decision | undefined, { stack, question }: StackState): string | undefined {
  if (decision?.verdict !== "approve" && decision?.verdict !== "reject") {
    return `A decision needs a "verdict" of "approve" or "reject".`;
  }
  if (!isOneLine(decision.by, 200) || !decision.by.trim()) return `"by" must be a name of at most 200 characters.`;
  if (!isOneLine(decision.reason ?? "", 500)) return `"reason" must be one line of at most 500 characters.`;
  if (!question) return `${stack} has no open report.`;
  // The current ID is not given away here: it comes with the report, which has to be read.
  if (decision.reportId !== question.id) return `That is not the open report of ${stack}. Read the current one.`;
  if (question.decision?.verdict === "approve") return `${question.decision.by} has already approved this report.`;
  if (decision.verdict === "approve" && question.finding.status === "refused") {
    return "A guard refuses this change, so it cannot be approved. The report names the way out.";
  }
  return undefined;
}
