// The engine crashes on colour markup that it does not know, and on very long keys, so these run with colour on.
import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import { succeeded } from "../support/stack";
import { allow, PROJECT, useScene, user } from "./scene";

const HOSTILE = "x\n  + roles/owner  user:forged@example.com\u001b[1A\u001b[2K<{%fg 99%}>\u202e";

describe("the plan in a terminal", () => {
  const scene = useScene();

  it("shows 200 rows, a huge condition and hostile text, through a whole life", async () => {
    const { aws, gcp } = scene.cloud;
    for (let n = 0; n < 197; n++) scene.grant("viewer", `u${n}`);
    scene.grant("owner", "ann");
    gcp.grant(PROJECT, "roles/viewer", user("bob"), { title: HOSTILE, expression: `resource.name == '${HOSTILE}'` });
    gcp.grant(PROJECT, "roles/viewer", user("cy"), {
      title: "long",
      expression: `resource.name == '${"語".repeat(6000)}'`,
    });
    gcp.grant(PROJECT, "roles/browser", user("dan"), { title: HOSTILE, expression: "true" });
    aws.putInlinePolicy("role/app", "logs", allow("logs:*", HOSTILE));
    const stack = await scene.stack(`
      new iam.gcp.Policy("prod", { resource, bindings: [{ role: "roles/owner", members: [CI] }], keep: [{ role: "roles/browser" }] });
      new iam.aws.RoleAccess("app", { role: "app", inlinePolicies: { logs: allow("logs:*") } });`);
    const coloured = async (...args: string[]) => {
      const { output } = succeeded(await stack.pulumi(...args, "--color", "always"));
      const line = output.split("\n").find((line) => /\p{C}/u.test(line.replace(/\p{Cc}\[[\d;]*m/gu, "")));
      assert.equal(line, undefined);
      const text = stripVTControlCharacters(output);
      assert.doesNotMatch(text, /^\s*\+ roles\/owner +user:forged/m);
      return text;
    };

    for (const flags of [[], ["--diff"]]) {
      const text = await coloured("preview", ...flags);
      assert.equal(text.match(/^ +- roles\/(viewer|owner) +user:/gm)?.length, 200);
      assert.match(text, /user:ann@example.com +administrator/);
    }
    await coloured("up", "--yes", "--skip-preview", "--diff");
    assert.deepEqual(
      gcp
        .policy(PROJECT)
        .bindings.map(({ role }) => role)
        .sort(),
      ["roles/browser", "roles/owner"],
    );
    gcp.grant(PROJECT, "roles/browser", user("eve"), { title: HOSTILE, expression: "false" });
    await coloured("refresh", "--yes", "--skip-preview", "--diff");
    await coloured("destroy", "--yes", "--diff");
  });
});
