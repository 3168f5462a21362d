// Roles, users and groups differ only in this table.
import type { Address } from "../cloud";
import type { Area } from "../plan/grant";
import type { ResourceType } from "../resource-types";

export type PrincipalKind = "role" | "user" | "group";

/** The kinds of grant that AWS holds. Each is read and owned as one list. */
export type List = "managedPolicy" | "inlinePolicy" | "boundary" | "group" | "member";

interface Traits {
  /** As IAM spells it in the names of calls and parameters. */
  readonly noun: "Role" | "User" | "Group";
  readonly nameLength: number;
  /** The most that a quota increase can allow. */
  readonly managedPolicies: number;
  /** Characters in all inline policies together, not counting white space. */
  readonly inlineSize: number;
}

export const principalKinds: Readonly<Record<PrincipalKind, Traits>> = {
  role: { noun: "Role", nameLength: 64, managedPolicies: 25, inlineSize: 10_240 },
  user: { noun: "User", nameLength: 64, managedPolicies: 20, inlineSize: 2_048 },
  group: { noun: "Group", nameLength: 128, managedPolicies: 10, inlineSize: 5_120 },
};

export const GROUPS_PER_USER = 10;
export const USERS_PER_ACCOUNT = 5_000;

export const listOfArgument: Readonly<Record<string, List>> = {
  managedPolicyArns: "managedPolicy",
  inlinePolicies: "inlinePolicy",
  document: "inlinePolicy",
  permissionsBoundary: "boundary",
  groups: "group",
  members: "member",
};

export interface Principal {
  readonly kind: PrincipalKind;
  readonly name: string;
}

export interface Arn {
  readonly partition: string;
  readonly account: string;
  /** `role`, `user`, `policy`, `assumed-role` and so on. */
  readonly type: string;
  readonly path: string;
  readonly name: string;
}

/** Reads the ARN of an IAM entity or of a session. An assumed role's name is that of the role. */
export function parseArn(text: string): Arn | undefined {
  const match = /^arn:(aws[a-z-]*):(?:iam|sts)::(\d{12}|aws):([a-z-]+)(\/(?:[!-~]*\/)?)([\w+=,.@-]+)$/i.exec(text);
  if (!match) return undefined;
  const [, partition = "", account = "", type = "", path = "", name = ""] = match;
  const where = { partition: partition.toLowerCase(), account: account.toLowerCase(), type: type.toLowerCase() };
  return type === "assumed-role" ? { ...where, path: "/", name: path.slice(1, -1) } : { ...where, path, name };
}

export function isName(text: string, length: number): boolean {
  return text.length <= length && /^[\w+=,.@-]+$/.test(text);
}

export function listsIn(scope: readonly Area[]): List[] {
  return [...new Set(scope.map(([kind]) => kind as List))];
}

export function kindOf(type: ResourceType): PrincipalKind {
  if (type === "aws:UserAccess") return "user";
  return type === "aws:GroupAccess" ? "group" : "role";
}

export function principalAt({ type, name }: Address): Principal {
  return { kind: kindOf(type), name: parseArn(name.trim())?.name ?? name.trim() };
}

/** IAM ignores case in the names of principals. */
export function idOf({ kind, name }: Principal): string {
  return `${kind}/${name.toLowerCase()}`;
}

export function labelOf({ kind, name }: Principal): string {
  return `${kind} ${name}`;
}

/** The parameter by which a call names the principal. */
export function naming({ kind, name }: Principal): Record<string, string> {
  return { [`${principalKinds[kind].noun}Name`]: name };
}

/** A document's size as IAM's quota counts it. */
export function sizeOf(document: string): number {
  return document.replace(/\s/g, "").length;
}
