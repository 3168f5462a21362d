// Cases that moto can judge as well as the emulator can. They seed and read back through the SDK alone.
import assert from "node:assert/strict";
import { IAM } from "@aws-sdk/client-iam";

import { UNKNOWN } from "../../provider/unknown";
import { InProcessStack, type Program } from "../support/in-process";
import { A, ACCOUNT, allow, B, C, group, numbered, OTHER_ACCOUNT, passed, policy, role, rolePolicy } from "./support";
import { rowsOf, user } from "./support";

const logs = policy(allow("logs:PutLogEvents", "logs:CreateLogStream"));
const trust = JSON.stringify(policy({ Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS: "*" } }));

export function clientCases(environment: () => Record<string, string>) {
  let iam: IAM, stack: InProcessStack, name: string;
  let count = 0;

  const attach = (PolicyArn: string, RoleName = name) => iam.attachRolePolicy({ RoleName, PolicyArn });
  const put = (PolicyName: string, document: object) =>
    iam.putRolePolicy({ RoleName: name, PolicyName, PolicyDocument: JSON.stringify(document) });
  const createRole = (RoleName: string) => iam.createRole({ RoleName, AssumeRolePolicyDocument: trust });
  const attached = async (RoleName = name) =>
    (await iam.listAttachedRolePolicies({ RoleName })).AttachedPolicies!.map(({ PolicyArn }) => PolicyArn).sort();
  const inlineNames = async () => (await iam.listRolePolicies({ RoleName: name })).PolicyNames;
  const documentOf = async (PolicyName: string) =>
    JSON.parse(decodeURIComponent((await iam.getRolePolicy({ RoleName: name, PolicyName })).PolicyDocument!));

  /** Previews, updates, and checks that the next preview is empty. Gives the first plans. */
  async function converge(program: Program) {
    const { plans } = passed(await stack.preview(program));
    passed(await stack.up(program));
    assert.deepEqual(passed(await stack.preview(program)).steps, {});
    return plans;
  }

  before(async () => {
    const { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY } = environment();
    iam = new IAM({
      endpoint,
      region: "us-east-1",
      credentials: { accessKeyId, secretAccessKey: AWS_SECRET_ACCESS_KEY },
    });
    for (const PolicyName of ["A", "B", "C"])
      await iam.createPolicy({ PolicyName, PolicyDocument: JSON.stringify(logs) });
  });
  beforeEach(async () => {
    stack = new InProcessStack({ env: environment() });
    await createRole((name = `app${count++}`));
  });

  const drift: [string, object, () => Promise<unknown>, string[]][] = [
    [
      "a detached policy",
      { managedPolicyArns: [A] },
      () => iam.detachRolePolicy({ RoleName: name, PolicyArn: A }),
      ["add A"],
    ],
    ["an attached policy", { managedPolicyArns: [A] }, () => attach(B), ["remove B"]],
    [
      "a deleted inline policy",
      { inlinePolicies: { logs } },
      () => iam.deleteRolePolicy({ RoleName: name, PolicyName: "logs" }),
      ["add logs"],
    ],
    ["an edited inline policy", { inlinePolicies: { logs } }, () => put("logs", policy(allow("*"))), ["replace logs"]],
    ["an added inline policy", { inlinePolicies: { logs } }, () => put("debug", logs), ["remove debug"]],
    ["nothing in an omitted list", { inlinePolicies: {} }, () => attach(B), []],
    ["anything in an empty list", { managedPolicyArns: [] }, () => attach(B), ["remove B"]],
    [
      "a swapped boundary",
      { permissionsBoundary: A },
      () => iam.putRolePermissionsBoundary({ RoleName: name, PermissionsBoundary: B }),
      ["replace A"],
    ],
    [
      "an added boundary",
      { permissionsBoundary: false },
      () => iam.putRolePermissionsBoundary({ RoleName: name, PermissionsBoundary: B }),
      ["remove B"],
    ],
  ];
  for (const [what, declared, meddle, rows] of drift) {
    it(`shows and repairs ${what}`, async () => {
      const program = { app: role(name, declared) };
      passed(await stack.up(program));
      await meddle();
      assert.deepEqual(rowsOf((await converge(program)).app), rows);
    });
  }

  it("takes policies from one role, and leaves another that shares them", async () => {
    await createRole("second");
    await Promise.all([attach(A), attach(B), attach(A, "second")]);
    const { app } = await converge({ app: role(name, { managedPolicyArns: [C] }) });
    assert.deepEqual(
      [app.target, ...rowsOf(app)],
      [`role ${name} in account ${ACCOUNT}`, "remove A", "remove B", "add C"],
    );
    assert.deepEqual([await attached(), await attached("second")], [[C], [A]]);
  });

  it("adopts an inline policy that is only laid out differently", async () => {
    const Statement = { Resource: ["*"], Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Effect: "Allow" };
    await put("logs", { Version: logs.Version, Statement });
    assert.deepEqual((await converge({ app: role(name, { inlinePolicies: { logs } }) })).app.rows, []);
    assert.deepEqual((await documentOf("logs")).Statement, Statement);
  });

  it("lists a stray while a declared policy is not known yet", async () => {
    await attach(A);
    const { plans } = passed(await stack.preview({ app: role(name, { managedPolicyArns: [UNKNOWN] }) }));
    assert.deepEqual(rowsOf(plans.app), ["remove A"]);
  });

  it("carries awkward characters there and back", async () => {
    const odd = policy({ ...allow("s3:GetObject"), Resource: "arn:aws:s3:::a+b %20 100% é&<${aws:username}>" });
    await converge({ odd: rolePolicy(name, "odd", odd) });
    assert.deepEqual(await documentOf("odd"), odd);
  });

  it("lets a RolePolicy live beside an exact list that keeps it", async () => {
    await put("debug", logs);
    const app = role(name, { inlinePolicies: {}, keep: [{ inlinePolicy: "logs" }] });
    await converge({ logs: rolePolicy(name, "logs", logs), app });
    assert.deepEqual(await inlineNames(), ["logs"]);
  });

  it("sets a user's policies and groups, and a group's policies and members", async () => {
    for (const UserName of ["ann", "bob", "cy"]) await iam.createUser({ UserName });
    for (const GroupName of ["ops", "old", "new"]) await iam.createGroup({ GroupName });
    await iam.addUserToGroup({ UserName: "bob", GroupName: "ops" });
    await iam.addUserToGroup({ UserName: "cy", GroupName: "old" });
    await iam.attachUserPolicy({ UserName: "cy", PolicyArn: A });
    await iam.putGroupPolicy({ GroupName: "ops", PolicyName: "debug", PolicyDocument: JSON.stringify(logs) });
    const lists = { managedPolicyArns: [B], inlinePolicies: { logs } };
    const plans = await converge({
      cy: user("cy", { ...lists, groups: ["new"] }),
      ops: group("ops", { ...lists, members: ["ann"] }),
    });
    assert.deepEqual(rowsOf(plans.cy), ["remove old", "remove A", "add new", "add logs", "add B"]);
    assert.deepEqual(rowsOf(plans.ops), ["remove debug", "remove bob", "add logs", "add B", "add ann"]);
    assert.deepEqual(
      (await iam.getGroup({ GroupName: "ops" })).Users!.map(({ UserName }) => UserName),
      ["ann"],
    );
    assert.deepEqual(
      (await iam.listGroupsForUser({ UserName: "cy" })).Groups!.map(({ GroupName }) => GroupName),
      ["new"],
    );
  });

  it("plans many roles alike in bulk and singly", async () => {
    const names = [name, ...numbered("many", 19)];
    for (const other of names.slice(1)) await createRole(other);
    await Promise.all([attach(A), put("debug", logs)]);
    await iam.putRolePermissionsBoundary({ RoleName: name, PermissionsBoundary: C });
    const declared = { managedPolicyArns: [], inlinePolicies: {}, permissionsBoundary: false };
    const program = Object.fromEntries(names.map((each) => [each, role(each, declared)]));
    const { plans } = passed(await stack.preview(program));
    assert.deepEqual(rowsOf(plans[name]), ["remove C", "remove debug", "remove A"]);
    stack.config["exact-iam:bulkRead"] = false;
    assert.deepEqual(passed(await stack.preview(program)).plans, plans);
  });

  it("looks for a role in the account of the assumed role, and says when it is not there", async () => {
    stack.config["aws:assumeRole"] = { roleArn: `arn:aws:iam::${OTHER_ACCOUNT}:role/deploy` };
    const { errors } = await stack.preview({ app: role(name, { managedPolicyArns: [] }) });
    assert.match(errors.join(), new RegExp(`There is no role ${name} in account ${OTHER_ACCOUNT}`));
  });
}
