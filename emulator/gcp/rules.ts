import { isObject } from "../call";
import { SPECIAL_GROUPS } from "./access";
import { foldCase } from "./bindings";
import type { GoogleCloud } from "./cloud";
import { googleError, invalid, preconditionNotMet } from "./errors";
import { MANAGER } from "./store";
import type { Resource } from "./store";
import type { AuditConfig, Binding } from "./types";

const BASIC_ROLE = /^roles\/(owner|editor|viewer)$/;
const PUBLIC = /^all(Authenticated)?Users$/;
const ROLE = /^((projects|organizations)\/[^/\s]+\/)?roles\/[\w.-]+$/;
const MEMBER = new RegExp(
  "^(all(Authenticated)?Users|(deleted:)?(user|group|serviceAccount):[^@\\s]+@[^@\\s]+|" +
    "serviceAccount:\\S+\\.svc\\.id\\.goog\\[\\S+\\]|(domain|projectOwner|projectEditor|projectViewer):\\S+|" +
    "(deleted:)?principal(Set|Hierarchy)?://.+)$",
);
const ACCOUNT_LABELS: Record<string, string> = { user: "User", group: "Group", serviceAccount: "Service account" };

/** Checks that a request's `bindings` have the right shape. */
export function parseBindings(value: unknown = []): Binding[] {
  const malformed = (): never => {
    throw invalid("Invalid JSON payload received. Invalid value at 'policy.bindings'.");
  };
  if (!Array.isArray(value)) return malformed();
  return value.map((binding: unknown) => {
    if (!isObject(binding)) return malformed();
    const { role = "", members = [], condition } = binding;
    if (typeof role !== "string" || !Array.isArray(members) || members.some((member) => typeof member !== "string"))
      malformed();
    if (
      condition &&
      !(isObject(condition) && typeof condition.expression === "string" && condition.expression.trim())
    ) {
      throw invalid("Condition expression compilation failed. Debug message: The expression is empty.");
    }
    return { ...binding, role, members } as Binding;
  });
}

/** Checks a request's `auditConfigs`, and gives their stored form. */
export function parseAuditConfigs(value: unknown = []): AuditConfig[] {
  const wellFormed = (config: unknown): config is AuditConfig =>
    isObject(config) && typeof config.service === "string" && Array.isArray(config.auditLogConfigs ?? []);
  if (!Array.isArray(value) || !value.every(wellFormed)) throw invalid("Invalid value at 'policy.audit_configs'.");
  return value.map((config) => ({
    ...config,
    auditLogConfigs: config.auditLogConfigs?.map(({ exemptedMembers = [], ...log }) => {
      if (!/^(ADMIN_READ|DATA_READ|DATA_WRITE)$/.test(log.logType))
        throw invalid(`Invalid value at 'log_type': "${log.logType}"`);
      exemptedMembers.forEach(checkMemberForm);
      return exemptedMembers.length > 0
        ? { ...log, exemptedMembers: [...new Set(exemptedMembers.map(foldCase))] }
        : log;
    }),
  }));
}

function checkMemberForm(member: string): void {
  if (!MEMBER.test(member)) {
    throw invalid(`The member ${member} is of an unknown type. Please set a valid type prefix for the member.`);
  }
}

function checkRole({ settings }: GoogleCloud, resource: Resource, role: string): void {
  if (!ROLE.test(role)) {
    throw invalid(
      'The role name must be in the form "roles/{role}", "organizations/{organization_id}/roles/{role}", or "projects/{project_id}/roles/{role}".',
    );
  }
  const missing = settings.missingRoles.includes(role);
  if (missing && !role.startsWith("roles/"))
    throw invalid(`Role (${role}) does not exist in the resource's hierarchy.`);
  if (missing || role.includes("_withcond_") || (resource.service === "storage" && BASIC_ROLE.test(role))) {
    throw invalid(`Role ${role} is not supported for this resource.`);
  }
}

function checkCondition(resource: Resource, { role, members, condition }: Binding): void {
  if (!condition) return;
  if (BASIC_ROLE.test(role)) {
    throw invalid(
      "LintValidationUnits/BindingRoleAllowConditionCheck Error: Conditions can't be set on primitive roles.",
    );
  }
  if (members.some((member) => PUBLIC.test(member))) throw invalid("Conditions can't be set on public members.");
  if (resource.service === "pubsub") throw invalid("Conditions are not supported for this resource.");
  if (resource.bucket?.uniformAccess === false) {
    throw preconditionNotMet("To set IAM conditions in this bucket, enable uniform bucket-level access.");
  }
  const code = condition.expression.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, "");
  if ((code.match(/&&|\|\||!(?!=)/g)?.length ?? 0) > 12)
    throw invalid("The condition has more than 12 logical operators.");
}

function checkNewMember({ settings }: GoogleCloud, resource: Resource, member: string): void {
  if (!(resource.service === "bigquery" && SPECIAL_GROUPS.has(member))) checkMemberForm(member);
  const [, type = "", address = ""] = /^(\w+):(.*)$/.exec(foldCase(member)) ?? [];
  if (settings.missingAccounts.some((missing) => missing.replace(/^\w+:/, "").toLowerCase() === address)) {
    throw invalid(`${ACCOUNT_LABELS[type] ?? "Domain"} ${address} does not exist.`);
  }
  const isPublic = PUBLIC.test(member);
  if (isPublic && resource.name.startsWith(MANAGER))
    throw invalid(`Members of type ${member} cannot be added to this resource.`);
  if (isPublic && resource.bucket?.publicAccessPrevention) {
    throw preconditionNotMet(
      "The member bindings allUsers and allAuthenticatedUsers are not allowed since public access prevention is enforced.",
    );
  }
  const restricted = isPublic || type === "user" || type === "group" || type === "domain";
  if (restricted && settings.allowedDomains?.includes(address.replace(/^.*@/, "")) === false) {
    const message = "One or more users named in the policy do not belong to a permitted customer.";
    if (resource.service === "storage") throw preconditionNotMet(message);
    const violation = {
      type: "constraints/iam.allowedPolicyMemberDomains",
      subject: `orgpolicy:${resource.path}?configvalue=${address || member}`,
      description: `User ${address || member} is not in permitted organization.`,
    };
    const details = [{ "@type": "type.googleapis.com/google.rpc.PreconditionFailure", violations: [violation] }];
    throw googleError("FAILED_PRECONDITION", message, { details });
  }
}

function checkOwners({ settings, store }: GoogleCloud, project: Resource, bindings: Binding[]): void {
  const ownersIn = (list: Binding[]): string[] =>
    list.flatMap(({ role, members }) => (role === "roles/owner" ? members : []));
  const refuse = (type: string, member?: string): never => {
    const detail = {
      "@type": "type.googleapis.com/google.cloudresourcemanager.v1.ProjectIamPolicyError",
      type,
      member,
    };
    throw googleError("INVALID_ARGUMENT", "Request contains an invalid argument.", {
      details: [{ ...detail, role: "roles/owner" }],
    });
  };
  const [before, after] = [ownersIn(project.current.bindings), ownersIn(bindings)];
  if (settings.requireOwner && !project.parent && before.length > 0 && after.length === 0)
    refuse("SOLO_REQUIRE_TOS_ACCEPTOR");
  if (!settings.refuseUninvitedOwners) return;
  // Spelling counts here: an owner written back in another case is taken for a new one.
  for (const owner of after.filter((member) => member.startsWith("user:") && !before.includes(member))) {
    if (!project.parent) refuse("SOLO_MUST_INVITE_OWNERS", owner);
    const domain = store.lineage(project).at(-1)?.domain ?? "example.com";
    if (!owner.toLowerCase().endsWith(`@${domain}`)) refuse("ORG_MUST_INVITE_EXTERNAL_OWNERS", owner);
  }
}

/** Refuses bindings, as they were sent, that Google would refuse. Members who already hold the role pass. */
export function checkBindings(cloud: GoogleCloud, resource: Resource, bindings: Binding[]): void {
  const held = new Set(
    resource.current.bindings.flatMap(({ role, members }) => members.map((member) => `${role} ${foldCase(member)}`)),
  );
  for (const binding of bindings.filter(({ members }) => members.length > 0)) {
    checkRole(cloud, resource, binding.role);
    checkCondition(resource, binding);
    for (const member of binding.members) {
      if (!held.has(`${binding.role} ${foldCase(member)}`)) checkNewMember(cloud, resource, member);
    }
  }
  if (resource.name.startsWith(`${MANAGER}projects/`)) checkOwners(cloud, resource, bindings);
}

/** Refuses bindings, in their stored form, that are over a limit. */
export function checkLimits(bindings: Binding[]): void {
  const members = bindings.flatMap((binding) => binding.members);
  if (members.length > 1500) {
    throw invalid(
      `The number of members in the policy (${members.length}) is larger than the maximum allowed size 1,500.`,
    );
  }
  const groups = new Set(members.filter((member) => member.startsWith("group:"))).size;
  if (groups > 250)
    throw invalid(`The number of groups in the policy (${groups}) is larger than the maximum allowed size 250.`);
  const conditions = new Map<string, number>();
  for (const binding of bindings.filter(({ condition }) => condition)) {
    for (const member of binding.members) {
      const key = `${binding.role} and ${member}`;
      const count = (conditions.get(key) ?? 0) + 1;
      if (count > 20) throw invalid(`The policy has more than 20 conditional bindings for ${key}.`);
      conditions.set(key, count);
    }
  }
}
