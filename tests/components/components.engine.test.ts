import assert from "node:assert/strict";
import { join } from "node:path";

import { type RunningEmulator, startEmulator } from "../../emulator";
import { newStack, type Stack, succeeded } from "../support/stack";
import { startStockPlugins, type StockPlugins } from "../support/stock-plugins";

const IMPORTS = `const { AwsGroup, AwsRole, GcpProjectAccess, GcpServiceAccount } = require("pulumi-exact-iam/components");`;
const loaded = (sdk: string) => `Object.keys(require.cache).some((path) => path.includes("@pulumi/${sdk}"))`;
const [ANN, BOB] = ["user:ann@example.com", "user:bob@example.com"];

describe("components on the real engine", () => {
  let cloud: RunningEmulator, plugins: StockPlugins, stack: Stack;
  const writes = () =>
    cloud.writes.map(({ action, params }) => `${action} ${params.PolicyName ?? params.RoleName ?? ""}`);

  before(async () => {
    cloud = await startEmulator();
    plugins = await startStockPlugins(cloud);
  });
  after(async () => {
    plugins.close();
    await cloud.close();
  });

  describe("for AWS", () => {
    const program = (description: string) => `${IMPORTS}
      const { Policy } = require("@pulumi/aws/iam");
      const allow = (statement) => JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
      const policy = allow({ Action: "logs:*", Resource: "*" });
      const logs = new Policy("logs", { name: "logs", description: "${description}", policy });
      const assumeRolePolicy = allow({ Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } });
      const role = new AwsRole("app", { name: "app", assumeRolePolicy, inlinePolicies: { own: policy } });
      role.attach({ managedPolicyArns: [logs.arn] });
      new AwsGroup("ops", { name: "ops", members: [] }).addMembers(["ann"]).attach({ inlinePolicies: { own: policy } });
      // Stands for a cluster: it uses the role in an argument whose change replaces it.
      new Policy("cluster", { name: "cluster", description: role.arn, policy });
      if (${loaded("gcp")}) throw new Error("the other cloud's SDK was loaded");`;

    before(async () => {
      cloud.aws.putUser("ann");
      stack = (await newStack({ env: cloud.env, plugins })).program(program("first"));
    });

    it("create a role and a group under a saved plan, and what uses the role only after its policies", async () => {
      stack.env.PULUMI_EXPERIMENTAL = "true";
      const plan = join(stack.dir, "plan.json");
      assert.match(succeeded(await stack.preview("--save-plan", plan)).output, /role app in account \d+: new/);
      succeeded(await stack.up("--skip-preview", "--plan", plan));
      delete stack.env.PULUMI_EXPERIMENTAL;

      assert.deepEqual(cloud.aws.role("app").managedPolicyArns, ["arn:aws:iam::123456789012:policy/logs"]);
      assert.deepEqual(cloud.aws.group("ops").members, ["ann"]);
      const order = writes().filter((write) => /^(AttachRolePolicy|PutRolePolicy|CreatePolicy cluster)/.test(write));
      assert.deepEqual([order.length, order.at(-1)], [3, "CreatePolicy cluster"]);
    });

    it("do not pass the replacement of a policy on to what uses the role", async () => {
      cloud.clearRequests();
      succeeded(await stack.program(program("second")).up("--skip-preview"));
      const deleted = cloud.writes
        .filter(({ action }) => action === "DeletePolicy")
        .map(({ params }) => params.PolicyArn);
      assert.deepEqual(deleted, ["arn:aws:iam::123456789012:policy/logs"]);
      assert.deepEqual(cloud.aws.role("app").managedPolicyArns, deleted);
    });

    it("explain a role and a policy that wait for each other, and delete nothing", async () => {
      cloud.clearRequests();
      const cycle = `const key = new Policy("key", { description: role.arn, policy }); role.attach({ managedPolicyArns: [key.arn] });`;
      const { code, output } = await stack.program(program("second") + cycle).up("--skip-preview");
      assert.notEqual(code, 0);
      assert.match(output, /ended before AwsRole "app" could declare access.*nodes.role.arn/);
      assert.deepEqual(writes(), []);
    });

    it("delete a role that has strays, and what uses it before its policies", async () => {
      cloud.aws.attach("role/app", "stray");
      cloud.aws.putInlinePolicy("role/app", "debug");
      cloud.clearRequests();
      succeeded(await stack.destroy("--skip-preview"));
      assert.deepEqual([cloud.aws.list("role"), cloud.aws.list("group")], [[], []]);
      const first = cloud.writes.find(
        ({ params }) => params.RoleName === "app" || /cluster$/.test(String(params.PolicyArn)),
      );
      assert.equal(first?.action, "DeletePolicy");
    });
  });

  describe("for Google Cloud", () => {
    const PROD = "projects/example-prod";
    const APP = "app@example-prod.iam.gserviceaccount.com";
    const program = (middle = "") => `${IMPORTS}
      const prod = new GcpProjectAccess("prod", {
        project: "example-prod",
        noBasicRoles: true,
        byMember: { "${ANN}": ["roles/logging.viewer"] },
        auditLogs: { allServices: ["DATA_READ"] },
      });
      ${middle}
      prod.grant({ role: "roles/logging.viewer", members: [pulumi.secret("user:hidden@example.com")] });
      new GcpServiceAccount("app", { project: "example-prod", accountId: "app", users: ["${ANN}"] })
        .grant("logs", { resource: prod, role: "roles/logging.viewer" })
        .grant("files", { resource: "gs://example-files", role: "roles/storage.objectViewer" });
      if (${loaded("aws")}) throw new Error("the other cloud's SDK was loaded");`;

    before(async () => {
      const bindings = [
        { role: "roles/resourcemanager.projectIamAdmin", members: [cloud.gcp.defaultCaller] },
        { role: "roles/editor", members: [BOB] },
        { role: "roles/logging.viewer", members: [ANN, BOB] },
      ];
      cloud.gcp.putProject("example-prod", { bindings });
      cloud.gcp.putBucket("example-files");
      stack = (await newStack({ env: cloud.env, plugins })).program(program());
    });

    it("list every removal in the first preview, beside a secret and an unknown member", async () => {
      const { output } = succeeded(await stack.preview());
      assert.match(output, /- roles\/editor +user:bob@/);
      assert.match(output, /- roles\/logging.viewer +user:bob@/);
      assert.doesNotMatch(output, /- roles\/logging.viewer +user:ann@|hidden@/);
    });

    it("apply it all in one run", async () => {
      succeeded(await stack.up("--skip-preview"));
      const member = `serviceAccount:${APP}`;
      assert.deepEqual(cloud.gcp.members(PROD, "roles/logging.viewer").sort(), [
        member,
        ANN,
        "user:hidden@example.com",
      ]);
      assert.deepEqual(cloud.gcp.members(PROD, "roles/editor"), []);
      assert.deepEqual(cloud.gcp.policy(PROD).auditConfigs, [
        { service: "allServices", auditLogConfigs: [{ logType: "DATA_READ" }] },
      ]);
      assert.deepEqual(cloud.gcp.members(`${PROD}/serviceAccounts/${APP}`, "roles/iam.serviceAccountUser"), [ANN]);
      assert.deepEqual(cloud.gcp.members("gs://example-files", "roles/storage.objectViewer"), [member]);
    });

    it("remove nothing when the program fails between two teams' calls", async () => {
      cloud.clearRequests();
      // The timer keeps the failed program alive, as an open connection would. A short stack is quick to print.
      const failure = `setTimeout(() => {}, 2000); Error.stackTraceLimit = 1; throw new Error("a team's bug");`;
      const { code, output } = await stack.program(program(failure)).up("--skip-preview");
      assert.notEqual(code, 0);
      assert.match(output, /a team's bug/);
      assert.deepEqual(cloud.requests, []);
    });

    it("fail the preview for a call that comes too late", async () => {
      const late = `prod.urn.apply(() => prod.grant({ role: "roles/browser", members: ["${BOB}"] }));`;
      const { code, output } = await stack.program(program(late)).preview();
      assert.notEqual(code, 0);
      assert.match(output, /GcpProjectAccess "prod": grant\(\) came too late/);
    });

    it("create a project and its access in one run", async () => {
      const factory = (await newStack({ env: cloud.env, plugins })).program(`${IMPORTS}
        const project = new (require("@pulumi/gcp/organizations").Project)("new", { projectId: "example-new" });
        const byRole = { "roles/resourcemanager.projectIamAdmin": ["${cloud.gcp.defaultCaller}"] };
        new GcpProjectAccess("new", { project: "example-new", byRole, noBasicRoles: true }, { dependsOn: [project] });`);
      assert.match(succeeded(await factory.up()).output, /projects\/example-new: new/);
      assert.deepEqual(
        cloud.gcp.policy("projects/example-new").bindings.map(({ role }) => role),
        ["roles/resourcemanager.projectIamAdmin"],
      );
    });
  });
});
