import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { IAM, paginateGetAccountAuthorizationDetails, paginateListAttachedRolePolicies } from "@aws-sdk/client-iam";
import { STS } from "@aws-sdk/client-sts";
import { startEmulator } from "../../emulator";

const statement = { Effect: "Allow", Action: "s3:GetObject", Resource: "arn:aws:s3:::b/a+b %20 é<&>" };
const document = JSON.stringify({ Version: "2012-10-17", Statement: [statement] });

describe("emulator: AWS, through the SDK", () => {
  let cloud, iam;
  const config = (credentials) => ({ endpoint: cloud.url, region: "us-east-1", maxAttempts: 1, credentials });
  const putInline = (PolicyDocument, PolicyName = "p") =>
    iam.putRolePolicy({ RoleName: "app", PolicyName, PolicyDocument });

  beforeEach(async () => {
    cloud = await startEmulator();
    iam = new IAM(config(cloud.aws.credentialsFor("user/ci")));
    cloud.aws.putRole("app");
  });
  afterEach(() => cloud.close());

  it("steers an unconfigured SDK through `env`, past the user's own profile", async function () {
    this.timeout(30_000);
    assert.equal(cloud.env.AWS_ENDPOINT_URL, cloud.url);
    const script = 'new (require("@aws-sdk/client-sts").STS)().getCallerIdentity().then(({ Arn }) => console.log(Arn))';
    const env = { AWS_PROFILE: "production", ...cloud.env };
    const { stdout } = await promisify(execFile)(process.execPath, ["-e", script], { env });
    assert.equal(stdout.trim(), "arn:aws:iam::123456789012:user/ci");
  });

  it("lists the canonical ARN of a policy attached in another case", async () => {
    await iam.attachRolePolicy({ RoleName: "APP", PolicyArn: "arn:aws:iam::aws:policy/readonlyaccess" });
    const { AttachedPolicies } = await iam.listAttachedRolePolicies({ RoleName: "app" });
    assert.deepEqual(AttachedPolicies, [
      { PolicyName: "ReadOnlyAccess", PolicyArn: "arn:aws:iam::aws:policy/ReadOnlyAccess" },
    ]);
  });

  it("returns a document percent-encoded, byte for byte", async () => {
    await putInline(document);
    const { PolicyDocument } = await iam.getRolePolicy({ RoleName: "app", PolicyName: "p" });
    assert.match(PolicyDocument, /^%7B%22Version/);
    assert.equal(decodeURIComponent(PolicyDocument), document);
  });

  it("folds the case of inline names unless told not to", async () => {
    await putInline(document, "logs");
    await putInline(document, "Logs");
    assert.deepEqual(Object.keys(cloud.aws.role("app").inlinePolicies), ["logs"]);
    cloud.aws.settings.caseSensitiveInlineNames = true;
    await putInline(document, "Logs");
    assert.deepEqual(Object.keys(cloud.aws.role("app").inlinePolicies), ["Logs", "logs"]);
  });

  it("serves short and empty pages", async () => {
    cloud.aws.putRole("app", { managedPolicyArns: ["a", "b", "c"].map((name) => cloud.aws.putPolicy(name)) });
    Object.assign(cloud.aws.settings, { pageSize: 2, emptyPages: true });
    const pages = [];
    for await (const page of paginateListAttachedRolePolicies({ client: iam }, { RoleName: "app" })) {
      pages.push(page.AttachedPolicies.map((policy) => policy.PolicyName));
    }
    assert.deepEqual(pages, [[], ["a", "b"], [], ["c"]]);
  });

  it("pages the whole account, by kind", async () => {
    const arn = cloud.aws.putPolicy("team/logs", document);
    cloud.aws.putUser("ann", { groups: ["ops"], permissionsBoundary: arn, inlinePolicies: { own: document } });
    const [users, policies, roles] = [[], [], []];
    const input = { Filter: ["User", "LocalManagedPolicy"], MaxItems: 2 };
    for await (const page of paginateGetAccountAuthorizationDetails({ client: iam }, input)) {
      users.push(...page.UserDetailList);
      policies.push(...page.Policies);
      roles.push(...page.RoleDetailList);
    }
    assert.deepEqual(
      users.map((user) => [user.UserName, user.GroupList]),
      [
        ["ci", []],
        ["ann", ["ops"]],
      ],
    );
    assert.equal(users[1].PermissionsBoundary.PermissionsBoundaryArn, "arn:aws:iam::123456789012:policy/team/logs");
    assert.deepEqual(
      policies.map((policy) => decodeURIComponent(policy.PolicyVersionList[0].Document)),
      [document],
    );
    assert.deepEqual(roles, []);
    const { SummaryMap } = await iam.getAccountSummary();
    assert.deepEqual([SummaryMap.Users, SummaryMap.Policies, SummaryMap.RolePolicySizeQuota], [2, 1, 10240]);
  });

  it("keeps both sides of a membership", async () => {
    cloud.aws.putGroup("ops", { members: ["bob"] });
    await iam.addUserToGroup({ GroupName: "ops", UserName: "ci" });
    await iam.removeUserFromGroup({ GroupName: "ops", UserName: "bob" });
    assert.deepEqual(
      (await iam.getGroup({ GroupName: "ops" })).Users.map((user) => user.UserName),
      ["ci"],
    );
    assert.deepEqual((await iam.listGroupsForUser({ UserName: "bob" })).Groups, []);
  });

  it("enforces quotas", async () => {
    cloud.aws.quotas.managedPolicies.role = 1;
    const attach = (name) => iam.attachRolePolicy({ RoleName: "app", PolicyArn: cloud.aws.putPolicy(name) });
    await attach("a");
    await attach("a");
    await assert.rejects(attach("b"), { name: "LimitExceededException", message: /PoliciesPerRole: 1/ });
    cloud.aws.quotas.inlineSize.role = document.length;
    await putInline(document);
    await putInline(document);
    await assert.rejects(putInline(document, "second"), { name: "LimitExceededException" });
  });

  for (const [problem, text, message] of [
    ["a leading space", ` ${document}`, /legacy parsing/],
    [
      "Version after a lone statement",
      JSON.stringify({ Statement: statement, Version: "2012-10-17" }),
      /legacy parsing/,
    ],
    ["a lower-case effect", document.replace("Allow", "allow"), /legacy parsing/],
    ["a repeated key", document.replace('"Effect"', '"Effect":"Deny","Effect"'), /Syntax errors/],
    ["a principal", document.replace('"Effect"', '"Principal":"*","Effect"'), /principal/],
    ["a resource that is no ARN", document.replace("arn:", ""), /ARN format/],
  ]) {
    it(`refuses a document with ${problem}`, () =>
      assert.rejects(putInline(text), { name: "MalformedPolicyDocumentException", message }));
  }

  it("protects service-linked roles", async () => {
    cloud.aws.putRole("app", { path: "/aws-service-role/ecs.amazonaws.com/" });
    await assert.rejects(putInline(document), { name: "UnmodifiableEntityException" });
  });

  it("deletes only what is detached, and gives a re-created role a new ID", async () => {
    const { Policy } = await iam.createPolicy({ PolicyName: "logs", PolicyDocument: document });
    cloud.aws.attach("role/app", Policy.Arn);
    const { id } = cloud.aws.role("app");
    await assert.rejects(iam.deletePolicy({ PolicyArn: Policy.Arn }), { name: "DeleteConflictException" });
    await assert.rejects(iam.deleteRole({ RoleName: "app" }), { name: "DeleteConflictException" });
    await iam.detachRolePolicy({ RoleName: "app", PolicyArn: Policy.Arn });
    await iam.deletePolicy({ PolicyArn: Policy.Arn });
    await iam.deleteRole({ RoleName: "app" });
    await assert.rejects(iam.getRole({ RoleName: "app" }), { name: "NoSuchEntityException" });
    assert.notEqual((await iam.createRole({ RoleName: "app", AssumeRolePolicyDocument: "{}" })).Role.RoleId, id);
  });

  it("acts in the account of an assumed role", async () => {
    const role = cloud.awsAccount("210987654321").putRole("deploy", { path: "/ci/" });
    const sts = new STS(config(cloud.aws.credentialsFor("user/ci")));
    const { Credentials } = await sts.assumeRole({ RoleArn: role.arn, RoleSessionName: "run" });
    const assumed = config({ accessKeyId: Credentials.AccessKeyId, secretAccessKey: Credentials.SecretAccessKey });
    const { Arn, UserId } = await new STS(assumed).getCallerIdentity();
    assert.deepEqual([Arn, UserId], ["arn:aws:sts::210987654321:assumed-role/deploy/run", `${role.id}:run`]);
    assert.deepEqual(
      (await new IAM(assumed).listRoles()).Roles.map(({ Arn }) => Arn),
      [role.arn],
    );

    const china = { RoleArn: cloud.awsAccount("111111111111", "aws-cn").putRole("deploy").arn, RoleSessionName: "run" };
    await assert.rejects(sts.assumeRole(china), { name: "AccessDenied" });
    const { AssumedRoleUser } = await sts.assumeRoleWithWebIdentity({ ...china, WebIdentityToken: "token" });
    assert.match(AssumedRoleUser.Arn, /^arn:aws-cn:sts::111111111111:/);
  });

  it("refuses unknown keys and denied actions", async () => {
    const stranger = new IAM(config({ accessKeyId: "other", secretAccessKey: "other" }));
    await assert.rejects(stranger.listRoles(), { name: "InvalidClientTokenId" });
    const lift = cloud.aws.deny("user/ci", ["iam:Put*"]);
    await assert.rejects(putInline(document), {
      name: "AccessDenied",
      message: /user\/ci .* iam:PutRolePolicy .* role app/,
    });
    lift();
    await putInline(document);
    assert.deepEqual(
      cloud.writes.map(({ status }) => status),
      [403, 200],
    );
  });
});
