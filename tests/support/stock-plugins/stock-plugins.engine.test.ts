import assert from "node:assert/strict";

import { startEmulator } from "../../../emulator";
import { newStack, succeeded } from "../stack";
import { startStockPlugins } from ".";

describe("the stand-in plugins", () => {
  it("create on the emulator, and cannot delete a role that has a stray attachment", async () => {
    const cloud = await startEmulator();
    const plugins = await startStockPlugins(cloud);
    try {
      const stack = await newStack({ env: cloud.env, plugins });
      stack.program(`
        const aws = require("@pulumi/aws"), gcp = require("@pulumi/gcp");
        const document = (statement) => JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
        const assumeRolePolicy = document({ Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } });
        const provider = new aws.Provider("other", { assumeRoles: [{ roleArn: "arn:aws:iam::222222222222:role/deploy" }] });
        new aws.iam.Group("ops", { name: "ops" }, { provider });
        const role = new aws.iam.Role("app", { name: "app", assumeRolePolicy });
        const policy = new aws.iam.Policy("logs", { name: "logs", policy: document({ Action: "logs:*", Resource: "*" }) });
        new aws.iam.RolePolicyAttachment("logs", { role: role.name, policyArn: policy.arn });
        const { projectId: project } = new gcp.organizations.Project("p", { projectId: "example-new" });
        const { member } = new gcp.serviceaccount.Account("app", { project, accountId: "app" });
        new gcp.projects.IAMMember("app", { project, role: "roles/viewer", member });`);

      succeeded(await stack.up("--skip-preview"));
      assert.deepEqual(cloud.aws.role("app").managedPolicyArns, ["arn:aws:iam::123456789012:policy/logs"]);
      assert.deepEqual(cloud.awsAccount("222222222222").list("group"), ["ops"]);
      assert.deepEqual(cloud.gcp.members("projects/example-new", "roles/viewer"), [
        "serviceAccount:app@example-new.iam.gserviceaccount.com",
      ]);

      cloud.aws.attach("role/app", "stray");
      assert.match((await stack.destroy("--skip-preview")).output, /DeleteConflict/);
    } finally {
      plugins.close();
      await cloud.close();
    }
  });
});
