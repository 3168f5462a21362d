import { foldCase } from "./bindings";
import type { GoogleCloud } from "./cloud";
import { MANAGER } from "./store";
import type { Resource } from "./store";
import type { Condition } from "./types";

const READERS = ["*.get", "*.getIamPolicy"];

/** The predefined roles that matter for managing access, as patterns. */
const PREDEFINED: Record<string, string[]> = {
  "roles/owner": ["*"],
  "roles/editor": READERS,
  "roles/viewer": READERS,
  "roles/browser": ["resourcemanager.*.get", "resourcemanager.projects.getIamPolicy"],
  "roles/iam.securityAdmin": [...READERS, "*.setIamPolicy"],
  "roles/iam.securityReviewer": ["*.getIamPolicy", "iam.roles.get"],
  "roles/iam.roleViewer": ["iam.roles.get", "resourcemanager.projects.get", "resourcemanager.projects.getIamPolicy"],
  "roles/iam.serviceAccountAdmin": ["iam.serviceAccounts.get", "iam.serviceAccounts.*IamPolicy"],
  "roles/iam.serviceAccountTokenCreator": [
    "iam.serviceAccounts.getAccessToken",
    "iam.serviceAccounts.implicitDelegation",
  ],
  "roles/iam.workloadIdentityUser": ["iam.serviceAccounts.getAccessToken"],
  "roles/resourcemanager.organizationAdmin": ["resourcemanager.*"],
  "roles/resourcemanager.folderAdmin": ["resourcemanager.folders.*", "resourcemanager.projects.*"],
  "roles/resourcemanager.folderIamAdmin": ["resourcemanager.folders.get", "resourcemanager.folders.*IamPolicy"],
  "roles/resourcemanager.projectIamAdmin": ["resourcemanager.projects.get", "resourcemanager.projects.*IamPolicy"],
  "roles/storage.legacyBucketOwner": ["storage.buckets.*", "storage.managedFolders.*"],
  "roles/storage.legacyBucketReader": ["storage.buckets.get"],
  "roles/storage.legacyObjectOwner": ["storage.objects.*"],
  "roles/storage.objectAdmin": ["storage.objects.*"],
  "roles/bigquery.dataOwner": ["bigquery.datasets.*", "bigquery.tables.*"],
};

/** Basic roles stop short of these: a project's owner reaches a bucket only through the bucket's legacy bindings. */
const BEYOND_BASIC_ROLES = /^storage\.|^resourcemanager\.(folders|organizations)\.|\.getAccessToken$/;

/** What the patterns expand to when a role is read. */
const CATALOGUE = [
  ...["projects", "folders", "organizations"].map((collection) => `resourcemanager.${collection}`),
  ...["billing.accounts", "iam.serviceAccounts", "storage.buckets", "storage.managedFolders", "storage.objects"],
  ...["pubsub.topics", "pubsub.subscriptions", "secretmanager.secrets", "cloudkms.keyRings", "cloudkms.cryptoKeys"],
  ...["run.services", "run.jobs", "cloudfunctions.functions", "artifactregistry.repositories"],
  ...["bigquery.datasets", "bigquery.tables", "spanner.instances", "spanner.databases"],
  ...["compute.instances", "compute.subnetworks"],
]
  .flatMap((type) => ["get", "getIamPolicy", "setIamPolicy"].map((verb) => `${type}.${verb}`))
  .concat("bigquery.datasets.update", "iam.roles.get", "iam.serviceAccounts.getAccessToken");

const matchers = new Map<string, RegExp>();

function predefinedRoleHas(role: string, permission: string): boolean {
  if (/^roles\/(owner|editor|viewer)$/.test(role) && BEYOND_BASIC_ROLES.test(permission)) return false;
  let matcher = matchers.get(role);
  if (!matcher) {
    const service = /^roles\/(\w+)\.admin$/.exec(role)?.[1];
    const patterns = PREDEFINED[role] ?? (service ? [`${service}.*`] : []);
    matcher = new RegExp(`^(${patterns.join("|").replaceAll(".", "\\.").replaceAll("*", ".*")})$`);
    matchers.set(role, matcher);
  }
  return matcher.test(permission);
}

/** A role's permissions; `undefined` for a custom role that was never defined. */
export function permissionsOf(cloud: GoogleCloud, role: string): string[] | undefined {
  if (cloud.roles.has(role) || !role.startsWith("roles/")) return cloud.roles.get(role);
  return CATALOGUE.filter((permission) => predefinedRoleHas(role, permission));
}

/** The permission for a verb on a resource, such as `pubsub.topics.setIamPolicy`. */
export function permissionFor(fullName: string, verb: string): string {
  const [, , host = "", ...path] = fullName.replace(/(\/(?:managedFolders|objects))\/.*/, "$1/_").split("/");
  if (host.startsWith("cloudbilling.") && path.length === 2) return `billing.accounts.${verb}`;
  const service = host
    .replace(/\..*/, "")
    .replace("cloudresourcemanager", "resourcemanager")
    .replace("bigtableadmin", "bigtable");
  return `${service}.${path.at(-2)}.${verb}`;
}

/** Understands `true` and comparisons of `request.time`, joined by `&&`. Any other condition grants nothing. */
function conditionHolds({ expression }: Condition, now: number): boolean {
  return expression.split("&&").every((term) => {
    const [, operator, time = ""] = /^\s*request\.time\s*([<>])=?\s*timestamp\(["']([^"']+)["']\)\s*$/.exec(term) ?? [];
    if (!operator) return term.trim() === "true";
    return operator === "<" ? now < Date.parse(time) : now > Date.parse(time);
  });
}

const CONVENIENCE_MEMBERS: Record<string, [storage: string, bigquery: string]> = {
  "roles/owner": ["projectOwner", "projectOwners"],
  "roles/editor": ["projectEditor", "projectWriters"],
  "roles/viewer": ["projectViewer", "projectReaders"],
};

/** Every member that stands for the caller on a resource with this lineage. */
function membersFor(cloud: GoogleCloud, caller: string, lineage: Resource[]): Set<string> {
  const members = new Set([foldCase(caller), "allUsers", "allAuthenticatedUsers"]);
  if (caller.startsWith("user:")) members.add(foldCase(caller.replace(/^.*@/, "domain:")));
  // Iterating over a set also visits what is added meanwhile, which resolves nested groups.
  for (const member of members) {
    for (const [group, held] of cloud.groups) if (held.includes(member)) members.add(group);
  }
  const project = lineage.find(({ name }) => name.startsWith(`${MANAGER}projects/`));
  for (const binding of project?.current.bindings ?? []) {
    const convenience = CONVENIENCE_MEMBERS[binding.role];
    if (convenience && binding.members.some((member) => members.has(foldCase(member)))) {
      members.add(`${convenience[0]}:${project?.path.slice("projects/".length)}`).add(convenience[1]);
    }
  }
  return members;
}

/** Whether the policies of a resource and its ancestors give the caller a permission. */
export function holds(cloud: GoogleCloud, caller: string, resource: Resource, permission: string): boolean {
  const lineage = cloud.store.lineage(resource);
  const members = membersFor(cloud, caller, lineage);
  return lineage.some(({ current }) =>
    current.bindings.some(
      (binding) =>
        (cloud.roles.get(binding.role)?.includes(permission) ?? predefinedRoleHas(binding.role, permission)) &&
        binding.members.some((member) => members.has(foldCase(member))) &&
        (!binding.condition || conditionHolds(binding.condition, cloud.now())),
    ),
  );
}
