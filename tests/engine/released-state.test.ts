// Each file in `states/` is an export that a release wrote, and must open for ever. When the format changes, add a file
// with RECORD_STATE=its-name.json, and leave the others as they are.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { resourceTypes, tokenOf } from "../../provider/resource-types";
import { succeeded } from "../support/stack";
import { arn, assertNoChange, CI, PROJECT, useScene, user } from "./scene";

const STATES = join(__dirname, "states");
const program = (viewer: string) => `
  const provider = new (require("@pulumi/aws/provider").Provider)("other", {
    region: "us-east-1", assumeRoles: [{ roleArn: "arn:aws:iam::222222222222:role/deploy" }] });
  new iam.aws.RoleAccess("role", { role: "app", managedPolicyArns: [arn("A"), arn("B")], permissionsBoundary: arn("C") });
  new iam.aws.RolePolicy("policy", { role: "app", name: "logs", document: pulumi.secret(allow("logs:*")) }, { provider });
  new iam.aws.UserAccess("user", { user: "ann", groups: ["ops"], inlinePolicies: { queue: allow("sqs:*") } });
  new iam.aws.GroupAccess("group", { group: "ops", members: ["ann"], keep: [{ member: "bot-*" }] });
  new iam.gcp.Policy("policy", { resource: "projects/example-dev", bindings: [{ role: "roles/owner", members: [CI] }] });
  new iam.gcp.Binding("binding", { resource, role: "roles/viewer", members: [user("${viewer}")] });
  new iam.gcp.Member("member", { resource, role: "roles/browser", member: user("bob"), condition: { title: "t", expression: "true" } });
  new iam.gcp.AuditConfig("audit", { resource, service: "allServices", auditLogConfigs: [{ logType: "DATA_READ" }] });`;

describe("released state", () => {
  const scene = useScene();
  const other = () => scene.cloud.awsAccount("222222222222");

  beforeEach("bring the cloud to what the state describes", async () => {
    const { aws, gcp } = scene.cloud;
    aws.attach("role/app", arn("A"));
    aws.putUser("ann");
    aws.putGroup("ops");
    for (const name of ["deploy", "app"]) other().putRole(name);
    gcp.putProject("example-dev", { number: "222222222222" });
    const current = await scene.stack(program("ann"), { stock: true });
    succeeded(await current.up("--skip-preview"));
    if (!process.env.RECORD_STATE) return;
    const withoutPaths = (key: string, value: unknown) =>
      /^(sourcePosition|stackTrace)$/.test(key) ? undefined : value;
    const state = JSON.stringify(await current.exportState("--show-secrets"), withoutPaths, 2);
    writeFileSync(join(STATES, process.env.RECORD_STATE), state);
  });

  for (const file of readdirSync(STATES)) {
    it(`${file} refreshes, updates and is destroyed`, async () => {
      const stack = await scene.stack(program("ann"), { stock: true });
      succeeded(await stack.pulumi("stack", "import", "--file", join(STATES, file)));
      const types = (await stack.exportState()).deployment.resources.map(({ type }) => type);
      for (const type of Object.keys(resourceTypes)) assert.ok(types.includes(tokenOf(type as any)), type);

      assertNoChange(await stack.refresh("--skip-preview"));
      assertNoChange(await stack.preview());
      assert.equal(succeeded(await stack.program(program("cy")).up("--skip-preview")).steps.update, 1);
      assert.deepEqual(scene.members("viewer"), [user("cy")]);

      succeeded(await stack.destroy("--skip-preview"));
      const { aws, gcp } = scene.cloud;
      assert.deepEqual([scene.attached(), aws.role("app").permissionsBoundary], [[arn("A")], undefined]);
      assert.deepEqual([other().role("app").inlinePolicies, aws.user("ann").inlinePolicies], [{}, {}]);
      const { bindings, auditConfigs } = gcp.policy(PROJECT);
      assert.deepEqual([bindings, auditConfigs], [[{ role: "roles/owner", members: [CI] }], []]);
      assert.deepEqual(scene.members("owner", "projects/example-dev"), [CI]);
    });
  }
});
