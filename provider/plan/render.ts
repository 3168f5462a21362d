// A plan as Pulumi prints it. The engine turns the colour markup into colour, or drops it.
import { cellsOf, detailsOf, keptHeading, notesOf, phraseOf, SIGNS, summaryOf } from "./describe";
import type { Plan, Row } from "./plan";
import { printable } from "./text";

// The engine crashes on markup that is not in its own short list.
const COLOURS = { remove: "fg 1", revoke: "fg 1", replace: "fg 3", add: "fg 2", alert: "bold" } as const;
// One long name must not push every other row off the screen.
const WIDEST_ALIGNED_CELL = 56;
const MOST_KEPT_SHOWN = 6;
const ROWS_ON_A_SCREEN = 24;

export function renderPlan(plan: Plan): string {
  const heading = printable(`${plan.target}: ${summaryOf(plan)}`);
  const body = [
    ...rowLines(plan.rows),
    ...plan.pending.map((area) => `? ${printable(area)}: not known until an earlier step has run`),
    ...keptLines(plan),
    ...plan.remarks.map((remark) => `i ${printable(remark)}`),
    // The heading of a long plan has scrolled away by the time that Pulumi asks for a yes.
    ...(plan.rows.length > ROWS_ON_A_SCREEN ? [`in all, ${heading}${alertsOf(plan.rows)}`] : []),
  ];
  return [heading, ...body.map((line) => `  ${line}`)].join("\n");
}

/** A warning when it takes anything away, or may; otherwise information. */
export function severityOf(plan: Plan): "warning" | "info" {
  return plan.status !== "existing" || plan.rows.some((row) => row.action !== "add" || row.widens) ? "warning" : "info";
}

export function renderList(heading: string, items: readonly string[]): string {
  return [printable(heading), ...items.map((item) => `  * ${printable(item)}`)].join("\n");
}

export function renderProblems(problems: readonly string[]): string {
  return problems.length === 1 ? printable(problems.join("")) : renderList(`${problems.length} problems:`, problems);
}

function rowLines(rows: readonly Row[]): string[] {
  const table = rows.map((row) => {
    const { what, which } = cellsOf(row.grant);
    return { row, what: printable(what), which: printable(which), notes: printable(notesOf(row)) };
  });
  const whatWidth = widthOf(table.map(({ what }) => what));
  const whichWidth = widthOf(table.filter(({ notes }) => notes).map(({ which }) => which));
  return table.flatMap(({ row, what, which, notes }) => [
    coloured(
      row.action,
      `${SIGNS[row.action]} ${what.padEnd(whatWidth)}  ${notes ? which.padEnd(whichWidth) : which}`,
    ) + (notes && `  ${coloured("alert", notes)}`),
    ...detailsOf(row).map(({ action, text }) =>
      coloured(action ?? row.action, `    ${action ? `${SIGNS[action]} ` : ""}${printable(text)}`),
    ),
  ]);
}

function keptLines(plan: Plan): string[] {
  return (["keepGoogleDefaults", "keep"] as const).flatMap((reason) => {
    const grants = plan.kept.filter(({ by }) => by === reason).map(({ grant }) => grant);
    const unlisted = grants.length - MOST_KEPT_SHOWN;
    return [
      ...(grants.length ? [`= ${keptHeading(reason, grants.length)}`] : []),
      ...grants.slice(0, MOST_KEPT_SHOWN).map((grant) => `    ${printable(phraseOf(grant))}`),
      ...(unlisted > 0 ? [`    and ${unlisted} more, in the resource's kept output`] : []),
    ];
  });
}

function alertsOf(rows: readonly Row[]): string {
  const administrators = rows.filter((row) => row.removes && row.notes.includes("administrator")).length;
  return administrators ? ` (administrators among the removals: ${administrators})` : "";
}

function widthOf(cells: readonly string[]): number {
  return cells.reduce((widest, { length }) => (length > widest && length <= WIDEST_ALIGNED_CELL ? length : widest), 0);
}

function coloured(colour: keyof typeof COLOURS, text: string): string {
  return `<{%${COLOURS[colour]}%}>${text}<{%reset%}>`;
}
