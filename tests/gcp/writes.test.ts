import assert from "node:assert/strict";
import { cloud } from "../../provider/gcp/cloud";
import type { Change, Grant } from "../../provider/plan/grant";
import { ANN, binding, BOB, CY, eachInNewWorld, errorOf, grants, member, NUMBER, ok, PROD } from "./support";
import type { World } from "./support";

const VIEWER = "roles/viewer";
const SUBNETWORK = `//compute.googleapis.com/${PROD}/regions/eu/subnetworks/main`;
const NEW_ACCOUNT = "serviceAccount:new@example-prod.iam.gserviceaccount.com";
const grant = (role: string, member: string): Grant => ({ kind: "role", role, member });

describe("writes to a Google policy", () => {
  let world: World;
  eachInNewWorld((made) => (world = made));

  const viewers = (name = PROD, members = [ANN]) => ({ viewers: binding(name, { role: VIEWER, members }) });
  const many = (count: number, name: (index: number) => string = () => PROD) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, n) => [
        `b${n}`,
        binding(name(n), { role: `roles/r${n}.user`, members: [ANN] }),
      ]),
    );
  function beforeFirstWrite(action: () => void) {
    const stop = world.emulator.before(({ write }) => void (write && (stop(), action())));
  }

  /** Hands writes to the connection in one tick, so that they are one batch however slow the machine is. */
  async function together(decisions: ((live: readonly Grant[]) => Change)[], { retrySeconds = 20, name = PROD } = {}) {
    const connection = cloud.connect({ config: {}, env: world.stack.env, retrySeconds, deployers: [] });
    const recorded = decisions.map((): Change[] => []);
    const results = await Promise.allSettled(
      decisions.map((decide, index) =>
        connection.write({
          address: { type: "gcp:Member", name },
          scope: [],
          decide: async (live) => decide(live),
          record: (change) => recorded[index].push(change),
        }),
      ),
    );
    return { recorded, errors: results.map((result) => (result.status === "rejected" ? result.reason.message : "")) };
  }
  const adding = (role: string, who: string) => (live: readonly Grant[]) => ({
    add: live.some((one: any) => one.role === role && one.member === who) ? [] : [grant(role, who)],
    remove: [],
  });

  it("need no second read when nothing changed since the plan", async () => {
    ok(await world.stack.up(viewers()));
    assert.deepEqual(world.actions(), ["getIamPolicy", "setIamPolicy"]);
  });

  it("always read first where Google is not known to check the etag", async () => {
    const ring = world.gcp.putResource(`${PROD}/locations/eu/keyRings/main`);
    ok(await world.stack.up(viewers(ring)));
    assert.deepEqual(world.actions(), ["getIamPolicy", "getIamPolicy", "setIamPolicy"]);
  });

  it("do not put a deleted bucket's grants on a new one that has reached the same etag", async () => {
    const connection = cloud.connect({ config: {}, env: world.stack.env, retrySeconds: 20, deployers: [] });
    const address = { type: "gcp:Member", name: "gs://logs" } as const;
    world.gcp.putBucket("logs", { defaultBindings: false, bindings: [grants("roles/x.user", BOB)] });
    await connection.read(address, [], 0);
    world.gcp.delete("gs://logs");
    world.gcp.putBucket("logs", { defaultBindings: false });
    await connection.write({
      address,
      scope: [],
      decide: async (live) => adding("roles/x.user", ANN)(live),
      record() {},
    });
    assert.deepEqual(world.live("gs://logs"), [`roles/x.user ${ANN}`]);
  });

  it("do not trust an old read that says there is nothing to do", async () => {
    const connection = cloud.connect({ config: {}, env: world.stack.env, retrySeconds: 20, deployers: [] });
    const address = { type: "gcp:Member", name: PROD } as const;
    world.gcp.grant(PROD, VIEWER, ANN);
    await connection.read(address, [], 0);
    world.gcp.revoke(PROD, VIEWER, ANN);
    await connection.write({ address, scope: [], decide: async (live) => adding(VIEWER, ANN)(live), record() {} });
    assert.deepEqual(world.gcp.members(PROD, VIEWER), [ANN]);
  });

  it("share one read among 100 bindings, however they spell the project", async () => {
    const spellings = [PROD, `projects/${NUMBER}`, `//cloudresourcemanager.googleapis.com/${PROD}`];
    const program = many(100, (index) => spellings[index % 3]);
    ok(await world.stack.preview(program));
    assert.deepEqual(world.actions().sort(), ["getIamPolicy", "getProject"]);
    ok(await world.stack.up(program));
    assert.equal(world.live(PROD).length, 100);
    assert.deepEqual(
      world.emulator.writes.filter(({ status }) => status !== 200),
      [],
    );
  });

  it("share one request, and each sees those before it", async () => {
    const others = Array.from({ length: 100 }, (_, index) => adding(`roles/r${index}.user`, ANN));
    const { recorded } = await together([adding(VIEWER, ANN), ...others, adding(VIEWER, ANN)]);
    assert.deepEqual(world.actions(), ["getIamPolicy", "setIamPolicy"]);
    assert.equal(world.live(PROD).length, 101);
    assert.deepEqual([recorded[0], recorded[101]], [[{ add: [grant(VIEWER, ANN)], remove: [] }], []]);
  });

  const POOL = "principal://iam.googleapis.com/locations/global/workforcePools/missing/subject/a";
  const SPOILERS: [string, string, () => unknown, RegExp][] = [
    [
      "a user who does not exist",
      CY,
      () => world.gcp.settings.missingAccounts.push(CY),
      /cy@example.com does not exist/,
    ],
    ["a misspelt account", NEW_ACCOUNT, () => world.gcp.settings.missingAccounts.push(NEW_ACCOUNT), /new@.*spelling/],
    [
      "a member that Google does not name",
      CY,
      () => refuseWritesWith(CY, { status: 400, code: "INVALID_ARGUMENT", message: "Invalid argument." }),
      /would have added roles\/viewer for user:cy@/,
    ],
    [
      "a member of a missing pool",
      POOL,
      () => refuseWritesWith(POOL, { status: 500, code: "INTERNAL", message: "Internal error." }),
      /identity pool exists/,
    ],
  ];
  const refuseWritesWith = (text: string, error) =>
    world.emulator.fault({ write: true, when: ({ body }) => body.includes(text), error, times: Infinity });
  for (const [name, bad, arrange, expected] of SPOILERS)
    it(`fail only for ${name}`, async () => {
      arrange();
      const good = Array.from({ length: 16 }, (_, index) => adding(`roles/r${index}.user`, ANN));
      const { errors, recorded } = await together(good.toSpliced(5, 0, adding(VIEWER, bad)), { retrySeconds: 0 });
      assert.match(errors[5], expected);
      assert.deepEqual(errors.toSpliced(5, 1), Array(16).fill(""));
      assert.deepEqual(
        recorded.toSpliced(5, 1).map(({ length }) => length),
        Array(16).fill(1),
      );
      assert.equal(world.live(PROD).length, 16);
      assert.ok(world.emulator.writes.length <= 11);
    });

  it("fail only for the one that cannot decide", async () => {
    const { errors } = await together([() => assert.fail("refused"), adding(VIEWER, ANN)]);
    assert.deepEqual([errors, world.live(PROD)], [["refused", ""], [`${VIEWER} ${ANN}`]]);
  });

  for (const name of [PROD, "gs://logs", `${PROD}/datasets/sales`, SUBNETWORK])
    it(`keep a change that someone makes to ${name} meanwhile`, async () => {
      world.gcp.putResource(name, { bindings: [grants("roles/x.user", CY)] });
      beforeFirstWrite(() => world.gcp.grant(name, "roles/y.user", BOB));
      ok(await world.stack.up({ users: binding(name, { role: "roles/x.user", members: [ANN] }) }));
      assert.deepEqual(world.live(name), [`roles/x.user ${ANN}`, `roles/y.user ${BOB}`]);
    });

  for (const kind of ["conflict", "throttle", "server-error", "disconnect"] as const) {
    it(`get past a passing ${kind}`, async () => {
      const fault = world.emulator.fault({ kind, write: true, times: 3 });
      ok(await world.stack.up(viewers()));
      assert.deepEqual([fault.hits, world.gcp.members(PROD, VIEWER)], [3, [ANN]]);
    });

    it(`give up on a lasting ${kind}`, async () => {
      world.emulator.fault({ kind, write: true, times: Infinity });
      const { errors } = await together([adding(VIEWER, ANN)], { retrySeconds: 0.1 });
      assert.match(errors[0], /cannot set the policy of projects\/example-prod.*run again/);
    });
  }

  it("get past Compute's rate limit, which is a 403", async () => {
    const name = world.gcp.putResource(SUBNETWORK);
    world.emulator.fault({ kind: "throttle", times: 2 });
    ok(await world.stack.up(viewers(name)));
    assert.deepEqual(world.gcp.members(name, VIEWER), [ANN]);
  });

  it("wait for a new account, without holding up the others", async () => {
    world.gcp.settings.missingAccounts.push(NEW_ACCOUNT);
    world.emulator.after(
      ({ write, status }) => void (write && status === 200 && world.gcp.settings.missingAccounts.pop()),
    );
    const { errors } = await together([adding(VIEWER, NEW_ACCOUNT), adding(VIEWER, ANN)]);
    assert.deepEqual(
      [errors, world.gcp.members(PROD, VIEWER)],
      [
        ["", ""],
        [NEW_ACCOUNT, ANN],
      ],
    );
  });

  it("report a change whose answer was lost, and do not repeat it", async () => {
    world.gcp.grant(PROD, VIEWER, BOB);
    world.emulator.fault({ kind: "lost-answer", write: true });
    ok(await world.stack.up(viewers()));
    assert.equal(world.emulator.writes.length, 1);
    assert.match(JSON.stringify(world.stack.outputs("viewers")!.lastChange), /added.*ann@.*removed.*bob@/);
  });

  it("record a change that may have landed, and not one that is known not to have", async () => {
    world.emulator.fault({ kind: "lost-answer", write: true });
    world.emulator.fault({ kind: "denied", action: "getIamPolicy", skip: 1 });
    assert.deepEqual((await together([adding(VIEWER, ANN)])).recorded, [[{ add: [grant(VIEWER, ANN)], remove: [] }]]);
    world.emulator.fault({ kind: "disconnect", write: true });
    world.emulator.fault({ kind: "denied", write: true });
    assert.deepEqual((await together([adding(VIEWER, BOB)])).recorded, [[]]);
  });

  it("say what to declare when Google stores something else", async () => {
    const { handle } = world.emulator;
    world.emulator.handle = (request) =>
      handle.call(world.emulator, { ...request, body: String(request.body).replace("alias@", "ann@") });
    const program = { a: member(PROD, { role: VIEWER, member: "user:alias@example.com" }), ...many(1) };
    const outcome = await world.stack.up(program);
    assert.match(
      errorOf(outcome),
      /accepted roles\/viewer for user:alias@.* stored roles\/viewer for user:ann@.* Declare that/,
    );
    assert.equal(outcome.errors.length, 1);
  });
});
