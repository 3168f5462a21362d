import assert from "node:assert/strict";
import { succeeded } from "../support/stack";
import { allow, arn, assertNoChange, failed, PROJECT, useScene, user } from "./scene";

const ACCESS = `exports.change = new iam.aws.RoleAccess("app", {
  role: "app", managedPolicyArns: [arn("A")], inlinePolicies: {} }).lastChange;`;

describe("an update that goes wrong", () => {
  const scene = useScene();
  const debug = allow("s3:Get*", "arn:aws:s3:::example-data/*");
  beforeEach(() => scene.cloud.aws.putRole("app", { managedPolicyArns: [arn("B")], inlinePolicies: { debug } }));

  it("records what a failed write did, and the next up converges", async () => {
    const stack = await scene.stack(ACCESS);
    const fault = scene.cloud.fault({ kind: "denied", action: "DetachRolePolicy", times: Infinity });
    assert.match(failed(await stack.up("--skip-preview")), /iam:DetachRolePolicy/);
    const { resources } = (await stack.exportState("--show-secrets")).deployment;
    const { live, lastChange } = resources.at(-1).outputs;
    assert.deepEqual(live, [`managedPolicy ${arn("A")}`, `managedPolicy ${arn("B")}`]);
    assert.deepEqual(JSON.parse(JSON.parse(lastChange.plaintext).removed[0].document), debug);

    fault.remove();
    succeeded(await stack.up("--skip-preview"));
    assert.deepEqual(scene.attached(), [arn("A")]);
    const { removed } = (await stack.outputs()).change;
    assert.deepEqual(removed.map(({ kind }) => kind).sort(), ["inlinePolicy", "managedPolicy"]);
    assertNoChange(await stack.preview());
    // It was this resource that attached A, although in a run that failed.
    succeeded(await stack.destroy("--skip-preview"));
    assert.deepEqual(scene.attached(), []);
  });

  for (const action of ["AttachRolePolicy", "DeleteRolePolicy", "setIamPolicy"]) {
    it(`converges after kill -9 at ${action}`, async () => {
      const viewers = (name: string) =>
        `new iam.gcp.Binding("viewers", { resource, role: "roles/viewer", members: [user("ann"), user("${name}")] });`;
      const stack = await scene.stack(viewers("bob"));
      succeeded(await stack.up("--skip-preview"));

      const update = stack.program(ACCESS + viewers("cy")).spawn("up", "--yes", "--skip-preview");
      const disarm = scene.cloud.after((request) => request.action === action && update.kill());
      assert.equal((await update.result).code, null);
      disarm();
      assert.ok(scene.members("viewer").includes(user("ann")));
      if (!scene.cloud.aws.role("app").inlinePolicies.debug)
        assert.match(JSON.stringify(await stack.exportState("--show-secrets")), /example-data/);

      succeeded(await stack.pulumi("cancel", "--yes"));
      succeeded(await stack.up("--skip-preview"));
      assert.deepEqual([scene.attached(), scene.cloud.aws.role("app").inlinePolicies], [[arn("A")], {}]);
      assert.deepEqual(scene.members("viewer"), [user("ann"), user("cy")]);
      assertNoChange(await stack.preview());
    });
  }

  it("leaves and reports a grant that appears between the plan and the write", async () => {
    scene.grant("viewer", "bob");
    const stack = await scene.stack(
      `new iam.gcp.Binding("viewers", { resource, role: "roles/viewer", members: [user("ann")] });`,
    );
    const disarm = scene.cloud.after(({ action }) => {
      if (action !== "getIamPolicy") return;
      scene.grant("viewer", "oncall");
      disarm();
    });
    assert.match(
      succeeded(await stack.up("--skip-preview")).output,
      /left 1 grant that appeared after the plan.*\n.*oncall@/,
    );
    assert.deepEqual(scene.members("viewer"), [user("ann"), user("oncall")]);
    assert.match(succeeded(await stack.preview()).output, /- roles\/viewer +user:oncall@/);
  });

  it("loses no update when eight stacks write different roles of one project at once", async function () {
    this.timeout(600_000);
    const roles = Array.from({ length: 8 }, (_, index) => `${PROJECT}/roles/team${index}`);
    for (const role of roles) scene.cloud.gcp.grant(PROJECT, role, user("bob"));
    const stacks = await Promise.all(
      roles.map((role) =>
        scene.stack(`new iam.gcp.Binding("team", { resource, role: "${role}", members: [user("ann")] });`),
      ),
    );
    // Every first write waits for the others, so that all eight hold the same etag.
    const waiting: (() => void)[] = [];
    scene.cloud.before(async ({ write }) => {
      if (!write || waiting.length >= roles.length) return;
      await new Promise<void>((resolve) => waiting.push(resolve) === roles.length && waiting.forEach((go) => go()));
    });

    for (const result of await Promise.all(stacks.map((stack) => stack.up("--skip-preview")))) succeeded(result);
    for (const role of roles) assert.deepEqual(scene.cloud.gcp.members(PROJECT, role), [user("ann")]);
    assert.ok(scene.cloud.writes.filter(({ status }) => status === 409).length >= 7);
  });
});
