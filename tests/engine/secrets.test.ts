import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Result, succeeded } from "../support/stack";
import { allow, failed, PROJECT, useScene, user } from "./scene";

const PLANTED = /planted/i;
// Pulumi's SDK itself logs every resource's properties in this debug event, secrets included.
const SDK_TRACE = /.*"message":"RegisterResource RPC finished: .*"severity":"debug".*/g;

describe("secrets", () => {
  const scene = useScene();

  it("keeps secret inputs and credentials out of every output, event, error, plan file and state", async () => {
    const { aws, gcp } = scene.cloud;
    aws.putRole("planted-role");
    aws.putPolicy("planted-policy");
    aws.putUser("deployer");
    const keys = aws.credentialsFor("user/deployer");
    const program = (suffix: string, more = "") => `
      const secret = pulumi.secret, provider = new (require("@pulumi/aws/provider").Provider)("main", {
        region: "us-east-1", accessKey: secret("${keys.accessKeyId}"), secretKey: secret("${keys.secretAccessKey}") });
      new iam.aws.RoleAccess("app", {
        role: "app",
        managedPolicyArns: [secret(arn("planted-policy")), arn("A")],
        inlinePolicies: { hidden: secret(JSON.stringify(allow("s3:*", "arn:aws:s3:::planted-${suffix}"))), open: allow("logs:*") },
      }, { provider });
      new iam.aws.RolePolicy("part", { role: secret("planted-role"), name: "part", document: allow("s3:*", secret("arn:aws:s3:::planted-part-${suffix}")) });
      new iam.gcp.Binding("viewers", {
        resource, role: "roles/browser", members: [user("ann"), secret(user("planted-${suffix}"))],
        conditional: [{ members: [user("bob")], condition: { title: "t", expression: secret('resource.name == "planted-${suffix}"') } }],
      });
      ${more}`;
    const stack = await scene.stack(program("one"), {
      stock: true,
      env: { PULUMI_EXPERIMENTAL: "true", PULUMI_DEBUG_COMMANDS: "true" },
    });
    const credentials = [...Object.values(keys), stack.env.AWS_SECRET_ACCESS_KEY, stack.env.GOOGLE_OAUTH_ACCESS_TOKEN];
    const assertClean = (text: string, where: string) => {
      const line = text
        .split("\n")
        .find((line) => PLANTED.test(line) || credentials.some((key) => line.includes(key!)));
      assert.equal(line, undefined, where);
    };
    const run = async (...args: string[]): Promise<Result> => {
      const result = await stack.pulumi(...args, "--event-log", "events.json");
      assertClean(result.output, args.join(" "));
      const events = readFileSync(join(stack.dir, "events.json"), "utf8").replace(SDK_TRACE, "");
      assertClean(events, `events of ${args.join(" ")}`);
      return result;
    };

    assert.match(
      succeeded(await run("preview", "--diff", "--save-plan", "plan.json")).output,
      /\+ roles\/browser +\[secret\]/,
    );
    assertClean(readFileSync(join(stack.dir, "plan.json"), "utf8"), "the plan file");
    succeeded(await run("up", "--yes", "--skip-preview", "--diff", "--plan", "plan.json"));
    assert.ok(scene.members("browser").includes(user("planted-one")));

    stack.program(program("two"));
    succeeded(await run("preview", "--json"));
    const refusal = { status: 400, code: "INVALID_ARGUMENT", message: "User planted-two@example.com is not welcome." };
    const fault = scene.cloud.fault({ action: "setIamPolicy", error: refusal, times: Infinity });
    assert.match(failed(await run("up", "--yes", "--skip-preview", "--diff")), /\[secret\] is not welcome/);
    fault.remove();
    succeeded(await run("up", "--yes", "--skip-preview", "--diff"));

    gcp.revoke(PROJECT, "roles/browser", user("planted-two"));
    aws.putInlinePolicy("role/app", "hidden", allow("s3:Get*", "arn:aws:s3:::planted-two"));
    succeeded(await run("refresh", "--yes", "--skip-preview", "--diff"));
    stack.program(
      program(
        "two",
        `new iam.gcp.Member("bad", { resource, role: "roles/viewer", member: pulumi.secret("planted@example.com") });`,
      ),
    );
    assert.match(failed(await run("preview", "--diff")), /member/);
    failed(await run("up", "--yes", "--skip-preview", "--diff"));

    // A secret that is dropped from the program is still one.
    stack.program(
      program("two")
        .replace(/hidden: .*, open/, "open")
        .replace(`secret(arn("planted-policy")), `, ""),
    );
    assert.match(succeeded(await run("up", "--yes", "--diff")).output, /- inline policy +hidden \(secret document\)/);
    assertClean(JSON.stringify(await stack.exportState()), "the exported state");
    assert.match(JSON.stringify(await stack.exportState("--show-secrets")), /planted-two/);

    // The next day, the token is another.
    stack.env.GOOGLE_OAUTH_ACCESS_TOKEN = gcp.tokenFor("later@example-ci.iam.gserviceaccount.com");
    scene.cloud.clearRequests();
    succeeded(await run("destroy", "--yes", "--diff"));
    assert.deepEqual([scene.members("browser"), aws.role("planted-role").inlinePolicies], [[], {}]);
    assert.ok(scene.cloud.writes.every(({ cloud, caller }) => cloud === "aws" || caller.includes("later@")));
    const backend = join(stack.env.HOME!, "state");
    for (const file of readdirSync(backend, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()))
      assertClean(readFileSync(join(file.parentPath, file.name), "utf8"), file.name);
  });
});
