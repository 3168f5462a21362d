import { parse } from "jsonc-parser";
import { grantsOfDataset } from "../gcp/dataset";
import { conditionOf, isRoleGrant } from "../gcp/policy";
import { type Grant, pathOf } from "../plan/grant";
import { effect, type Fields, fieldsOf, itemsOf, mayBe, type StockAccess, type StockEffect, textOf } from "./effect";
import { gcpTarget } from "./gcp-target";

const everything = (): boolean => true;

export function gcpAccess(module: string, type: string, fields: Fields, inputs: Fields): StockAccess | undefined {
  if (module === "bigquery" && (type === "Dataset" || type === "DatasetAccess"))
    return datasetAccess(type, fields, inputs);
  const [, noun = "", form] =
    /^(.*)iam(policy|binding|member|auditconfig|memberremove)$/.exec(type.toLowerCase()) ?? [];
  if (form === undefined) return undefined;
  const target = gcpTarget(module, noun, fields);
  const access = (authoritative: boolean, only: StockEffect) => ({ authoritative, isTarget: false, effects: [only] });

  switch (form) {
    case "policy": {
      const policy = fieldsOf(parse(textOf(fields.policyData)));
      const bindings =
        Object.keys(policy).length || fields.policyData === "{}" ? itemsOf(policy.bindings) : [undefined];
      const listed = [...bindings.flatMap(bindingGrants), ...itemsOf(policy.auditConfigs).flatMap(auditGrants)];
      return access(true, effect(target, listed, { owns: everything, revokes: everything }));
    }
    case "binding": {
      // It owns its role under its own condition alone, and its delete takes every member of that.
      const anyMember = pathOf(roleGrant(fields, undefined));
      const revokes = (grant: Grant): boolean => mayBe(anyMember, pathOf(grant));
      const owns = (grant: Grant): boolean => revokes(grant) && pathOf(grant)[1] === fields.role;
      return access(true, effect(target, bindingGrants(fields), { owns, revokes }));
    }
    case "auditconfig": {
      const revokes = (grant: Grant): boolean => mayBe(["auditLog", textOf(fields.service)], pathOf(grant));
      const owns = (grant: Grant): boolean => grant.kind === "auditLog" && grant.service === fields.service;
      return access(true, effect(target, auditGrants(fields), { owns, revokes }));
    }
    case "memberremove": {
      const [, role, member] = pathOf(roleGrant(fields, fields.member));
      const owns = (grant: Grant): boolean => pathOf(grant)[1] === role && pathOf(grant)[2] === member;
      return access(false, effect(target, [], { owns }));
    }
    default:
      return access(false, effect(target, [roleGrant(fields, fields.member)]));
  }
}

/** A dataset's outputs list its access whoever granted it, so only its inputs say whether it owns that. */
function datasetAccess(type: string, fields: Fields, inputs: Fields): StockAccess {
  const target = gcpTarget("bigquery", "dataset", { project: fields.project, datasetId: fields.datasetId });
  if (type === "DatasetAccess")
    return { authoritative: false, isTarget: false, effects: [effect(target, entryGrants(fields))] };
  const entries = itemsOf(inputs.accesses);
  const behaviour = { owns: () => entries.length > 0, revokes: everything };
  const effects = [effect(target, entries.flatMap(entryGrants), behaviour)];
  return { authoritative: entries.length > 0, isTarget: true, effects };
}

/** The stock provider spells an entry as BigQuery does. */
function entryGrants(value: unknown): Grant[] {
  const { condition, ...entry } = fieldsOf(value);
  const texts = Object.entries(entry).flatMap(([name, item]) => (item ? [[name, textOf(item)] as const] : []));
  return grantsOfDataset({ access: [Object.fromEntries(texts)] })
    .filter(isRoleGrant)
    .map(({ role, member }) => roleGrant({ role, condition }, member));
}

function roleGrant({ role, condition }: Fields, member: unknown): Grant {
  const { expression, title, description } = fieldsOf(condition);
  // Of a condition that is hidden as a whole, every part is.
  const part = (value: unknown): string => (expression === undefined || value ? textOf(value) : "");
  const parts = { expression: textOf(expression), title: part(title), description: part(description) };
  // On a dataset, the stock provider marks the less common members with this prefix.
  const name = textOf(member).replace(/^iamMember:/, "");
  return { kind: "role", role: textOf(role), member: name, ...conditionOf(condition ? parts : undefined) };
}

function bindingGrants(value: unknown): Grant[] {
  const binding = fieldsOf(value);
  return itemsOf(typeof value === "object" ? binding.members : [undefined]).map((member) => roleGrant(binding, member));
}

function auditGrants(config: unknown): Grant[] {
  const { service, auditLogConfigs } = fieldsOf(config);
  return itemsOf(auditLogConfigs).flatMap((item) => {
    const { logType, exemptedMembers } = fieldsOf(item);
    const logged = { kind: "auditLog", service: textOf(service), logType: textOf(logType) } as const;
    return [logged, ...itemsOf(exemptedMembers).map((member) => ({ ...logged, exemptedMember: textOf(member) }))];
  });
}
