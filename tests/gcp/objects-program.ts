// Prints the name that we take from each of the real SDK's objects. Their outputs are those of the stock provider.
import * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import { nameOf } from "../../provider/gcp/object-names";

const COMPUTED = {
  folder: { name: "folders/11" },
  account: { email: "app@p.iam.gserviceaccount.com" },
  secret: { name: "projects/1/secrets/db" },
  ring: { id: "projects/p/locations/eu/keyRings/r" },
};
const LOOK_UPS = {
  getProject: { id: "projects/p", name: "Production" },
  getOrganization: { id: "organizations/22", name: "organizations/22" },
  getBillingAccount: { id: "0A-0B-0C", name: "billingAccounts/0A-0B-0C" },
};

async function main() {
  await pulumi.runtime.setMocks({
    newResource: ({ name, inputs }) => ({
      id: COMPUTED[name]?.id ?? "not-a-name",
      state: { project: "p", ...inputs, ...COMPUTED[name] },
    }),
    call: ({ token }) => LOOK_UPS[token.split(":")[2]],
  });
  const location = "eu";
  const made = (Class: any, args: object, name = "other") => new Class(name, args);
  const ring = made(gcp.kms.KeyRing, { name: "r", location }, "ring");
  const objects = {
    project: made(gcp.organizations.Project, { projectId: "p", name: "Production" }),
    folder: made(gcp.organizations.Folder, { displayName: "Teams", parent: "organizations/22" }, "folder"),
    bucket: pulumi.output(made(gcp.storage.Bucket, { name: "logs", location })),
    managedFolder: made(gcp.storage.ManagedFolder, { bucket: "logs", name: "a/b/" }),
    account: made(gcp.serviceaccount.Account, { accountId: "app" }, "account"),
    topic: made(gcp.pubsub.Topic, { name: "t" }),
    subscription: made(gcp.pubsub.Subscription, { name: "s", topic: "t" }),
    secret: made(gcp.secretmanager.Secret, { secretId: "db", replication: {} }, "secret"),
    regionalSecret: made(gcp.secretmanager.RegionalSecret, { secretId: "db", location }),
    ring,
    key: made(gcp.kms.CryptoKey, { name: "k", keyRing: ring.id }),
    keyOfShortRing: made(gcp.kms.CryptoKey, { name: "k", keyRing: "p/eu/r" }),
    service: made(gcp.cloudrunv2.Service, { name: "web", location, template: {} }),
    job: made(gcp.cloudrunv2.Job, { name: "j", location, template: {} }),
    function: made(gcp.cloudfunctionsv2.Function, { name: "f", location }),
    repository: made(gcp.artifactregistry.Repository, { repositoryId: "r", location, format: "DOCKER" }),
    dataset: made(gcp.bigquery.Dataset, { datasetId: "d" }),
    table: made(gcp.bigquery.Table, { datasetId: "d", tableId: "t" }),
    spanner: made(gcp.spanner.Instance, { name: "i", config: "c", displayName: "I" }),
    database: made(gcp.spanner.Database, { name: "d", instance: "projects/p/instances/i" }),
    subnetwork: made(gcp.compute.Subnetwork, { name: "s", region: location, network: "n" }),
    machine: made(gcp.compute.Instance, {
      name: "vm",
      zone: "eu-a",
      bootDisk: {},
      machineType: "m",
      networkInterfaces: [],
    }),
    queue: made(gcp.cloudtasks.Queue, { name: "q", location }),
    projectLookUp: gcp.organizations.getProject(),
    organizationLookUp: gcp.organizations.getOrganizationOutput(),
    billingLookUp: await gcp.organizations.getBillingAccount(),
  };
  const names = Object.entries(objects).map(([key, object]) => [key, nameOf(object)]);
  pulumi.output(Object.fromEntries(names)).apply((all) => console.log(JSON.stringify(all)));
}

void main();
