// Turns a resource's arguments into grants, and says what it owns.
import type { Declaration } from "../cloud";
import { Refusal } from "../errors";
import { distinct, pathOf, type Area, type Condition, type Grant } from "../plan/grant";
import { foldMember, isPublicMember } from "../plan/members";
import type { ResourceType } from "../resource-types";
import { parse } from "../schema";
import { holdsUnknown, isUnknown, UNKNOWN, type Unknown } from "../unknown";
import {
  auditConfigSchema,
  bindingSchema,
  MAX_ITEMS,
  memberSchema,
  policySchema,
  targetSchema,
  type AuditInput,
  type BindingInput,
} from "./arguments";
import { parseName } from "./names";
import { conditionOf, isBasicRole } from "./policy";

type Arguments = Readonly<Record<string, unknown>>;

export function declare(type: ResourceType, args: Arguments): Declaration {
  const declared = new Declared();
  const target = declared.attempt(() => targetOf(args));
  const scope = declared.attempt(() => collect(type, args, declared));
  if (declared.grants.length > MAX_ITEMS)
    declared.problems.add(`${declared.grants.length} grants are declared, and the limit is ${MAX_ITEMS}`);
  if (declared.problems.size) throw new Refusal(...declared.problems);
  return { target, scope, grants: distinct(declared.grants), pending: declared.pending };
}

function targetOf(args: Arguments): string | undefined {
  const { resource } = parse(targetSchema, args);
  if (isUnknown(resource)) return undefined;
  parseName(resource);
  return resource.trim();
}

/** Adds what the arguments declare, and returns the scope. */
function collect(type: ResourceType, args: Arguments, declared: Declared): Area[] | undefined {
  switch (type) {
    case "gcp:Policy": {
      const { bindings, auditConfigs } = parse(policySchema, args);
      itemsOf(bindings).forEach((binding, index) => declared.addBinding(binding, `bindings[${index}].condition`));
      for (const config of itemsOf(auditConfigs)) declared.addAudit(config);
      return auditConfigs ? [["role"], ["auditLog"]] : [["role"]];
    }
    case "gcp:Binding": {
      const { role, members, conditional } = parse(bindingSchema, args);
      declared.addBinding({ role, members }, "members");
      itemsOf(conditional).forEach((entry, index) => {
        const binding = typeof entry === "string" ? { role, members: entry } : { role, ...entry };
        declared.addBinding(binding, `conditional[${index}].condition`);
      });
      return isUnknown(role) ? undefined : [["role", role]];
    }
    case "gcp:Member": {
      const { role, member, condition } = parse(memberSchema, args);
      declared.addBinding({ role, members: [member], condition }, "condition");
      return declared.grants.map(pathOf);
    }
    case "gcp:AuditConfig": {
      const config = parse(auditConfigSchema, args);
      declared.addAudit(config);
      return isUnknown(config.service) ? undefined : [["auditLog", config.service]];
    }
    default:
      throw new Error(`${type} is not a Google resource`);
  }
}

/** An unknown list counts as one unknown item. */
function itemsOf<T>(list: readonly T[] | Unknown | null | undefined): readonly (T | Unknown)[] {
  return isUnknown(list) ? [UNKNOWN] : (list ?? []);
}

class Declared {
  readonly grants: Grant[] = [];
  readonly pending: Area[] = [];
  readonly problems = new Set<string>();

  attempt<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      for (const problem of error.problems) this.problems.add(problem);
      return undefined;
    }
  }

  addBinding(binding: BindingInput | Unknown, where: string): void {
    if (isUnknown(binding)) return void this.pending.push(["role"]);
    const { role, members, condition } = binding;
    const isConditional = typeof condition === "object" && condition !== null;
    const conditionPending = holdsUnknown(condition);
    for (const member of itemsOf(members)) {
      if (isConditional && isBasicRole(role))
        this.problems.add(`${where}: Google allows no condition on ${role}. Use a predefined or custom role`);
      if (isConditional && isPublicMember(member))
        this.problems.add(`${where}: Google allows no condition on a grant to ${member}`);

      if (isUnknown(role)) this.pending.push(["role"]);
      else if (isUnknown(member)) this.pending.push(["role", role]);
      else if (conditionPending) this.pending.push(["role", role, foldMember(member)]);
      else this.grants.push({ kind: "role", role, member, ...conditionOf(condition as Condition | undefined) });
    }
  }

  addAudit(config: AuditInput | Unknown): void {
    if (isUnknown(config) || isUnknown(config.service)) return void this.pending.push(["auditLog"]);
    const { service } = config;
    for (const log of itemsOf(config.auditLogConfigs)) {
      if (isUnknown(log) || isUnknown(log.logType)) {
        this.pending.push(["auditLog", service]);
        continue;
      }
      const logged = { kind: "auditLog", service, logType: log.logType } as const;
      this.grants.push(logged);
      for (const exemptedMember of itemsOf(log.exemptedMembers)) {
        if (isUnknown(exemptedMember)) this.pending.push(["auditLog", service, log.logType]);
        else this.grants.push({ ...logged, exemptedMember });
      }
    }
  }
}
