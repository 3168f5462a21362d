// The schemas of the declaring arguments. In a preview any value in them may be unknown.
import { z } from "zod";
import { orUnknown } from "../schema";
import { faultIn } from "./expressions";

/** Far above Google's own limits, so that absurd input is refused at once. */
export const MAX_ITEMS = 10_000;
const MAX_TEXT = 2048;
const MAX_EXPRESSION = 20_000;

const EMAIL = /^[^\s@:,;<>]+@[^\s@:,;<>?]+\.[^\s@:,;<>?]+$/;
const PROJECT = /^[\w.:-]+$/;
const PRINCIPAL = /^\/\/[\w.-]+\/.+$/;

/** The form of each type of member's value, and an example of it. */
const MEMBER_TYPES: ReadonlyMap<string, readonly [RegExp, string]> = new Map([
  ["user", [EMAIL, "ann@example.com"]],
  ["group", [EMAIL, "ops@example.com"]],
  [
    "serviceAccount",
    [new RegExp(`${EMAIL.source}|^[\\w.:-]+\\[[^\\s/]+/[^\\s/]+\\]$`), "NAME@PROJECT.iam.gserviceaccount.com"],
  ],
  ["domain", [/^[^\s@:,/]+\.[^\s@:,/]+$/, "example.com"]],
  ["principal", [PRINCIPAL, "//iam.googleapis.com/POOL/subject/SUBJECT"]],
  ["principalSet", [PRINCIPAL, "//iam.googleapis.com/POOL/group/GROUP"]],
  ["principalHierarchy", [PRINCIPAL, "//iam.googleapis.com/POOL"]],
  ["projectOwner", [PROJECT, "PROJECT_ID"]],
  ["projectEditor", [PROJECT, "PROJECT_ID"]],
  ["projectViewer", [PROJECT, "PROJECT_ID"]],
]);
const MEMBER_KEYWORDS = ["allUsers", "allAuthenticatedUsers", "projectOwners", "projectWriters", "projectReaders"];

export function faultInMember(member: string): string | undefined {
  if (MEMBER_KEYWORDS.includes(member)) return undefined;
  const live = member.startsWith("deleted:") ? member.slice("deleted:".length).replace(/\?uid=\w+$/, "") : member;
  const [, type = "", value = ""] = /^([^:]*):?(.*)$/s.exec(live) ?? [];
  const [form, example] = MEMBER_TYPES.get(type) ?? [];
  if (type === "user" && /\.gserviceaccount\.com$/i.test(value)) return "is a service account. Write serviceAccount:";
  if (form) return form.test(value) && !/\p{C}/u.test(value) ? undefined : `is not like ${type}:${example}`;

  const meant = [...MEMBER_TYPES.keys(), ...MEMBER_KEYWORDS].find((name) => name.toLowerCase() === type.toLowerCase());
  if (meant) return `has a misspelt type. Write ${meant}`;
  if (member.endsWith(".gserviceaccount.com")) return "needs the type serviceAccount: in front";
  return "needs a type in front, such as user:, group:, serviceAccount:, domain: or principalSet:";
}

function faultInRole(role: string): string | undefined {
  if (role.includes("_withcond_"))
    return "is how old clients show a conditional grant. Give the role and its condition";
  if (/^((projects\/[a-z0-9.:-]+|organizations\/\d+)\/)?roles\/[\w.-]+$/.test(role)) return undefined;
  return "is not like roles/NAME, projects/ID/roles/NAME or organizations/NUMBER/roles/NAME";
}

function faultInService(service: string): string | undefined {
  return /^(allServices|[a-z0-9-]+(\.[a-z0-9-]+)+)$/.test(service)
    ? undefined
    : "is neither allServices nor like storage.googleapis.com";
}

function word(findFault: (text: string) => string | undefined, clean = (text: string) => text) {
  const text = z.string().max(MAX_TEXT, { abort: true }).trim().overwrite(clean);
  return orUnknown(
    text.superRefine((value, context) => {
      const fault = findFault(value);
      if (fault) context.addIssue(`${JSON.stringify(value)} ${fault}`);
    }),
  );
}

function listOf<T>(item: z.ZodType<T>) {
  // The length comes first, so that an oversized list gets one problem and not one for each item.
  return orUnknown(z.array(z.unknown()).max(MAX_ITEMS).pipe(z.array(item)));
}

const role = word(faultInRole);
// The stock provider writes a dataset's less common members with this prefix, which Google does not know.
const member = word(faultInMember, (text) => text.replace(/^iamMember:/, ""));
const members = listOf(member);

// Google compares a condition's text exactly, so none of it is trimmed.
const remark = orUnknown(z.string().max(MAX_TEXT)).nullish();
const expression = z
  .string()
  .max(MAX_EXPRESSION, { abort: true })
  .superRefine((value, context) => {
    const fault = faultIn(value);
    if (fault) context.addIssue(fault);
  });
const condition = orUnknown(
  z.strictObject({ expression: orUnknown(expression), title: remark, description: remark, location: remark }),
);

const binding = z.strictObject({ role, members, condition: condition.nullish() });
const auditLogConfig = z.strictObject({
  logType: orUnknown(
    z
      .string()
      .trim()
      .pipe(z.enum(["ADMIN_READ", "DATA_READ", "DATA_WRITE"])),
  ),
  exemptedMembers: members.nullish(),
});
const audit = { service: word(faultInService), auditLogConfigs: listOf(orUnknown(auditLogConfig)) };
const auditConfig = z.strictObject(audit);

export type BindingInput = z.infer<typeof binding>;
export type AuditInput = z.infer<typeof auditConfig>;

export const targetSchema = z.object({
  resource: orUnknown(
    z.string({
      error: ({ input }) => (input === undefined ? undefined : "must be a resource's name or a @pulumi/gcp resource"),
    }),
  ),
});
export const policySchema = z.object({
  bindings: listOf(orUnknown(binding)),
  auditConfigs: listOf(orUnknown(auditConfig)).nullish(),
});
export const bindingSchema = z.object({
  role,
  members,
  conditional: listOf(orUnknown(z.strictObject({ condition, members }))).nullish(),
});
export const memberSchema = z.object({ role, member, condition: condition.nullish() });
export const auditConfigSchema = z.object(audit);
