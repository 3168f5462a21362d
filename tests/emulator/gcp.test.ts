import assert from "node:assert/strict";
import { cloudresourcemanager } from "@googleapis/cloudresourcemanager";
import { iam } from "@googleapis/iam";
import { secretmanager } from "@googleapis/secretmanager";
import { storage } from "@googleapis/storage";
import { startEmulator } from "../../emulator";

const ann = "user:ann@example.com";
const viewer = { role: "roles/viewer", members: [ann] };
const condition = { title: "expiry", expression: 'request.time < timestamp("2020-01-01T00:00:00Z")' };
const conditional = { role: "roles/storage.admin", members: [ann], condition };
const auditConfigs = [{ service: "allServices", auditLogConfigs: [{ logType: "DATA_READ" }] }];

describe("emulator: Google", () => {
  let cloud, projects;
  const bearer = (token = cloud.env.GOOGLE_OAUTH_ACCESS_TOKEN) => ({ authorization: `Bearer ${token}` });
  // Google's clients drop the path of a root URL, so the API's host is put in once the request is built.
  const client = (create, version) =>
    create({
      version,
      rootUrl: cloud.url,
      retry: false,
      headers: bearer(),
      fetchImplementation: (url, init) =>
        fetch(String(url).replace(cloud.url, `$&/${create.name}.googleapis.com`), init),
    });
  const call = async (method, url, body?, headers = {}) => {
    const response = await cloud.handle({
      method,
      url: `https://${url}`,
      headers: { ...bearer(), ...headers },
      body: JSON.stringify(body),
    });
    return { ...JSON.parse(response.body), status: response.status };
  };
  const read = async (resource = "projects/p", requestedPolicyVersion = 3) =>
    (await projects.getIamPolicy({ resource, requestBody: { options: { requestedPolicyVersion } } })).data;
  const write = (policy, updateMask?) =>
    projects.setIamPolicy({ resource: "projects/p", requestBody: { policy, updateMask } });

  beforeEach(async () => {
    cloud = await startEmulator();
    projects = client(cloudresourcemanager, "v3").projects;
    cloud.gcp.putProject("p", { number: 42, parent: "folders/7", bindings: [viewer, conditional], auditConfigs });
  });
  afterEach(() => cloud.close());

  it("hides conditions below version 3, and loses them in a blind write", async () => {
    assert.deepEqual((await read()).bindings, [conditional, viewer]);
    const old = await read("projects/p", 1);
    assert.match(old.bindings[0].role, /^roles\/storage\.admin_withcond_[0-9a-f]{20}$/);
    await assert.rejects(write({ etag: old.etag, bindings: [viewer] }), /cannot be less than/);
    await assert.rejects(write({ bindings: [conditional] }), /must be at least 3/);
    await write({ bindings: [viewer] });
    assert.deepEqual(cloud.gcp.policy("projects/p").bindings, [viewer]);
  });

  it("moves the etag on every write, and refuses a stale or made-up one", async () => {
    const policy = await read();
    await write(policy);
    await assert.rejects(write(policy), { status: 409, message: /concurrent policy changes/ });
    await assert.rejects(write({ ...policy, etag: "made-up" }), { status: 400 });
  });

  it("replaces audit configs only under a mask", async () => {
    await write({ bindings: [viewer] });
    assert.deepEqual((await read()).auditConfigs, auditConfigs);
    await write({}, "auditConfigs,etag");
    assert.deepEqual([(await read()).auditConfigs, (await read()).bindings], [undefined, [viewer]]);
  });

  it("merges bindings, and keeps an account's own capitals on a project", async () => {
    cloud.gcp.grant("projects/p", "roles/viewer", "user:Bob@example.com");
    const members = ["user:bob@example.com", "user:ANN@example.com"];
    const { data } = await write({ bindings: [{ ...viewer, members }, viewer, { role: "roles/editor", members: [] }] });
    assert.deepEqual(data.bindings, [{ role: "roles/viewer", members: ["user:Bob@example.com", ann] }]);
  });

  it("knows a project by ID or number, and hides a missing one", async () => {
    assert.deepEqual(await read("projects/42"), await read());
    const { data } = await projects.get({ name: "projects/p" });
    assert.deepEqual([data.name, data.parent], ["projects/42", "folders/7"]);
    const v1 = await client(cloudresourcemanager, "v1").projects.get({ projectId: "p" });
    assert.deepEqual([v1.data.projectNumber, v1.data.parent], ["42", { type: "folder", id: "7" }]);
    await assert.rejects(read("projects/absent"), { status: 403 });
  });

  it("serves secrets, with regional ones on their own host only", async () => {
    cloud.gcp.putResource("projects/p/secrets/s");
    const { secrets } = client(secretmanager, "v1").projects;
    assert.deepEqual((await secrets.getIamPolicy({ resource: "projects/42/secrets/s" })).data, { etag: "ACAB" });
    await assert.rejects(secrets.getIamPolicy({ resource: "projects/p/secrets/absent" }), { status: 404 });
    cloud.gcp.putResource("projects/p/locations/eu/secrets/s");
    const path = "googleapis.com/v1/projects/p/locations/eu/secrets/s:getIamPolicy";
    assert.equal((await call("GET", `secretmanager.eu.rep.${path}`)).status, 200);
    assert.equal((await call("GET", `secretmanager.${path}`)).status, 400);
  });

  it("finds a service account by address or unique ID", async () => {
    const email = "app@p.iam.gserviceaccount.com";
    cloud.gcp.putServiceAccount(email, { uniqueId: "1001", bindings: [conditional] });
    const { serviceAccounts } = client(iam, "v1").projects;
    const resource = "projects/-/serviceAccounts/1001";
    const { data } = await serviceAccounts.getIamPolicy({ resource, "options.requestedPolicyVersion": 3 });
    assert.deepEqual(data.bindings, [conditional]);
    assert.equal((await serviceAccounts.get({ name: resource })).data.email, email);
    await assert.rejects(serviceAccounts.get({ name: "projects/-/serviceAccounts/9" }), { status: 403 });
  });

  it("gives a bucket legacy bindings, a metageneration and three kinds of 412", async () => {
    cloud.gcp.putBucket("b", { project: "p", uniformAccess: false, publicAccessPrevention: true });
    const { buckets } = client(storage, "v1");
    const { data } = await buckets.getIamPolicy({ bucket: "b" });
    assert.deepEqual([data.etag, data.bindings[1].members], ["CAE=", ["projectViewer:p"]]);
    assert.equal((await buckets.get({ bucket: "b" })).data.projectNumber, "42");
    const put = (requestBody) => buckets.setIamPolicy({ bucket: "b", requestBody });
    await assert.rejects(put({ version: 3, bindings: [conditional] }), { status: 412, message: /uniform/ });
    const open = { role: "roles/storage.objectViewer", members: ["allUsers"] };
    await assert.rejects(put({ bindings: [open] }), { status: 412, message: /public access/ });
    cloud.gcp.touch("gs://b");
    await assert.rejects(put(data), { status: 412, message: /pre-conditions/ });
  });

  it("speaks Compute's dialect, and stores unknown fields", async () => {
    const path = "projects/p/regions/r/subnetworks/s";
    cloud.gcp.putResource(`//compute.googleapis.com/${path}`);
    const url = `compute.googleapis.com/compute/v1/${path}`;
    const policy = { version: 3, bindings: [{ ...conditional, bindingId: "1" }], rules: [{ action: "LOG" }] };
    assert.equal((await call("POST", `${url}/setIamPolicy`, { policy, updateMask: "bindings" })).status, 400);
    const { etag } = await call("POST", `${url}/setIamPolicy`, { policy });
    assert.deepEqual(await call("GET", `${url}/getIamPolicy?optionsRequestedPolicyVersion=3`), {
      ...policy,
      etag,
      status: 200,
    });
    assert.equal((await call("GET", `${url}:getIamPolicy`)).status, 404);
  });

  it("guards a dataset's access with If-Match", async () => {
    const view = { view: { projectId: "p", datasetId: "d", tableId: "v" } };
    const dataset = cloud.gcp.putDataset("projects/p/datasets/d");
    const url = "bigquery.googleapis.com/bigquery/v2/projects/p/datasets/d";
    const { etag } = await call("GET", url);
    const access = [{ role: "roles/bigquery.dataViewer", userByEmail: "ann@example.com" }, view];
    assert.equal((await call("PATCH", url, { access }, { "If-Match": etag })).status, 200);
    assert.equal((await call("PATCH", url, { access: [] }, { "If-Match": etag })).status, 412);
    assert.deepEqual(cloud.gcp.access(dataset), [{ role: "READER", userByEmail: "ann@example.com" }, view]);
  });

  const many = Array.from({ length: 1501 }, (_, index) => `user:u${index}@example.com`);
  for (const [problem, settings, binding, message] of [
    ["a member with no type", {}, { members: ["bob@example.com"] }, /unknown type/],
    ["a condition on a basic role", {}, { condition }, /primitive roles/],
    ["too many members", {}, { members: many }, /1,500/],
    ["a missing account", { missingAccounts: ["bob@x.com"] }, { members: ["user:bob@x.com"] }, /does not exist/],
    ["a foreign domain", { allowedDomains: ["example.com"] }, { members: ["user:bob@x.com"] }, /permitted customer/],
    [
      "an uninvited owner",
      { refuseUninvitedOwners: true },
      { role: "roles/owner", members: ["user:bob@x.com"] },
      /invalid argument/,
    ],
    ["a disabled API", { disabledApis: ["cloudresourcemanager.googleapis.com"] }, {}, /disabled/],
  ]) {
    it(`refuses ${problem}`, async () => {
      const before = cloud.gcp.policy("projects/p");
      Object.assign(cloud.gcp.settings, settings);
      await assert.rejects(write({ version: 3, bindings: [{ ...viewer, ...binding }] }), message);
      assert.deepEqual(cloud.gcp.policy("projects/p"), before);
    });
  }

  it("finds permissions through ancestors, groups and custom roles, but not expired conditions", async () => {
    const permissions = ["resourcemanager.projects.setIamPolicy"];
    const held = async () =>
      (await projects.testIamPermissions({ resource: "projects/p", requestBody: { permissions } })).data;
    cloud.gcp.settings.enforcePermissions = true;
    cloud.gcp.grant("projects/p", "roles/resourcemanager.projectIamAdmin", cloud.gcp.defaultCaller, condition);
    assert.deepEqual(await held(), {});
    await assert.rejects(write({}), { status: 403 });

    cloud.gcp.putRole("organizations/1/roles/admin", permissions);
    cloud.gcp.putGroup("admins@example.com", ["group:robots@example.com"]);
    cloud.gcp.putGroup("robots@example.com", [cloud.gcp.defaultCaller]);
    cloud.gcp.grant("folders/7", "organizations/1/roles/admin", "group:admins@example.com");
    assert.deepEqual(await held(), { permissions });
    assert.equal((await write({})).status, 200);
    const { data } = await client(iam, "v1").roles.get({ name: "roles/owner" });
    assert.ok(data.includedPermissions.includes(permissions[0]));
  });

  it("issues tokens, and tells whose they are", async () => {
    const owner = async (token) =>
      (await call("POST", "oauth2.googleapis.com/tokeninfo", undefined, bearer(token))).email;
    const exchange = async (body) => (await call("POST", "oauth2.googleapis.com/token", body)).access_token;
    const [key, middle, last] = ["key", "middle", "last"].map((name) => `${name}@p.iam.gserviceaccount.com`);
    const assertion = `x.${Buffer.from(JSON.stringify({ iss: key })).toString("base64url")}.x`;
    assert.equal(await owner(await exchange({ assertion })), key);
    const login = cloud.gcp.tokenFor("ann@example.com");
    assert.equal(await owner(await exchange({ grant_type: "refresh_token", refresh_token: login })), "ann@example.com");
    assert.equal(
      await owner((await call("POST", "sts.googleapis.com/v1/token", { subject_token: login })).access_token),
      "ann@example.com",
    );
    assert.equal(
      (await call("GET", "openidconnect.googleapis.com/v1/userinfo", undefined, bearer("other"))).status,
      401,
    );

    cloud.gcp.settings.enforcePermissions = true;
    const role = "roles/iam.serviceAccountTokenCreator";
    cloud.gcp.putServiceAccount(middle, { bindings: [{ role, members: [cloud.gcp.defaultCaller] }] });
    cloud.gcp.putServiceAccount(last, { bindings: [{ role, members: [`serviceAccount:${middle}`] }] });
    const url = `iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${last}:generateAccessToken`;
    assert.equal((await call("POST", url, { scope: ["all"] })).status, 403);
    const delegates = [`projects/-/serviceAccounts/${middle}`];
    assert.equal(await owner((await call("POST", url, { scope: ["all"], delegates })).accessToken), last);
  });
});
