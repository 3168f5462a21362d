import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { RunningEmulator } from "../../emulator";
import type { InProcessStack } from "../support/in-process";
import { A, allow, B, C, group, numbered, passed, policy, role, useEmulator, user } from "./support";

const page = readFileSync(join(__dirname, "../../docs/aws.md"), "utf8");
const [toPreview, toUpdate] = [...page.matchAll(/```json\n(.*?)```/gs)].map(([, text]) => JSON.parse(text).Statement);
const actionsOf = (statements: any[]): string[] => statements.flatMap(({ Action }) => Action).sort();

describe("the permissions in docs/aws.md", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  useEmulator((...made) => ([cloud, stack] = made));

  const logs = policy(allow("logs:*"));
  const lists = { managedPolicyArns: [B], inlinePolicies: { logs } };
  const program = {
    app: role("app", { ...lists, permissionsBoundary: C }),
    ann: user("ann", { ...lists, permissionsBoundary: C, groups: ["new"] }),
    ops: group("ops", { ...lists, members: [] }),
  };
  beforeEach(() => {
    const seed = { managedPolicyArns: [A], inlinePolicies: { debug: logs } };
    cloud.aws.putRole("app", seed);
    cloud.aws.putUser("ann", seed);
    cloud.aws.putGroup("ops", { ...seed, members: ["bob"] });
    cloud.aws.putGroup("new");
  });
  const used = () => {
    const actions = new Set(cloud.requests.map(({ action }) => `iam:${action}`));
    return [...actions].filter((action) => action !== "iam:GetCallerIdentity").sort();
  };

  it("are exactly those that a preview and an update use", async () => {
    const many = numbered("r", 20).map((name) => [name, role(cloud.aws.putRole(name).name, lists)]);
    passed(await stack.preview(Object.fromEntries(many)));
    passed(await stack.preview(program));
    assert.deepEqual(used(), actionsOf(toPreview));
    passed(await stack.up(program));
    passed(await stack.destroy());
    assert.deepEqual(used(), actionsOf([...toPreview, ...toUpdate]));
  });

  it("are enough without the optional ones", async () => {
    cloud.aws.deny("user/ci", actionsOf(toPreview.filter(({ Sid }) => Sid.startsWith("Optional"))));
    passed(await stack.up(program));
    assert.deepEqual(cloud.aws.role("app").managedPolicyArns, [B]);
    passed(await stack.destroy());
  });
});
