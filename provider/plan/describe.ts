// The words of a plan, shared by every medium. Nothing here is escaped.
import type { Area, Grant } from "./grant";
import { SECRET } from "./mask";
import type { Plan, Row } from "./plan";
import { counted } from "./text";

export const SIGNS: Readonly<Record<Row["action"], string>> = { remove: "-", revoke: "-", replace: "~", add: "+" };

const KIND_NAMES: Readonly<Record<Grant["kind"], string>> = {
  role: "bindings",
  auditLog: "audit log",
  managedPolicy: "managed policy",
  inlinePolicy: "inline policy",
  boundary: "permissions boundary",
  group: "group",
  member: "member",
};

export interface Cells {
  /** The role, or the kind of grant. */
  readonly what: string;
  /** The member, the policy or the group. */
  readonly which: string;
  readonly condition?: string;
}

export function cellsOf(grant: Grant): Cells {
  const what = KIND_NAMES[grant.kind];
  switch (grant.kind) {
    case "role": {
      const { expression, title, description } = grant.condition ?? {};
      const names = [title, description].filter(Boolean).join(": ");
      const condition = `if ${expression ?? ""}${names && ` (${names})`}`;
      return { what: grant.role, which: grant.member, ...(grant.condition && { condition }) };
    }
    case "auditLog": {
      const log = `${grant.logType} of ${grant.service}`;
      return grant.exemptedMember
        ? { what: "audit exemption", which: `${grant.exemptedMember} from ${log}` }
        : { what, which: log };
    }
    case "inlinePolicy":
      return { what, which: grant.document === SECRET ? `${grant.name} (secret document)` : grant.name };
    case "managedPolicy":
    case "boundary":
      return { what, which: grant.arn };
    default:
      return { what, which: grant.name };
  }
}

/** A grant inside a sentence. */
export function phraseOf(grant: Grant): string {
  const { what, which, condition } = cellsOf(grant);
  return [what, ...(grant.kind === "role" ? ["for"] : []), which, ...(condition ? [condition] : [])].join(" ");
}

export function phraseOfArea([kind, name]: Area): string {
  if (name === undefined) return KIND_NAMES[kind];
  return kind === "role" ? name : `${KIND_NAMES[kind]} ${name}`;
}

/** The lines that go under a row: its condition, what it overwrites, and its statements. */
export function detailsOf(row: Row): { readonly action?: Row["action"]; readonly text: string }[] {
  const { condition } = cellsOf(row.grant);
  return [
    ...(condition ? [{ text: condition }] : []),
    ...(row.before?.kind === "boundary" ? [{ text: `in place of ${row.before.arn}` }] : []),
    ...row.statements,
  ];
}

export function notesOf(row: Row): string {
  return (row.widens ? "WIDENS ACCESS: " : "") + row.notes.join("; ");
}

/** What follows the target's name: `removes 2, adds 1`. */
export function summaryOf(plan: Plan): string {
  const count = (...actions: Row["action"][]): number => plan.rows.filter((row) => actions.includes(row.action)).length;
  const counts = Object.entries({
    removes: count("remove", "revoke"),
    changes: count("replace"),
    adds: count("add"),
    "widens access in": plan.rows.filter((row) => row.widens).length,
  }).flatMap(([verb, rows]) => (rows ? [`${verb} ${rows}`] : []));
  const parts = [
    ...(plan.status === "new" ? ["new: whatever is not declared will be removed"] : []),
    ...(plan.status === "unknown" ? ["not known yet, so its removals cannot be listed"] : []),
    ...(counts.length ? [counts.join(", ")] : []),
    ...(plan.pending.length ? ["declares values that are not known yet"] : []),
  ];
  return parts.join("; ") || (plan.refusals.length ? "refused" : "no change of access");
}

export function keptHeading(by: Plan["kept"][number]["by"], count: number): string {
  return `keeps ${counted(count, "grant")} ${by === "keep" ? "by the keep option" : "that Google put there"}`;
}
