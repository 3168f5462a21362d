import assert from "node:assert/strict";
import { type Stack, succeeded } from "../support/stack";
import { allow, arn, assertNoChange, CI, failed, PROJECT, useScene, user } from "./scene";

const env = { PULUMI_EXPERIMENTAL: "true" };
const save = async (stack: Stack) => succeeded(await stack.preview("--save-plan", "plan.json")).output;
const apply = (stack: Stack) => stack.up("--skip-preview", "--plan", "plan.json");
const agent = (number: string, domain: string) => `serviceAccount:service-${number}@${domain}.iam.gserviceaccount.com`;

describe("a saved plan", () => {
  const scene = useScene();

  it("passes with a value that was unknown, an API enabled on the way and a kept grant that appeared", async () => {
    const { gcp, aws } = scene.cloud;
    scene.grant("viewer", "ann");
    gcp.grant(PROJECT, "roles/compute.serviceAgent", agent("111111111111", "compute-system"));
    aws.attach("role/app", arn("B"));
    const stack = await scene.stack(
      `const account = new (require("@pulumi/gcp/serviceaccount").Account)("app", { project: "example-prod", accountId: "example-app" });
      const api = new (require("@pulumi/gcp/projects").Service)("run", { project: "example-prod", service: "run.googleapis.com" });
      new iam.gcp.Policy("prod", {
        resource,
        bindings: [{ role: "roles/owner", members: [CI] }, { role: "roles/viewer", members: [account.member] }],
        keep: [{ role: "roles/browser" }],
      }, { dependsOn: api });
      const policy = new (require("@pulumi/aws/iam").Policy)("new", { name: "new", policy: JSON.stringify(allow("s3:*")) });
      new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [policy.arn] });`,
      { env, stock: true },
    );
    const output = await save(stack);
    assert.match(output, /- roles\/viewer +user:ann@example.com/);
    assert.match(output, /- managed policy +\S+policy\/B/);
    scene.grant("browser", "bob");

    succeeded(await apply(stack));
    assert.deepEqual(scene.members("viewer"), ["serviceAccount:example-app@example-prod.iam.gserviceaccount.com"]);
    assert.deepEqual(scene.members("browser"), [user("bob")]);
    assert.deepEqual(scene.members("run.serviceAgent"), [agent("111111111111", "serverless-robot-prod")]);
    assert.deepEqual(scene.attached(), [arn("new")]);
    assert.ok(!scene.cloud.requests.some(({ body, url }) => (body + url).includes("04da6b54")));
    assertNoChange(await stack.preview());
  });

  it("stops at a grant that nobody saw, whether it planned a create, an update or nothing", async () => {
    const program = (member: string) =>
      `new iam.gcp.Binding("viewers", { resource, role: "roles/viewer", members: [user("${member}")] });`;
    const stack = await scene.stack("", { env });
    for (const member of ["ann", "bob", "bob"]) {
      await save(stack.program(program(member)));
      scene.grant("viewer", "oncall");
      scene.cloud.clearRequests();
      assert.match(failed(await apply(stack)), /user:oncall@example.com/);
      scene.assertNoWrite();

      scene.cloud.gcp.revoke(PROJECT, "roles/viewer", user("oncall"));
      succeeded(await apply(stack));
      assert.deepEqual(scene.members("viewer"), [user(member)]);
    }
  });

  for (const next of ["ann", "bob"]) {
    it(`stops at a grant that comes back as the stored plan has it, with ${next} declared next`, async () => {
      const program = (...names: string[]) =>
        `new iam.gcp.Binding("viewers", { resource, role: "roles/viewer", members: ${JSON.stringify(names.map(user))} });`;
      scene.grant("viewer", "ann");
      scene.grant("viewer", "oncall");
      const stack = await scene.stack(program("ann"), { env });
      succeeded(await stack.up("--skip-preview"));

      await save(stack.program(program("ann", next)));
      scene.grant("viewer", "oncall");
      scene.cloud.clearRequests();
      assert.match(failed(await apply(stack)), /user:oncall@example.com/);
      scene.assertNoWrite();
    });
  }

  it("stops at an unseen removal beside an unknown value, and at an inline policy that was edited", async () => {
    scene.cloud.aws.putRole("job", { inlinePolicies: { debug: allow("s3:Get*") } });
    const stack = await scene.stack(
      `const policy = new (require("@pulumi/aws/iam").Policy)("new", { name: "new", policy: JSON.stringify(allow("s3:*")) });
      new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [policy.arn] });`,
      { env, stock: true },
    );
    await save(stack);
    scene.cloud.aws.attach("role/app", arn("B"));
    assert.match(failed(await apply(stack)), /policy\/B/);
    assert.deepEqual(scene.attached(), [arn("B")]);

    const other = await scene.stack(`new iam.aws.RoleAccess("job", { role: "job", inlinePolicies: {} });`, { env });
    await save(other);
    scene.cloud.aws.putInlinePolicy("role/job", "debug", allow("s3:*"));
    assert.match(failed(await apply(other)), /debug/);
    assert.deepEqual(Object.keys(scene.cloud.aws.role("job").inlinePolicies), ["debug"]);
  });

  it("creates a project, enables an API and sets its policy in one run", async () => {
    const stack = await scene.stack(
      `const project = new (require("@pulumi/gcp/organizations").Project)("new", { projectId: "example-new" });
      const api = new (require("@pulumi/gcp/projects").Service)("run", { project: project.projectId, service: "run.googleapis.com" });
      new iam.gcp.Policy("new", {
        resource: project,
        bindings: [{ role: "roles/resourcemanager.projectIamAdmin", members: [CI] }, { role: "roles/owner", members: ["group:ops@example.com"] }],
      }, { dependsOn: api });`,
      { env, stock: true },
    );
    assert.match(await save(stack), /projects\/example-new: new: whatever is not declared will be removed/);
    succeeded(await apply(stack));
    assert.deepEqual(scene.members("owner", "projects/example-new"), ["group:ops@example.com"]);
    assert.equal(scene.members("run.serviceAgent", "projects/example-new").length, 1);
    assertNoChange(await stack.preview());
  });

  it("lets a target whose name was unknown gain access, but lose none", async () => {
    const stack = await scene.stack(
      `const policy = new (require("@pulumi/aws/iam").Policy)("new", { name: "new", policy: JSON.stringify(allow("s3:*")) });
      new iam.aws.RoleAccess("app", { role: policy.arn.apply(() => "app"), managedPolicyArns: [arn("A")] });
      new iam.aws.RoleAccess("job", { role: policy.arn.apply(() => "job"), managedPolicyArns: [arn("A")] });`,
      { env, stock: true },
    );
    scene.cloud.aws.putRole("job", { managedPolicyArns: [arn("B")] });
    assert.match(await save(stack), /not known yet, so its removals cannot be listed/);
    assert.match(failed(await apply(stack)), /policy\/B/);
    assert.deepEqual(scene.attached("job"), [arn("B")]);

    const clean = await scene.stack(
      `const policy = new (require("@pulumi/aws/iam").Policy)("other", { name: "other", policy: JSON.stringify(allow("s3:*")) });
      new iam.aws.RoleAccess("app", { role: policy.arn.apply(() => "app"), managedPolicyArns: [arn("A"), arn("C")] });`,
      { env, stock: true },
    );
    await save(clean);
    succeeded(await apply(clean));
    assert.deepEqual(scene.attached(), [arn("A"), arn("C")]);
  });

  it("guards the deployer in a read-only preview, and survives the change of identity", async () => {
    scene.cloud.gcp.grant(PROJECT, "roles/owner", user("ann"));
    scene.grant("viewer", "bob");
    const owners = (members: string) =>
      `new iam.gcp.Binding("owners", { resource, role: "roles/owner", members: [${members}] });`;
    const stack = await scene.stack(owners(`user("ann")`), {
      env: { ...env, GOOGLE_OAUTH_ACCESS_TOKEN: scene.cloud.gcp.tokenFor("reader@example-ci.iam.gserviceaccount.com") },
      config: { "exact-iam:deployers": [CI] },
    });
    assert.match(failed(await stack.preview()), /lock-out: this would remove roles\/owner for serviceAccount:ci@/);

    await save(stack.program(owners("CI")));
    Object.assign(stack.env, scene.cloud.env);
    succeeded(await apply(stack));
    assert.deepEqual(scene.members("owner"), [CI]);
  });
});
