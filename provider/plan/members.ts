/** A Google member as Google compares it: addresses ignore case, federated identities do not. */
export function foldMember(member: string): string {
  const [, wrappers = "", type = "", value = ""] = /^((?:deleted:|iamMember:)*)([^:]*:?)(.*)$/s.exec(member) ?? [];
  return CASELESS_TYPES.has(type) ? wrappers + type + value.toLowerCase() : member;
}

const CASELESS_TYPES = new Set(
  ["user", "group", "serviceAccount", "domain", "projectOwner", "projectEditor", "projectViewer"].map((t) => `${t}:`),
);

export function isPublicMember(member: string): boolean {
  return /^(iamMember:)?(allUsers|allAuthenticatedUsers)$/.test(member);
}
