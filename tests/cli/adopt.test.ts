import assert from "node:assert/strict";
import { type RunningEmulator, startEmulator } from "../../emulator";
import { InProcessStack } from "../support/in-process";
import { exactIam } from "./run";
import { AGENT, seed, TARGETS } from "./seed";

describe("exact-iam adopt", () => {
  let cloud: RunningEmulator;
  let resources: any[];
  const adopt = (args: string[], onStderr?) =>
    exactIam(["adopt", "-c", "exact-iam:retrySeconds=1", ...args], { env: cloud.env, onStderr });
  const named = (name: string) => resources.find((resource) => resource.name === name);

  before(async () => {
    cloud = await startEmulator();
    seed(cloud);
    const sameAgain = [`projects/${cloud.gcp.projectNumber("example-prod")}`, " arn:aws:iam::123456789012:role/APP\r"];
    const { stdout, stderr, code } = await adopt(["--json", ...TARGETS, ...sameAgain]);
    assert.equal(code, 0, stderr);
    ({ resources } = JSON.parse(stdout));
  });
  after(() => cloud.close());

  it("gives one resource for each target, however it is spelt, and writes nothing", () => {
    assert.equal(resources.length, TARGETS.length);
    assert.deepEqual(cloud.writes, []);
  });

  it("declares what is live, so that a preview has no rows", async () => {
    const program = Object.fromEntries(resources.map((resource) => [resource.name, resource]));
    const { errors, plans } = await new InProcessStack({ env: cloud.env }).preview(program);
    assert.deepEqual(errors, []);
    assert.deepEqual(
      Object.values(plans).map(({ rows }) => rows),
      TARGETS.map(() => []),
    );
  });

  it("owns the lists that are empty now", () => {
    const { args } = named("user-ann");
    assert.deepEqual([args.managedPolicyArns, args.inlinePolicies, args.permissionsBoundary], [[], {}, false]);
    assert.deepEqual(args.groups, ["ops"]);
  });

  it("leaves out what Google put there", () => {
    assert.equal(named("projects-example-prod").leftOut, 1);
    assert.ok(!JSON.stringify(resources).includes(AGENT));
    assert.deepEqual(named("gs-example-logs").args.bindings, []);
  });

  it("keeps only what cannot be declared", () => {
    assert.deepEqual(named("role-app").args.keep, [{ inlinePolicy: "__proto__" }, { inlinePolicy: "legacy" }]);
    assert.deepEqual(named("projects-example-prod").args.keep, [{ role: "roles/browser", member: "futureKind:x" }]);
  });

  it("names every target that it cannot read, and prints no part of a program", async () => {
    const { code, stdout, stderr } = await adopt([
      "projects/example-prod",
      "projects/absent",
      "arn:aws:iam::123456789012:role/absent",
      "arn:aws:iam::210987654321:role/app",
    ]);
    assert.deepEqual([code, stdout], [1, ""]);
    for (const problem of [/projects\/absent/, /no role absent/, /Wrong account/i]) assert.match(stderr, problem);
  });

  it("says what to write for a name that is none, with no call", async () => {
    cloud.clearRequests();
    const { code, stderr } = await adopt(["app", "arn:aws:s3:::bucket", "projects/example-prod"]);
    assert.deepEqual([code, cloud.requests], [1, []]);
    assert.match(stderr, /projects\/app or gs:\/\/app.*For AWS/);
    assert.match(stderr, /"arn:aws:s3:::bucket" is not the ARN of an IAM role/);
  });

  it("shows progress while the cloud is slow", async () => {
    let release: (value?: unknown) => void;
    const shown = new Promise((resolve) => (release = resolve));
    const remove = cloud.before(() => shown as Promise<void>);
    const { stdout, stderr } = await adopt(["projects/example-prod"], (text) => /Read/.test(text) && release());
    remove();
    assert.match(stderr, /Read 0 of 1 target/);
    assert.match(stdout, /^import /);
  });
});
