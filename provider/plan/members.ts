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

/** Whether a predefined Google role can change who has access to a project, folder, organization or billing account. */
export function isAdministratorRole(role: string): boolean {
  return Object.values<readonly string[]>(ADMINISTRATOR_ROLES).some((roles) => roles.includes(role));
}

const everywhere = ["roles/iam.securityAdmin"];
const inHierarchy = [...everywhere, "roles/resourcemanager.organizationAdmin"];

/** The predefined roles that hold `setIamPolicy` on each kind of container. An owner has it on projects alone. */
export const ADMINISTRATOR_ROLES = {
  projects: [
    ...inHierarchy,
    "roles/owner",
    "roles/resourcemanager.projectIamAdmin",
    "roles/resourcemanager.folderAdmin",
  ],
  folders: [...inHierarchy, "roles/resourcemanager.folderAdmin", "roles/resourcemanager.folderIamAdmin"],
  organizations: inHierarchy,
  billingAccounts: [...everywhere, "roles/billing.admin"],
} as const;
