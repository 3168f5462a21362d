import assert from "node:assert/strict";
import { allow, CI, useScene, user } from "../engine/scene";
import { succeeded } from "../support/stack";
import { CODE_BLOCK, read } from "./pages";

describe("the README's program", () => {
  const scene = useScene();

  it("prints the README's preview", async () => {
    const [program, preview] = [...read("README.md").matchAll(CODE_BLOCK)].map((block) => block[3]);
    const { aws, gcp } = scene.cloud;
    gcp.putOrganization("1", { bindings: [{ role: "roles/owner", members: [CI] }] });
    gcp.putProject("example-prod", {
      parent: "organizations/1",
      bindings: [{ role: "roles/owner", members: [user("ann")] }],
    });
    aws.putRole("example-app", {
      managedPolicyArns: ["arn:aws:iam::aws:policy/AdministratorAccess"],
      inlinePolicies: { debug: allow("s3:*") },
    });

    const stack = await scene.stack(program.replace(/^import .*/, ""));
    const { output } = succeeded(await stack.preview());
    for (const plan of preview.replace(/^\$.*\n/, "").split("\n\n")) assert.ok(output.includes(plan), output);
    scene.assertNoWrite();
  });
});
