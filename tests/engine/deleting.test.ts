import assert from "node:assert/strict";
import { succeeded } from "../support/stack";
import { arn, assertNoChange, CI, PROJECT, useScene, user } from "./scene";

describe("deleting and refreshing", () => {
  const scene = useScene();

  it("follows each default of onDelete, also after a refresh has seen a stranger's grant", async () => {
    const { aws, gcp } = scene.cloud;
    gcp.putProject("example-dev", { bindings: [{ role: "roles/owner", members: [CI] }] });
    aws.attach("role/app", arn("A"));
    const stack = await scene.stack(`
      new iam.gcp.Policy("dev", { resource: "projects/example-dev", bindings: [
        { role: "roles/owner", members: [CI] }, { role: "roles/viewer", members: [user("ann")] }] });
      new iam.gcp.Binding("viewers", { resource, role: "roles/viewer", members: [user("ann"), user("bob")] });
      new iam.gcp.Member("deployer", { resource, role: "roles/owner", member: CI });
      new iam.gcp.AuditConfig("audit", { resource, service: "allServices", auditLogConfigs: [{ logType: "DATA_READ" }] });
      new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [arn("A"), arn("B")] });
      new iam.aws.RolePolicy("logs", { role: "app", name: "logs", document: allow("logs:*") });`);
    succeeded(await stack.up("--skip-preview"));
    assertNoChange(await stack.refresh("--skip-preview"));
    scene.grant("viewer", "cy");
    aws.attach("role/app", arn("C"));
    scene.cloud.clearRequests();

    const refreshed = succeeded(await stack.refresh("--skip-preview"));
    assert.match(refreshed.output, /appeared: roles\/viewer for user:cy@example.com/);
    assert.match(refreshed.output, /appeared: managed policy \S+policy\/C/);
    assert.equal(refreshed.steps.update, 2);
    scene.assertNoWrite();

    const { output } = succeeded(await stack.destroy());
    assert.deepEqual(scene.members("viewer", "projects/example-dev"), [user("ann")]);
    assert.ok(!scene.cloud.writes.some(({ target }) => target.includes("example-dev")));
    assert.deepEqual(scene.members("viewer"), [user("cy")]);
    assert.deepEqual(scene.members("owner"), [CI]);
    assert.deepEqual(gcp.policy(PROJECT).auditConfigs, []);
    assert.deepEqual(scene.attached(), [arn("A"), arn("C")]);
    assert.deepEqual(aws.role("app").inlinePolicies, {});
    assert.match(output, /roles\/owner for serviceAccount:ci@\S+: lock-out/);
    assert.match(output, /policy\/A: it was there before this resource/);
    assert.match(output, /user:ann@example.com: onDelete is "retain"/);
  });

  it("lets go of a target that is gone", async () => {
    const { aws, gcp } = scene.cloud;
    aws.putRole("job");
    gcp.putBucket("example-data", { project: "example-prod" });
    gcp.putBucket("example-logs", { project: "example-prod" });
    const stack = await scene.stack(`
      for (const role of ["app", "job"]) new iam.aws.RoleAccess(role, { role, managedPolicyArns: [arn("A")] });
      for (const name of ["example-data", "example-logs"])
        new iam.gcp.Member(name, { resource: "gs://" + name, role: "roles/storage.objectViewer", member: user("ann") });`);
    succeeded(await stack.up("--skip-preview"));

    aws.delete("role/app");
    gcp.delete("gs://example-data");
    assert.equal(succeeded(await stack.refresh("--skip-preview")).steps.delete, 2);
    aws.delete("role/job");
    gcp.delete("gs://example-logs");
    const { output } = succeeded(await stack.destroy("--skip-preview"));
    assert.match(output, /role job in account \d+ is gone, so there is nothing to revoke/);
    assert.match(output, /example-logs is gone, so there is nothing to revoke/);
  });

  it("revokes on a destroy that runs the program", async function () {
    const stack = await scene.stack(`new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [arn("A")] });`);
    if (!(await stack.pulumi("destroy", "--help")).output.includes("--run-program")) this.skip();
    succeeded(await stack.up("--skip-preview"));
    scene.cloud.aws.attach("role/app", arn("B"));
    scene.cloud.clearRequests();

    assert.match(succeeded(await stack.refresh("--run-program")).output, /appeared: managed policy \S+policy\/B/);
    scene.assertNoWrite();
    const { output } = succeeded(await stack.destroy("--run-program"));
    assert.doesNotMatch(output, /policy\/B$/m);
    assert.deepEqual(scene.attached(), [arn("B")]);
  });

  it("repairs drift after a refresh, and under up --refresh", async () => {
    const stack = await scene.stack(`new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: [arn("A")] });`);
    succeeded(await stack.up("--skip-preview"));
    scene.cloud.aws.attach("role/app", arn("B"));
    succeeded(await stack.refresh("--skip-preview"));
    scene.cloud.aws.attach("role/app", arn("C"));

    succeeded(await stack.up("--skip-preview", "--refresh"));
    assert.deepEqual(scene.attached(), [arn("A")]);
    assertNoChange(await stack.preview("--refresh"));
  });
});
