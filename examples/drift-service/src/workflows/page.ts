import type { Overview, StackState } from "../protocol";

export function overviewOf({ stack, question, log }: StackState, phase: Overview["phase"]): Overview {
  return { stack, phase, reportId: question?.id, lastEvent: log?.at(-1) };
}

/** What Temporal's UI and the `show` command display. */
export function pageOf({ stack, question, log = [] }: StackState, phase: Overview["phase"]): string {
  return [
    `# \`${stack}\`: ${phase}`,
    ...(question ? [`Report \`${question.id}\``, question.finding.markdown.trim()] : []),
    "## Events",
    // An indented block, so that a name or a reason is never read as Markdown.
    log.map((event) => `    ${event}`).join("\n"),
  ].join("\n\n");
}
