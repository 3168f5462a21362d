import { createHash } from "node:crypto";
import type { PrincipalKind } from "./types";

export interface ManagedPolicy {
  name: string;
  id: string;
  arn: string;
  path: string;
  document: string;
}

export interface InlinePolicy {
  name: string;
  document: string;
}

export interface Principal {
  kind: PrincipalKind;
  name: string;
  id: string;
  arn: string;
  path: string;
  trustPolicy: string;
  managed: Set<ManagedPolicy>;
  inline: Set<InlinePolicy>;
  /** A user's groups, or a group's users. */
  peers: Set<Principal>;
  boundary: ManagedPolicy | undefined;
  /** Reverts the latest change on a copy, for stale reads. */
  undo?: (copy: Principal) => void;
}

const ID_PREFIXES = { role: "AROA", user: "AIDA", group: "AGPA", policy: "ANPA" };

export function documentAllowing(action: string): string {
  return JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: action, Resource: "*" }] });
}

const DEFAULT_TRUST = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { Service: "ec2.amazonaws.com" }, Action: "sts:AssumeRole" }],
});

/** The AWS-managed policies that every account sees, each with an action that stands in for its document. */
const AWS_MANAGED = {
  AdministratorAccess: "*",
  PowerUserAccess: "ec2:*",
  ReadOnlyAccess: "s3:Get*",
  SecurityAudit: "iam:Get*",
  IAMFullAccess: "iam:*",
  IAMReadOnlyAccess: "iam:List*",
  AmazonS3FullAccess: "s3:*",
  AmazonS3ReadOnlyAccess: "s3:Get*",
  AmazonSQSFullAccess: "sqs:*",
  AmazonEC2ReadOnlyAccess: "ec2:Describe*",
  AmazonDynamoDBFullAccess: "dynamodb:*",
  AmazonSSMManagedInstanceCore: "ssm:UpdateInstanceInformation",
  CloudWatchLogsFullAccess: "logs:*",
  "job-function/ViewOnlyAccess": "s3:List*",
  "service-role/AWSLambdaBasicExecutionRole": "logs:PutLogEvents",
  "service-role/AmazonECSTaskExecutionRolePolicy": "ecr:BatchGetImage",
  "aws-service-role/AWSSupportServiceRolePolicy": "support:*",
};

export function byName<T extends { name: string }>(items: Iterable<T>): T[] {
  return [...items].sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
}

function include<T>(set: Set<T>, item: T, present: boolean): void {
  if (present) set.add(item);
  else set.delete(item);
}

/** One account's entities. It applies no rules: those belong to the API's operations. */
export class AwsStore {
  /** By lower-case name. */
  readonly principals: Record<PrincipalKind, Map<string, Principal>> = {
    role: new Map(),
    user: new Map(),
    group: new Map(),
  };
  /** By lower-case ARN. */
  readonly policies = new Map<string, ManagedPolicy>();
  private serial = 0;

  constructor(
    readonly id: string,
    readonly partition: string,
  ) {
    for (const [name, action] of Object.entries(AWS_MANAGED)) {
      this.putPolicy(`arn:${partition}:iam::aws:policy/${name}`, documentAllowing(action));
    }
  }

  arn(resource: string): string {
    return `arn:${this.partition}:iam::${this.id}:${resource}`;
  }

  find(kind: PrincipalKind, name: string): Principal | undefined {
    return this.principals[kind].get(name.toLowerCase());
  }

  create(kind: PrincipalKind, name: string, path = "/", trustPolicy = DEFAULT_TRUST): Principal {
    const principal: Principal = {
      kind,
      name,
      id: this.nextId(kind),
      arn: this.arn(kind + path + name),
      path,
      trustPolicy,
      managed: new Set(),
      inline: new Set(),
      peers: new Set(),
      boundary: undefined,
    };
    this.principals[kind].set(name.toLowerCase(), principal);
    return principal;
  }

  remove(principal: Principal): void {
    for (const peer of principal.peers) this.setMembership(principal, peer, false);
    this.principals[principal.kind].delete(principal.name.toLowerCase());
  }

  everyPrincipal(): Principal[] {
    return Object.values(this.principals).flatMap((principals) => [...principals.values()]);
  }

  /** Ignores case, and takes `arn:aws:` for this partition, as IAM does. */
  findPolicy(arn: string): ManagedPolicy | undefined {
    return this.policies.get(arn.toLowerCase().replace(/^arn:aws:/, `arn:${this.partition}:`));
  }

  putPolicy(arn: string, document: string): ManagedPolicy {
    const [, path, name] = /^arn:[^:]+:iam::[^:]+:policy(\/(?:.*\/)?)([^/]+)$/.exec(arn) ?? [];
    if (!path || !name) throw new Error(`${arn} is not the ARN of a managed policy.`);
    const policy = this.findPolicy(arn) ?? { name, id: this.nextId("policy"), arn, path, document };
    policy.document = document;
    this.policies.set(policy.arn.toLowerCase(), policy);
    return policy;
  }

  customerPolicies(): ManagedPolicy[] {
    return [...this.policies.values()].filter((policy) => !policy.arn.includes(":iam::aws:"));
  }

  setAttached(principal: Principal, policy: ManagedPolicy, attached: boolean): void {
    const before = principal.managed.has(policy);
    include(principal.managed, policy, attached);
    principal.undo = (copy) => include(copy.managed, policy, before);
  }

  replaceInline(principal: Principal, before: InlinePolicy | undefined, after: InlinePolicy | undefined): void {
    const swap = (target: Principal, from?: InlinePolicy, to?: InlinePolicy): void => {
      if (from) target.inline.delete(from);
      if (to) target.inline.add(to);
    };
    swap(principal, before, after);
    principal.undo = (copy) => swap(copy, after, before);
  }

  setBoundary(principal: Principal, policy: ManagedPolicy | undefined): void {
    const before = principal.boundary;
    principal.boundary = policy;
    principal.undo = (copy) => void (copy.boundary = before);
  }

  setMembership(one: Principal, other: Principal, member: boolean): void {
    const before = one.peers.has(other);
    include(one.peers, other, member);
    include(other.peers, one, member);
    one.undo = (copy) => include(copy.peers, other, before);
    other.undo = (copy) => include(copy.peers, one, before);
  }

  /** The principal as it was before its latest change. */
  previous(principal: Principal): Principal {
    const { managed, inline, peers } = principal;
    const copy = { ...principal, managed: new Set(managed), inline: new Set(inline), peers: new Set(peers) };
    principal.undo?.(copy);
    return copy;
  }

  private nextId(kind: keyof typeof ID_PREFIXES): string {
    return ID_PREFIXES[kind] + this.id + String(++this.serial).padStart(5, "0");
  }
}

/** An identifier that is the same in every run. */
export function fingerprint(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length).toUpperCase();
}
