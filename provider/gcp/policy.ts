// Between Google's policy document and grants. Edits copy what they do not touch, unknown fields included.
import { Refusal } from "../errors";
import { among, applied, distinct, type Change, type Condition, type Grant, type GrantOf } from "../plan/grant";

interface Binding {
  readonly role: string;
  readonly members?: readonly string[];
  readonly condition?: Condition;
}

interface AuditLogConfig {
  readonly logType: string;
  readonly exemptedMembers?: readonly string[];
}

interface AuditConfig {
  readonly service: string;
  readonly auditLogConfigs?: readonly AuditLogConfig[];
}

export interface Policy {
  readonly etag?: string;
  readonly version?: number;
  readonly bindings?: readonly Binding[];
  readonly auditConfigs?: readonly AuditConfig[];
}

export function isRoleGrant(grant: Grant): grant is GrantOf<"role"> {
  return grant.kind === "role";
}

export function isAuditGrant(grant: Grant): grant is GrantOf<"auditLog"> {
  return grant.kind === "auditLog";
}

export function isBasicRole(role: string): boolean {
  return /^roles\/(owner|editor|viewer)$/.test(role);
}

/** The member that an e-mail address stands for, where it is not a group's. */
export function memberOfAddress(email: string): string {
  return `${/\.gserviceaccount\.com$/i.test(email) ? "serviceAccount" : "user"}:${email}`;
}

/** A grant's `condition` field, without the empty and unknown fields that a condition may come with. */
export function conditionOf(condition: Condition | null | undefined): { condition?: Condition } {
  if (!condition) return {};
  const { expression = "", title, description, location } = condition;
  const remarks = Object.entries({ title, description, location }).filter(([, text]) => text);
  return { condition: { expression, ...Object.fromEntries(remarks) } };
}

export function grantsOfPolicy(policy: Policy): Grant[] {
  const roles = (policy.bindings ?? []).flatMap((binding) => (binding.members ?? []).map((m) => roleGrant(binding, m)));
  const logs = (policy.auditConfigs ?? []).flatMap(({ service, auditLogConfigs = [] }) =>
    auditLogConfigs.flatMap(({ logType, exemptedMembers = [] }): Grant[] => {
      const logged = { kind: "auditLog", service, logType } as const;
      return [logged, ...exemptedMembers.map((exemptedMember) => ({ ...logged, exemptedMember }))];
    }),
  );
  return distinct([...roles, ...logs]);
}

/** `change` removes only what is there, and adds only what is not. */
export function editPolicy(policy: Policy, change: Change): Policy {
  const isRemoved = among(change.remove);
  const { add } = change;
  const touched = [...add, ...change.remove];
  return {
    ...policy,
    ...(touched.some(isRoleGrant) && { bindings: editBindings(policy, add.filter(isRoleGrant), isRemoved) }),
    ...(touched.some(isAuditGrant) && { auditConfigs: editAudit(policy, add.filter(isAuditGrant), isRemoved) }),
  };
}

/** An exemption is stored inside its log type, so it cannot outlive it. */
export function strandedExemptions(live: readonly Grant[], change: Change): string[] {
  if (!change.remove.some(isAuditGrant)) return [];
  const after = applied(live, change).filter(isAuditGrant);
  const stays = among(after);
  return after
    .filter(({ service, logType }) => !stays({ kind: "auditLog", service, logType }))
    .map(
      ({ service, logType, exemptedMember }) =>
        `turning off ${logType} logs for ${service} would also drop the exemption of ${exemptedMember}, which is to stay. ` +
        `Remove that exemption first, or leave the log type on (on delete, with onDelete: "retain")`,
    );
}

/** Writing such a role back could make a conditional grant permanent, or lose it. */
export function refuseHiddenConditions(grants: readonly Grant[], label: string): void {
  const hidden = grants.filter(isRoleGrant).find(({ role }) => /_withcond_[0-9a-f]+$/.test(role));
  if (hidden)
    throw new Refusal(
      `${label}: Google hid a condition behind ${hidden.role}, although policy version 3 was asked for, so no plan ` +
        `can be trusted. If a proxy or custom endpoint is in use, let it pass the version on`,
    );
}

function roleGrant({ role, condition }: Binding, member: string): GrantOf<"role"> {
  return { kind: "role", role, member, ...conditionOf(condition) };
}

function editBindings(policy: Policy, add: readonly GrantOf<"role">[], isRemoved: (g: Grant) => boolean): Binding[] {
  const keyOf = ({ role, condition }: Binding) =>
    JSON.stringify([role, condition?.expression ?? "", condition?.title ?? "", condition?.description ?? ""]);
  const bindings = (policy.bindings ?? []).map((binding) => ({
    ...binding,
    members: (binding.members ?? []).filter((member) => !isRemoved(roleGrant(binding, member))),
  }));
  const byKey = new Map(bindings.map((binding) => [keyOf(binding), binding]));
  for (const { role, member, condition } of add) {
    const fresh = { role, members: [member], ...conditionOf(condition) };
    const binding = byKey.get(keyOf(fresh));
    if (binding) binding.members.push(member);
    else {
      bindings.push(fresh);
      byKey.set(keyOf(fresh), fresh);
    }
  }
  return bindings.filter(({ members }) => members.length);
}

function editAudit(policy: Policy, add: readonly GrantOf<"auditLog">[], isRemoved: (g: Grant) => boolean) {
  const configs = structuredClone(policy.auditConfigs ?? []) as {
    service: string;
    auditLogConfigs?: { logType: string; exemptedMembers?: string[] }[];
  }[];
  for (const { service, logType, exemptedMember } of add) {
    const config = findOrAdd(configs, (other) => other.service === service, { service });
    const log = findOrAdd((config.auditLogConfigs ??= []), (other) => other.logType === logType, { logType });
    if (exemptedMember) (log.exemptedMembers ??= []).push(exemptedMember);
  }
  return configs.filter((config) => {
    if (!config.auditLogConfigs?.length) return true;
    config.auditLogConfigs = config.auditLogConfigs.filter((log) => {
      const logged = { kind: "auditLog", service: config.service, logType: log.logType } as const;
      log.exemptedMembers &&= log.exemptedMembers.filter((exemptedMember) => !isRemoved({ ...logged, exemptedMember }));
      return !isRemoved(logged);
    });
    return config.auditLogConfigs.length > 0;
  });
}

function findOrAdd<T>(list: T[], test: (item: T) => boolean, fresh: NoInfer<T>): T {
  const found = list.find(test);
  if (!found) list.push(fresh);
  return found ?? fresh;
}
