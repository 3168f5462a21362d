import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { labelOf, parseName } from "../../provider/gcp/names";

const EXPECTED = {
  project: "projects/p",
  folder: "folders/11",
  bucket: "gs://logs",
  managedFolder: "projects/_/buckets/logs/managedFolders/a/b/",
  account: "projects/p/serviceAccounts/app@p.iam.gserviceaccount.com",
  topic: "projects/p/topics/t",
  subscription: "projects/p/subscriptions/s",
  secret: "projects/p/secrets/db",
  regionalSecret: "projects/p/locations/eu/secrets/db",
  ring: "projects/p/locations/eu/keyRings/r",
  key: "projects/p/locations/eu/keyRings/r/cryptoKeys/k",
  keyOfShortRing: "projects/p/locations/eu/keyRings/r/cryptoKeys/k",
  service: "//run.googleapis.com/projects/p/locations/eu/services/web",
  job: "//run.googleapis.com/projects/p/locations/eu/jobs/j",
  function: "projects/p/locations/eu/functions/f",
  repository: "//artifactregistry.googleapis.com/projects/p/locations/eu/repositories/r",
  dataset: "projects/p/datasets/d",
  table: "projects/p/datasets/d/tables/t",
  spanner: "//spanner.googleapis.com/projects/p/instances/i",
  database: "projects/p/instances/i/databases/d",
  subnetwork: "projects/p/regions/eu/subnetworks/s",
  machine: "projects/p/zones/eu-a/instances/vm",
  projectLookUp: "projects/p",
  organizationLookUp: "organizations/22",
  billingLookUp: "billingAccounts/0A-0B-0C",
};

describe("a @pulumi/gcp object as `resource`", () => {
  let names: Record<string, string>;
  before(async () => {
    // In a process of its own, because Pulumi's mocks are global.
    const program = ["--require", "tsx/cjs", join(__dirname, "objects-program.ts")];
    names = JSON.parse((await promisify(execFile)(process.execPath, program)).stdout);
  });

  for (const [key, name] of Object.entries(EXPECTED))
    it(`names a ${key}`, () => assert.equal(labelOf(parseName(names[key])), labelOf(parseName(name))));

  it("says what to write for any other kind", () => {
    assert.throws(
      () => parseName(names.queue),
      /Write \/\/cloudtasks\.googleapis\.com\/projects\/\*\/locations\/\*\/queues/,
    );
  });
});
