import assert from "node:assert/strict";
import { agent, ANN, binding, BOB, CI, eachInNewWorld, errorOf, grants, NUMBER, ok, policy, PROD } from "./support";
import { rowsIn, type World } from "./support";

const PUBSUB = agent("gcp-sa-pubsub");
const inHours = (hours: number) => `timestamp("${new Date(Date.now() + hours * 3_600_000).toISOString()}")`;

describe("keepGoogleDefaults", () => {
  let world: World;
  eachInNewWorld((made) => {
    world = made;
    world.gcp.putFolder(11, { parent: "organizations/22" });
    world.gcp.putFolder(10, { parent: "folders/11" });
    world.gcp.putProject("example-prod", { parent: "folders/10" });
  });

  const planOf = async (name: string, args = {}) =>
    ok(await world.stack.preview({ all: policy(name, { bindings: [], ...args }) })).plans.all;

  const KEPT = [
    ["roles/pubsub.serviceAgent", PUBSUB],
    ["roles/pubsub.serviceAgent", agent("GCP-SA-PubSub")],
    ["roles/compute.serviceAgent", agent("compute-system")],
    ["roles/cloudsql.serviceAgent", agent("gcp-sa-cloud-sql")],
    ["roles/containerregistry.ServiceAgent", agent("containerregistry")],
    ["roles/appengineflex.serviceAgent", agent("gae-api-prod.google.com")],
    ["roles/firebaserules.system", agent("firebase-rules")],
    ["roles/editor", `serviceAccount:${NUMBER}@cloudservices.gserviceaccount.com`],
    ["roles/privilegedaccessmanager.serviceAgent", agent("gcp-sa-pam", "service-org-22")],
    ["roles/logging.serviceAgent", agent("gcp-sa-logging", "service-folder-10")],
    ["roles/logging.serviceAgent", agent("gcp-sa-logging", "service-folder-11")],
  ];
  for (const [role, member] of KEPT)
    it(`keeps ${member} in ${role}`, async () => {
      world.gcp.grant(PROD, role, member);
      const plan = await planOf(PROD);
      assert.deepEqual([rowsIn(plan), plan.kept.map(({ by }) => by)], [[], ["keepGoogleDefaults"]]);
    });

  const OWN = "roles/pubsub.serviceAgent";
  const REMOVED: [string, string, RegExp][] = [
    ["roles/editor", PUBSUB, /not in its own role/],
    ["roles/container.serviceAgent", PUBSUB, /not in its own role/],
    [`${PROD}/roles/pubsub.serviceAgent`, PUBSUB, /not in its own role/],
    [OWN, agent("gcp-sa-pubsub", "service-999"), /agent of another project \(999\)/],
    [OWN, agent("gcp-sa-pubsub", `service-${NUMBER}0`), /another project/],
    [OWN, agent("gcp-sa-pubsub", `service-0${NUMBER}`), /not one that we know/],
    [OWN, agent("gcp-sa-pubsub", `xservice-${NUMBER}`), /not one that we know/],
    [OWN, agent("gcp-sa-pubsub-2"), /not one that we know/],
    [OWN, agent("someone-else"), /named like a service agent/],
    [OWN, `${PUBSUB}.example.com`, /^$/],
    [OWN, PUBSUB.replace("serviceAccount:", "group:"), /^$/],
    [OWN, `deleted:${PUBSUB}?uid=1`, /^$/],
    ["roles/logging.serviceAgent", agent("gcp-sa-logging", "service-folder-12"), /another folder/],
    ["roles/logging.serviceAgent", agent("gcp-sa-logging", "service-org-11"), /another organization/],
    ["roles/editor", `serviceAccount:${NUMBER}-compute@developer.gserviceaccount.com`, /default Compute/],
    ["roles/editor", "serviceAccount:example-prod@appspot.gserviceaccount.com", /default App Engine/],
    [
      "roles/cloudbuild.builds.builder",
      `serviceAccount:${NUMBER}@cloudbuild.gserviceaccount.com`,
      /legacy Cloud Build/,
    ],
  ];
  for (const [role, member, note] of REMOVED)
    it(`removes ${member} from ${role}`, async () => {
      world.gcp.grant(PROD, role, member);
      const plan = await planOf(PROD);
      assert.deepEqual(rowsIn(plan), [`remove ${role} for ${member}`]);
      assert.match(plan.rows[0].notes.join(), note);
    });

  it("keeps the agents of ancestors, and not those of descendants", async () => {
    const [above, below] = [agent("gcp-sa-logging", "service-org-22"), agent("gcp-sa-logging")];
    world.gcp.putFolder(10, { bindings: [grants("roles/logging.serviceAgent", above, below)] });
    assert.deepEqual(rowsIn(await planOf("folders/10")), [`remove roles/logging.serviceAgent for ${below}`]);
    for (const name of [`${PROD}/topics/t`, world.gcp.putBucket("b", { project: "example-prod" })]) {
      for (const member of [above, below])
        world.gcp.grant(world.gcp.putResource(name), "roles/logging.serviceAgent", member);
      assert.deepEqual(rowsIn(await planOf(name)), []);
    }
  });

  const BREAK_GLASS: [string, boolean][] = [
    [`request.time < ${inHours(1)}`, true],
    [`request.time < ${inHours(-1)}`, true],
    [`(resource.type == "a" || resource.type == "b") && (request.time <= ${inHours(167)})`, true],
    [`request.time < ${inHours(169)}`, false],
    [`request.time > ${inHours(1)}`, false],
    [`request.time < ${inHours(1)} || true`, false],
    [`request.time < ${inHours(1)} && false ? true : true`, false],
    [`!(request.time < ${inHours(1)})`, false],
    [`request.time < ${inHours(1)} + duration("9999h")`, false],
    [`request.time < ${inHours(1)} == false`, false],
    [`true // && request.time < ${inHours(1)}`, false],
    [`resource.name != ' && request.time < ${inHours(1)} && '`, false],
  ];
  it("keeps a break-glass grant only if its expression forces expiry within seven days", async () => {
    const titled = (title: string, expression: string) =>
      world.gcp.grant(PROD, "roles/run.admin", ANN, { title, expression });
    for (const [expression] of BREAK_GLASS) titled("Created by: PAM", expression);
    titled("Created by: Pam", BREAK_GLASS[0][0]);
    const { kept, rows } = await planOf(PROD);
    const expected = BREAK_GLASS.filter(([, isKept]) => isKept).map(([expression]) => expression);
    assert.deepEqual(kept.map(({ grant }: any) => grant.condition.expression).sort(), expected.sort());
    assert.equal(rows.filter(({ notes }) => /nothing makes it expire/.test(notes.join())).length, rows.length - 1);
  });

  it("keeps a bucket's legacy grants to its own project, in their own roles", async () => {
    const strays = [
      grants("roles/storage.legacyBucketOwner", "projectOwner:someone-else", "projectViewer:example-prod"),
      grants("roles/storage.objectViewer", "projectViewer:example-prod"),
    ];
    world.gcp.putBucket("logs", { project: "example-prod", bindings: strays });
    const plan = await planOf("gs://logs");
    assert.equal(plan.kept.length, 6);
    assert.deepEqual(
      rowsIn(plan),
      strays.flatMap(({ role, members }) => members.map((member) => `remove ${role} for ${member}`)),
    );
    assert.equal((await planOf("gs://logs", { keepGoogleDefaults: false })).rows.length, 9);
  });

  for (const [action, name, permission] of [
    ["getProject", PROD, "resourcemanager.projects.get"],
    ["getBucket", "gs://logs", "storage.buckets.get"],
    ["getFolder", "folders/10", "resourcemanager.folders.get"],
  ])
    it(`refuses to guess when ${permission} is denied`, async () => {
      world.gcp.putBucket("logs", { project: "example-prod" });
      world.gcp.grant(PROD, OWN, PUBSUB);
      world.gcp.grant("folders/10", "roles/logging.serviceAgent", agent("gcp-sa-logging", "service-org-22"));
      world.emulator.fault({ kind: "denied", action, times: Infinity });
      const error = errorOf(await world.stack.up({ all: policy(name, { bindings: [grants("roles/x.y", BOB)] }) }));
      assert.ok(error.includes(`grant the caller ${permission} `), error);
      assert.deepEqual(world.emulator.writes, []);
      // Both ways out need no look-up.
      assert.deepEqual((await planOf(name, { keep: [{ member: "*" }] })).rows, []);
      assert.notDeepEqual((await planOf(name, { keepGoogleDefaults: false })).rows, []);
    });

  it("looks nothing up where no grant could be Google's", async () => {
    world.gcp.putProject("example-prod", { bindings: [grants("roles/viewer", ANN), grants(OWN, PUBSUB)] });
    ok(await world.stack.preview({ viewers: binding(PROD, { role: "roles/viewer", members: [CI] }) }));
    assert.deepEqual(world.actions(), ["getIamPolicy"]);
  });

  it("looks up many projects side by side for bindings of one role", async () => {
    const ids = ["a", "b", "c"].map((letter) => `example-${letter}`);
    for (const id of ids) {
      const number = world.gcp.projectNumber(world.gcp.putProject(id).replace(/.*\//, ""));
      world.gcp.grant(`projects/${id}`, "roles/editor", `serviceAccount:${number}@cloudservices.gserviceaccount.com`);
    }
    // No look-up is answered until all have been asked, so asking one at a time would never end.
    let [waiting, release] = [ids.length, () => {}];
    const allAsked = new Promise<void>((resolve) => (release = resolve));
    world.emulator.before(({ action }) => (action !== "getProject" ? undefined : --waiting ? allAsked : release()));
    const program = ids.map((id) => [id, binding(`projects/${id}`, { role: "roles/editor", members: [] })]);
    const { plans } = ok(await world.stack.preview(Object.fromEntries(program)));
    assert.deepEqual(
      Object.values(plans).map(({ kept }) => kept.length),
      [1, 1, 1],
    );
  });
});
