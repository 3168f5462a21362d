import assert from "node:assert/strict";
import { join } from "node:path";

import { type RunningEmulator, startEmulator } from "../../emulator";
import { exampleFile } from "../components/examples";
import { newStack, type Result, type Stack, succeeded } from "../support/stack";
import { startStockPlugins, type StockPlugins } from "../support/stock-plugins";

const PROD = "projects/example-prod";
const [ANN, BOB, GLASS] = ["user:ann@example.com", "user:bob@example.com", "group:break-glass@example.com"];
const binding = (name: string, role: string, members: string, more = "") =>
  `new iam.gcp.Binding("${name}", { resource: "${PROD}", role: "roles/${role}", members: ${members}, ${more} });`;
const lookedUp = (who: string) =>
  `new iam.gcp.Member("looked-up", { resource: "${PROD}", role: "roles/browser", member: "${who}" });`;

describe("examples/policy-pack on the real engine", () => {
  let cloud: RunningEmulator, plugins: StockPlugins, stack: Stack, pack: string[];

  before(async () => {
    cloud = await startEmulator();
    plugins = await startStockPlugins(cloud);
    const many = ["a", "b", "c", "d", "e"].map((name) => `user:${name}@example.com`);
    const bindings = [
      { role: "roles/owner", members: [cloud.gcp.defaultCaller] },
      { role: "roles/logging.admin", members: [GLASS] },
      { role: "roles/run.developer", members: many },
    ];
    cloud.gcp.putProject("example-prod", { bindings });
    cloud.gcp.putBucket("example-site");
    stack = (await newStack({ env: cloud.env, plugins })).files({
      "pack/PulumiPolicy.yaml": exampleFile("policy-pack/PulumiPolicy.yaml"),
      "pack/package.json": exampleFile("policy-pack/package.json"),
      "pack/index.js": exampleFile("policy-pack/index.ts"),
    });
    pack = ["--policy-pack", join(stack.dir, "pack")];
  });
  after(async () => {
    plugins.close();
    await cloud.close();
  });

  it("lets a program that keeps the rules through", async () => {
    stack.program(`${lookedUp(ANN)}
      new iam.gcp.Member("site", { resource: "gs://example-site", role: "roles/storage.objectViewer", member: "allUsers" });`);
    assert.doesNotMatch(succeeded(await stack.up("--skip-preview", ...pack)).output, /\[(mandatory|advisory)\]/);
    assert.deepEqual(cloud.gcp.members("gs://example-site", "roles/storage.objectViewer"), ["allUsers"]);
  });

  describe("in a preview that breaks every rule", () => {
    let result: Result;
    before(async () => {
      cloud.aws.putRole("app");
      stack.program(`${lookedUp(BOB)}
        ${binding("many", "run.developer", "[]")}
        ${binding("glass", "logging.admin", "[]")}
        ${binding("basic", "editor", `["${ANN}"]`, "allowLockout: true")}
        ${binding("outsider", "logging.viewer", `[pulumi.secret("user:eve@example.org")]`)}
        new iam.gcp.Member("public", { resource: "gs://example-site", role: "roles/storage.admin", member: "allUsers" });
        new iam.aws.RoleAccess("admin", { role: "app", managedPolicyArns: ["arn:aws:iam::aws:policy/AdministratorAccess"] });
        const { IAMBinding, IAMMember } = require("@pulumi/gcp/projects");
        new IAMBinding("owner", { project: "example-prod", role: "roles/pubsub.admin", members: [] });
        new IAMMember("rival", { project: "example-prod", role: "roles/run.developer", member: "${BOB}" });`);
      result = await stack.preview(...pack);
    });

    it("fails, and prints no secret", () => {
      assert.notEqual(result.code, 0);
      assert.doesNotMatch(result.output, /eve@/);
    });
    for (const [rule, resource] of Object.entries({
      "max-removals": "(many|glass|looked-up)",
      "never-remove": "glass",
      "no-basic-roles": "basic",
      "no-public-members": "public",
      "allowed-domains": "outsider",
      "never-add": "admin",
      "no-changed-member": "looked-up",
      "no-allow-lockout": "basic",
      "no-stock-authoritative": "owner",
      "no-stock-rivals": "(rival|many)",
    }))
      it(`reports ${rule}`, () =>
        assert.match(result.output, new RegExp(`\\[mandatory\\].* ${rule} .*: ${resource}\\)`)));
  });

  it("says what a preview cannot judge, and stops it in the update before it writes", async () => {
    stack.program(`${lookedUp(ANN)}
      const { member } = new (require("@pulumi/gcp/serviceaccount").Account)("app", { project: "other", accountId: "app" });
      ${binding("late", "logging.viewer", "[member]")}`);
    cloud.clearRequests();
    const { code, output } = await stack.up(...pack);
    assert.notEqual(code, 0);
    assert.match(output, /Not known yet: toAdd[^]*Updating[^]*allowed-domains[^]*app@other\.iam/);
    assert.deepEqual(cloud.writes, []);
  });
});
