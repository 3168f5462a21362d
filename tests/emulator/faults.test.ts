import assert from "node:assert/strict";
import { ConnectionLost, Emulator, startEmulator } from "../../emulator";

const PolicyArn = "arn:aws:iam::aws:policy/ReadOnlyAccess";

function awsRequest(cloud, Action) {
  const headers = { Authorization: `AWS4-HMAC-SHA256 Credential=${cloud.aws.credentialsFor("user/ci").accessKeyId}/` };
  return {
    method: "POST",
    url: "/",
    headers,
    body: String(new URLSearchParams({ Action, RoleName: "app", PolicyArn })),
  };
}

describe("emulator: faults and hooks", () => {
  let cloud, now;
  const aws = (action) => cloud.handle(awsRequest(cloud, action));
  const google = () =>
    cloud.handle({
      method: "POST",
      url: "/cloudresourcemanager.googleapis.com/v3/projects/p:getIamPolicy",
      headers: { authorization: `Bearer ${cloud.gcp.tokenFor("ann@example.com")}` },
    });
  const statuses = () => cloud.requests.map(({ status }) => status);

  beforeEach(() => {
    now = 0;
    cloud = new Emulator({ now: () => now });
    cloud.aws.putRole("app");
    cloud.gcp.putProject("p");
  });

  for (const [kind, code, status] of [
    ["throttle", "Throttling", 429],
    ["server-error", "ServiceFailure", 503],
    ["conflict", "ConcurrentModification", 409],
    ["denied", "AccessDenied", 403],
    ["expired", "ExpiredToken", 401],
    ["not-visible", "NoSuchEntity", 403],
  ]) {
    it(`words "${kind}" for each cloud, and writes nothing`, async () => {
      cloud.fault({ kind, times: 2 });
      assert.match((await aws("AttachRolePolicy")).body, new RegExp(`<Code>${code}</Code>`));
      assert.equal((await google()).status, status);
      assert.equal((await google()).status, 200);
      assert.deepEqual(cloud.aws.role("app").managedPolicyArns, []);
    });
  }

  it("strikes only the chosen requests", async () => {
    cloud.fault({ kind: "denied", target: "pp" });
    const fault = cloud.fault({
      target: "app",
      write: true,
      skip: 1,
      error: { status: 400, code: "Odd", message: "No" },
    });
    for (const action of ["GetRole", "AttachRolePolicy", "AttachRolePolicy", "AttachRolePolicy"]) await aws(action);
    assert.deepEqual([statuses(), fault.hits], [[200, 200, 400, 200], 1]);
  });

  it("lands a write whose answer is lost", async () => {
    cloud.fault({ kind: "lost-answer" });
    await aws("GetRole");
    await assert.rejects(aws("AttachRolePolicy"), ConnectionLost);
    assert.deepEqual([statuses(), cloud.aws.role("app").managedPolicyArns], [[200, 0], [PolicyArn]]);
  });

  it("serves stale reads", async () => {
    cloud.aws.attach("role/app", PolicyArn);
    cloud.gcp.grant("projects/p", "roles/viewer", "user:bob@example.com");
    cloud.fault({ kind: "stale-read", times: 2 });
    const both = async () => (await aws("ListAttachedRolePolicies")).body + (await google()).body;
    assert.doesNotMatch(await both(), /ReadOnlyAccess|bob/);
    assert.match(await both(), /ReadOnlyAccess.*bob/);
  });

  it("throttles beyond the rate limit, for each cloud", async () => {
    cloud.rateLimit = 2;
    await Promise.all([google(), google(), google(), aws("GetRole")]);
    now += 500;
    await Promise.all([google(), google()]);
    assert.deepEqual(statuses(), [200, 200, 429, 200, 200, 429]);
  });

  it("waits for a hook, and answers from the state that it left", async () => {
    const seen = [];
    cloud.logRequests = false;
    cloud.before(async () => {
      await new Promise(setImmediate);
      cloud.aws.delete("role/app");
    });
    cloud.after(({ action, target, caller, status }) => seen.push([action, target, caller, status]));
    await aws("GetRole");
    assert.deepEqual(seen, [["GetRole", "role/app", "arn:aws:iam::123456789012:user/ci", 404]]);
    assert.deepEqual(cloud.requests, []);
  });

  it("closes with a request hanging, and reports what a hook threw", async () => {
    const server = await startEmulator();
    const send = () => fetch(server.url, awsRequest(server, "GetRole"));
    const remove = server.after(() => assert.fail("broken invariant"));
    const { status } = await send();
    remove();
    server.fault({ kind: "hang" });
    const dropped = assert.rejects(send(), /fetch failed/);
    await new Promise((resolve) => server.before(resolve));
    await assert.rejects(server.close(), /broken invariant/);
    await dropped;
    assert.equal(status, 418);
  });
});
