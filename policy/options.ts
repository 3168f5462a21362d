import { z } from "zod";
import { Refusal } from "../provider/errors";
import { parse } from "../provider/schema";

/**
 * A set of grants. A grant must match every field that is given, and `*` stands for any text.
 * @example { target: "projects/example-prod", member: "group:break-glass@example.com" }
 * @example { managedPolicyArn: "arn:*:iam::aws:policy/AdministratorAccess" }
 */
export interface GrantPattern {
  /** As a plan names it: `projects/example-prod`, `gs://bucket`, `role app`, `role app in account 123456789012`. Not an ARN. */
  readonly target?: string;
  /** A Google role. */
  readonly role?: string;
  /** A Google member or, without `role` and `conditionTitle`, also a user in an AWS group. */
  readonly member?: string;
  /** The title of a Google condition. */
  readonly conditionTitle?: string;
  /** The service whose Google audit logs are meant, or `allServices`. */
  readonly auditLog?: string;
  readonly managedPolicyArn?: string;
  /** The name of an inline policy. */
  readonly inlinePolicy?: string;
  /** The ARN of a permissions boundary. */
  readonly permissionsBoundary?: string;
  /** An AWS group that a user is in. */
  readonly group?: string;
}

export interface AccessPolicyOptions {
  /**
   * The most grants that one run may remove in the whole stack. An overwritten inline policy or boundary counts.
   * @default No limit.
   */
  readonly maxRemovals?: number;
  /** Grants that may not be removed or overwritten. */
  readonly neverRemove?: readonly GrantPattern[];
  /** Grants that may not be added. */
  readonly neverAdd?: readonly GrantPattern[];
  /**
   * Google members may be added only from these domains. A service account's domain is what follows its `@`.
   * @default Any domain.
   * @example ["example.com", "example-prod.iam.gserviceaccount.com"]
   */
  readonly allowedDomains?: readonly string[];
  /**
   * Grants that may be added in spite of `neverAdd`, `allowedDomains` and the bans on basic roles and public members.
   * @example [{ target: "gs://example-site", role: "roles/storage.objectViewer", member: "allUsers" }]
   */
  readonly allowAdd?: readonly GrantPattern[];
  /**
   * Refuses a run in which one member loses a Google role and another gains it, in a `Binding` or a `Policy` too.
   * @default Only a `Member` may not change its member.
   */
  readonly forbidMemberSwaps?: boolean;
  /**
   * The level of every rule that can refuse. A pack's configuration can still set each rule's.
   * @default "mandatory"
   */
  readonly enforcementLevel?: "mandatory" | "advisory";
}

const text = z.string().trim().min(1);
const GOOGLE_FIELDS = ["role", "member", "conditionTitle"] as const;
const LONE_FIELDS = ["auditLog", "managedPolicyArn", "inlinePolicy", "permissionsBoundary", "group"] as const;

// A pattern that no grant could match would protect nothing, and nobody would notice.
const arn = text.regex(/^(arn:|\*)/, "must be an ARN, or start with *");
const pattern = z
  .strictObject({
    target: text.regex(/^(?!arn:).*[/*]|^(role|user|group) /, "must be like projects/ID, gs://BUCKET or role NAME"),
    role: text.regex(/^\*|\//, "must be like roles/NAME"),
    member: text,
    conditionTitle: text,
    auditLog: text,
    managedPolicyArn: arn,
    inlinePolicy: text,
    permissionsBoundary: arn,
    group: text,
  })
  .partial()
  .refine((given) => Object.values(given).some(Boolean), "give at least one field")
  .refine(
    (given) => LONE_FIELDS.filter((name) => given[name]).length + +GOOGLE_FIELDS.some((name) => given[name]) <= 1,
    "mixes fields that no grant has together. Write one pattern for each",
  )
  .refine(({ member = "*", target = "" }) => !/^[^:*]*@[^:]*$/.test(member) || target.startsWith("group "), {
    path: ["member"],
    error: "needs a type in front, such as user:. For an AWS user, give the group as target",
  });
const patterns = z.array(pattern).optional();
const domain = text
  .toLowerCase()
  .overwrite((name) => name.replace(/^(@|domain:)/, ""))
  .regex(/^[\w*.:-]+$/, "must be a domain, such as example.com");

const schema = z.strictObject({
  maxRemovals: z.int().min(0).optional(),
  neverRemove: patterns,
  neverAdd: patterns,
  allowedDomains: z.array(domain).optional(),
  allowAdd: patterns,
  forbidMemberSwaps: z.boolean().optional(),
  enforcementLevel: z.enum(["mandatory", "advisory"]).optional(),
});

/** A misspelt rule would protect nothing, so it stops the pack from starting. */
export function parseOptions(options: unknown): AccessPolicyOptions {
  try {
    return parse(schema, options);
  } catch (error) {
    throw error instanceof Refusal
      ? new Error(`accessPolicies: ${error.problems.join("; ")}`, { cause: error })
      : error;
  }
}
