import assert from "node:assert/strict";
import { ANN, auditConfig, binding, BOB, CY, eachInNewWorld, errorOf, grants, member, ok, OPS } from "./support";
import { policy, PROD, rowsIn, UNTIL_2099, type World } from "./support";

const READER = "roles/x.reader";
const STORAGE = "storage.googleapis.com";
const log = (logType: string, ...exemptedMembers: string[]) => ({
  logType,
  ...(exemptedMembers.length && { exemptedMembers }),
});
const logging = (service: string, ...auditLogConfigs: object[]): any => ({ service, auditLogConfigs });

describe("a Google policy", () => {
  let world: World;
  eachInNewWorld((made) => (world = made));
  const rowsFor = async (declared: ReturnType<typeof policy>) =>
    rowsIn(ok(await world.stack.preview({ declared })).plans.declared);
  const sent = () => JSON.parse(world.emulator.writes.at(-1)!.body);

  it("compares addresses in any case, and federated identities exactly", async () => {
    const subject = (name: string) =>
      `principal://iam.googleapis.com/locations/global/workforcePools/p/subject/${name}`;
    world.gcp.putProject("example-prod", { bindings: [grants(READER, "user:Ann@Example.com", OPS, subject("Ci"))] });
    const members = [` ${ANN}\n`, "group:OPS@example.com", OPS, subject("ci")];
    assert.deepEqual(await rowsFor(binding(PROD, { role: READER, members })), [
      `remove ${READER} for ${subject("Ci")}`,
      `add ${READER} for ${subject("ci")}`,
    ]);
  });

  it("compares conditions by expression, title and description", async () => {
    world.gcp.grant(PROD, READER, ANN, { ...UNTIL_2099, location: "main.tf" });
    const rowsWith = (more: object) =>
      rowsFor(policy(PROD, { bindings: [{ ...grants(READER, ANN), condition: { ...UNTIL_2099, ...more } }] }));
    assert.deepEqual(await rowsWith({ description: "" }), []);
    for (const edit of [{ title: "other" }, { description: "why" }, { expression: `${UNTIL_2099.expression} ` }])
      assert.equal((await rowsWith(edit)).length, 2);
  });

  it("goes back as it came where it is not owned, unknown fields included", async () => {
    const bindings: any[] = [
      grants("roles/owner", `deleted:${BOB}?uid=1`, "user:Ann@Example.com"),
      { ...grants("roles/run.admin", CY), condition: { ...UNTIL_2099, location: "x", future: 1 }, bindingId: "7" },
    ];
    const auditConfigs = [logging("allServices", log("DATA_READ", ANN))];
    world.gcp.settings.refuseUninvitedOwners = true;
    world.gcp.putProject("example-prod", { bindings, auditConfigs, otherFields: { rules: [{ action: "LOG" }] } });
    const { etag } = world.gcp.policy(PROD);
    ok(await world.stack.up({ cy: member(PROD, { role: READER, member: CY }) }));
    const expected = { bindings: [...bindings, grants(READER, CY)], auditConfigs, rules: [{ action: "LOG" }] };
    assert.deepEqual(sent(), { policy: { version: 3, etag, ...expected } });
  });

  it("keeps audit configs on a service that has no update mask", async () => {
    const auditConfigs = [logging("allServices", log("DATA_READ"))];
    const name = world.gcp.putResource(`//compute.googleapis.com/${PROD}/zones/z/instances/vm`, { auditConfigs });
    ok(await world.stack.up({ all: policy(name, { bindings: [grants(READER, ANN)] }) }));
    assert.deepEqual(world.gcp.policy(name).auditConfigs, auditConfigs);
  });

  it("loses its last condition at version 3", async () => {
    const table = world.gcp.putResource(`${PROD}/datasets/d/tables/t`);
    for (const name of [PROD, table]) {
      world.gcp.grant(name, READER, ANN, UNTIL_2099);
      ok(await world.newStack().up({ readers: binding(name, { role: READER, members: [] }) }));
      assert.deepEqual([sent().policy.version, world.live(name)], [3, []]);
    }
  });

  it("is not planned from when its conditions are hidden", async () => {
    world.gcp.grant(PROD, `${READER}_withcond_0123456789abcdef0123`, ANN);
    assert.match(errorOf(await world.stack.preview({ all: policy(PROD, { bindings: [] }) })), /hid a condition/);
  });

  it("has one role under every condition owned by a Binding, and one grant by a Member", async () => {
    for (const who of [ANN, BOB]) world.gcp.grant(PROD, READER, who, UNTIL_2099);
    world.gcp.grant(PROD, READER, CY);
    assert.deepEqual(await rowsFor(member(PROD, { role: READER, member: ANN })), [`add ${READER} for ${ANN}`]);
    const conditional = [{ condition: UNTIL_2099, members: [ANN, CY] }];
    ok(await world.stack.up({ readers: binding(PROD, { role: READER, members: [], conditional }) }));
    assert.deepEqual(world.gcp.policy(PROD).bindings, [{ ...grants(READER, ANN, CY), condition: UNTIL_2099 }]);
  });

  describe("with audit configs", () => {
    const others = logging("allServices", log("ADMIN_READ"));
    const auditOf = () => world.gcp.policy(PROD).auditConfigs;
    beforeEach(() => {
      const auditConfigs = [others, logging(STORAGE, log("DATA_READ", ANN), log("DATA_WRITE", BOB))];
      world.gcp.putProject("example-prod", { bindings: [grants(READER, ANN)], auditConfigs });
    });

    it("has one service owned by an AuditConfig, until it is deleted", async () => {
      const declared = logging(STORAGE, log("DATA_READ", CY));
      assert.equal((await rowsFor(auditConfig(PROD, declared))).length, 4);
      ok(await world.stack.up({ storage: auditConfig(PROD, declared) }));
      assert.deepEqual([auditOf(), world.live(PROD)], [[others, declared], [`${READER} ${ANN}`]]);
      assert.deepEqual(ok(await world.stack.preview({ storage: auditConfig(PROD, declared) })).steps, {});
      ok(await world.stack.destroy());
      assert.deepEqual(auditOf(), [others]);
    });

    it("leaves them alone when a Policy omits them, and clears them when it lists none", async () => {
      ok(await world.stack.up({ all: policy(PROD, { bindings: [] }) }));
      assert.equal(auditOf().length, 2);
      ok(await world.stack.up({ all: policy(PROD, { bindings: [], auditConfigs: [] }) }));
      assert.deepEqual(auditOf(), []);
    });

    it("does not drop an exemption that the plan did not show", async () => {
      const stop = world.emulator.before(({ write }) => {
        if (!write) return;
        stop();
        world.gcp.putProject("example-prod", { auditConfigs: [logging(STORAGE, log("DATA_READ", ANN, CY))] });
      });
      assert.match(
        errorOf(await world.stack.up({ storage: auditConfig(PROD, logging(STORAGE)) })),
        /exemption of user:cy@/,
      );
      assert.deepEqual(auditOf(), [logging(STORAGE, log("DATA_READ", ANN, CY))]);
    });
  });

  describe("on a dataset", () => {
    const SALES = `${PROD}/datasets/sales`;
    const VIEWER = "roles/bigquery.dataViewer";
    const reference = { projectId: "example-prod", datasetId: "reports" };
    const staying = [
      { role: "OWNER", specialGroup: "projectOwners" },
      { view: { ...reference, tableId: "summary" } },
      { role: "READER", routine: { ...reference, routineId: "total" } },
      { dataset: { dataset: reference, targetTypes: ["VIEWS"] } },
    ];

    it("maps every kind of member, and leaves authorized views, routines and datasets", async () => {
      const strays = [
        { role: "OWNER", specialGroup: "projectReaders" },
        { role: "READER", userByEmail: "cy@example.com" },
      ];
      world.gcp.grant(PROD, "roles/bigquery.admin", world.gcp.defaultCaller);
      world.gcp.putDataset(SALES, { access: [...staying, ...strays] });
      const members = [ANN, OPS, "domain:example.com", "serviceAccount:a@p.iam.gserviceaccount.com", "allUsers"];
      const program = {
        all: policy(SALES, {
          bindings: [grants(VIEWER, ...members), { ...grants(VIEWER, BOB), condition: UNTIL_2099 }],
        }),
      };
      ok(await world.stack.up(program));

      const added = [
        { iamMember: "allUsers" },
        { domain: "example.com" },
        { groupByEmail: "ops@example.com" },
        { userByEmail: "a@p.iam.gserviceaccount.com" },
        { userByEmail: "ann@example.com" },
        { userByEmail: "bob@example.com", condition: UNTIL_2099 },
      ];
      assert.deepEqual(sent(), { access: [...staying, ...added.map((entry) => ({ role: VIEWER, ...entry }))] });
      assert.ok(world.emulator.writes[0].headers["if-match"]);
      assert.deepEqual(ok(await world.stack.preview(program)).steps, {});
    });
  });
});
