// Work on AWS. Every piece of work has the fields that `workloads.mjs` describes.
import assert from "node:assert/strict";
import { numbered } from "./names.mjs";

const policyArn = (name) => `arn:aws:iam::123456789012:policy/${name}`;
const WANTED = policyArn("wanted");
const INLINE = { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "logs:PutLogEvents", Resource: "*" }] };

/** Each role has a stray managed policy and a declared inline one, and lacks the managed policy that it should have. */
export function roles(count, { bystanders = 0, strayPolicies = 1 } = {}) {
  const names = numbered("role-", count);
  const holdingsOf = ({ aws }, name) => {
    const { managedPolicyArns, inlinePolicies } = aws.role(name);
    return [managedPolicyArns, Object.values(inlinePolicies).map((text) => JSON.parse(text))];
  };
  const check = (arns) => (cloud) =>
    names.forEach((name) => assert.deepEqual(holdingsOf(cloud, name), [arns, [INLINE]]));
  return {
    strays: count,
    seed({ aws }) {
      aws.putPolicy("wanted");
      // They come first in a listing, which is the worst place for a bulk read.
      for (const name of numbered("bystander-", bystanders)) aws.putRole(name, { inlinePolicies: { logs: INLINE } });
      names.forEach((name, i) => {
        const managedPolicyArns = [policyArn(`stray-${i % strayPolicies}`)];
        aws.putRole(name, { managedPolicyArns, inlinePolicies: { logs: INLINE } });
      });
    },
    checkApplied: check([WANTED]),
    checkDestroyed: check([]),
    resources: names.map((role) => [
      "aws.RoleAccess",
      { role, managedPolicyArns: [WANTED], inlinePolicies: { logs: INLINE } },
    ]),
    peer: {
      provider: "aws",
      names,
      resources: {
        aws_iam_role_policy_attachments_exclusive: {
          id: "${each.key}",
          role_name: "${each.key}",
          policy_arns: [WANTED],
        },
        aws_iam_role_policies_exclusive: { id: "${each.key}", role_name: "${each.key}", policy_names: ["logs"] },
        aws_iam_role_policy: {
          id: "${each.key}:logs",
          role: "${each.key}",
          name: "logs",
          policy: JSON.stringify(INLINE),
        },
      },
    },
  };
}

/** One group, in which one user in a hundred is a stray and as many are missing. */
export function group(size) {
  const members = numbered("user-", size);
  const strays = numbered("stray-", Math.ceil(size / 100));
  const present = members.slice(strays.length);
  const check = (expected) => (cloud) => assert.deepEqual(new Set(cloud.aws.group("staff").members), new Set(expected));
  return {
    strays: strays.length,
    seed({ aws }) {
      for (const name of members) aws.putUser(name);
      aws.putGroup("staff", { members: [...present, ...strays] });
    },
    checkApplied: check(members),
    checkDestroyed: check(present),
    resources: [["aws.GroupAccess", { group: "staff", members }]],
  };
}
