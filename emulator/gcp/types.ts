export interface Condition {
  expression: string;
  title?: string;
  description?: string;
  location?: string;
}

export interface Binding {
  role: string;
  members: string[];
  condition?: Condition;
}

export interface AuditConfig {
  service: string;
  auditLogConfigs?: { logType: string; exemptedMembers?: string[] }[];
}

/** What a resource's policy starts with. */
export interface PolicySeed {
  bindings?: readonly Binding[];
  auditConfigs?: readonly AuditConfig[];
  /** More top-level fields to serve, such as a newer API might. Unknown fields inside a binding are served too. */
  otherFields?: Record<string, unknown>;
}

/** A copy of a stored policy. Bindings are sorted by role, and members by name. */
export interface PolicyState {
  version: number;
  etag: string;
  bindings: Binding[];
  auditConfigs: AuditConfig[];
  otherFields: Record<string, unknown>;
}

export interface FolderSeed extends PolicySeed {
  /** `folders/N` or `organizations/N`, which is created if need be. */
  parent?: string;
}

export interface ProjectSeed extends FolderSeed {
  number?: string | number;
}

export interface BucketSeed extends PolicySeed {
  /** The ID of the bucket's project. Default `example-project`. */
  project?: string;
  /** Whether the project's owners, editors and viewers get their legacy roles, beside `bindings`. Default `true`. */
  defaultBindings?: boolean;
  /** Without it, conditions are refused. Default `true`. */
  uniformAccess?: boolean;
  /** With it, public members are refused. Default `false`. */
  publicAccessPrevention?: boolean;
}

/** An entry of a BigQuery dataset's `access`. */
export interface AccessEntry {
  role?: string;
  condition?: Condition;
  userByEmail?: string;
  groupByEmail?: string;
  domain?: string;
  specialGroup?: string;
  iamMember?: string;
  view?: object;
  routine?: object;
  dataset?: object;
}

export interface DatasetSeed {
  /** Default: the project's owners, writers and readers, and the default caller as creator. */
  access?: readonly AccessEntry[];
}

export interface GoogleSettings {
  /** Whether a caller needs the permission for what it asks. Default `false`. */
  enforcePermissions: boolean;
  /** Domain-restricted sharing: new users, groups and domains must be in one of these. Default: no restriction. */
  allowedDomains: string[] | undefined;
  /** Refuses a user as a new project owner, unless the project is in the organization of their domain. Default `false`. */
  refuseUninvitedOwners: boolean;
  /** Refuses to remove the last owner of a project that has no parent. Default `false`. */
  requireOwner: boolean;
  /** APIs that answer `SERVICE_DISABLED`, such as `pubsub.googleapis.com`. */
  disabledApis: string[];
  /** Members, or bare addresses, that are refused as not existing. */
  missingAccounts: string[];
  /** Roles that are refused, and not found. */
  missingRoles: string[];
}
