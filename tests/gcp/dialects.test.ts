// The emulator is ours, so here Google's generated clients say what a request must look like.
import assert from "node:assert/strict";
import { cloudresourcemanager } from "@googleapis/cloudresourcemanager";
import { compute } from "@googleapis/compute";
import { iam } from "@googleapis/iam";
import { secretmanager } from "@googleapis/secretmanager";
import { storage } from "@googleapis/storage";
import { type Call, readCall, testCall, writeCall } from "../../provider/gcp/dialects";
import { urlOf } from "../../provider/gcp/endpoints";
import { KINDS } from "../../provider/gcp/kinds";
import { parseName } from "../../provider/gcp/names";
import { readSettings } from "../../provider/gcp/settings";
import { ANN, grants } from "./support";

const settings = readSettings({ config: {}, env: {}, retrySeconds: 0, deployers: [] });
const unversioned = { etag: "BwYAAAAAAAE=", bindings: [grants("roles/x.user", ANN)] };
const policy = { ...unversioned, version: 3 };
const permissions = ["x.y.setIamPolicy"];

const shapeOf = (method: string, url: string | URL, body: unknown) => ({
  method,
  url: String(url),
  body: body ?? null,
});
const ours = (call: Call) => shapeOf(call.method, urlOf(settings, call), call.body);

/** Takes the place of the network, and answers each request with itself. */
const adapter = async ({ method, url, data }: any): Promise<any> => ({
  status: 200,
  headers: new Headers(),
  data: shapeOf(method, url, data),
});
const inQuery = { "options.requestedPolicyVersion": 3 };
const inBody = { requestBody: { options: { requestedPolicyVersion: 3 } } };
const flat = { optionsRequestedPolicyVersion: 3 };
const wrapped = [{ requestBody: { policy } }, { requestBody: { permissions } }];
const bare = [{ requestBody: policy }, { permissions }];

const manager = cloudresourcemanager({ version: "v3", adapter });
const accounts = iam({ version: "v1", adapter });
const files = storage({ version: "v1", adapter });
const machines = compute({ version: "v1", adapter });
const byName = (resource: string, collection: object, read: object): Case => [
  resource,
  collection,
  { resource },
  [read, ...wrapped],
];
const inBucket = "//storage.googleapis.com/projects/_/buckets/logs";

type Case = [name: string, collection: any, address: object, readWriteTest: object[]];
const CASES: Case[] = [
  byName("projects/p", manager.projects, inBody),
  byName("folders/1", manager.folders, inBody),
  byName("organizations/1", manager.organizations, inBody),
  byName(
    "projects/p/locations/global/workloadIdentityPools/ci",
    accounts.projects.locations.workloadIdentityPools,
    inBody,
  ),
  byName("projects/p/serviceAccounts/a@p.iam.gserviceaccount.com", accounts.projects.serviceAccounts, inQuery),
  byName("projects/p/secrets/s", secretmanager({ version: "v1", adapter }).projects.secrets, inQuery),
  [
    "projects/p/regions/r/subnetworks/s",
    machines.subnetworks,
    { project: "p", region: "r", resource: "s" },
    [flat, ...wrapped],
  ],
  ["projects/p/global/images/i", machines.images, { project: "p", resource: "i" }, [flat, ...wrapped]],
  ["gs://logs", files.buckets, { bucket: "logs" }, [flat, ...bare]],
  [`${inBucket}/managedFolders/a/b`, files.managedFolders, { bucket: "logs", managedFolder: "a/b/" }, [flat, ...bare]],
  [
    `${inBucket}/objects/a/b c.txt`,
    files.objects,
    { bucket: "logs", object: "a/b c.txt" },
    [{}, { requestBody: unversioned }, bare[1]],
  ],
];

describe("Google's own Node clients", () => {
  for (const [name, collection, address, [read, write, test]] of CASES)
    it(`send what we send for ${name}`, async () => {
      const resource = parseName(name);
      const theirs = async (method: string, params: object) =>
        (await collection[method]({ ...address, ...params })).data;
      assert.deepEqual(ours(readCall(resource)), await theirs("getIamPolicy", read));
      assert.deepEqual(ours(writeCall(resource, {}, unversioned)), await theirs("setIamPolicy", write));
      assert.deepEqual(ours(testCall(resource, permissions[0])), await theirs("testIamPermissions", test));
    });

  it("cover every dialect of a policy", () => {
    const covered = CASES.map(([name]) => parseName(name).kind.dialect);
    assert.deepEqual(new Set([...covered, "dataset"]), new Set(KINDS.map(({ dialect }) => dialect)));
  });
});
