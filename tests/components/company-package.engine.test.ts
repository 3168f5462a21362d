import assert from "node:assert/strict";

import { type RunningEmulator, startEmulator } from "../../emulator";
import { newStack, type Stack, succeeded } from "../support/stack";
import { startStockPlugins, type StockPlugins } from "../support/stock-plugins";
import { exampleFile } from "./examples";

const ACCOUNTS = { billing: "111111111111", search: "222222222222" };

describe("examples/company-package", () => {
  let cloud: RunningEmulator, plugins: StockPlugins;
  const stacks: Record<string, Stack> = {};
  const roleOf = (team: string) => cloud.awsAccount(ACCOUNTS[team]).role("api");

  before(async () => {
    cloud = await startEmulator();
    plugins = await startStockPlugins(cloud);
    for (const [team, account] of Object.entries(ACCOUNTS)) {
      cloud.awsAccount(account).putRole("deploy");
      cloud.awsAccount(account).putPolicy("service-boundary");
      stacks[team] = (await newStack({ env: cloud.env, plugins })).files({
        "index.js": exampleFile(`company-package/${team}/index.ts`),
        "node_modules/@example/access/package.json": exampleFile("company-package/access/package.json"),
        "node_modules/@example/access/dist/index.js": exampleFile("company-package/access/index.ts"),
      });
      succeeded(await stacks[team].up("--skip-preview"));
    }
  });
  after(async () => {
    plugins.close();
    await cloud.close();
  });

  it("gives each stack its role in its own account", () => {
    assert.deepEqual(Object.keys(roleOf("billing").inlinePolicies), ["logs", "read-example-invoices"]);
    assert.deepEqual(roleOf("billing").managedPolicyArns, []);
    assert.deepEqual(roleOf("search").managedPolicyArns, ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]);
    assert.equal(roleOf("search").permissionsBoundary, "arn:aws:iam::222222222222:policy/service-boundary");
    assert.deepEqual(cloud.aws.list("role"), []);
  });

  it("shows drift with the account's name", async () => {
    cloud.awsAccount(ACCOUNTS.search).attach("role/api", "stray");
    const { output } = succeeded(await stacks.search.preview());
    assert.match(output, /role api in account 222222222222: removes 1\n.*policy\/stray/);
  });

  it("destroys one stack's role, boundary on to the last, and leaves the other's", async () => {
    succeeded(await stacks.search.destroy("--skip-preview"));
    assert.equal(cloud.awsAccount(ACCOUNTS.search).has("role/api"), false);
    assert.equal(cloud.awsAccount(ACCOUNTS.billing).has("role/api"), true);
    assert.deepEqual(
      cloud.writes.filter(({ action }) => action === "DeleteRolePermissionsBoundary"),
      [],
    );
  });
});
