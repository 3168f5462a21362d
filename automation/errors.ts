import { renderList } from "../provider/plan/render";
import type { AccessReport } from "./report";

/** The preview failed, or did not finish, for another reason than a refusal. */
export class PreviewFailedError extends Error {
  override readonly name = "PreviewFailedError";
}

/** The report cannot be applied: it is malformed, refused, or for another stack. Nothing was written. */
export class ReportError extends Error {
  override readonly name = "ReportError";
}

const MOST_REASONS_IN_MESSAGE = 20;

/** The cloud or the code now needs a change of access that the report does not hold. */
export class StaleReportError extends Error {
  override readonly name = "StaleReportError";

  constructor(
    /** What the stack needs now. Have it approved, and apply it. */
    readonly report: AccessReport,
    /** One line for each change that was not approved, and for each refusal. */
    readonly reasons: readonly string[],
    /** Whether the update had begun. If so, some of the approved changes may have been made. */
    readonly updateBegan: boolean,
  ) {
    const unlisted = reasons.length - MOST_REASONS_IN_MESSAGE;
    const outcome = updateBegan ? "The update stopped, and made at most approved changes" : "Nothing was written";
    super(
      renderList(`The report is out of date. ${outcome}. Have this error's report approved instead:`, [
        ...reasons.slice(0, MOST_REASONS_IN_MESSAGE),
        ...(unlisted > 0 ? [`and ${unlisted} more`] : []),
      ]),
    );
  }
}
