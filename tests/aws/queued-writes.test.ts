// In a run with many writes, planned attachments go out beside the fresh read. No promise may suffer for it.
import assert from "node:assert/strict";

import type { RunningEmulator } from "../../emulator";
import type { InProcessStack } from "../support/in-process";
import { A, allow, arnOf, B, C, deny, numbered, passed, policy, role, useEmulator } from "./support";

describe("the last of many AWS writes", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  useEmulator((...made) => ([cloud, stack] = made));

  /** `meanwhile` happens when the last role has been planned, just before it is read again. */
  function up(live: object, declared: object, meanwhile: () => unknown) {
    const others = numbered("r", 20).map((name) => [
      name,
      role(cloud.aws.putRole(name).name, { managedPolicyArns: [B] }),
    ]);
    cloud.aws.putRole("last", live);
    let happened: Promise<unknown> | undefined;
    cloud.before(({ action, target }) => {
      if (target === "role/last" && action.startsWith("List")) return (happened ??= Promise.resolve(meanwhile()));
    });
    return stack.up({ ...Object.fromEntries(others), last: role("last", declared) });
  }
  const writes = () => cloud.writes.filter(({ target }) => target === "role/last").map(({ action }) => action);
  const attachment = () =>
    new Promise<void>((resolve) => {
      if (writes().length) resolve();
      cloud.before(({ write, target }) => write && target === "role/last" && resolve());
    });

  it("attaches without waiting for the read, and detaches after it", async () => {
    const inlinePolicies = { logs: policy(allow("logs:*")) };
    const live = { managedPolicyArns: [A, C], inlinePolicies };
    passed(await up(live, { managedPolicyArns: [B, C], inlinePolicies }, attachment));
    assert.deepEqual(writes(), ["AttachRolePolicy", "DetachRolePolicy"]);
    assert.deepEqual(stack.outputs("last")!.lastChange, {
      added: [{ kind: "managedPolicy", arn: B }],
      removed: [{ kind: "managedPolicy", arn: A }],
    });
  });

  it("still leaves and reports what appeared after the plan, and restores what went", async () => {
    const { output } = await up({ managedPolicyArns: [A, C] }, { managedPolicyArns: [B, C] }, () => {
      cloud.aws.attach("role/last", arnOf("late"));
      cloud.aws.detach("role/last", C);
    });
    assert.match(output, /role last .*left 1 grant that appeared after the plan/);
    assert.deepEqual(cloud.aws.role("last").managedPolicyArns, [B, C, arnOf("late")]);
  });

  it("restores a Deny that went after the plan before it attaches anything", async () => {
    const inlinePolicies = { no: policy(deny("s3:*")) };
    const meanwhile = () => cloud.aws.deleteInlinePolicy("role/last", "no");
    passed(await up({ inlinePolicies }, { managedPolicyArns: [B], inlinePolicies }, meanwhile));
    assert.deepEqual(writes(), ["PutRolePolicy", "AttachRolePolicy"]);
  });

  it("restores a boundary first, too", async () => {
    const meanwhile = () => cloud.aws.setBoundary("role/last", undefined);
    passed(await up({ permissionsBoundary: C }, { managedPolicyArns: [B], permissionsBoundary: C }, meanwhile));
    assert.deepEqual(writes(), ["PutRolePermissionsBoundary", "AttachRolePolicy"]);
  });

  it("still swaps at the quota", async () => {
    cloud.aws.quotas.managedPolicies.role = 1;
    passed(await up({ managedPolicyArns: [A] }, { managedPolicyArns: [B] }, () => undefined));
    assert.deepEqual(cloud.aws.role("last").managedPolicyArns, [B]);
  });

  it("detaches nothing if the attachment is refused", async () => {
    cloud.fault({ kind: "denied", action: "AttachRolePolicy", target: "last" });
    const { errors } = await up({ managedPolicyArns: [A] }, { managedPolicyArns: [B] }, () => undefined);
    assert.match(errors.join(), /Allow iam:AttachRolePolicy/);
    assert.deepEqual(cloud.aws.role("last").managedPolicyArns, [A]);
  });
});
