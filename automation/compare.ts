import { phraseOf } from "../provider/plan/describe";
import { keyOf } from "../provider/plan/grant";
import { SECRET } from "../provider/plan/mask";
import type { Row } from "../provider/plan/plan";
import { nameOfUrn } from "../provider/plan/text";
import { withoutRandomDigits } from "./generated-names";
import type { AccessReport } from "./report";

interface Item {
  /** Equal for the same change of access, whichever resource makes it. */
  readonly key: string;
  readonly text: string;
}

const VERBS: Readonly<Record<Row["action"], string>> = {
  remove: "remove",
  revoke: "remove",
  replace: "change",
  add: "add",
};

/** Each change of access in `fresh` that `approved` does not hold, in words. Fewer changes are fine. */
export function unapprovedIn(fresh: AccessReport, approved: AccessReport): string[] {
  // Secrets read alike, so they are counted.
  const left = new Map<string, number>();
  for (const { key } of itemsOf(approved)) left.set(key, (left.get(key) ?? 0) + 1);
  return itemsOf(fresh).flatMap(({ key, text }) => {
    const count = left.get(key) ?? 0;
    left.set(key, count - 1);
    return count > 0 ? [] : text;
  });
}

function itemsOf(report: AccessReport): Item[] {
  const steady = withoutRandomDigits(report.generatedNames);
  return report.resources.flatMap(({ urn, target, status, rows, pending }) => {
    // Only its resource tells one secret or unknown target from another.
    const place = status === "unknown" || target.includes(SECRET) ? [urn, target] : [target];
    const item = (text: string, ...what: unknown[]): Item => ({ text, key: steady(JSON.stringify([place, what])) });
    const blind = `${nameOfUrn(urn)} would remove whatever it does not declare from ${target}, which is ${status === "new" ? "new" : "not known yet"}`;
    return [
      ...(status === "existing" ? [] : [item(blind, status)]),
      ...pending.map((area) => item(`it would add a value that is not known yet to ${area} on ${target}`, area)),
      ...rows.map((row) =>
        item(`it would ${VERBS[row.action]} ${phraseOf(row.grant)} on ${target}`, ...meaningOf(row, steady)),
      ),
    ];
  });
}

function meaningOf({ action, grant, before, statements }: Row, steady: (text: string) => string): unknown[] {
  if (grant.kind !== "inlinePolicy") return [VERBS[action], keyOf(grant), before && keyOf(before)];
  // A fingerprint changes with a generated name in the document. What is overwritten and the edit say as much.
  const namesNewResource = statements.some(({ action, text }) => action === "add" && steady(text) !== text);
  const overwritten = before?.kind === "inlinePolicy" && before.document;
  const edit = namesNewResource ? statements.map(({ action, text }) => action + steady(text)).sort() : grant.document;
  return [VERBS[action], grant.name.toLowerCase(), overwritten, edit];
}
