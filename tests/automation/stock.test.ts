import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { KINDS } from "../../provider/gcp/kinds";
import { stockAccessOf } from "../../provider/stock";
import { UNKNOWN } from "../../provider/unknown";
import { attached, inline, READ_ONLY, ROLE, viewer } from "./previews";

const access = (type: string, inputs: any, outputs?: any) =>
  stockAccessOf(type.replace(":", "/x:").replace("/", ":"), inputs, outputs)!;
const effect = (type: string, inputs: any, outputs?: any) => access(type, inputs, outputs).effects[0];

describe("stock Google resources", () => {
  const TOPIC = "projects/p/topics/t";
  const KEY = "projects/p/locations/us/keyRings/r/cryptoKeys/k";
  const ACCOUNT = "projects/p/serviceAccounts/a@p.iam.gserviceaccount.com";
  const targets = [
    ["projects:IAMMember", { project: "p" }, "projects/p", "yes"],
    ["projects:IAMMember", { project: "q" }, "projects/p", "no"],
    ["projects:IAMMember", { project: "12" }, "projects/p", "maybe"],
    ["projects:IAMMember", { project: UNKNOWN }, "projects/p", "maybe"],
    ["projects:IAMMember", { project: "p" }, "projects/[secret]", "maybe"],
    ["projects:IAMMember", { project: "p" }, TOPIC, "no"],
    ["projects:IAMMember", { project: "p" }, ROLE, "no"],
    ["projects:IamAuditConfig", { project: "p", service: "allServices" }, "projects/p", "yes"],
    ["folder:IAMBinding", { folder: "folders/1" }, "folders/1", "yes"],
    ["folder:IAMBinding", { folder: "1" }, "organizations/1", "no"],
    ["organizations:IAMPolicy", { orgId: "1" }, "organizations/1", "yes"],
    ["billing:AccountIamMember", { billingAccountId: "0A-1B" }, "billingAccounts/0A-1B", "yes"],
    ["storage:BucketIAMMember", { bucket: "b/logs" }, "gs://logs", "yes"],
    ["storage:BucketIAMMember", { bucket: "logs2" }, "gs://logs", "no"],
    ["pubsub:TopicIAMMember", { topic: TOPIC, project: "default" }, TOPIC, "yes"],
    ["pubsub:TopicIAMMember", { topic: "t" }, TOPIC, "maybe"],
    ["pubsub:TopicIAMMember", { topic: "t", project: "q" }, TOPIC, "no"],
    ["pubsub:SubscriptionIAMMember", { subscription: "t", project: "p" }, TOPIC, "no"],
    ["kms:CryptoKeyIAMMember", { cryptoKeyId: "p/us/r/k" }, KEY, "yes"],
    ["kms:CryptoKeyIAMMember", { cryptoKeyId: "p/us/other/k" }, KEY, "no"],
    ["serviceaccount:IAMMember", { serviceAccountId: ACCOUNT.replace("/p/", "/-/") }, ACCOUNT, "yes"],
    ["bigquery:IamMember", { project: "p", datasetId: "d", tableId: "t" }, "projects/p/datasets/d", "no"],
    ["bigquery:DatasetAccess", { project: "p", datasetId: "d" }, "projects/p/datasets/d", "yes"],
    [
      "cloudrun:IamMember",
      { project: "p", location: "us", service: "s" },
      "//run.googleapis.com/projects/p/locations/us/services/s",
      "yes",
    ],
    [
      "cloudrunv2:ServiceIamMember",
      { project: "p", location: "eu", name: "s" },
      "//run.googleapis.com/projects/p/locations/us/services/s",
      "no",
    ],
    [
      "iap:WebBackendServiceIamMember",
      { project: "p", webBackendService: "s" },
      "projects/12/iap_web/compute/services/s",
      "maybe",
    ],
  ] as const;
  for (const [type, inputs, ours, expected] of targets)
    it(`${type} on ${Object.values(inputs).join(" ")} is ${ours}: ${expected}`, () => {
      assert.equal(effect(`gcp/${type}`, inputs).target.is(ours), expected);
    });

  it("knows every IAM type of @pulumi/gcp, and its kind if we have that", () => {
    const root = dirname(require.resolve("@pulumi/gcp/package.json"));
    const files = readdirSync(root, { recursive: true, encoding: "utf8" });
    const tokens = files
      .filter((file) => /^\w+\/(?!get)\w*iam(policy|binding|member|auditconfig)\.js$/i.test(file))
      .map((file) => /__pulumiType = '(.*)'/.exec(readFileSync(join(root, file), "utf8"))![1]);
    assert.ok(tokens.length > 400);
    const fill = (_: string, collection: string) => `${collection}/${collection === "buckets" ? "b" : "1"}`;
    const names = KINDS.map(({ service, pattern }) => {
      const path = pattern.replace(/(\w*)\/\*+/g, fill);
      return `//${service}.googleapis.com/${["compute", "dns"].includes(service) ? path.replace(/1$/, "a") : path}`;
    });
    for (const token of tokens) assert.equal(stockAccessOf(token, {})?.authoritative, !/member$/i.test(token), token);
    const unmatched = tokens
      .filter((token) => /member$/i.test(token))
      .filter((token) => !names.some((name) => stockAccessOf(token, {})!.effects[0].target.is(name) !== "no"))
      .map((token) => token.replace(/^gcp:|\/\w+|iammember$/gi, ""));
    // The table of kinds has no row for these.
    assert.deepEqual(unmatched.sort(), ["gemini:RepositoryGroup", "runtimeconfig:Config", "vertex:AiEndpoint"]);
  });

  it("gives a binding its role under its own condition", () => {
    const condition = { title: "t", expression: "true" };
    const binding = effect("gcp/projects:IAMBinding", {
      role: "roles/viewer",
      members: ["user:ann@example.com"],
      condition,
    });
    const [ann, bob] = ["ann", "bob"].map((name) => ({ ...viewer(name), condition }));
    assert.deepEqual(binding.adds, [ann]);
    assert.deepEqual([ann, bob, viewer("bob")].map(binding.rejects), [false, true, false]);
    assert.deepEqual([ann, bob, viewer("bob")].map(binding.revokes), [true, true, false]);
  });

  it("gives a policy everything, and rejects nothing while it is unknown", () => {
    const policyData = JSON.stringify({ bindings: [{ role: "roles/viewer", members: ["user:ann@example.com"] }] });
    const grants = [viewer("ann"), viewer("bob")];
    assert.deepEqual(grants.map(effect("gcp/projects:IAMPolicy", { policyData }).rejects), [false, true]);
    assert.deepEqual(grants.map(effect("gcp/projects:IAMPolicy", { policyData: UNKNOWN }).rejects), [false, false]);
    assert.deepEqual(grants.map(effect("gcp/projects:IAMPolicy", { policyData }).revokes), [true, true]);
  });

  it("reads a dataset's entries", () => {
    const { authoritative, effects } = access("gcp/bigquery:Dataset", {
      accesses: [{ role: "READER", userByEmail: "ann@example.com" }],
    });
    assert.deepEqual(
      [authoritative, effects[0].adds],
      [true, [{ ...viewer("ann"), role: "roles/bigquery.dataViewer" }]],
    );
    assert.equal(access("gcp/bigquery:Dataset", {}, { accesses: [{ role: "OWNER" }] }).authoritative, false);
  });
});

describe("stock AWS resources", () => {
  const OTHER_ROLE = ROLE.replace("app", "other");

  it("calls a role authoritative by its inputs alone", () => {
    const isAuthoritative = (inputs: object) => access("aws/iam:Role", inputs, { managedPolicyArns: [] }).authoritative;
    const inputs = [
      {},
      { inlinePolicies: [] },
      { managedPolicyArns: [] },
      { inlinePolicies: [{}] },
      { managedPolicyArns: UNKNOWN },
    ];
    assert.deepEqual(inputs.map(isAuthoritative), [false, false, true, true, true]);
  });

  it("compares names in any case, and accounts where it knows them", () => {
    const on = (role: string) => effect("aws/iam:RolePolicyAttachment", { role }).target.is(ROLE);
    const roles = ["APP", "other", UNKNOWN, "arn:aws:iam::210987654321:role/app"];
    assert.deepEqual(roles.map(on), ["yes", "no", "maybe", "no"]);
    assert.equal(effect("aws/iam:UserPolicy", { user: "app" }).target.is(ROLE), "no");
  });

  it("finds an inline policy by its generated name, whatever the document", () => {
    const policy = effect("aws/iam:RolePolicy", { role: "app", policy: "{}" }, { name: "Logs" });
    assert.deepEqual([inline("*"), { ...inline("*"), name: "other" }].map(policy.revokes), [true, false]);
  });

  it("has an exclusive list reject the rest, and revoke nothing", () => {
    const list = effect("aws/iam:RolePoliciesExclusive", { roleName: "app", policyNames: ["logs"] });
    const grants = [inline("*"), { ...inline("*"), name: "other" }, attached()];
    assert.deepEqual(
      [list.adds, grants.map(list.rejects), grants.some(list.revokes)],
      [[], [false, true, false], false],
    );
  });

  it("has a PolicyAttachment reject its policy on every role that it does not list", () => {
    const { authoritative, effects } = access("aws/iam:PolicyAttachment", { policyArn: READ_ONLY, roles: ["app"] });
    const on = (ours: string, verb: string) =>
      effects.some((one) => one.target.is(ours) === "yes" && one[verb](attached()));
    assert.equal(authoritative, true);
    assert.deepEqual([on(ROLE, "rejects"), on(OTHER_ROLE, "rejects")], [false, true]);
    assert.deepEqual([on(ROLE, "revokes"), on(OTHER_ROLE, "revokes")], [true, false]);
  });

  it("sees a membership from both sides", () => {
    const { authoritative, effects } = access("aws/iam:UserGroupMembership", { user: "ann", groups: ["ops"] });
    assert.equal(authoritative, false);
    assert.deepEqual(
      effects.map(({ target, adds }) => [target.label, adds]),
      [
        ["user ann", [{ kind: "group", name: "ops" }]],
        ["group ops", [{ kind: "member", name: "ann" }]],
      ],
    );
    assert.equal(access("aws/iam:GroupMembership", { group: "ops", users: [] }).authoritative, true);
  });

  it("ignores other resources", () => {
    for (const type of [
      "aws/iam:Policy",
      "aws/iam:UserLoginProfile",
      "aws/route53:RecordsExclusive",
      "gcp/projects:IAMCustomRole",
    ])
      assert.equal(access(type, {}), undefined);
  });
});
