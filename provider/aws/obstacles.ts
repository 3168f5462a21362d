// Why a change cannot succeed, as far as that can be told without trying.
import { applied, type Change, type Grant } from "../plan/grant";
import type { Caller } from "./api";
import { GROUPS_PER_USER, labelOf, parseArn, principalKinds, sizeOf, USERS_PER_ACCOUNT } from "./principals";
import type { List, Principal } from "./principals";

const protectedRoles = [
  { path: "/aws-service-role/", prefix: "AWSServiceRoleFor", owner: "the AWS service that it is linked to" },
  { path: "/aws-reserved/", prefix: "AWSReservedSSO_", owner: "IAM Identity Center, through its permission set," },
];

/** The name decides only where the path is not known. */
export function protection(role: Principal, path: string | undefined): string[] {
  const match = protectedRoles.find((kind) =>
    path === undefined ? role.name.toLowerCase().startsWith(kind.prefix.toLowerCase()) : path.startsWith(kind.path),
  );
  if (!match) return [];
  return [
    `AWS protects ${labelOf(role)}: only ${match.owner} can change it. Declare what it has, or drop the resource.`,
  ];
}

/** IAM may take an ARN of another partition for its own, and we would then detach what we had just attached. */
export function foreignPolicies({ add }: Change, { partition, account }: Caller): string[] {
  return add.flatMap((grant) => {
    const arn = "arn" in grant ? parseArn(grant.arn) : undefined;
    if (!arn || !("arn" in grant)) return [];
    if (arn.partition !== partition)
      return [
        `${grant.arn} is in partition ${arn.partition}, but the account is in ${partition}. Begin it with arn:${partition}:.`,
      ];
    if (arn.account !== "aws" && arn.account !== account)
      return [
        `${grant.arn} is in account ${arn.account}, but the credentials are for ${account}. Use a policy of that account.`,
      ];
    return [];
  });
}

/** Only limits that no quota increase lifts, and only for lists that the change adds to. */
export function overLimits(principal: Principal, live: readonly Grant[], change: Change): string[] {
  const { managedPolicies, inlineSize } = principalKinds[principal.kind];
  const limits: [List, number, string, string][] = [
    ["managedPolicy", managedPolicies, "managed policies", "Merge some of them."],
    ["inlinePolicy", inlineSize, "characters of inline policy", "Shorten them, or move some to a managed policy."],
    ["group", GROUPS_PER_USER, "groups", "Declare fewer."],
    ["member", USERS_PER_ACCOUNT, "members", "Declare fewer."],
  ];
  const end = applied(live, change);
  return limits.flatMap(([list, limit, unit, wayOut]) => {
    const total = end.reduce((sum, grant) => sum + (grant.kind === list ? weightOf(grant) : 0), 0);
    if (total <= limit || !change.add.some(({ kind }) => kind === list)) return [];
    return [`This would leave ${labelOf(principal)} with ${total} ${unit}, and IAM allows at most ${limit}. ${wayOut}`];
  });
}

function weightOf(grant: Grant): number {
  return grant.kind === "inlinePolicy" ? sizeOf(grant.document) : 1;
}
