// One stack holds every case, since each Pulumi command costs seconds.
import assert from "node:assert/strict";

import { startEmulator, type RunningEmulator } from "../../emulator";
import { newStack, succeeded, type Result, type Stack } from "../support/stack";
import { startStockPlugins } from "../support/stock-plugins";
import { A, allow, arnOf, B, C, policy } from "./support";

const write = { ...allow("logs:PutLogEvents", "logs:CreateLogStream"), Resource: "arn:aws:logs:*:*:app" };
const logs = policy(write);

// The stand-in plugin's refresh finds nothing. A new logical name makes the stack create a deleted policy again instead.
const program = (remade: string) => `
  const { Policy } = require("@pulumi/aws/iam/policy");
  const { RoleAccess, UserAccess, GroupAccess, RolePolicy } = iam.aws;
  const [A, B, C, logs] = ${JSON.stringify([A, B, C, logs])};
  const role = (name, args) => new RoleAccess(name, { role: name, ...args });
  const made = new Policy("${remade}", { name: "made", policy: JSON.stringify(logs) }, { retainOnDelete: true });

  role("shares", { managedPolicyArns: [C] });
  role("matches", { managedPolicyArns: [B, A] });
  role("respelt", { inlinePolicies: { logs: JSON.stringify(logs, null, 2) } });
  role("awaits", { managedPolicyArns: [made.arn] });
  role("keeps", { inlinePolicies: {}, keep: [{ inlinePolicy: "logs" }] });
  new RolePolicy("single", { role: "keeps", name: "logs", document: pulumi.output(logs) });
  role("bounded", { permissionsBoundary: false });
  new UserAccess("cy", { user: "cy", groups: ["new"], permissionsBoundary: C, managedPolicyArns: [] });
  new GroupAccess("ops", { group: "ops", members: ["ann"], inlinePolicies: { logs } });

  for (const name of ["detached", "attached"]) role(name, { managedPolicyArns: [A] });
  for (const name of ["deleted", "edited", "added", "omitted"]) role(name, { inlinePolicies: { logs } });
  role("empty", { managedPolicyArns: [], inlinePolicies: {} });`;

/** What a command printed under one resource, with single spaces. */
function shownFor(name: string, { output }: Result) {
  const [, text = ""] = new RegExp(`^  \\S+ \\(${name}\\):\\n((?:    .*\\n)+)`, "m").exec(output) ?? [];
  return text.replace(/ +/g, " ").replaceAll(arnOf(""), "");
}

describe("AWS lists on the real engine", () => {
  let cloud: RunningEmulator, plugins: Awaited<ReturnType<typeof startStockPlugins>>, stack: Stack;
  const inlineNames = (name: string) => Object.keys(cloud.aws.role(name).inlinePolicies);
  const writesTo = (name: string) => cloud.writes.filter(({ target }) => target === `role/${name}`);

  before(async () => {
    cloud = await startEmulator();
    plugins = await startStockPlugins(cloud);
    stack = await newStack({ env: cloud.env, plugins });
    const { aws } = cloud;
    for (const name of ["shares", "matches"]) aws.putRole(name, { managedPolicyArns: [A, B] });
    for (const name of ["bystander", "awaits"]) aws.putRole(name, { managedPolicyArns: [A] });
    const Statement = { Resource: [write.Resource], Action: write.Action.toReversed(), Effect: "Allow" };
    aws.putRole("respelt", { inlinePolicies: { logs: { Statement, Version: logs.Version } } });
    aws.putRole("keeps", { inlinePolicies: { logs, debug: policy(allow("*")) } });
    aws.putRole("bounded", { permissionsBoundary: C });
    aws.putUser("cy", { groups: ["old"], managedPolicyArns: [A] });
    aws.putGroup("new");
    aws.putGroup("ops", { members: ["ann"] });
    for (const name of ["detached", "attached", "deleted", "edited", "added", "omitted", "empty"]) aws.putRole(name);
  });
  after(async () => {
    plugins.close();
    await cloud.close();
  });

  /** A preview that must not write, and then an update. */
  async function previewAndUp(remade: string) {
    cloud.clearRequests();
    const preview = succeeded(await stack.program(program(remade)).preview());
    assert.deepEqual(cloud.writes, []);
    succeeded(await stack.up("--skip-preview"));
    return preview;
  }

  describe("the first preview and update", () => {
    let preview: Result;
    before(async () => (preview = await previewAndUp("first")));

    it("take shared policies from one role, and never name the other", () => {
      assert.match(
        shownFor("shares", preview),
        /account 123456789012.*\n - managed policy A\n - managed policy B\n \+ managed policy C\n/,
      );
      assert.deepEqual(cloud.aws.role("shares").managedPolicyArns, [C]);
      assert.ok(!cloud.requests.some(({ body }) => body.includes("bystander")));
    });

    it("adopt what matches with no write, and point to the migration page", () => {
      assert.match(shownFor("matches", preview), /no change of access.*adopts 2.*docs\/aws\.md/s);
      assert.match(shownFor("respelt", preview), /no change of access/);
      assert.deepEqual([...writesTo("matches"), ...writesTo("respelt")], []);
    });

    it("list a stray while the declared policy is still to be created", () => {
      assert.match(shownFor("awaits", preview), /- managed policy A\n/);
      assert.deepEqual(cloud.aws.role("awaits").managedPolicyArns, [arnOf("made")]);
    });

    it("keep a RolePolicy's policy and remove the stray beside it", () => {
      assert.match(shownFor("keeps", preview), /removes 1\n - inline policy debug/);
      assert.deepEqual(inlineNames("keeps"), ["logs"]);
    });

    it("mark a lifted boundary", () => {
      assert.match(shownFor("bounded", preview), /- permissions boundary C WIDENS ACCESS/);
      assert.equal(cloud.aws.role("bounded").permissionsBoundary, undefined);
    });

    it("set a user's groups, boundary and policies", () => {
      assert.match(shownFor("cy", preview), /removes 2, adds 2\n - group old\n - managed policy A\n/);
      const { groups, permissionsBoundary, managedPolicyArns } = cloud.aws.user("cy");
      assert.deepEqual([groups, permissionsBoundary, managedPolicyArns], [["new"], C, []]);
    });
  });

  describe("drift", () => {
    let preview: Result;
    before(async () => {
      const { aws } = cloud;
      aws.detach("role/detached", A);
      aws.deletePolicy("made");
      for (const name of ["attached", "omitted", "empty"]) aws.attach(`role/${name}`, B);
      aws.deleteInlinePolicy("role/deleted", "logs");
      aws.putInlinePolicy("role/edited", "logs", policy(write, allow("iam:*")));
      for (const name of ["added", "empty"]) aws.putInlinePolicy(`role/${name}`, "debug");
      aws.addMember("ops", "bob");
      preview = await previewAndUp("second");
    });

    const managed = (name: string) => cloud.aws.role(name).managedPolicyArns;
    const rows: [string, RegExp, (name: string) => unknown, unknown][] = [
      ["detached", /adds 1\n \+ managed policy A\n/, managed, [A]],
      ["awaits", /not known yet/, managed, [arnOf("made")]],
      ["attached", /removes 1\n - managed policy B\n/, managed, [A]],
      ["deleted", /adds 1\n \+ inline policy logs\n/, inlineNames, ["logs"]],
      [
        "edited",
        /~ inline policy logs\n - Allow iam:\* on \*\n$/,
        (name) => JSON.parse(cloud.aws.role(name).inlinePolicies.logs),
        logs,
      ],
      ["added", /removes 1\n - inline policy debug\n/, inlineNames, ["logs"]],
      ["omitted", /^$/, managed, [B]],
      ["empty", /removes 2\n/, (name) => [...managed(name), ...inlineNames(name)], []],
      ["ops", /removes 1\n - member bob\n/, (name) => cloud.aws.group(name).members, ["ann"]],
    ];
    for (const [name, shown, read, repaired] of rows) {
      it(`is shown with no refresh, and repaired: ${name}`, () => {
        assert.match(shownFor(name, preview), shown);
        assert.deepEqual(read(name), repaired);
      });
    }

    it("leaves the next preview empty", async () => {
      assert.deepEqual(Object.keys(succeeded(await stack.preview("--expect-no-changes")).steps), ["same"]);
    });
  });

  it("refuses bad JSON with its place, and makes no call", async () => {
    const other = await newStack({ env: cloud.env });
    other.program(
      `new iam.aws.RoleAccess("app", { role: "empty", inlinePolicies: { logs: '{\\n"Statement": [],\\n}' } });`,
    );
    cloud.clearRequests();
    const { code, output } = await other.preview();
    assert.match(output, /inlinePolicies\.logs: is not valid JSON at line 3, column 1/);
    assert.deepEqual([code === 0, cloud.requests], [false, []]);
  });

  it("says to drop the import option", async () => {
    const other = await newStack({ env: cloud.env });
    other.program(`new iam.aws.RoleAccess("app", { role: "matches", managedPolicyArns: [] }, { import: "matches" });`);
    assert.match((await other.preview()).output, /drop the import/);
  });
});
