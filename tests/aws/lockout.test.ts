import assert from "node:assert/strict";

import type { RunningEmulator } from "../../emulator";
import type { Declared, InProcessStack } from "../support/in-process";
import { A, ACCOUNT, allow, B, deny, group, OTHER_ACCOUNT, passed, policy, role, useEmulator, user } from "./support";

const roleArn = (name: string, account = ACCOUNT) => `arn:aws:iam::${account}:role/${name}`;
const assuming = (...names: string[]) => ({ "aws:assumeRoles": names.map((name) => ({ roleArn: roleArn(name) })) });
const none = { managedPolicyArns: [] };

describe("the AWS lock-out guard", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  useEmulator((...made) => ([cloud, stack] = made));
  beforeEach(() => {
    const seed = { managedPolicyArns: [A], inlinePolicies: { iam: policy(allow("iam:Get*")) } };
    cloud.aws.putUser("ci", { ...seed, groups: ["deployers"] });
    for (const name of ["deploy", "hop", "ci"]) cloud.aws.putRole(name, { ...seed, path: "/team/" });
    cloud.aws.attach("group/deployers", A);
    cloud.aws.putGroup("others", { ...seed, members: ["ann"] });
  });
  const editing = (...statements: object[]) => user("ci", { inlinePolicies: { iam: policy(...statements) } });

  const refused: Record<string, [Declared, RegExp, object?]> = {
    "the caller's policy": [user("CI", none), /user ci is the identity that runs this deployment/],
    "the caller's group": [user("ci", { groups: [] }), /remove group deployers/],
    "the caller from a group": [group("deployers", { members: [] }), /remove member ci/],
    "a policy of the caller's group": [group("deployers", none), /and is in group deployers/],
    "an action from the caller": [editing(allow("iam:GetRole")), /inline policy iam/],
    "access from the caller with a Deny": [editing(allow("iam:Get*"), deny("iam:*")), /inline policy iam/],
    "a policy of the assumed role": [role("deploy", none), /role deploy is the identity/, assuming("deploy")],
    "a policy of a role on the way there": [role("hop", none), /role hop is .* assume/, assuming("hop", "deploy")],
    "a policy of the user who assumes it": [user("ci", none), /user ci is .* assume/, assuming("deploy")],
    "a deployer's policy": [
      role("deploy", none),
      /named in exact-iam:deployers/,
      { "exact-iam:deployers": [roleArn("team/deploy"), "user:ann@example.com"] },
    ],
  };
  for (const [what, [declared, reason, config]] of Object.entries(refused)) {
    it(`refuses to remove ${what}, until allowLockout is set`, async () => {
      Object.assign(stack.config, config);
      for (const run of [stack.preview, stack.up]) {
        const { errors } = await run({ declared });
        assert.match(errors.join(), /lock-out: .*allowLockout/);
        assert.match(errors.join(), reason);
      }
      assert.deepEqual(cloud.writes, []);
      passed(await stack.up({ declared: { ...declared, args: { ...declared.args, allowLockout: true } } }));
      assert.equal(cloud.writes.length, 1);
    });
  }

  const allowed: Record<string, [Declared, object?]> = {
    "an addition to the caller": [user("ci", { managedPolicyArns: [A, B] })],
    "an edit that only widens the caller's policy": [editing(allow("iam:*"))],
    "a removal from a role with the caller's name": [role("ci", none)],
    "a removal from another group": [group("others", none)],
    "a removal from a namesake of a deployer in another account": [
      role("deploy", none),
      { "exact-iam:deployers": [roleArn("deploy", OTHER_ACCOUNT)] },
    ],
  };
  for (const [what, [declared, config]] of Object.entries(allowed)) {
    it(`allows ${what}`, async () => {
      Object.assign(stack.config, config);
      passed(await stack.up({ declared }));
      assert.equal(cloud.writes.length, 1);
    });
  }

  it("assumes the worst of a group whose members it may not list", async () => {
    cloud.aws.deny("user/ci", ["iam:ListGroupsForUser", "iam:GetGroup"]);
    const { errors } = await stack.preview({ others: group("others", none) });
    assert.match(errors.join(), /may be in group others \(iam:ListGroupsForUser would tell\)/);
  });

  it("refuses a deployer that is not an ARN", async () => {
    stack.config["exact-iam:deployers"] = ["deploy"];
    assert.match((await stack.preview({ a: role("deploy", none) })).errors.join(), /"deploy" is not the ARN of a role/);
  });
});
