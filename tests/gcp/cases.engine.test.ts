// Situations that users of other tools have reported, on the real engine. One stack holds many, each on its own target.
import assert from "node:assert/strict";
import { startEmulator } from "../../emulator";
import { newStack, type Result, type Stack, succeeded } from "../support/stack";
import { startStockPlugins } from "../support/stock-plugins";
import { agent, ANN, BOB, CI, CY, grants, NUMBER, OPS, UNTIL_2099 } from "./support";

type Cloud = Awaited<ReturnType<typeof startEmulator>>;

const NETWORK_USER = "roles/compute.networkUser";
const OBJECT_VIEWER = "roles/storage.objectViewer";
const SHARED_VPC_AGENT = agent("container-engine-robot", "service-999");
const APIS_AGENT = "serviceAccount:2@cloudservices.gserviceaccount.com";
const DEFAULT_COMPUTE = "serviceAccount:2-compute@developer.gserviceaccount.com";
const SALES = "projects/data/datasets/sales";
const VIEW = { view: { projectId: "data", datasetId: "reports", tableId: "summary" } };
const until = (date: string, title = "temporary") => ({ title, expression: `request.time < timestamp("${date}")` });
const BREAK_GLASS = until(new Date(Date.now() + 86_400_000).toISOString(), "Created by: PAM");
const [MARCH, JUNE] = [until("2099-03-01T00:00:00Z"), until("2099-06-01T00:00:00Z")];
const FORTY = Array.from({ length: 40 }, (_, n) => ({
  ...grants(`roles/r${n % 4}.user`, ANN, BOB),
  condition: { ...UNTIL_2099, title: `window ${n}` },
}));

const declare = (type: string, name: string, args: object) =>
  `new iam.gcp.${type}("${name}", ${JSON.stringify({ resource: `projects/${name}`, ...args })});`;

/** The lines that a command printed about one target, with single spaces. */
function planOf({ output }: Result, target: string) {
  const lines = output.split("\n").map((line) => line.trim().replace(/\s+/g, " "));
  const start = lines.findLastIndex((line) => line.replace(/^(warning|info): /, "").startsWith(`${target}: `));
  assert.notEqual(start, -1, `no plan for ${target} in:\n${output}`);
  return lines.slice(start, lines.indexOf("", start));
}
const rowsOf = (result: Result, target: string) => planOf(result, target).filter((line) => /^[-+] /.test(line));

describe("Google cases on the real engine", () => {
  let cloud: Cloud;
  let plugins: Awaited<ReturnType<typeof startStockPlugins>>;
  let stack: Stack;
  let preview: Result, again: Result;
  let writesInPreview: number;
  const live = (name: string) =>
    cloud.gcp.policy(name).bindings.flatMap(({ role, members }) => members.map((one) => `${role} ${one}`));
  const writesTo = (name: string) => cloud.writes.filter(({ target }) => target.endsWith(`/${name}`));

  const program = (sharedVpc: string[], expiry: object) => {
    const [first, second, ...rest] = FORTY.toReversed();
    const reshuffled = [
      ...rest,
      ...[ANN, BOB].map((member) => ({ ...first, members: [member] })),
      { ...second, members: [CY, BOB, ANN] },
      grants("roles/browser"),
    ];
    return [
      `const gcp = require("@pulumi/gcp");`,
      declare("Policy", "whole", { bindings: [grants("roles/owner", CI)] }),
      declare("Binding", "network", grants(NETWORK_USER, ANN, CY)),
      declare("Binding", "conditional", grants("roles/storage.admin", ANN)),
      declare("Policy", "forty", { bindings: reshuffled }),
      declare("Binding", "adopted", grants("roles/viewer", ANN)),
      declare("Binding", "editors", grants("roles/editor")),
      declare("Policy", "pam", { bindings: [] }),
      declare("Policy", "logs", { resource: "gs://logs", bindings: [grants(OBJECT_VIEWER, ANN)] }),
      declare("Policy", "bare", { resource: "gs://bare", bindings: [], keepGoogleDefaults: false }),
      declare("Binding", "sales", { resource: SALES, ...grants("roles/bigquery.dataViewer", ANN, BOB) }),
      declare("Binding", "host", grants(NETWORK_USER, ...sharedVpc)),
      declare("Binding", "expiry", {
        ...grants("roles/run.admin"),
        conditional: [{ condition: expiry, members: [ANN] }],
      }),
      declare("Binding", "busy", grants("roles/viewer", ANN)),
      declare("Member", "busy-bucket", { resource: "gs://busy-bucket", role: OBJECT_VIEWER, member: ANN }),
      declare("AuditConfig", "audit", { service: "allServices", auditLogConfigs: [{ logType: "DATA_READ" }] }),
      `const account = new gcp.serviceaccount.Account("app", { project: "future", accountId: "app" });
       new iam.gcp.Binding("future", { resource: "projects/future", role: "roles/viewer", members: [account.member] });
       new iam.gcp.Member("user", { resource: account, role: "roles/iam.serviceAccountUser", member: "${ANN}" });

       const api = new gcp.projects.Service("run", { project: "agents", service: "run.googleapis.com" });
       new iam.gcp.Policy("agents", { resource: "projects/agents", bindings: [{ role: "roles/viewer", members: ["${ANN}"] }] }, { dependsOn: api });

       const project = new gcp.organizations.Project("new", { projectId: "brand-new", folderId: "10" });
       const pubsub = new gcp.projects.Service("pubsub", { project: project.projectId, service: "pubsub.googleapis.com" });
       new iam.gcp.Policy("new", { resource: project, bindings: [{ role: "roles/viewer", members: ["${OPS}"] }] }, { dependsOn: pubsub });
       const bucket = new gcp.storage.Bucket("new", { name: "new-bucket", project: project.projectId, location: "EU" });
       new iam.gcp.Policy("new-bucket", { resource: bucket, bindings: [{ role: "${OBJECT_VIEWER}", members: ["${ANN}"] }] });`,
    ].join("\n");
  };

  function seed({ gcp }: Cloud) {
    const project = (id: string, ...bindings: any[]) => gcp.putProject(id, { bindings });
    gcp.putFolder(10, { bindings: [grants("roles/resourcemanager.folderAdmin", CI)] });
    project("whole", grants("roles/owner", ANN), grants("roles/viewer", OPS));
    project("network", grants(NETWORK_USER, ANN, BOB), grants("roles/viewer", BOB));
    project("conditional", grants("roles/storage.admin", ANN), {
      ...grants("roles/storage.admin", BOB),
      condition: MARCH,
    });
    project("forty", ...FORTY);
    for (const id of ["adopted", "future"]) project(id, grants("roles/viewer", ANN));
    for (const id of ["host", "expiry", "busy", "audit"]) project(id);
    gcp.putProject("editors", { number: 2, bindings: [grants("roles/editor", APIS_AGENT, DEFAULT_COMPUTE, BOB)] });
    gcp.putProject("agents", { number: NUMBER });
    gcp.grant("projects/agents", "roles/compute.serviceAgent", agent("compute-system"));
    gcp.grant("projects/agents", "roles/container.serviceAgent", agent("container-engine-robot"));
    project("pam", { ...grants("roles/run.admin", ANN), condition: BREAK_GLASS });
    gcp.grant("projects/pam", "roles/run.admin", BOB, { ...BREAK_GLASS, expression: "true" });
    for (const name of ["logs", "bare", "busy-bucket"]) gcp.putBucket(name, { project: "data" });
    gcp.putDataset(SALES, { access: [{ role: "READER", userByEmail: "ann@example.com" }, VIEW] });
  }

  before(async function () {
    this.timeout(900_000);
    cloud = await startEmulator();
    plugins = await startStockPlugins(cloud);
    seed(cloud);
    stack = await newStack({ env: { ...cloud.env, PULUMI_EXPERIMENTAL: "true" }, plugins });
    stack.program(program([ANN, SHARED_VPC_AGENT], MARCH));
    preview = succeeded(await stack.preview("--save-plan", "plan.json"));
    writesInPreview = cloud.writes.length;

    for (const name of ["projects/busy", "gs://busy-bucket"]) {
      const stop = cloud.before(({ write, target }) => {
        if (!write || !target.endsWith(name.replace(/.*\//, "/"))) return;
        stop();
        cloud.gcp.grant(name, "roles/x.user", BOB);
      });
    }
    const notYet = {
      status: 400,
      code: "INVALID_ARGUMENT",
      message: "Service account app@future.iam.gserviceaccount.com does not exist.",
    };
    cloud.fault({ write: true, target: "projects/future", error: notYet, times: 2 });
    succeeded(await stack.up("--plan", "plan.json", "--skip-preview"));
    again = await stack.preview("--expect-no-changes");
  });
  after(async () => {
    plugins.close();
    await cloud.close();
  });

  it("writes nothing in a preview, and converges in one run under a saved plan", () => {
    assert.equal(writesInPreview, 0);
    succeeded(again);
  });

  it("lists every removal of a whole policy, and marks the administrator", () => {
    assert.match(planOf(preview, "projects/whole")[0], /^warning: .*removes 2, adds 1/);
    const expected = [
      `- roles/owner ${ANN} administrator`,
      `- roles/viewer ${OPS}`,
      `+ roles/owner ${CI} administrator`,
    ];
    assert.deepEqual(rowsOf(preview, "projects/whole"), expected);
    assert.deepEqual(live("projects/whole"), [`roles/owner ${CI}`]);
  });

  it("takes only the owned role from a member", () => {
    assert.deepEqual(rowsOf(preview, "projects/network"), [`- ${NETWORK_USER} ${BOB}`, `+ ${NETWORK_USER} ${CY}`]);
    assert.deepEqual(live("projects/network"), [
      `${NETWORK_USER} ${ANN}`,
      `${NETWORK_USER} ${CY}`,
      `roles/viewer ${BOB}`,
    ]);
  });

  it("removes a conditional grant of an owned role, and shows its condition", () => {
    assert.match(
      planOf(preview, "projects/conditional").join(" "),
      /- roles\/storage.admin user:bob@.* if request.time < /,
    );
    assert.deepEqual(live("projects/conditional"), [`roles/storage.admin ${ANN}`]);
  });

  it("plans one row for forty reshuffled conditional bindings", () => {
    assert.deepEqual(rowsOf(preview, "projects/forty"), [`+ roles/r2.user ${CY}`]);
    assert.equal(live("projects/forty").length, 81);
  });

  it("adopts what matches with no write", () => assert.deepEqual(writesTo("adopted"), []));

  it("shows a removal beside an account that is yet to be created, and waits for that account", () => {
    const email = "app@future.iam.gserviceaccount.com";
    assert.deepEqual(rowsOf(preview, "projects/future"), [`- roles/viewer ${ANN}`]);
    assert.deepEqual(live("projects/future"), [`roles/viewer serviceAccount:${email}`]);
    assert.deepEqual(
      writesTo("future").map(({ status }) => status),
      [400, 400, 200],
    );
    assert.deepEqual(live(`projects/future/serviceAccounts/${email}`), [`roles/iam.serviceAccountUser ${ANN}`]);
  });

  it("keeps the agents, and one that the run itself brings", () => {
    const roles = live("projects/agents").map((line) => line.split(" ")[0]);
    assert.deepEqual(roles, [
      ...["compute", "container", "run"].map((name) => `roles/${name}.serviceAgent`),
      "roles/viewer",
    ]);
  });

  it("keeps the Google APIs agent an editor, but not the default Compute account", () => {
    assert.match(rowsOf(preview, "projects/editors").join("\n"), /2-compute@.* default Compute.*\n.*bob@/);
    assert.deepEqual(live("projects/editors"), [`roles/editor ${APIS_AGENT}`]);
  });

  it("keeps a bucket's legacy grants and says so, unless told not to", () => {
    assert.match(planOf(preview, "gs://logs").join(" "), /keeps 6 grants that Google put there/);
    assert.equal(rowsOf(preview, "gs://bare").length, 6);
    assert.deepEqual([live("gs://logs").length, live("gs://bare")], [7, []]);
  });

  it("keeps a dataset's authorized view", () => {
    const readers = ["ann", "bob"].map((name) => ({ role: "READER", userByEmail: `${name}@example.com` }));
    assert.deepEqual(cloud.gcp.access(SALES), [...readers, VIEW]);
  });

  it("keeps a break-glass grant, but not one with that title that never expires", () => {
    assert.deepEqual(live("projects/pam"), [`roles/run.admin ${ANN}`]);
  });

  it("reads again after a conflict, and the other change survives", () => {
    const statuses = ["busy", "busy-bucket"].map((name) => writesTo(name).map(({ status }) => status));
    assert.deepEqual(statuses, [
      [409, 200],
      [412, 200],
    ]);
    assert.deepEqual(live("projects/busy"), [`roles/viewer ${ANN}`, `roles/x.user ${BOB}`]);
    assert.deepEqual(live("gs://busy-bucket").slice(-2), [`${OBJECT_VIEWER} ${ANN}`, `roles/x.user ${BOB}`]);
  });

  it("turns on audit logs", () => {
    const expected = [{ service: "allServices", auditLogConfigs: [{ logType: "DATA_READ" }] }];
    assert.deepEqual(cloud.gcp.policy("projects/audit").auditConfigs, expected);
  });

  it("creates a project, enables an API and sets the policy in one run", () => {
    assert.match(planOf(preview, "projects/brand-new")[0], /new: whatever is not declared will be removed/);
    assert.deepEqual(
      live("projects/brand-new").map((line) => line.split(" ")[0]),
      ["roles/pubsub.serviceAgent", "roles/viewer"],
    );
    assert.equal(live("gs://new-bucket").length, 7);
  });

  describe("and after an edit", () => {
    before(async () => {
      cloud.clearRequests();
      succeeded(await stack.program(program([ANN], JUNE)).up("--skip-preview"));
    });

    it("removes a Shared VPC agent that is no longer declared", () => {
      assert.deepEqual(live("projects/host"), [`${NETWORK_USER} ${ANN}`]);
    });

    it("swaps an edited condition in one write", () => {
      assert.deepEqual(cloud.gcp.policy("projects/expiry").bindings, [
        { ...grants("roles/run.admin", ANN), condition: JUNE },
      ]);
      assert.equal(writesTo("expiry").length, 1);
    });
  });

  it("refuses to lock the caller out, before any write", async () => {
    cloud.gcp.putProject("only", { bindings: [grants("roles/owner", CI)] });
    const alone = await newStack({ env: cloud.env });
    const { code, output } = await alone
      .program(declare("Policy", "only", { bindings: [grants("roles/owner", ANN)] }))
      .up("--skip-preview");
    assert.notEqual(code, 0);
    assert.match(output.replace(/\s+/g, " "), /lock-out: this would remove roles\/owner for serviceAccount:ci@/);
    assert.deepEqual(writesTo("only"), []);
  });

  it("reads once for 100 bindings on one project, and writes them with no conflict", async function () {
    this.timeout(900_000);
    cloud.gcp.putProject("many", { parent: "folders/10", number: 2_000, bindings: [grants("roles/owner", BOB)] });
    cloud.gcp.grant("projects/many", "roles/editor", "serviceAccount:2000@cloudservices.gserviceaccount.com");
    const many = await newStack({ env: cloud.env });
    many.program(`
      for (const role of ["owner", "editor", ...Array.from({ length: 98 }, (_, n) => "r" + n + ".user")])
        new iam.gcp.Binding(role, { resource: "projects/many", role: "roles/" + role, members: ["${ANN}"] });`);
    cloud.clearRequests();
    succeeded(await many.preview());
    assert.deepEqual(cloud.requests.map(({ action }) => action).sort(), ["getIamPolicy", "getProject", "tokeninfo"]);

    succeeded(await many.up("--skip-preview"));
    assert.equal(live("projects/many").length, 101);
    assert.deepEqual(
      cloud.writes.filter(({ status }) => status !== 200),
      [],
    );
  });
});
