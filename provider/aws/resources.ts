// The public AWS resources. This file loads in the user's program, so it imports no SDK.
import type * as pulumi from "@pulumi/pulumi";
import type { AccessOptions } from "../program/options";
import { ExactResource } from "../program/resource";

type List = pulumi.Input<readonly pulumi.Input<string>[]>;
type OneOrMore = pulumi.Input<string | readonly pulumi.Input<string>[] | undefined>;
type ConditionValue = pulumi.Input<string | number | boolean>;
type ConditionValues = ConditionValue | pulumi.Input<readonly ConditionValue[]>;

/** A statement of an identity policy. It has one of `Action` and `NotAction`, and one of `Resource` and `NotResource`. */
export interface PolicyStatement {
  readonly Sid?: pulumi.Input<string | undefined>;
  /** `"Allow"` or `"Deny"`. */
  readonly Effect: pulumi.Input<string>;
  readonly Action?: OneOrMore;
  readonly NotAction?: OneOrMore;
  readonly Resource?: OneOrMore;
  readonly NotResource?: OneOrMore;
  /** @example { StringEquals: { "aws:RequestedRegion": ["eu-west-1", "eu-west-2"] } } */
  readonly Condition?: pulumi.Input<
    Readonly<Record<string, pulumi.Input<Readonly<Record<string, ConditionValues>>>>> | undefined
  >;
}

/** An identity policy. An `aws.iam.PolicyDocument` is one. */
export interface PolicyDocument {
  /** `"2012-10-17"`. Without it IAM reads `${...}` as plain text. */
  readonly Version?: pulumi.Input<string>;
  readonly Statement: pulumi.Input<PolicyStatement | readonly pulumi.Input<PolicyStatement>[]>;
}

/** A policy as an object, as JSON text, or as the result of `aws.iam.getPolicyDocumentOutput`. */
export type InlineDocument = pulumi.Input<string | PolicyDocument | { readonly json: string }>;

/**
 * Live grants to leave alone. `*` stands for any text.
 * @example { inlinePolicy: "break-glass-*" }
 */
export type AwsKeepPattern =
  | { readonly managedPolicyArn: pulumi.Input<string> }
  | { readonly inlinePolicy: pulumi.Input<string> }
  | { readonly group: pulumi.Input<string> }
  | { readonly member: pulumi.Input<string> };

/** The lists that roles, users and groups all have. */
export interface PolicyListArgs extends AccessOptions<AwsKeepPattern> {
  /**
   * Exactly these managed policies are attached. `[]` means none.
   * @default Attached policies are left alone.
   * @example ["arn:aws:iam::aws:policy/ReadOnlyAccess", logs.arn]
   */
  readonly managedPolicyArns?: List;
  /**
   * Exactly these inline policies exist, by name. `{}` means none.
   * @default Inline policies are left alone.
   * @example { queue: { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "sqs:*", Resource: queue.arn }] } }
   */
  readonly inlinePolicies?: pulumi.Input<Readonly<Record<string, InlineDocument>>>;
}

/** The boundary that roles and users have. */
export interface BoundaryArgs {
  /**
   * The ARN of the managed policy that is the permissions boundary. `false` means none.
   * @default The boundary is left alone.
   */
  readonly permissionsBoundary?: pulumi.Input<string | false>;
}

export interface RoleAccessArgs extends PolicyListArgs, BoundaryArgs {
  /** The role's name or ARN. An ARN also pins the account. */
  readonly role: pulumi.Input<string>;
}

export interface UserAccessArgs extends PolicyListArgs, BoundaryArgs {
  /** The user's name or ARN. An ARN also pins the account. */
  readonly user: pulumi.Input<string>;
  /**
   * The user is in exactly these groups, by name. `[]` means none.
   * @default The user's groups are left alone.
   */
  readonly groups?: List;
}

export interface GroupAccessArgs extends PolicyListArgs {
  /** The group's name or ARN. An ARN also pins the account. */
  readonly group: pulumi.Input<string>;
  /**
   * The group has exactly these users, by name. `[]` means none.
   * @default The group's members are left alone.
   */
  readonly members?: List;
}

export interface RolePolicyArgs extends AccessOptions<AwsKeepPattern> {
  /** The role's name or ARN. An ARN also pins the account. */
  readonly role: pulumi.Input<string>;
  /** The inline policy's name. */
  readonly name: pulumi.Input<string>;
  /** What the policy says. */
  readonly document: InlineDocument;
}

/**
 * The exact policies and boundary of an IAM role. Whatever else is in a list that you give is removed, and the first
 * preview shows it.
 * @example
 * new iam.aws.RoleAccess("app", { role: "example-app", managedPolicyArns: [logs.arn], inlinePolicies: {} });
 */
export class RoleAccess extends ExactResource {
  constructor(name: string, args: RoleAccessArgs, opts?: pulumi.CustomResourceOptions) {
    super("aws:RoleAccess", name, args, opts);
  }
}

/**
 * The exact policies, boundary and groups of an IAM user.
 * @example
 * new iam.aws.UserAccess("ann", { user: "ann", groups: ["ops"], managedPolicyArns: [], inlinePolicies: {} });
 */
export class UserAccess extends ExactResource {
  constructor(name: string, args: UserAccessArgs, opts?: pulumi.CustomResourceOptions) {
    super("aws:UserAccess", name, args, opts);
  }
}

/**
 * The exact policies and members of an IAM group.
 * @example
 * new iam.aws.GroupAccess("admins", { group: "admins", members: ["ann", "bob"] });
 */
export class GroupAccess extends ExactResource {
  constructor(name: string, args: GroupAccessArgs, opts?: pulumi.CustomResourceOptions) {
    super("aws:GroupAccess", name, args, opts);
  }
}

/**
 * One inline policy of an IAM role. If it exists, the first preview shows what will change in it. The role's other
 * policies are left alone.
 * @example
 * new iam.aws.RolePolicy("logs", { role: "example-app", name: "logs", document: logsDocument });
 */
export class RolePolicy extends ExactResource {
  constructor(name: string, args: RolePolicyArgs, opts?: pulumi.CustomResourceOptions) {
    super("aws:RolePolicy", name, args, opts);
  }
}
