import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startEmulator } from "../../emulator";
import { InProcessStack } from "../support/in-process";
import { scratchFolder } from "../support/stack";
import { ANN, CI, eachInNewWorld, errorOf, member, ok, PROD, type World } from "./support";

const email = (name: string) => `${name}@example-ci.iam.gserviceaccount.com`;
const account = (name: string) => `serviceAccount:${email(name)}`;
const GRANT = { role: "roles/viewer", member: ANN };
const TOPIC = `${PROD}/topics/events`;
const NO_TOKEN = { GOOGLE_OAUTH_ACCESS_TOKEN: undefined };

function fileWith(text: string, path = join(scratchFolder(), "file")) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

describe("the Google identity", () => {
  let world: World;
  eachInNewWorld((made) => (world = made));

  const token = (name: string) => world.gcp.tokenFor(email(name));
  const login = (name: string, more?: object) =>
    JSON.stringify({
      type: "authorized_user",
      client_id: "id",
      client_secret: "the-client-secret",
      refresh_token: token(name),
      ...more,
    });
  async function readWith(config: object, env: Record<string, string | undefined> = {}, provider?, resource = PROD) {
    world.emulator.clearRequests();
    ok(await world.newStack({ ...config }, env).preview({ ann: member(resource, GRANT, { provider }) }));
    return world.emulator.requests.find(({ action }) => action === "getIamPolicy")!;
  }
  const failureWith = async (config: object, env = {}) =>
    errorOf(await world.newStack({ ...config }, env).preview({ ann: member(PROD, GRANT) }));

  it("comes from the first source in the stock provider's order", async () => {
    const home = scratchFolder();
    fileWith(login("gcloud"), join(home, ".config/gcloud/application_default_credentials.json"));
    const variables = {
      GOOGLE_OAUTH_ACCESS_TOKEN: ["token", token("token")],
      GOOGLE_CREDENTIALS: ["text", login("text")],
      GOOGLE_CLOUD_KEYFILE_JSON: ["keyfile", fileWith(login("keyfile"))],
      GCLOUD_KEYFILE_JSON: ["old-keyfile", fileWith(login("old-keyfile"))],
      GOOGLE_APPLICATION_CREDENTIALS: ["default", fileWith(login("default"))],
    };
    const env: Record<string, string | undefined> = { HOME: home };
    for (const [name, [, value]] of Object.entries(variables)) env[name] = value;

    const config = { "gcp:credentials": login("config") };
    assert.equal((await readWith(config, env, { accessToken: token("explicit") })).caller, account("explicit"));
    assert.equal((await readWith(config, env, { project: "p" })).caller, account("token"), "a provider ignores config");
    assert.equal((await readWith(config, env)).caller, account("config"));
    for (const [name, [expected]] of Object.entries(variables)) {
      assert.equal((await readWith({}, env)).caller, account(expected));
      env[name] = undefined;
    }
    assert.equal((await readWith({}, env)).caller, account("gcloud"));
  });

  it("takes a token or credentials from a file as an editor saves it", async () => {
    const saved = (text: string) => fileWith(`\uFEFF${text}\r\n`);
    assert.equal((await readWith({ "gcp:accessToken": saved(token("a")) })).caller, account("a"));
    assert.equal((await readWith({ "gcp:credentials": saved(login("b")) })).caller, account("b"));
  });

  it("signs in with a service account's key", async () => {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const private_key = privateKey.export({ type: "pkcs8", format: "pem" });
    const key = JSON.stringify({ type: "service_account", client_email: email("key"), private_key });
    assert.equal((await readWith({ "gcp:credentials": key })).caller, account("key"));
  });

  it("impersonates through delegates, once for all resources", async () => {
    world.gcp.putResource(TOPIC);
    const config = {
      "gcp:impersonateServiceAccount": email("deploy"),
      "gcp:impersonateServiceAccountDelegates": [email("hop")],
    };
    ok(await world.newStack(config).up({ a: member(PROD, GRANT), b: member(TOPIC, GRANT) }));
    const [first, ...rest] = world.emulator.requests;
    assert.deepEqual([first.action, first.caller], ["generateAccessToken", CI]);
    assert.deepEqual(JSON.parse(first.body).delegates, [`projects/-/serviceAccounts/${email("hop")}`]);
    assert.deepEqual(new Set(rest.map(({ caller }) => caller)), new Set([account("deploy")]));
  });

  it("impersonates by variable, and by gcloud's own file", async () => {
    assert.equal((await readWith({}, { GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: email("a") })).caller, account("a"));
    const file = JSON.stringify({
      type: "impersonated_service_account",
      service_account_impersonation_url: `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${email("b")}:generateAccessToken`,
      source_credentials: JSON.parse(login("source")),
    });
    assert.equal((await readWith({ "gcp:credentials": file })).caller, account("b"));
  });

  it("never falls back to the source when impersonation is denied", async () => {
    world.gcp.settings.enforcePermissions = true;
    const error = await failureWith({ "gcp:impersonateServiceAccount": email("deploy") });
    assert.match(error, /roles\/iam\.serviceAccountTokenCreator on deploy@/);
    assert.deepEqual(new Set(world.actions()), new Set(["generateAccessToken"]));
  });

  it("sends a quota project as the stock provider does", async () => {
    world.gcp.putResource(TOPIC);
    const quotaOf = async (config: object, env = {}, resource = PROD) =>
      (await readWith(config, env, undefined, resource)).headers["x-goog-user-project"];
    assert.equal(await quotaOf({ "gcp:billingProject": "payer" }), undefined);
    assert.equal(await quotaOf({ "gcp:billingProject": "payer", "gcp:userProjectOverride": true }), "payer");
    assert.equal(await quotaOf({}, { USER_PROJECT_OVERRIDE: "true" }, TOPIC), "example-prod");
    assert.equal(await quotaOf({ "gcp:credentials": login("a", { quota_project_id: "own" }) }), "own");
  });

  it("uses the universe domain and custom endpoints", async () => {
    const direct = { EXACT_IAM_GCP_ENDPOINT: undefined };
    await readWith({ "gcp:universeDomain": "apis.example" }, direct);
    assert.equal(world.urls.pop(), `https://cloudresourcemanager.apis.example/v3/${PROD}:getIamPolicy`);
    const custom = "https://cloudresourcemanager.private.example/";
    await readWith(
      { "gcp:resourceManagerCustomEndpoint": `${custom}v1/`, "gcp:universeDomain": "apis.example" },
      direct,
    );
    assert.equal(world.urls.pop(), `${custom}v3/${PROD}:getIamPolicy`);
    await readWith({}, { ...direct, GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT: `${custom}v1` });
    assert.equal(world.urls.pop(), `${custom}v3/${PROD}:getIamPolicy`);
  });

  const REFUSED: [string, () => object, object, RegExp][] = [
    ["two sources", () => ({ "gcp:accessToken": token("a"), "gcp:credentials": login("a") }), {}, /exclude each other/],
    ["a missing file", () => ({ "gcp:credentials": "/no/such/key.json" }), {}, /gcp:credentials is neither JSON nor/],
    ["broken JSON", () => ({ "gcp:credentials": '{"private_key": hunter2hunter2' }), {}, /not valid JSON/],
    [
      "another universe",
      () => ({ "gcp:credentials": login("a"), "gcp:universeDomain": "a.example" }),
      {},
      /not for a\./,
    ],
    ["regional endpoints", () => ({ "gcp:preferRegionalEndpoints": true }), {}, /not supported/],
    ["client certificates", () => ({}), { GOOGLE_API_USE_CLIENT_CERTIFICATE: "true" }, /not supported/],
    ["an endpoint that is no URL", () => ({ "gcp:storageCustomEndpoint": "localhost" }), {}, /must be an http/],
    ["no credentials under a redirect", () => ({}), NO_TOKEN, /no Google credentials are/],
  ];
  for (const [name, config, env, expected] of REFUSED)
    it(`refuses ${name}, with no request`, async () => {
      const error = await failureWith(config(), env);
      assert.match(error, expected);
      assert.doesNotMatch(error, /hunter2|ya29|the-client-secret/);
      assert.deepEqual(world.urls, []);
    });

  it("keeps a token that a server repeats out of the error", async () => {
    world.emulator.fault({ error: { status: 401, code: "UNAUTHENTICATED", message: `Bad token ${token("a")}` } });
    const error = await failureWith({ "gcp:accessToken": fileWith(token("a")) });
    assert.match(error, /expired or not valid: renew them/);
    assert.doesNotMatch(error, /ya29/);
  });
});

describe("a federated Google identity", () => {
  const audience = "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/github";
  const sources = {
    "gcp:externalCredentials": () => ({ audience, serviceAccountEmail: email("deploy"), identityToken: "a.b.c" }),
    "gcp:credentials": () => ({
      type: "external_account",
      audience,
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: "https://sts.googleapis.com/v1/token",
      credential_source: { file: fileWith("a.b.c") },
      service_account_impersonation_url: `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${email("deploy")}:generateAccessToken`,
    }),
  };
  for (const [key, value] of Object.entries(sources))
    it(`from ${key} exchanges its token at the redirected endpoint`, async () => {
      const cloud = await startEmulator();
      try {
        cloud.gcp.putProject("example-prod");
        ok(
          await new InProcessStack({ env: cloud.env, config: { [key]: value() } }).preview({ a: member(PROD, GRANT) }),
        );
        assert.deepEqual(
          cloud.requests.map(({ action }) => action),
          ["exchangeToken", "generateAccessToken", "getIamPolicy"],
        );
        assert.equal(cloud.requests[2].caller, account("deploy"));
      } finally {
        await cloud.close();
      }
    });
});
