// A report as GitHub-flavoured Markdown. Every text that is not ours goes into a code span or a fenced block, where
// nothing is markup, a link or a mention.
import { cellsOf, detailsOf, keptHeading, notesOf, SIGNS, summaryOf } from "../provider/plan/describe";
import type { Row } from "../provider/plan/plan";
import { counted, nameOfUrn, printable } from "../provider/plan/text";
import { type AccessReport, changesAccess, emptyPlan, type ResourceReport } from "./report";
import { checkedReport } from "./report-schema";

export interface MarkdownOptions {
  /**
   * The most bytes to return, from 2,000 up to `Infinity`. The default fits a GitHub comment. Additions are left out
   * before removals, and the text says how many of each it leaves out.
   */
  readonly maxBytes?: number;
}

export const DEFAULT_MAX_BYTES = 65_000;
export const SMALLEST_MAX_BYTES = 2_000;
const ROOM_FOR_NOTICE = 400;

/** Lines of one resource's block that are shown or left out together. */
interface Entry {
  readonly resource: ResourceReport;
  readonly kind: (typeof KINDS)[number];
  readonly text: string;
}

// In the order in which they get room.
const KINDS = ["refusal", "unread target", "widening change", "removal", "other change", "note"] as const;

/** Renders a report for a pull request comment. */
export function toMarkdown(report: AccessReport, { maxBytes = DEFAULT_MAX_BYTES }: MarkdownOptions = {}): string {
  if (!(maxBytes >= SMALLEST_MAX_BYTES)) throw new RangeError(`maxBytes must be at least ${SMALLEST_MAX_BYTES}.`);
  const resources = checkedReport(report).resources.filter((plan) => changesAccess(plan) || plan.refusals.length);
  const head = headOf(report, resources);
  const entries = resources.flatMap(entriesOf);
  const fitting = thatFit(entries, maxBytes - Buffer.byteLength(head) - ROOM_FOR_NOTICE);

  const blocks = new Map<ResourceReport, string[]>();
  for (const { resource, text } of entries.filter((entry) => fitting.has(entry))) {
    const lines = blocks.get(resource) ?? [];
    blocks.set(resource, lines);
    lines.push(text);
  }
  const sections = [...blocks].map(([resource, lines]) => sectionOf(resource, lines));
  return [head, ...noticeOf(entries.filter((entry) => !fitting.has(entry))), ...sections].join("\n\n") + "\n";
}

function headOf({ project, stack, status }: AccessReport, resources: readonly ResourceReport[]): string {
  const title = `### Access in ${code(`${project}/${stack}`)}`;
  if (status === "unchanged") return `${title}: no change`;
  const rows = resources.flatMap((resource) => resource.rows);
  const unread = resources.filter((resource) => resource.status !== "existing" && !resource.refusals.length).length;
  const totals = [
    ...(rows.length ? [summaryOf({ ...emptyPlan(""), rows })] : []),
    ...(unread ? [`${counted(unread, "target")} whose removals cannot be listed`] : []),
    ...(resources.some(({ pending }) => pending.length) ? ["some values are not known yet"] : []),
  ].join("; ");
  if (status === "changes") return `${title}: ${totals}`;
  return (
    `${title}: refused\n\n> [!CAUTION]\n> Do not apply this until the refusals, marked \`!\`, are resolved. ` +
    `A refused preview may stop before the deletes.${totals && ` As far as it got: ${totals}.`}`
  );
}

function entriesOf(resource: ResourceReport): Entry[] {
  const entry = (kind: Entry["kind"], text: string): Entry => ({ resource, kind, text });
  const line = (kind: Entry["kind"], sign: string) => (text: string) => entry(kind, `${sign} ${printable(text)}`);
  const { refusals, status, rows, pending, kept, remarks } = resource;
  const keptCounts = (["keepGoogleDefaults", "keep"] as const).flatMap((reason) => {
    const count = kept.filter(({ by }) => by === reason).length;
    return count ? keptHeading(reason, count) : [];
  });
  return [
    ...refusals.map(line("refusal", "!")),
    ...(status === "existing" || refusals.length ? [] : [entry("unread target", "? its removals cannot be listed")]),
    ...rows.map((row) => entry(row.widens ? "widening change" : row.removes ? "removal" : "other change", rowOf(row))),
    ...pending.map((area) => `${area}: not known until an earlier step has run`).map(line("other change", "?")),
    ...keptCounts.map(line("note", "=")),
    ...remarks.map(line("note", "i")),
  ];
}

function rowOf(row: Row): string {
  const { what, which } = cellsOf(row.grant);
  const notes = notesOf(row);
  const details = detailsOf(row).map(({ action, text }) => `${SIGNS[action ?? row.action]}     ${printable(text)}`);
  const cells = [what, which, ...(notes ? [`(${notes})`] : [])].map(printable).join("  ");
  return [`${SIGNS[row.action]} ${cells}`, ...details].join("\n");
}

/** Each line starts with a sign of ours, so none can close the fence. */
function sectionOf(resource: ResourceReport, lines: readonly string[]): string {
  const { target, urn, operation } = resource;
  const summary = resource.refusals.length && !resource.rows.length ? "refused" : summaryOf(resource);
  const fate = operation === "delete" ? ", which is deleted" : operation === "replace" ? ", which is replaced" : "";
  return [
    `#### ${code(target)}: ${summary}`,
    "",
    `By ${code(nameOfUrn(urn))}${fate}.`,
    "",
    "```diff",
    ...lines,
    "```",
  ].join("\n");
}

function thatFit(entries: readonly Entry[], bytes: number): Set<Entry> {
  const [fitting, opened] = [new Set<Entry>(), new Set<ResourceReport>()];
  let room = bytes;
  for (const entry of entries.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))) {
    const frame = opened.has(entry.resource) ? "" : `${sectionOf(entry.resource, [])}\n\n`;
    const size = Buffer.byteLength(`${frame}${entry.text}\n`);
    if (size > room) continue;
    room -= size;
    fitting.add(entry);
    opened.add(entry.resource);
  }
  return fitting;
}

function noticeOf(leftOut: readonly Entry[]): string[] {
  const counts = KINDS.flatMap((kind) => {
    const count = leftOut.filter((entry) => entry.kind === kind).length;
    return count ? counted(count, kind) : [];
  });
  if (counts.length === 0) return [];
  return [
    `> [!WARNING]\n> **This text is cut short. It leaves out ${counts.join(", ")}.** Read the whole report before you approve it.`,
  ];
}

function code(text: string): string {
  const shown = printable(text);
  const longestRun = (shown.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const [fence, pad] = ["`".repeat(longestRun + 1), longestRun || !shown ? " " : ""];
  return fence + pad + shown + pad + fence;
}
