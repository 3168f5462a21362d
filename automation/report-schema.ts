// A report comes back from a database or an artifact, so it is checked before it is trusted.
import { z } from "zod";
import { ReportError } from "./errors";
import { type AccessReport, FORMAT } from "./report";

const text = z.string();
const texts = z.array(text);
const grant = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("role"), role: text, member: text, condition: z.object({ expression: text }).optional() }),
  z.object({ kind: z.literal("auditLog"), service: text, logType: text, exemptedMember: text.optional() }),
  z.object({ kind: z.enum(["managedPolicy", "boundary"]), arn: text }),
  z.object({ kind: z.literal("inlinePolicy"), name: text, document: text }),
  z.object({ kind: z.enum(["group", "member"]), name: text }),
]);

const row = z.object({
  action: z.enum(["remove", "revoke", "replace", "add"]),
  grant,
  before: grant.optional(),
  statements: z.array(z.object({ action: z.enum(["remove", "add"]), text })),
  notes: texts,
});

const resource = z.object({
  urn: text,
  target: text,
  status: z.enum(["existing", "new", "unknown"]),
  rows: z.array(row),
  pending: texts,
  kept: z.array(z.object({ grant })),
  remarks: texts,
  refusals: texts,
});

const schema = z.object({
  format: z.literal(FORMAT, `must be ${FORMAT}. Use the version of pulumi-exact-iam that made the report`),
  project: text,
  stack: text,
  status: z.enum(["unchanged", "changes", "refused"]),
  resources: z.array(resource),
  refusals: z.array(z.object({ urn: text, message: text })),
  generatedNames: z.array(text.regex(/[0-9a-f]{7}$/)),
});

export function checkedReport(report: AccessReport): AccessReport {
  const { error } = schema.safeParse(report);
  if (error) throw new ReportError(`This is not a report from previewAccess:\n${z.prettifyError(error)}`);
  return report;
}
