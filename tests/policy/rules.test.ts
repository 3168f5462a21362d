import assert from "node:assert/strict";

import { type RunningEmulator, startEmulator } from "../../emulator";
import { accessPolicies, type AccessPolicyOptions } from "../../policy";
import { UNKNOWN } from "../../provider/unknown";
import { ANN, binding, BOB, CI, CY, grants, member, OPS, policy, PROD } from "../gcp/support";
import { type Declared, InProcessStack, type Program } from "../support/in-process";
import { checked, judge, type Seen, stock } from "./pack";

const [A, B] = ["A", "B"].map((name) => `arn:aws:iam::123456789012:policy/${name}`);
const [LOGS, RUN] = ["roles/logging.viewer", "roles/run.developer"];
const role = (args: object, context?: Declared["context"]): Declared => ({
  type: "aws:RoleAccess",
  args: { role: "app", ...args },
  context,
});
const secretMembers = { secretPaths: [["members"]] };

describe("accessPolicies", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  const judged = async (options: AccessPolicyOptions, program: Program) =>
    judge(options, await checked(stack, program));
  const refused = async (options: AccessPolicyOptions, program: Program) => (await judged(options, program)).refused;
  const applied = async (program: Program) => assert.deepEqual((await stack.up(program)).errors, []);

  beforeEach(async () => {
    cloud = await startEmulator();
    stack = new InProcessStack({ env: cloud.env });
    const bindings = [grants("roles/owner", CI), grants("roles/viewer", ANN), grants(LOGS, ANN, BOB), grants(RUN, OPS)];
    cloud.gcp.putProject("example-prod", {
      bindings,
      auditConfigs: [{ service: "allServices", auditLogConfigs: [{ logType: "DATA_READ" }] }],
    });
    cloud.gcp.putBucket("example-site");
    cloud.aws.putRole("app", { managedPolicyArns: [A], permissionsBoundary: B });
    cloud.aws.putInlinePolicy("role/app", "guard");
  });
  afterEach(() => cloud.close());

  describe("max-removals", () => {
    const program = { logs: binding(PROD, { role: LOGS, members: [] }), app: role({ managedPolicyArns: [] }) };

    it("adds up across the stack, and stops the resource that passes the limit", async () => {
      assert.deepEqual(await refused({ maxRemovals: 3 }, program), []);
      assert.deepEqual(await refused({ maxRemovals: 2 }, program), ["max-removals app"]);
    });

    it("counts a grant once, however many resources remove it", async () => {
      const whole = policy(PROD, {
        bindings: [grants("roles/owner", CI), grants("roles/viewer", ANN), grants(RUN, OPS)],
      });
      assert.deepEqual(await refused({ maxRemovals: 2 }, { logs: program.logs, whole }), []);
    });

    it("counts what a replacement revokes, and each secret grant", async () => {
      await applied({ logs: binding(PROD, { role: LOGS, members: [ANN, BOB] }, secretMembers) });
      assert.deepEqual(
        await refused({ maxRemovals: 1 }, { logs: binding(PROD, { role: "roles/browser", members: [] }) }),
        ["max-removals logs"],
      );
    });

    it("counts the known removals beside an unknown member", async () => {
      assert.deepEqual(await refused({ maxRemovals: 1 }, { logs: binding(PROD, { role: LOGS, members: [UNKNOWN] }) }), [
        "max-removals logs",
      ]);
    });
  });

  describe("never-remove", () => {
    const program = {
      prod: policy(PROD, { bindings: [grants("roles/owner", CI), grants(LOGS, ANN)], auditConfigs: [] }),
      app: role({ managedPolicyArns: [], inlinePolicies: {}, permissionsBoundary: false }),
    };
    const cases: [object, string[]][] = [
      [{ member: " group:OPS@example.com " }, ["prod"]],
      [{ role: "roles/logging.*", member: ANN }, []],
      [{ role: LOGS, target: "//cloudresourcemanager.googleapis.com/projects/example-prod" }, ["prod"]],
      [{ role: LOGS, target: "projects/*-dev" }, []],
      [{ conditionTitle: "*" }, []],
      [{ auditLog: "*" }, ["prod"]],
      [{ managedPolicyArn: "*/a" }, ["app"]],
      [{ managedPolicyArn: B }, []],
      [{ permissionsBoundary: B }, ["app"]],
      [{ inlinePolicy: "guard", target: "role app" }, ["app"]],
      [{ target: "role app in account 999999999999" }, []],
      [{ target: "*" }, ["prod", "app"]],
    ];
    for (const [pattern, names] of cases)
      it(`${JSON.stringify(pattern)} stops ${names.join(" and ") || "nothing"}`, async () =>
        assert.deepEqual(
          await refused({ neverRemove: [pattern] }, program),
          names.map((name) => `never-remove ${name}`),
        ));

    it("tells a secret member by its fingerprint, and refuses where it cannot", async () => {
      await applied({ logs: binding(PROD, { role: LOGS, members: [ANN, BOB] }, secretMembers) });
      const seen = await checked(stack, { logs: binding(PROD, { role: LOGS, members: [ANN] }, secretMembers) });
      const verdict = (member: string) => judge({ neverRemove: [{ member }] }, seen);
      assert.deepEqual(
        [BOB, CY, "user:*"].map((pattern) => verdict(pattern).refused.length),
        [1, 0, 1],
      );
      assert.doesNotMatch(verdict(BOB).text, /bob/);
    });

    it("sees through a secret target", async () => {
      const program = { app: role({ managedPolicyArns: [] }, { secretPaths: [["role"]] }) };
      assert.deepEqual(await refused({ neverRemove: [{ target: "role app" }] }, program), ["never-remove app"]);
      assert.deepEqual(await refused({ neverRemove: [{ target: "role other" }] }, program), []);
    });

    it("warns of a resource whose delete would revoke a protected grant", async () => {
      const doubts = async (more: object) =>
        (
          await judged(
            { neverRemove: [{ member: OPS }] },
            { run: binding(PROD, { role: RUN, members: [OPS], ...more }) },
          )
        ).doubts;
      assert.match(await doubts({}), /a pack sees no deletes/);
      assert.equal(await doubts({ onDelete: "retain" }), "");
    });
  });

  describe("additions", () => {
    const adding = (who: string, context?: Declared["context"]) => ({
      it: binding("gs://example-site", { role: "roles/storage.admin", members: [who] }, context),
    });
    const allowedDomains = ["@Example.com", "example-prod.iam.gserviceaccount.com", "example-prod.svc.id.goog"];

    it("refuses a new basic role or public member, but not one that is live", async () => {
      assert.deepEqual(await refused({}, { it: binding(PROD, { role: "roles/viewer", members: [ANN] }) }), []);
      assert.deepEqual(await refused({}, { it: binding(PROD, { role: "roles/viewer", members: [ANN, BOB] }) }), [
        "no-basic-roles it",
      ]);
      assert.deepEqual(await refused({}, adding("allAuthenticatedUsers")), ["no-public-members it"]);
    });

    for (const [who, isAllowed] of Object.entries({
      "user:Ann@EXAMPLE.com": true,
      "domain:example.com": true,
      "serviceAccount:app@example-prod.iam.gserviceaccount.com": true,
      "serviceAccount:example-prod.svc.id.goog[web/app]": true,
      "user:ann@notexample.com": false,
      "group:ops@example.com.example.org": false,
      "serviceAccount:app@other.iam.gserviceaccount.com": false,
      "principal://iam.googleapis.com/locations/global/workforcePools/p/subject/ann@example.com": false,
      "projectOwner:other": false,
    }))
      it(`${isAllowed ? "lets in" : "keeps out"} ${who}`, async () =>
        assert.deepEqual(await refused({ allowedDomains }, adding(who)), isAllowed ? [] : ["allowed-domains it"]));

    it("refuses what neverAdd names, and lets through only what allowAdd names", async () => {
      assert.deepEqual(
        await refused({ neverAdd: [{ managedPolicyArn: B }] }, { app: role({ managedPolicyArns: [A, B] }) }),
        ["never-add app"],
      );
      assert.deepEqual(
        await refused({ allowAdd: [{ target: "gs://example-site", member: "allUsers" }] }, adding("allUsers")),
        [],
      );
      assert.deepEqual(
        await refused({ allowAdd: [{ target: "gs://other", member: "allUsers" }] }, adding("allUsers")),
        ["no-public-members it"],
      );
    });

    it("judges a secret member, and does not print it", async () => {
      assert.deepEqual(await refused({ allowedDomains }, adding(ANN, secretMembers)), []);
      const result = await judged({ allowedDomains }, adding("user:eve@example.org", secretMembers));
      assert.deepEqual(result.refused, ["allowed-domains it"]);
      assert.doesNotMatch(result.text, /eve/);
    });

    it("judges what is declared for a new target", async () => {
      const it = binding(
        "gs://example-new",
        { role: "roles/storage.admin", members: ["allUsers"] },
        { waitsFor: "created" },
      );
      const result = await judged({}, { it });
      assert.deepEqual(result.refused, ["no-public-members it"]);
      assert.match(result.doubts, /Not known yet: toRemove/);
    });

    it("says what it leaves to the update", async () => {
      const result = await judged(
        {},
        { it: binding(PROD, { role: "roles/viewer", members: [ANN, UNKNOWN], allowLockout: UNKNOWN }) },
      );
      assert.deepEqual(result.refused, []);
      assert.match(result.doubts, /Not known yet: toAdd, allowLockout.*\nno-basic-roles: .*unless it is live/);
    });

    it("judges stock resources too", () => {
      const seen = [
        stock("gcp:storage/bucketIAMMember:BucketIAMMember", {
          bucket: "example-site",
          role: "roles/storage.objectViewer",
          member: "allUsers",
        }),
      ];
      assert.deepEqual(judge({}, seen).refused, ["no-public-members stock"]);
      assert.deepEqual(judge({ allowAdd: [{ target: "gs://example-site" }] }, seen).refused, []);
    });
  });

  describe("no-changed-member", () => {
    const POOL = "principalSet://iam.googleapis.com/locations/global/workforcePools/p";
    const grant = (who: string, role = "roles/browser", context?: Declared["context"]) => ({
      it: member(PROD, { role, member: who }, context),
    });

    for (const context of [{}, { secretPaths: [["member"]] }])
      it(`refuses another ${context.secretPaths ? "secret " : ""}member, but not another role`, async () => {
        await applied(grant(ANN, undefined, context));
        assert.deepEqual(await refused({}, grant(BOB, undefined, context)), ["no-changed-member it"]);
        assert.deepEqual(await refused({}, grant(ANN, RUN, context)), []);
      });

    it("takes a member's * literally", async () => {
      await applied(grant(`${POOL}/group/ops`));
      assert.deepEqual(await refused({}, grant(`${POOL}/*`)), ["no-changed-member it"]);
    });

    it("leaves an unknown member to the update, and says so", async () => {
      await applied(grant(ANN));
      const result = await judged({}, grant(UNKNOWN));
      assert.deepEqual(result.refused, []);
      assert.match(result.doubts, /no-changed-member: It may pass roles\/browser for user:ann/);
    });

    it("refuses a swap within a list only when asked to", async () => {
      const program = { it: binding(PROD, { role: LOGS, members: [ANN, CY] }) };
      assert.deepEqual(await refused({}, program), []);
      assert.deepEqual(await refused({ forbidMemberSwaps: true }, program), ["no-changed-member it"]);
    });
  });

  it("refuses allowLockout", async () =>
    assert.deepEqual(await refused({}, { app: role({ managedPolicyArns: [A], allowLockout: true }) }), [
      "no-allow-lockout app",
    ]));

  describe("stock resources", () => {
    const attachment = (props: object, more?: Partial<Seen>) =>
      stock("aws:iam/rolePolicyAttachment:RolePolicyAttachment", { role: "app", policyArn: B, ...props }, more);
    const iamMember = (props: object, more?: Partial<Seen>) =>
      stock("gcp:projects/iAMMember:IAMMember", { project: "example-prod", role: LOGS, member: CY, ...props }, more);
    const program = {
      app: role({ managedPolicyArns: [A], permissionsBoundary: B, keep: [{ managedPolicyArn: "*/kept" }] }),
      logs: binding(PROD, { role: LOGS, members: [ANN] }),
    };
    const RIVAL = ["no-stock-rivals"];
    const OWNER = ["no-stock-authoritative"];
    const cases: Record<string, [Seen, string[], RegExp?]> = {
      "an attachment that ours would remove": [attachment({}), RIVAL],
      "an attachment that ours declares": [attachment({ policyArn: A }), []],
      "an attachment that ours keeps": [attachment({ policyArn: A.replace("/A", "/kept") }), []],
      "an attachment to another role": [attachment({ role: "other" }), []],
      "an attachment in another account": [
        attachment({}, { provider: { assumeRoles: '[{"roleArn":"arn:aws:iam::999999999999:role/d"}]' } }),
        [],
      ],
      "an attachment of a policy that is not known yet": [
        attachment({ policyArn: UNKNOWN }),
        [],
        /Not known yet: policyArn/,
      ],
      "an inline policy, where ours leaves those alone": [
        stock("aws:iam/rolePolicy:RolePolicy", { role: "app", name: "x", policy: UNKNOWN }),
        [],
        /Not known/,
      ],
      "a role with another boundary": [stock("aws:iam/role:Role", { name: "app", permissionsBoundary: A }), RIVAL],
      "a role that ignores its boundary": [
        stock("aws:iam/role:Role", { name: "app", permissionsBoundary: A }, { ignoreChanges: ["permissionsBoundary"] }),
        [],
      ],
      "a role with a list of policies": [
        stock("aws:iam/role:Role", { name: "other", managedPolicyArns: UNKNOWN }),
        OWNER,
      ],
      "a member that ours would remove": [iamMember({}), RIVAL],
      "a member of another role": [iamMember({ role: RUN }), []],
      "a member of the provider's project": [
        iamMember({ project: undefined }, { provider: { project: "example-prod" } }),
        RIVAL,
      ],
      "a member of a project given by number": [iamMember({ project: "123" }), [], /If they have the same target/],
      "a binding elsewhere": [
        stock("gcp:projects/iAMBinding:IAMBinding", { project: "other", role: LOGS, members: [] }),
        OWNER,
      ],
      "the removal of a member that ours declares": [
        stock("gcp:projects/iamMemberRemove:IamMemberRemove", { project: "example-prod", role: LOGS, member: ANN }),
        RIVAL,
      ],
      "a bucket": [stock("gcp:storage/bucket:Bucket", { name: UNKNOWN }), []],
    };
    for (const [what, [seen, rules, doubts = /^$/]] of Object.entries(cases))
      it(`${rules.length ? "refuses" : "allows"} ${what}, in either order`, async () => {
        const ours = await checked(stack, program);
        for (const order of [
          [seen, ...ours],
          [...ours, seen],
        ]) {
          const result = judge({}, order);
          assert.deepEqual(
            result.refused.map((line) => line.split(" ")[0]),
            rules,
          );
          assert.match(result.doubts, doubts);
        }
      });
  });

  it("keeps the cloud's text as text", async () => {
    cloud.gcp.grant(PROD, RUN, BOB, { title: "<{%fg 1%}>\n\u001b[2J", expression: "true" });
    const { text } = await judged(
      { neverRemove: [{ member: BOB }] },
      { it: binding(PROD, { role: RUN, members: [OPS] }) },
    );
    assert.ok(text.includes("(<\\u007b%fg 1%}>\\n\\u001b[2J)"), text);
  });

  it("only advises when told to", async () => {
    const result = await judged(
      { enforcementLevel: "advisory", maxRemovals: 0 },
      { app: role({ managedPolicyArns: [] }) },
    );
    assert.deepEqual(result.refused, []);
    assert.match(result.doubts, /brings the stack to 1/);
  });

  for (const [options, message] of [
    [{ maxRemoval: 1 }, /maxRemoval/],
    [{ maxRemovals: -1 }, /maxRemovals: /],
    [{ neverRemove: [{}] }, /neverRemove\[0\]: give at least one field/],
    [{ neverAdd: [{ role: "owner" }] }, /neverAdd\[0\].role: must be like roles\/NAME/],
    [{ neverRemove: [{ member: "ann@example.com", role: LOGS }] }, /neverRemove\[0\].member: needs a type/],
    [{ neverAdd: [{ role: LOGS, group: "ops" }] }, /mixes fields/],
    [{ neverRemove: [{ target: "example-prod" }] }, /neverRemove\[0\].target: /],
    [{ neverAdd: [{ managedPolicyArn: "AdministratorAccess" }] }, /must be an ARN/],
    [{ allowedDomains: ["a.com, b.com"] }, /allowedDomains\[0\]: must be a domain/],
  ] as const)
    it(`does not start with ${JSON.stringify(options)}`, () =>
      assert.throws(() => accessPolicies(options as any), { message }));
});
