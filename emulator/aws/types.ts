export type PrincipalKind = "role" | "user" | "group";

/** A principal, named as in the request log: `role/app`. */
export type PrincipalName = `${PrincipalKind}/${string}`;

/** A policy document: an object, or text that is stored as it is. */
export type PolicyDocument = string | object;

/** What a role, user or group starts with. Policies, groups and members that do not exist yet are created. */
export interface PrincipalSeed {
  path?: string;
  managedPolicyArns?: readonly string[];
  inlinePolicies?: Record<string, PolicyDocument>;
  /** Roles and users. */
  permissionsBoundary?: string;
  /** Users. */
  groups?: readonly string[];
  /** Groups. */
  members?: readonly string[];
}

/** A copy of what a principal holds. Lists are sorted. */
export interface PrincipalState {
  name: string;
  id: string;
  arn: string;
  path: string;
  managedPolicyArns: string[];
  /** The stored text of each inline policy, by name. */
  inlinePolicies: Record<string, string>;
  permissionsBoundary: string | undefined;
  groups: string[];
  members: string[];
}

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
}

/** Limits on requests. Seeding ignores them. */
export interface AwsQuotas {
  managedPolicies: Record<PrincipalKind, number>;
  /** Characters in all inline policies together, without whitespace. */
  inlineSize: Record<PrincipalKind, number>;
  groupsPerUser: number;
}

export interface AwsSettings {
  /** The most items in a page, whatever `MaxItems` asks for. Default 1000. */
  pageSize: number;
  /** Puts an empty, truncated page before every page. Default `false`. */
  emptyPages: boolean;
  /** Whether `Logs` and `logs` are two inline policies. Default `false`. */
  caseSensitiveInlineNames: boolean;
}
