// The one way from a preview's steps to a report.
import { stripVTControlCharacters } from "node:util";
import { renderList } from "../provider/plan/render";
import { nameOfUrn } from "../provider/plan/text";
import { typeOfToken } from "../provider/resource-types";
import { Declarations } from "./declarations";
import { PreviewFailedError } from "./errors";
import { generatedNamesIn } from "./generated-names";
import { ownChanges } from "./own-changes";
import { type AccessReport, changesAccess, FORMAT, type ResourceReport } from "./report";
import { type Diagnostic, fatesOf, type Preview } from "./steps";
import { stockChanges } from "./stock-changes";

// What the engine and the SDK add when a program has logged an error.
const AFTERMATH = /^(preview failed|One or more errors occurred\. Check logs for more details)$/;

/** Throws a `PreviewFailedError` unless the preview ran to its end, or failed only by refusals. */
export function reportOf({ steps, errors, summary }: Preview): AccessReport {
  const fates = fatesOf(steps);
  const sames = fates.filter(({ operation }) => operation === "same").length;
  const own = fates.filter(({ type }) => typeOfToken(type));
  const declarations = new Declarations(own, sames >= (summary?.same ?? 0));
  const ownReports = own.flatMap((fate) => ownChanges(fate, declarations));
  rejectFailure(errors, ownReports);
  const root = fates.find(({ type }) => type === "pulumi:pulumi:Stack");
  if (!summary || !root) throw new PreviewFailedError("The preview did not run to its end, so it shows nothing.");

  const resources = [...ownReports, ...fates.flatMap((fate) => stockChanges(fate, declarations))].sort((a, b) =>
    a.urn === b.urn ? 0 : a.urn < b.urn ? -1 : 1,
  );
  const refusals = resources.flatMap(({ urn, refusals }) => refusals.map((message) => ({ urn, message })));
  const [stack = "", project = ""] = root.urn.replace("urn:pulumi:", "").split("::");
  const status = refusals.length ? "refused" : resources.some(changesAccess) ? "changes" : "unchanged";
  const generatedNames = generatedNamesIn(fates, JSON.stringify(resources));
  return { format: FORMAT, project, stack, status, resources, refusals, generatedNames };
}

function rejectFailure(errors: readonly Diagnostic[], resources: readonly ResourceReport[]): void {
  const refused = new Set(resources.filter(({ refusals }) => refusals.length).map(({ urn }) => urn));
  const failures = errors
    .map(({ urn = "", message }) => ({
      urn,
      text: stripVTControlCharacters(message)
        .replace(/^error: /, "")
        .trim(),
    }))
    .filter(({ urn, text }) => !refused.has(urn) && !(refused.size && AFTERMATH.test(text)))
    .flatMap(({ urn, text }) => `${urn && `${nameOfUrn(urn)}: `}${text}`.split(/\s*\n\s*/));
  if (failures.length) throw new PreviewFailedError(renderList("The preview failed:", failures));
}
