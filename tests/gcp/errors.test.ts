import assert from "node:assert/strict";
import { startEmulator } from "../../emulator";
import { transport } from "../../provider/gcp/transport";
import { type Declared, InProcessStack } from "../support/in-process";
import { ANN, auditConfig, binding, CY, eachInNewWorld, errorOf, grants, member, ok, policy, PROD } from "./support";
import { UNTIL_2099, type World } from "./support";

const ROLE = "roles/x.reader";
const TOPIC = `${PROD}/topics/events`;
const one = (more: object, name = PROD) => member(name, { role: ROLE, member: ANN, ...more });
const when = (expression: string) => one({ condition: { title: "t", expression } });
const numbered = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));

describe("what Google would refuse", () => {
  let world: World;
  eachInNewWorld((made) => {
    world = made;
    world.gcp.putResource(TOPIC);
    world.gcp.putBucket("logs", { project: "example-prod", uniformAccess: false, publicAccessPrevention: true });
  });

  const MALFORMED: [string, Declared, RegExp][] = [
    ["a bare address", one({ member: "ann@example.com" }), /needs a type in front/],
    ["a bare account", one({ member: "a@p.iam.gserviceaccount.com" }), /needs the type serviceAccount:/],
    ["an account as a user", one({ member: "user:a@p.iam.gserviceaccount.com" }), /Write serviceAccount:/],
    ["a misspelt type", one({ member: "ServiceAccount:a@p.iam.gserviceaccount.com" }), /Write serviceAccount/],
    ["two members in one", one({ member: `${ANN},${CY}` }), /is not like user:/],
    ["an undefined address", one({ member: "user:undefined" }), /is not like user:/],
    ["a bare role", one({ role: "viewer" }), /is not like roles\/NAME/],
    ["an empty expression", when(" "), /is empty/],
    ["an open quote", when('resource.name == "a'), /not closed/],
    ["an assignment", when('resource.name = "a"'), /Write ==/],
    ["too many operators", when(Array(14).fill("true").join(" && ")), /13 logical operators/],
    [
      "a condition on a basic role",
      one({ role: "roles/viewer", condition: UNTIL_2099 }),
      /no condition on roles\/viewer/,
    ],
    ["a condition on the public", one({ member: "allUsers", condition: UNTIL_2099 }), /no condition on a grant to/],
    ["a misspelt field", policy(PROD, { bindings: [{ ...grants(ROLE, ANN), conditon: UNTIL_2099 }] }), /conditon/],
    ["no members", binding(PROD, { role: ROLE }), /members/],
    ["a log type", auditConfig(PROD, { service: "allServices", auditLogConfigs: [{ logType: "READ" }] }), /DATA_READ/],
  ];
  for (const [name, declared, expected] of MALFORMED)
    it(`fails the preview for ${name}`, async () => {
      assert.match(errorOf(await world.stack.preview({ declared })), expected);
      assert.deepEqual(world.urls, []);
    });

  const conditional = numbered(21, (n) => ({ condition: { ...UNTIL_2099, title: `t${n}` }, members: [ANN] }));
  const IMPOSSIBLE: [string, Declared, RegExp][] = [
    [
      "1,501 grants",
      binding(PROD, { role: ROLE, members: numbered(1501, (n) => `user:u${n}@example.com`) }),
      /allows 1500/,
    ],
    [
      "251 groups",
      binding(PROD, { role: ROLE, members: numbered(251, (n) => `group:g${n}@example.com`) }),
      /allows 250/,
    ],
    ["21 conditions", binding(PROD, { role: ROLE, members: [], conditional }), /allows 20/],
    ["a condition on a topic", one({ condition: UNTIL_2099 }, TOPIC), /takes no conditions/],
    ["a basic role on a bucket", one({ role: "roles/viewer" }, "gs://logs"), /does not take roles\/viewer/],
    ["a public project", one({ member: "allUsers" }), /does not allow allUsers/],
    ["a dataset's group on a bucket", one({ member: "projectOwners" }, "gs://logs"), /projectOwner:ID/],
    ["a deleted member", one({ member: `deleted:${ANN}?uid=1` }), /is deleted/],
    [
      "audit logs on a topic",
      auditConfig(TOPIC, { service: "allServices", auditLogConfigs: [{ logType: "DATA_READ" }] }),
      /no audit/,
    ],
  ];
  for (const [name, declared, expected] of IMPOSSIBLE)
    it(`fails the preview for ${name}`, async () => {
      assert.match(errorOf(await world.stack.preview({ declared })), expected);
    });

  it("allows a full policy to swap a member", async () => {
    const members = numbered(1500, (n) => `user:u${n}@example.com`);
    world.gcp.putProject("example-prod", { bindings: [grants(ROLE, ...members)] });
    ok(await world.stack.up({ all: binding(PROD, { role: ROLE, members: members.with(0, ANN) }) }));
    assert.ok(world.gcp.members(PROD, ROLE).includes(ANN));
  });

  const REFUSED: [string, Declared, object, RegExp][] = [
    ["domain restriction", one({}), { allowedDomains: [] }, /ann@example.com.*allowedPolicyMemberDomains/],
    [
      "domain restriction on a bucket",
      one({}, "gs://logs"),
      { allowedDomains: [] },
      /allowedPolicyMemberDomains.*ann@/,
    ],
    [
      "an uninvited owner",
      one({ role: "roles/owner" }),
      { refuseUninvitedOwners: true },
      /ann@example.com.*invite them/,
    ],
    ["public access prevention", one({ member: "allUsers" }, "gs://logs"), {}, /allUsers.*publicAccessPrevention/],
    ["a condition without uniform access", one({ condition: UNTIL_2099 }, "gs://logs"), {}, /uniformBucketLevelAccess/],
    ["a role that does not exist", one({}), { missingRoles: [ROLE] }, /roles\/x.reader.*Check the role's name/],
  ];
  for (const [name, declared, settings, expected] of REFUSED)
    it(`names the cause and the way out of ${name}, and does not try again`, async () => {
      Object.assign(world.gcp.settings, settings);
      assert.match(errorOf(await world.stack.up({ declared })), expected);
      assert.equal(world.emulator.writes.length, 1);
    });

  it("names the permission that a write lacks", async () => {
    world.gcp.settings.enforcePermissions = true;
    world.gcp.grant(PROD, "roles/viewer", world.gcp.defaultCaller);
    assert.match(errorOf(await world.stack.up({ a: one({}, TOPIC) })), /Grant the caller pubsub\.topics\.setIamPolicy/);
  });

  describe("to read", () => {
    const previewOf = (name: string, waitsFor: "nothing" | "created" = "nothing") =>
      world.stack.preview({ a: { ...one({}, name), context: { waitsFor } } });

    const MISSING: [string, RegExp][] = [
      [
        "projects/example-typo",
        /Either it does not exist, or the caller lacks resourcemanager\.projects\.getIamPolicy/,
      ],
      ["gs://typo", /gs:\/\/typo does not exist/],
      [`${PROD}/secrets/db`, /Enable that API/],
    ];
    for (const [name, expected] of MISSING)
      it(`is an error for ${name}, unless the run creates it`, async () => {
        world.gcp.settings.disabledApis.push("secretmanager.googleapis.com");
        assert.match(errorOf(await previewOf(name)), expected);
        assert.equal(ok(await previewOf(name, "created")).plans.a.status, "new");
      });

    it("is never taken for new where the target may well exist", async () => {
      world.gcp.settings.disabledApis.push("cloudresourcemanager.googleapis.com");
      assert.match(errorOf(await previewOf(PROD, "created")), /Enable that API/);
      world.emulator.fault({ kind: "denied", target: "gs://logs" });
      assert.match(errorOf(await previewOf("gs://logs", "created")), /storage\.buckets\.getIamPolicy/);
    });

    const NO_POLICY: [number, string, RegExp][] = [
      [200, "<html>Sign in</html>", /not what a Google API sends/],
      [200, "{}", /does not seem to exist/],
      [302, "", /HTTP 302.*proxy/],
      [404, "<html>Not found</html>", /HTTP 404.*custom endpoint/],
    ];
    for (const [status, body, expected] of NO_POLICY)
      it(`is an error, and not an empty policy, for ${status} ${body}`, async () => {
        transport.send = async () => ({ status, body });
        world.stack.config["exact-iam:retrySeconds"] = 0;
        assert.match(errorOf(await previewOf("folders/1")), expected);
      });
  });
});

describe("a Google request that gets no answer", () => {
  it("times out", async () => {
    const cloud = await startEmulator();
    try {
      cloud.fault({ kind: "hang", times: Infinity });
      const config = { "gcp:requestTimeout": "50ms", "exact-iam:retrySeconds": 0 };
      assert.match(errorOf(await new InProcessStack({ env: cloud.env, config }).preview({ a: one({}) })), /timed out/);
    } finally {
      await cloud.close();
    }
  });
});
