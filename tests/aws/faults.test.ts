import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import type { FaultKind, RunningEmulator } from "../../emulator";
import { Api } from "../../provider/aws/api";
import { loadProfile } from "../../provider/aws/profile";
import { readSettings } from "../../provider/aws/settings";
import { openTransport } from "../../provider/aws/transport";
import type { InProcessStack } from "../support/in-process";
import { A, allow, arnOf, B, countOf, numbered, passed, policy, role, useEmulator, writesOf } from "./support";

describe("AWS faults", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  useEmulator((...made) => ([cloud, stack] = made));
  beforeEach(() => cloud.aws.putRole("app", { managedPolicyArns: [A], inlinePolicies: { debug: policy(allow("*")) } }));
  const program = { app: role("app", { managedPolicyArns: [B], inlinePolicies: {} }) };
  const retryFor = (seconds: number) => (stack.config["exact-iam:retrySeconds"] = seconds);

  const passing: [FaultKind, string][] = [
    ["throttle", "GetCallerIdentity"],
    ["throttle", "ListAttachedRolePolicies"],
    ["throttle", "DetachRolePolicy"],
    ["server-error", "GetRolePolicy"],
    ["server-error", "AttachRolePolicy"],
    ["conflict", "AttachRolePolicy"],
    ["conflict", "DeleteRolePolicy"],
    ["not-visible", "AttachRolePolicy"],
    ["not-visible", "GetRolePolicy"],
    ["disconnect", "ListRolePolicies"],
    ["lost-answer", "AttachRolePolicy"],
    ["lost-answer", "DetachRolePolicy"],
  ];
  for (const [kind, action] of passing) {
    it(`are retried: ${kind} on ${action}`, async () => {
      retryFor(30);
      const fault = cloud.fault({ kind, action, times: 2 });
      passed(await stack.up(program));
      const { managedPolicyArns, inlinePolicies } = cloud.aws.role("app");
      assert.deepEqual([fault.hits, managedPolicyArns, inlinePolicies], [2, [B], {}]);
      assert.equal(stack.outputs("app")!.lastChange.removed.length, 2);
    });
  }

  const lasting: [FaultKind, RegExp][] = [
    ["throttle", /Throttling: Rate exceeded\. .*exact-iam:retrySeconds/],
    ["server-error", /ServiceFailure.*exact-iam:retrySeconds/],
    ["conflict", /ConcurrentModification.*Something else keeps changing it/],
    ["denied", /AccessDenied.*Allow iam:AttachRolePolicy for the identity/],
    ["expired", /ExpiredToken.*Renew them/],
  ];
  for (const [kind, wayOut] of lasting) {
    it(`end in an error with the principal, the call and the way out, and nothing removed: ${kind}`, async () => {
      retryFor(0.3);
      cloud.fault({ kind, action: "AttachRolePolicy", times: Infinity });
      const [error] = (await stack.up(program)).errors;
      assert.match(error, /iam:AttachRolePolicy for managed policy \S+\/B of role app failed/);
      assert.match(error, wayOut);
      assert.deepEqual([...new Set(writesOf(cloud))], ["AttachRolePolicy B"]);
    });
  }

  for (const action of ["ListAttachedRolePolicies", "ListRolePolicies", "GetRolePolicy"]) {
    it(`never pass for an empty list: a denied ${action}`, async () => {
      cloud.aws.deny("user/ci", [`iam:${action}`]);
      assert.match((await stack.preview(program)).errors.join(), new RegExp(`role app .*Allow iam:${action} for`));
      assert.equal(countOf(cloud, action), 1);
    });
  }

  it("never pass for an empty list: an answer with no content", async () => {
    retryFor(0.1);
    cloud.after(({ action }, response) => action === "ListAttachedRolePolicies" && (response.body = "<html></html>"));
    assert.match((await stack.preview(program)).errors.join(), /ListAttachedRolePolicies for role app/);
  });

  it("tell a misspelt role from a misspelt policy", async () => {
    retryFor(0.2);
    const noRole = await stack.preview({ app: role("ap", { managedPolicyArns: [] }) });
    assert.match(noRole.errors.join(), /There is no role ap in account 123456789012/);
    const noPolicy = await stack.up({ app: role("app", { managedPolicyArns: [arnOf("Bee")] }) });
    assert.match(noPolicy.errors.join(), /policy\/Bee does not exist.*the whole ARN with its path/);
    assert.deepEqual(cloud.aws.role("app").managedPolicyArns, [A]);
  });

  it("include a new role that comes and goes before it settles", async () => {
    retryFor(30);
    cloud.fault({ kind: "not-visible", action: "ListAttachedRolePolicies", times: 2 });
    cloud.fault({ kind: "not-visible", action: "ListAttachedRolePolicies", skip: 1, times: 2 });
    passed(await stack.up({ app: role("app", { managedPolicyArns: [B] }, { waitsFor: "created" }) }));
    assert.deepEqual(cloud.aws.role("app").managedPolicyArns, [B]);
  });

  it("do not repeat a document's values", async () => {
    const Resource = "arn:aws:s3:::merger-with-acme";
    const message = `Resource ${Resource} must be in ARN format.`;
    cloud.fault({ action: "PutRolePolicy", error: { status: 400, code: "MalformedPolicyDocument", message } });
    const { errors } = await stack.up({
      app: role("app", { inlinePolicies: { x: policy({ ...allow("*"), Resource }) } }),
    });
    assert.match(errors.join(), /inline policy x of role app .*Resource \[value\] must be in ARN format/);
  });

  it("slow every request down together under a rate limit", async () => {
    retryFor(60);
    stack.config["exact-iam:bulkRead"] = false;
    const names = numbered("r", 150);
    for (const name of names) cloud.aws.putRole(name);
    cloud.rateLimit = 30;
    passed(await stack.preview(Object.fromEntries(names.map((name) => [name, role(name, { managedPolicyArns: [] })]))));
    // Retrying one by one, the 120 requests beyond the burst would each be refused several times.
    assert.ok(cloud.requests.length < 2 * names.length, `${cloud.requests.length} requests`);
  });

  describe("a request that hangs", () => {
    async function impatient(env: Record<string, string>, retrySeconds: number) {
      const settings = readSettings({ config: {}, env, retrySeconds, deployers: [] });
      return new Api(settings, retrySeconds, await openTransport(settings, await loadProfile(settings), 0.5));
    }

    it("times out and is sent again", async () => {
      cloud.fault({ kind: "hang" });
      const { Role } = await (await impatient(cloud.env, 60)).call("GetRole", { RoleName: "app" }, "role app");
      assert.equal(Role!.RoleName, "app");
      assert.equal(cloud.requests[0].status, 0);
    });

    it("says so when time is up", async () => {
      cloud.fault({ kind: "hang" });
      await assert.rejects((await impatient(cloud.env, 0)).caller(), /sts:GetCallerIdentity .* failed with a timeout/);
    });

    it("times out in the middle of the answer too", async () => {
      const server = createServer((_, response) => response.writeHead(200).write("<GetCallerIdentityResponse>"));
      await once(server.listen(0, "127.0.0.1"), "listening");
      const AWS_ENDPOINT_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
      const api = await impatient({ ...cloud.env, AWS_ENDPOINT_URL }, 0);
      await assert.rejects(api.caller(), /exact-iam:retrySeconds/).finally(() => server.close());
    });
  });
});
