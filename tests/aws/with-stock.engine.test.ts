// Our resources beside those of @pulumi/aws, which a stand-in plugin serves.
import assert from "node:assert/strict";

import { startEmulator, type RunningEmulator } from "../../emulator";
import { newStack, succeeded, type Stack } from "../support/stack";
import { startStockPlugins } from "../support/stock-plugins";
import { A, allow, arnOf, B, C, OTHER_ACCOUNT, policy, writesOf } from "./support";

const READ_ONLY = "arn:aws:iam::aws:policy/ReadOnlyAccess";
const trust = policy({ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } });
// Loading all of @pulumi/aws takes seconds.
const PRELUDE = `
  const stock = (file, ...args) => new (Object.values(require("@pulumi/aws/" + file))[0])(...args);
  const logs = ${JSON.stringify(JSON.stringify(policy(allow("logs:*"))))};
  const assumeRolePolicy = ${JSON.stringify(JSON.stringify(trust))};`;

describe("AWS access beside the stock provider", () => {
  let cloud: RunningEmulator, plugins: Awaited<ReturnType<typeof startStockPlugins>>, stack: Stack;
  beforeEach(async () => {
    cloud = await startEmulator();
    plugins = await startStockPlugins(cloud);
    stack = await newStack({ env: cloud.env, plugins });
  });
  afterEach(async () => {
    plugins.close();
    await cloud.close();
  });
  const up = async (body: string) => succeeded(await stack.program(PRELUDE + body).up("--skip-preview"));
  const destroy = async () => succeeded(await stack.destroy("--skip-preview"));

  it("acts in the explicit provider's account through preview, up, refresh and destroy", async () => {
    const other = cloud.awsAccount(OTHER_ACCOUNT);
    const stray = (name: string) => arnOf(name, OTHER_ACCOUNT);
    other.putRole("deploy");
    for (const name of ["app", "child"]) other.putRole(name, { managedPolicyArns: [stray("theirs")] });
    const untouched = ["app", "child"].map((name) => cloud.aws.putRole(name, { managedPolicyArns: [A, READ_ONLY] }));
    cloud.aws.putRole("ambient", { managedPolicyArns: [B] });
    const body = `
      const assumeRoles = [{ roleArn: "arn:aws:iam::${OTHER_ACCOUNT}:role/deploy" }];
      const provider = stock("provider", "other", { assumeRoles, allowedAccountIds: ["${OTHER_ACCOUNT}"] });
      const parent = new pulumi.ComponentResource("test:index:Team", "team", {}, { providers: [provider] });
      const managedPolicyArns = ["${READ_ONLY}"];
      new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns }, { provider });
      new iam.aws.RoleAccess("child", { role: "child", managedPolicyArns }, { parent });
      new iam.aws.RoleAccess("ambient", { role: "ambient", managedPolicyArns });`;
    const theirs = () => ["app", "child"].map((name) => other.role(name).managedPolicyArns);

    const { output } = succeeded(await stack.program(PRELUDE + body).preview());
    assert.match(output, /role app in account 222222222222: removes 1, adds 1/);
    assert.match(output, /role child in account 222222222222: removes 1, adds 1/);
    assert.match(output, /role ambient in account 123456789012: removes 1, adds 1/);

    await up(body);
    assert.deepEqual(theirs(), [[READ_ONLY], [READ_ONLY]]);

    other.attach("role/app", stray("late"));
    const refresh = succeeded(await stack.refresh("--skip-preview"));
    assert.match(
      refresh.output,
      /role app in account 222222222222: changed in the cloud\s+\* appeared: .*policy\/late/,
    );

    await destroy();
    assert.deepEqual([...theirs(), cloud.aws.role("ambient").managedPolicyArns], [[stray("late")], [], []]);
    assert.deepEqual([cloud.aws.role("app"), cloud.aws.role("child")], untouched);
  });

  it("creates principals, policies and their access in one run, replaces the policies, and destroys it all", async () => {
    // The stock provider replaces a policy by creating first if it chose the name, and otherwise by deleting first.
    const body = (version: number) => `
      const role = stock("iam/role", "app", { name: "app", assumeRolePolicy });
      const a = stock("iam/policy", "a", { description: "${version}", policy: logs });
      const b = stock("iam/policy", "b", { name: "B", description: "${version}", policy: logs });
      const [user, group] = [stock("iam/user", "ann", { name: "ann" }), stock("iam/group", "ops", { name: "ops" })];
      new iam.aws.RoleAccess("app", { role: role.name, managedPolicyArns: [a.arn, b.arn, "${READ_ONLY}"], inlinePolicies: { logs } });
      new iam.aws.UserAccess("ann", { user: user.name, permissionsBoundary: a.arn });
      new iam.aws.GroupAccess("ops", { group: group.name, members: [user.name], managedPolicyArns: [a.arn] });`;
    const preview = succeeded(await stack.program(PRELUDE + body(1)).preview());
    assert.match(preview.output, /role app in account 123456789012: new: whatever is not declared will be removed/);
    await up(body(1));
    const boundary = () => cloud.aws.user("ann").permissionsBoundary!;
    const first = boundary();
    assert.deepEqual(cloud.aws.role("app").managedPolicyArns, [B, first, READ_ONLY]);

    cloud.clearRequests();
    await up(body(2));
    const second = boundary();
    assert.deepEqual(cloud.aws.role("app").managedPolicyArns, [B, second, READ_ONLY]);
    assert.deepEqual([cloud.aws.hasPolicy(first), cloud.aws.group("ops").managedPolicyArns], [false, [second]]);
    assert.doesNotMatch(writesOf(cloud).join(), /ReadOnlyAccess|logs|DeleteUserPermissionsBoundary/);

    await destroy();
    assert.deepEqual([cloud.aws.list("role"), cloud.aws.list("group"), cloud.aws.list("user")], [[], [], ["ci"]]);
    assert.ok(!cloud.aws.hasPolicy(second) && !cloud.aws.hasPolicy("B"));
  });

  it("takes over from stock attachments by the documented recipe, with no write", async () => {
    cloud.aws.putPolicy(C);
    const shared = `
      const role = stock("iam/role", "app", { name: "app", assumeRolePolicy });
      const a = stock("iam/policy", "a", { name: "A", policy: logs });`;
    const attachments = (options: string) => `${shared}
      stock("iam/rolePolicyAttachment", "a", { role: role.name, policyArn: a.arn }, ${options});
      stock("iam/rolePolicyAttachment", "c", { role: role.name, policyArn: "${C}" }, ${options});
      stock("iam/rolePolicy", "logs", { role: role.name, name: "logs", policy: logs }, ${options});`;
    await up(attachments("{}"));
    const before = cloud.aws.role("app");
    assert.deepEqual(before.managedPolicyArns, [A, C]);
    cloud.clearRequests();

    await up(attachments("{ retainOnDelete: true }"));
    const { output, steps } = await up(`${shared}
      const lists = { managedPolicyArns: [a.arn, "${C}"], inlinePolicies: { logs } };
      new iam.aws.RoleAccess("app", { role: role.name, ...lists, onDelete: "revoke" });`);
    assert.match(output, /adopts 3/);
    assert.deepEqual([steps.delete, cloud.writes, cloud.aws.role("app")], [3, [], before]);

    await destroy();
    assert.deepEqual(cloud.aws.list("role"), []);
  });
});
