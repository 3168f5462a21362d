// Between a BigQuery dataset's `access[]` and grants. Authorized views, routines and datasets pass through untouched.
import { among, distinct, type Change, type Condition, type Grant, type GrantOf } from "../plan/grant";
import { conditionOf, isRoleGrant, memberOfAddress } from "./policy";

interface Entry {
  readonly role?: string;
  readonly condition?: Condition;
  readonly userByEmail?: string;
  readonly groupByEmail?: string;
  readonly domain?: string;
  readonly specialGroup?: string;
  readonly iamMember?: string;
}

export interface Dataset {
  readonly etag?: string;
  readonly access?: readonly Entry[];
}

/** BigQuery accepts both names of these roles, and answers with the first. */
const LEGACY_ROLES = new Map([
  ["OWNER", "roles/bigquery.dataOwner"],
  ["WRITER", "roles/bigquery.dataEditor"],
  ["READER", "roles/bigquery.dataViewer"],
]);

/** The role that a new dataset gives each of its project's groups. */
export const PROJECT_GROUPS = new Map([
  ["projectOwners", "roles/bigquery.dataOwner"],
  ["projectWriters", "roles/bigquery.dataEditor"],
  ["projectReaders", "roles/bigquery.dataViewer"],
]);

export function grantsOfDataset(dataset: Dataset): Grant[] {
  return distinct((dataset.access ?? []).flatMap(grantsOfEntry));
}

/** `change` removes only what is there, and adds only what is not. */
export function editDataset(dataset: Dataset, change: Change): Dataset {
  const isRemoved = among(change.remove);
  const staying = (dataset.access ?? []).filter((entry) => !grantsOfEntry(entry).some(isRemoved));
  return { ...dataset, access: [...staying, ...change.add.filter(isRoleGrant).map(entryOf)] };
}

function grantsOfEntry(entry: Entry): Grant[] {
  const member = memberOf(entry);
  if (!member || !entry.role) return [];
  return [{ kind: "role", role: LEGACY_ROLES.get(entry.role) ?? entry.role, member, ...conditionOf(entry.condition) }];
}

function memberOf({ userByEmail, groupByEmail, domain, specialGroup, iamMember }: Entry): string | undefined {
  if (userByEmail) return memberOfAddress(userByEmail);
  if (groupByEmail) return `group:${groupByEmail}`;
  if (domain) return `domain:${domain}`;
  return specialGroup ?? iamMember;
}

function entryOf({ role, member, condition }: GrantOf<"role">): Entry {
  const [, type, value = ""] = /^(\w+):(.*)$/s.exec(member) ?? [];
  const entry = { role, ...conditionOf(condition) };
  if ((type === "user" || type === "serviceAccount") && value.includes("@")) return { ...entry, userByEmail: value };
  if (type === "group") return { ...entry, groupByEmail: value };
  if (type === "domain") return { ...entry, domain: value };
  if (PROJECT_GROUPS.has(member) || member === "allAuthenticatedUsers") return { ...entry, specialGroup: member };
  return { ...entry, iamMember: member };
}
