// The public Google Cloud resources. This file loads in the user's program, so it imports no Google library.
import type * as pulumi from "@pulumi/pulumi";
import type { AccessOptions } from "../program/options";
import { ExactResource } from "../program/resource";
import { nameOf, type ResourceReference } from "./object-names";

export type { ResourceReference };

type ListOf<T> = pulumi.Input<readonly pulumi.Input<T>[]>;

/** When a grant applies. Two conditions are the same only if expression, title and description all are. */
export interface Condition {
  /** @example 'request.time < timestamp("2030-01-01T00:00:00Z")' */
  readonly expression: pulumi.Input<string>;
  readonly title?: pulumi.Input<string | undefined>;
  readonly description?: pulumi.Input<string | undefined>;
  /** Where the expression came from, for Google's error messages. It is not compared. */
  readonly location?: pulumi.Input<string | undefined>;
}

/** A role and who holds it, as in Google's API. */
export interface PolicyBinding {
  /** @example "roles/viewer" */
  readonly role: pulumi.Input<string>;
  /** @example ["group:ops@example.com"] */
  readonly members: ListOf<string>;
  /** @default The members hold the role at all times. */
  readonly condition?: pulumi.Input<Condition | undefined>;
}

/** Who holds a `Binding`'s role under one condition. */
export interface ConditionalMembers {
  readonly condition: pulumi.Input<Condition>;
  readonly members: ListOf<string>;
}

/** One type of audit log that is switched on. */
export interface AuditLogConfig {
  /** `"ADMIN_READ"`, `"DATA_READ"` or `"DATA_WRITE"`. */
  readonly logType: pulumi.Input<string>;
  /**
   * Exactly these members are not logged.
   * @default Nobody is exempt.
   */
  readonly exemptedMembers?: ListOf<string>;
}

/** The audit logging of one service, as in Google's API. */
export interface ServiceAuditConfig {
  /** A service such as `"storage.googleapis.com"`, or `"allServices"`. */
  readonly service: pulumi.Input<string>;
  /** Exactly these log types are on. `[]` means none. */
  readonly auditLogConfigs: ListOf<AuditLogConfig>;
}

/**
 * Live grants to leave alone. A grant must match every field that is given, and `*` stands for any text.
 * @example { role: "roles/viewer", member: "group:*@example.com" }
 */
export interface GcpKeepPattern {
  readonly role?: pulumi.Input<string>;
  readonly member?: pulumi.Input<string>;
  readonly conditionTitle?: pulumi.Input<string>;
}

/** What every Google resource takes. */
export interface GcpAccessArgs extends AccessOptions<GcpKeepPattern> {
  /**
   * What the access is to: a full resource name, a relative name that only one service has, `gs://bucket`, or the
   * `@pulumi/gcp` resource itself.
   * @example "projects/example-prod"
   * @example "//spanner.googleapis.com/projects/example-prod/instances/main"
   */
  readonly resource: ResourceReference;
  /**
   * Leaves what Google put there: the service agents of the target and its ancestors in their own roles, the legacy
   * grants of a bucket or dataset to its own project, and Privileged Access Manager's short-lived grants.
   * @default true
   */
  readonly keepGoogleDefaults?: pulumi.Input<boolean>;
}

export interface PolicyArgs extends GcpAccessArgs {
  /** Exactly these grants exist. Their order and grouping do not matter. */
  readonly bindings: ListOf<PolicyBinding>;
  /**
   * Exactly this audit logging is on. `[]` means none.
   * @default Audit logging is left alone.
   */
  readonly auditConfigs?: ListOf<ServiceAuditConfig>;
}

export interface BindingArgs extends GcpAccessArgs {
  /** The role, which this resource owns under every condition. Changing it replaces the resource. */
  readonly role: pulumi.Input<string>;
  /** Exactly these members hold the role with no condition. `[]` means nobody. */
  readonly members: ListOf<string>;
  /**
   * Exactly these members hold the role under a condition.
   * @default Nobody does: conditional grants of the role are removed.
   */
  readonly conditional?: ListOf<ConditionalMembers>;
}

export interface MemberArgs extends GcpAccessArgs {
  /** @example "roles/viewer" */
  readonly role: pulumi.Input<string>;
  /** @example "user:ann@example.com" */
  readonly member: pulumi.Input<string>;
  /** @default The member holds the role at all times. */
  readonly condition?: pulumi.Input<Condition | undefined>;
}

export interface AuditConfigArgs extends GcpAccessArgs, ServiceAuditConfig {}

/**
 * The whole IAM policy of a Google Cloud resource. Every other grant is removed, and the first preview shows it.
 * @example
 * new iam.gcp.Policy("prod", {
 *   resource: "projects/example-prod",
 *   bindings: [{ role: "roles/owner", members: ["group:admins@example.com"] }],
 * });
 */
export class Policy extends ExactResource {
  constructor(name: string, args: PolicyArgs, opts?: pulumi.CustomResourceOptions) {
    super("gcp:Policy", name, { ...args, resource: nameOf(args.resource) }, opts);
  }
}

/**
 * Exactly who holds one role on a Google Cloud resource, under every condition. Other roles are left alone.
 * @example
 * new iam.gcp.Binding("no-editors", { resource: "projects/example-dev", role: "roles/editor", members: [] });
 */
export class Binding extends ExactResource {
  constructor(name: string, args: BindingArgs, opts?: pulumi.CustomResourceOptions) {
    super("gcp:Binding", name, { ...args, resource: nameOf(args.resource) }, opts);
  }
}

/**
 * One grant on a Google Cloud resource. Every other grant is left alone.
 * @example
 * new iam.gcp.Member("ann", { resource: bucket, role: "roles/storage.objectViewer", member: "user:ann@example.com" });
 */
export class Member extends ExactResource {
  constructor(name: string, args: MemberArgs, opts?: pulumi.CustomResourceOptions) {
    super("gcp:Member", name, { ...args, resource: nameOf(args.resource) }, opts);
  }
}

/**
 * The exact audit logging of one service on a Google Cloud resource.
 * @example
 * new iam.gcp.AuditConfig("storage", {
 *   resource: "projects/example-prod",
 *   service: "storage.googleapis.com",
 *   auditLogConfigs: [{ logType: "DATA_READ" }, { logType: "DATA_WRITE" }],
 * });
 */
export class AuditConfig extends ExactResource {
  constructor(name: string, args: AuditConfigArgs, opts?: pulumi.CustomResourceOptions) {
    super("gcp:AuditConfig", name, { ...args, resource: nameOf(args.resource) }, opts);
  }
}
