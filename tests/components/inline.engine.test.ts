import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { startEmulator } from "../../emulator";
import { newStack } from "../support/stack";

const service = `
  const { LocalWorkspace } = require("@pulumi/pulumi/automation");
  const { GcpProjectAccess } = require("pulumi-exact-iam/components");
  const up = async (stackName, program) => {
    const stack = await LocalWorkspace.createStack({ projectName: "test", stackName, program }, { workDir: "." });
    return stack.up().then(() => "succeeded", () => "failed");
  };
  const access = (project, more) => new GcpProjectAccess("p", { project, byRole: { "roles/browser": [] }, ...more });
  (async () => {
    const broken = await up("broken", async () => { access("example-broken"); throw new Error("a team's bug"); });
    const slow = await up("slow", async () => {
      const openUntil = require("timers/promises").setTimeout(500).then(() => {
        project.grant({ role: "roles/browser", members: ["user:ann@example.com"] });
      });
      const project = access("example-slow", { openUntil });
    });
    console.log(broken, slow);
  })();`;

describe("components in an inline program", () => {
  it("declare nothing when it throws, and hold it open for openUntil", async () => {
    const cloud = await startEmulator();
    try {
      const bindings = [{ role: "roles/browser", members: ["user:bob@example.com"] }];
      for (const project of ["example-broken", "example-slow"]) cloud.gcp.putProject(project, { bindings });
      const { dir, env } = await newStack({ env: cloud.env });
      const { stdout } = await promisify(execFile)(process.execPath, ["-e", service], { cwd: dir, env });

      assert.match(stdout, /failed succeeded/);
      assert.deepEqual(cloud.gcp.members("projects/example-broken", "roles/browser"), ["user:bob@example.com"]);
      assert.deepEqual(cloud.gcp.members("projects/example-slow", "roles/browser"), ["user:ann@example.com"]);
    } finally {
      await cloud.close();
    }
  });
});
