import assert from "node:assert/strict";
import { succeeded } from "../support/stack";
import { arn, assertNoChange, PROJECT, useScene, user } from "./scene";

describe("moving access", () => {
  const scene = useScene();

  it("writes nothing for a rename, a new parent, a move between resources or another spelling", async () => {
    const stack = await scene.stack(`
      new iam.gcp.Binding("viewers", { resource, role: "roles/viewer", members: [user("ann"), user("bob")] });
      new iam.gcp.Binding("browsers", { resource, role: "roles/browser", members: [user("ann")] });
      new iam.gcp.Member("cy", { resource, role: "roles/editor", member: user("cy") });
      new iam.gcp.Binding("spelt", { resource, role: "roles/run.invoker", members: [user("ann")] });
      new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [arn("A"), arn("B")] });
      new iam.aws.RolePolicy("logs", { role: "app", name: "logs", document: allow("logs:*") });`);
    succeeded(await stack.up("--skip-preview"));
    scene.cloud.clearRequests();

    stack.program(`
      const parent = new pulumi.ComponentResource("example:index:Team", "team");
      new iam.gcp.Binding("renamed", { resource, role: "roles/viewer", members: [user("bob"), user("ann")] });
      new iam.gcp.Binding("browsers", { resource, role: "roles/browser", members: [user("ann")] }, { parent });
      new iam.gcp.Binding("editors", { resource, role: "roles/editor", members: [user("cy")] });
      new iam.gcp.Binding("spelt", { resource: "projects/111111111111", role: "roles/run.invoker", members: [user("Ann")] });
      new iam.aws.RoleAccess("app", {
        role: "arn:aws:iam::123456789012:role/app",
        managedPolicyArns: [arn("B"), arn("A")],
        inlinePolicies: { logs: allow("logs:*") },
      }, { parent });`);
    const { steps, output } = succeeded(await stack.up("--skip-preview"));
    assert.deepEqual([steps.delete, steps.replace], [5, undefined]);
    assert.match(output, /roles\/viewer for user:ann@example.com: the stack still declares it/);
    scene.assertNoWrite();
    assertNoChange(await stack.preview());
  });

  it("keeps what it added and what it adopted apart across an alias", async () => {
    scene.cloud.aws.attach("role/app", arn("A"));
    const program = (name: string, options = "{}") =>
      `new iam.aws.RoleAccess("${name}", { role: "app", managedPolicyArns: [arn("A"), arn("B")] }, ${options});`;
    const stack = await scene.stack(program("old"));
    succeeded(await stack.up("--skip-preview"));

    assertNoChange(await stack.program(program("new", `{ aliases: [{ name: "old" }] }`)).up("--skip-preview"));
    assert.match(succeeded(await stack.destroy("--skip-preview")).output, /- managed policy +\S+policy\/B/);
    assert.deepEqual(scene.attached(), [arn("A")]);
  });

  it("replaces on a new target, shows what the old one loses, and grants before it revokes", async () => {
    scene.cloud.aws.putRole("job", { managedPolicyArns: [arn("C")] });
    const program = (role: string, member: string) => `
      new iam.aws.RoleAccess("access", { role: "${role}", managedPolicyArns: [arn("A")] });
      new iam.gcp.Member("on-call", { resource, role: "roles/viewer", member: user("${member}") });`;
    const stack = await scene.stack(program("app", "ann"));
    succeeded(await stack.up("--skip-preview"));

    const { steps, output } = succeeded(await stack.program(program("job", "bob")).preview());
    assert.equal(steps.replace, 2);
    assert.match(output, /- managed policy +\S+policy\/A +on role app in account 123456789012, goes last/);
    assert.match(output, /- managed policy +\S+policy\/C/);
    assert.match(output, /- roles\/viewer +user:ann@example.com/);

    scene.cloud.after(() => assert.notDeepEqual(scene.members("viewer"), []));
    succeeded(await stack.up("--skip-preview"));
    assert.deepEqual([scene.attached("app"), scene.attached("job")], [[], [arn("A")]]);
    assert.deepEqual(scene.members("viewer"), [user("bob")]);
  });

  it("keeps what stays declared when the replacement is deleted first", async () => {
    const program = (extra: string) => `
      const options = { deleteBeforeReplace: true };
      new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [arn("A"), arn("${extra}")] }, options);
      new iam.gcp.Binding("viewers", { resource, role: "roles/viewer", members: [user("ann"), user("${extra.toLowerCase()}")] }, options);`;
    const stack = await scene.stack(program("B"));
    succeeded(await stack.up("--skip-preview"));

    scene.cloud.after(() =>
      assert.ok(scene.attached().includes(arn("A")) && scene.members("viewer").includes(user("ann"))),
    );
    assert.equal(
      succeeded(
        await stack.program(program("C")).up("--skip-preview", "--replace", "**::app", "--replace", "**::viewers"),
      ).steps.replace,
      2,
    );
    assert.deepEqual(scene.attached(), [arn("A"), arn("C")]);
    assert.deepEqual(scene.members("viewer"), [user("ann"), user("c")]);
  });

  it("hands a role to another stack, and takes back a retained policy, with no write", async () => {
    const policy = (options: string) =>
      `new iam.aws.RolePolicy("logs", { role: "app", name: "logs", document: allow("logs:*") }, ${options});`;
    const access = (more: string) =>
      `new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [arn("A")], ${more} });`;
    const first = await scene.stack(policy("{ retainOnDelete: true }") + access(""));
    succeeded(await first.up("--skip-preview"));
    scene.cloud.clearRequests();

    succeeded(await first.program(access(`onDelete: "retain"`)).up("--skip-preview"));
    assert.match(succeeded(await first.program(policy("{}")).up("--skip-preview")).output, /onDelete is "retain"/);
    const second = await scene.stack(access(""));
    assert.match(succeeded(await second.up("--skip-preview")).output, /adopts 1 grant;/);
    scene.assertNoWrite();
    assert.deepEqual(scene.attached(), [arn("A")]);
    assert.deepEqual(Object.keys(scene.cloud.aws.role("app").inlinePolicies), ["logs"]);
  });

  it("touches only the targeted resource under --target", async () => {
    const program = (member: string) =>
      ["viewer", "browser"]
        .map(
          (role) =>
            `new iam.gcp.Binding("${role}", { resource, role: "roles/${role}", members: [user("${member}")] });`,
        )
        .join("\n");
    const stack = await scene.stack(program("ann"));
    succeeded(await stack.up("--skip-preview"));

    succeeded(await stack.program(program("bob")).up("--skip-preview", "--target", "**::viewer"));
    assert.deepEqual([scene.members("viewer"), scene.members("browser")], [[user("bob")], [user("ann")]]);
    succeeded(await stack.up("--skip-preview"));
    assert.deepEqual(scene.members("browser"), [user("bob")]);
  });

  it("writes nothing for a rename under --target when both names are targeted", async () => {
    const member = (name: string) =>
      `new iam.gcp.Member("${name}", { resource, role: "roles/viewer", member: user("ann") });`;
    const stack = await scene.stack(member("old"));
    succeeded(await stack.up("--skip-preview"));
    scene.cloud.clearRequests();

    const { steps } = succeeded(
      await stack.program(member("new")).up("--skip-preview", "-t", "**::old", "-t", "**::new"),
    );
    assert.deepEqual([steps.create, steps.delete], [1, 1]);
    scene.assertNoWrite();
  });

  it("enforces the stored declaration under ignoreChanges, and replays no old plan", async () => {
    scene.grant("viewer", "bob");
    const program = (member: string) =>
      `new iam.gcp.Binding("viewers", { resource, role: "roles/viewer", members: [user("${member}")] }, { ignoreChanges: ["*"] });`;
    const stack = await scene.stack(program("ann"));
    succeeded(await stack.up("--skip-preview"));
    scene.grant("viewer", "cy");

    const { output } = succeeded(await stack.program(program("dan")).up("--skip-preview"));
    assert.match(output, new RegExp(`${PROJECT}: removes 1\\n.*user:cy@`));
    assert.deepEqual(scene.members("viewer"), [user("ann")]);
  });
});
