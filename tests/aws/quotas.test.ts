import assert from "node:assert/strict";

import type { RunningEmulator } from "../../emulator";
import type { InProcessStack } from "../support/in-process";
import { A, allow, arnOf, B, countOf, group, numbered, passed, policy, role, rolePolicy } from "./support";
import { useEmulator, user, writesOf } from "./support";

const arns = (count: number) => numbered("P", count).map((name) => arnOf(name));
const sized = (length: number, letter = "x") =>
  JSON.stringify(policy({ ...allow("s3:*"), Resource: `arn:aws:s3:::${letter.repeat(length)}` }));
const REFUSED = { status: 400, code: "PolicyNotAttachable", message: "Not attachable." };

describe("AWS quotas", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  useEmulator((...made) => ([cloud, stack] = made));
  const swap = { app: role("app", { managedPolicyArns: [...arns(9), B] }) };
  const fill = () => cloud.aws.putRole("app", { managedPolicyArns: [A, ...arns(9)] });

  it("let a full role swap one policy for another", async () => {
    fill();
    passed(await stack.up(swap));
    assert.deepEqual(cloud.aws.role("app").managedPolicyArns, [B, ...arns(9)]);
    assert.deepEqual(writesOf(cloud), ["AttachRolePolicy B", "DetachRolePolicy A", "AttachRolePolicy B"]);
  });

  it("cost no early removal once they are raised", async () => {
    fill();
    cloud.aws.quotas.managedPolicies.role = 20;
    passed(await stack.up(swap));
    assert.deepEqual(writesOf(cloud), ["AttachRolePolicy B", "DetachRolePolicy A"]);
  });

  it("let a full role swap all its policies, one at a time", async () => {
    fill();
    const wanted = numbered("Q", 10).map((name) => cloud.aws.putPolicy(name));
    const counts: number[] = [];
    cloud.after(() => counts.push(cloud.aws.role("app").managedPolicyArns.length));
    passed(await stack.up({ app: role("app", { managedPolicyArns: wanted }) }));
    assert.deepEqual([cloud.aws.role("app").managedPolicyArns, Math.min(...counts)], [wanted, 9]);
  });

  it("put the old policy back if the new one is then refused", async () => {
    const before = fill();
    cloud.fault({ action: "AttachRolePolicy", skip: 1, error: REFUSED });
    assert.match((await stack.up(swap)).output, /PolicyNotAttachable.*Put back managed policy \S+\/A/s);
    assert.deepEqual(cloud.aws.role("app"), before);
  });

  it("say what is gone if it cannot be put back, and the next up converges", async () => {
    fill();
    const fault = cloud.fault({ action: "AttachRolePolicy", skip: 1, times: Infinity, error: REFUSED });
    assert.match((await stack.up(swap)).output, /Removed managed policy \S+\/A .* could not put it all back/);
    assert.deepEqual(stack.outputs("app")!.lastChange.removed, [{ kind: "managedPolicy", arn: A }]);
    fault.remove();
    passed(await stack.up(swap));
    assert.deepEqual(cloud.aws.role("app").managedPolicyArns, [B, ...arns(9)]);
  });

  it("are not retried", async () => {
    fill();
    const { output } = await stack.up({ app: role("app", { managedPolicyArns: [A, B, ...arns(9)] }) });
    assert.match(output, /iam:AttachRolePolicy for managed policy \S+B of role app .*LimitExceeded.*higher quota/);
    assert.deepEqual(writesOf(cloud), ["AttachRolePolicy B"]);
  });

  it("let a large inline policy be renamed, and put its text back on a refusal", async () => {
    const before = cloud.aws.putRole("app", { inlinePolicies: { old: sized(9000) } });
    const program = { app: role("app", { inlinePolicies: { new: sized(9000, "y") } }) };
    cloud.fault({ action: "PutRolePolicy", skip: 1, error: { ...REFUSED, code: "MalformedPolicyDocument" } });
    assert.match((await stack.up(program)).output, /Put back inline policy old/);
    assert.deepEqual(cloud.aws.role("app"), before);
    passed(await stack.up(program));
    assert.deepEqual(cloud.aws.role("app").inlinePolicies, { new: sized(9000, "y") });
  });

  it("let one inline policy grow into the room that another gives up", async () => {
    cloud.aws.putRole("app", { inlinePolicies: { a: sized(10), b: sized(9000) } });
    const inlinePolicies = { a: sized(9000), b: sized(20) };
    passed(await stack.up({ app: role("app", { inlinePolicies }) }));
    assert.deepEqual(cloud.aws.role("app").inlinePolicies, inlinePolicies);
    assert.equal(countOf(cloud, "DeleteRolePolicy"), 0);
  });

  it("let a user in ten groups change one", async () => {
    cloud.aws.putUser("ann", { groups: numbered("g", 10) });
    cloud.aws.putGroup("ops");
    passed(await stack.up({ ann: user("ann", { groups: [...numbered("g", 9), "ops"] }) }));
    assert.deepEqual(cloud.aws.user("ann").groups, [...numbered("g", 9), "ops"]);
  });

  it("evict no member for a user who is in ten groups", async () => {
    cloud.aws.putUser("ann", { groups: numbered("g", 10) });
    cloud.aws.putGroup("ops", { members: ["bob"] });
    assert.match((await stack.up({ ops: group("ops", { members: ["ann"] }) })).output, /ann .*LimitExceeded/);
    assert.deepEqual(cloud.aws.group("ops").members, ["bob"]);
  });

  const hopeless = {
    "26 managed policies, and IAM allows at most 25": role("app", { managedPolicyArns: arns(26) }),
    "11 managed policies, and IAM allows at most 10": group("ops", { managedPolicyArns: arns(11) }),
    "11 groups, and IAM allows at most 10": user("ann", { groups: numbered("g", 11) }),
    "inline policy, and IAM allows at most 2048": user("ann", { inlinePolicies: { a: sized(1000), b: sized(1000) } }),
    "inline policy, and IAM allows at most 10240": rolePolicy("app", "more", sized(2000)),
    "AWS protects role linked": role("linked", { managedPolicyArns: [] }),
    "only IAM Identity Center": role("AWSReservedSSO_Admin_1", { managedPolicyArns: [] }),
    "is in partition aws-cn": role("app", { managedPolicyArns: ["arn:aws-cn:iam::aws:policy/ReadOnlyAccess"] }),
    "is in account 222222222222": role("app", { permissionsBoundary: arnOf("A", "222222222222") }),
  };
  for (const [expected, declared] of Object.entries(hopeless)) {
    it(`fail the preview and the update with "${expected}"`, async () => {
      cloud.aws.putRole("app", { inlinePolicies: { other: sized(9000) } });
      cloud.aws.putRole("linked", { path: "/aws-service-role/x.amazonaws.com/", managedPolicyArns: [A] });
      cloud.aws.putRole("AWSReservedSSO_Admin_1", { path: "/aws-reserved/sso.amazonaws.com/", managedPolicyArns: [A] });
      cloud.aws.putGroup("ops", { members: ["ann"] });
      for (const run of [stack.preview, stack.up])
        assert.match((await run({ declared })).errors.join(), new RegExp(expected));
      assert.deepEqual(cloud.writes, []);
    });
  }

  it("do not count white space, nor stop a protected role that already matches", async () => {
    cloud.aws.putRole("linked", { path: "/aws-service-role/x.amazonaws.com/", managedPolicyArns: [A] });
    cloud.aws.putUser("ann");
    const spaced = sized(1900).replace(",", `,${" ".repeat(5000)}`);
    const ann = user("ann", { inlinePolicies: { spaced } });
    passed(await stack.up({ ann, linked: role("linked", { managedPolicyArns: [A] }) }));
    assert.deepEqual(writesOf(cloud), ["PutUserPolicy spaced"]);
  });
});
