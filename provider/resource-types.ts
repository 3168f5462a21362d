export type CloudName = "aws" | "gcp";
export type OnDelete = "revoke" | "undo" | "retain";

export interface ResourceTraits {
  readonly cloud: CloudName;
  /** The argument that names the target. */
  readonly target: string;
  /** The arguments that declare access. */
  readonly declares: readonly string[];
  readonly onDelete: OnDelete;
  /** Whether owning another part of the same target makes it another resource. */
  readonly scopeIsIdentity?: true;
}

const policyLists = ["managedPolicyArns", "inlinePolicies"];
const aws = { cloud: "aws", onDelete: "undo" } as const;
const gcp = { cloud: "gcp", target: "resource", onDelete: "revoke", scopeIsIdentity: true } as const;

const table = {
  "aws:RoleAccess": { ...aws, target: "role", declares: [...policyLists, "permissionsBoundary"] },
  "aws:UserAccess": { ...aws, target: "user", declares: [...policyLists, "permissionsBoundary", "groups"] },
  "aws:GroupAccess": { ...aws, target: "group", declares: [...policyLists, "members"] },
  "aws:RolePolicy": {
    ...aws,
    target: "role",
    declares: ["name", "document"],
    onDelete: "revoke",
    scopeIsIdentity: true,
  },
  "gcp:Policy": { cloud: "gcp", target: "resource", declares: ["bindings", "auditConfigs"], onDelete: "retain" },
  "gcp:Binding": { ...gcp, declares: ["role", "members", "conditional"] },
  "gcp:Member": { ...gcp, declares: ["role", "member", "condition"] },
  "gcp:AuditConfig": { ...gcp, declares: ["service", "auditLogConfigs"] },
} satisfies Record<string, ResourceTraits>;

export type ResourceType = keyof typeof table;
export const resourceTypes: Readonly<Record<ResourceType, ResourceTraits>> = table;

const TOKEN_PREFIX = "pulumi-nodejs:dynamic/exact-iam/";

export function tokenOf(type: ResourceType): string {
  return TOKEN_PREFIX + type;
}

/** Our resource type for a Pulumi type token, if it is one of ours. */
export function typeOfToken(token: string): ResourceType | undefined {
  return (Object.keys(table) as ResourceType[]).find((type) => tokenOf(type) === token);
}

/** Every argument that a resource accepts. */
export function argumentsOf(type: ResourceType): string[] {
  const { cloud, target, declares } = resourceTypes[type];
  const options = ["keep", "onDelete", "allowLockout", "maxRemovals", "blockChanges"];
  return [target, ...declares, ...options, ...(cloud === "gcp" ? ["keepGoogleDefaults"] : [])];
}
