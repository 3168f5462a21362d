import assert from "node:assert/strict";
import { succeeded } from "../support/stack";
import { arn, failed, useScene, user } from "./scene";

describe("guards", () => {
  const scene = useScene();

  it("fails the preview, names each way out, and still shows every plan", async () => {
    scene.cloud.gcp.putProject("example-dev");
    scene.cloud.aws.putRole("app", { managedPolicyArns: [arn("A"), arn("B")] });
    scene.cloud.aws.putRole("job", { managedPolicyArns: [arn("C")] });
    const stack = await scene.stack(
      `for (const name of ["ann", "bob"]) {
        const parent = new pulumi.ComponentResource("example:index:Team", name);
        new iam.gcp.Binding(name + "-viewers", { resource, role: "roles/viewer", members: [user(name)] }, { parent });
      }
      new iam.gcp.Policy("whole", { resource: "projects/example-dev", bindings: [{ role: "roles/owner", members: [CI] }] });
      new iam.gcp.Binding("part", { resource: "projects/example-dev", role: "roles/browser", members: [user("cy")] });
      new iam.gcp.Binding("owners", { resource, role: "roles/owner", members: [user("ann")] });
      new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [] });
      new iam.aws.RoleAccess("misspelt", { role: "app", managedPolicyARNs: [] });
      new iam.aws.RoleAccess("job", { role: "job", managedPolicyArns: [] });`,
      { config: { "exact-iam:maxRemovals": 1 } },
    );

    const output = failed(await stack.up());
    assert.match(
      output,
      /two owners on projects\/example-prod: .*"(ann|bob)-viewers" \(in example:index:Team\).*"(ann|bob)-viewers"/,
    );
    assert.match(output, /two owners on projects\/example-dev: gcp:Binding "part" .* gcp:Policy "whole" would remove/);
    assert.match(output, /lock-out: this would remove roles\/owner for serviceAccount:ci@.*allowLockout: true/);
    assert.match(output, /remove 2 grants from role app .* maxRemovals is 1\. .* set maxRemovals: 2/);
    assert.match(output, /managedPolicyARNs: aws:RoleAccess has no such argument/);
    assert.match(output, /role job in account 123456789012: removes 1\n.*policy\/C/);
    scene.assertNoWrite();
  });

  it("writes nothing for a blocked resource under --skip-preview", async () => {
    scene.cloud.aws.attach("role/app", arn("B"));
    const program = (limit: number) =>
      `new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [arn("A")], maxRemovals: ${limit} });`;
    const stack = await scene.stack(program(0));
    assert.match(failed(await stack.up("--skip-preview")), /maxRemovals is 0/);
    scene.assertNoWrite();

    succeeded(await stack.program(program(1)).up("--skip-preview"));
    assert.deepEqual(scene.attached(), [arn("A")]);
  });

  it("refuses a looked-up member that has changed, until the name is dropped from blockChanges", async () => {
    const program = (name: string, blocked: string) => `
      new iam.gcp.Member("lead", { resource, role: "roles/viewer", member: Promise.resolve(user("${name}")), blockChanges: [${blocked}] });`;
    const stack = await scene.stack(program("ann", `"member"`));
    succeeded(await stack.up("--skip-preview"));
    scene.cloud.clearRequests();

    stack.program(program("bob", `"member"`));
    for (const result of [await stack.preview(), await stack.up("--skip-preview")])
      assert.match(failed(result), /member would change from "user:ann@example.com" to "user:bob@example.com"/);
    scene.assertNoWrite();
    succeeded(await stack.program(program("bob", "")).up("--skip-preview"));
    assert.deepEqual(scene.members("viewer"), [user("bob")]);
  });

  it("suspects a second owner once a removed grant is back", async () => {
    scene.cloud.aws.attach("role/app", arn("B"));
    const stack = await scene.stack(`new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [arn("A")] });`);
    assert.doesNotMatch(succeeded(await stack.up("--skip-preview")).output, /back again/);
    succeeded(await stack.up("--skip-preview"));

    for (const name of ["B", "C"]) scene.cloud.aws.attach("role/app", arn(name));
    const { output } = succeeded(await stack.preview());
    assert.match(output, /policy\/B +removed before, and back again: if something else manages it, add it to keep/);
    assert.match(output, /policy\/C\n/);
  });

  it("says to drop the import option", async () => {
    const stack = await scene.stack(
      `new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [] }, { import: "app" });`,
    );
    assert.match(failed(await stack.preview()), /drop the import or id option/);
  });

  it("needs an explicit provider where the default ones are disabled", async () => {
    const program = (options: string) =>
      `new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [arn("A")] }, ${options});`;
    const stack = await scene.stack(program("{}"), {
      stock: true,
      config: { "pulumi:disable-default-providers": ["*"] },
    });
    assert.match(failed(await stack.preview()), /disables the default aws provider: pass an explicit one/);

    stack.program(
      program(`{ provider: new (require("@pulumi/aws/provider").Provider)("main", { region: "us-east-1" }) }`),
    );
    succeeded(await stack.up("--skip-preview"));
    assert.deepEqual(scene.attached(), [arn("A")]);
    succeeded(await stack.destroy("--skip-preview"));
    assert.deepEqual(scene.attached(), []);
  });
});
