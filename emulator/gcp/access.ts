import type { AccessEntry, Binding } from "./types";

const LEGACY_ROLES = [
  ["OWNER", "roles/bigquery.dataOwner"],
  ["WRITER", "roles/bigquery.dataEditor"],
  ["READER", "roles/bigquery.dataViewer"],
] as const;
export const SPECIAL_GROUPS = new Set(["projectOwners", "projectWriters", "projectReaders", "allAuthenticatedUsers"]);

/** The member that an address stands for. */
export function memberFor(address: string): string {
  if (address.includes(":")) return address;
  return `${address.toLowerCase().endsWith(".gserviceaccount.com") ? "serviceAccount" : "user"}:${address}`;
}

function memberOf({ userByEmail, groupByEmail, domain, specialGroup, iamMember }: AccessEntry): string {
  if (userByEmail) return memberFor(userByEmail);
  if (groupByEmail) return `group:${groupByEmail}`;
  return domain ? `domain:${domain}` : (specialGroup ?? iamMember ?? "");
}

function granteeOf(member: string): AccessEntry {
  const [, type, value] = /^(user|serviceAccount|group|domain):([^[]+)$/.exec(member) ?? [];
  if (type === "domain") return { domain: value };
  if (type) return type === "group" ? { groupByEmail: value } : { userByEmail: value };
  return SPECIAL_GROUPS.has(member) ? { specialGroup: member } : { iamMember: member };
}

/** Splits a dataset's `access` into bindings, and the entries that have no such form. */
export function fromAccess(access: readonly AccessEntry[]): { bindings: Binding[]; authorizations: AccessEntry[] } {
  const authorizes = (entry: AccessEntry): boolean => Boolean(entry.view ?? entry.routine ?? entry.dataset);
  return {
    authorizations: structuredClone(access.filter(authorizes)),
    bindings: access
      .filter((entry) => !authorizes(entry))
      .map((entry) => ({
        role: LEGACY_ROLES.find(([legacy]) => legacy === entry.role)?.[1] ?? entry.role ?? "",
        members: [memberOf(entry)],
        condition: entry.condition,
      })),
  };
}

export function toAccess(bindings: readonly Binding[], authorizations: readonly AccessEntry[]): AccessEntry[] {
  const entries = bindings.flatMap(({ role, members, condition }) =>
    members.map((member) => ({
      role: LEGACY_ROLES.find(([, modern]) => modern === role)?.[0] ?? role,
      ...granteeOf(member),
      ...(condition && { condition }),
    })),
  );
  return [...entries, ...authorizations];
}
