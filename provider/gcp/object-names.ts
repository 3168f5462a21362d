// Names the resource that a `@pulumi/gcp` object stands for. This file loads in the user's program.
import * as pulumi from "@pulumi/pulumi";

/** A resource's name, a `@pulumi/gcp` resource, or the result of looking up a project, folder, organization or billing account. */
export type ResourceReference = pulumi.Input<string | pulumi.CustomResource | { readonly id: string }>;

const inLocation = "projects/{project}/locations/{location}";

// `id` is unknown until a resource exists, and is not always its name, so these use the outputs that echo inputs.
// `{output}` is the last segment of an output, which may be a link; `{+output}` is all of it.
const TEMPLATES: Readonly<Record<string, string>> = {
  "artifactregistry/repository:Repository": `artifactregistry/${inLocation}/repositories/{repositoryId}`,
  "bigquery/dataset:Dataset": "bigquery/projects/{project}/datasets/{datasetId}",
  "bigquery/table:Table": "bigquery/projects/{project}/datasets/{datasetId}/tables/{tableId}",
  "billing/subAccount:SubAccount": "cloudbilling/billingAccounts/{name}",
  "cloudfunctions/function:Function": "cloudfunctions/projects/{project}/locations/{region}/functions/{name}",
  "cloudfunctionsv2/function:Function": `cloudfunctions/${inLocation}/functions/{name}`,
  "cloudrun/service:Service": `run/${inLocation}/services/{name}`,
  "cloudrunv2/job:Job": `run/${inLocation}/jobs/{name}`,
  "cloudrunv2/service:Service": `run/${inLocation}/services/{name}`,
  "compute/instance:Instance": "compute/projects/{project}/zones/{zone}/instances/{name}",
  "compute/subnetwork:Subnetwork": "compute/projects/{project}/regions/{region}/subnetworks/{name}",
  "kms/cryptoKey:CryptoKey": "cloudkms/{+keyRing}/cryptoKeys/{name}",
  "kms/keyRing:KeyRing": `cloudkms/${inLocation}/keyRings/{name}`,
  "organizations/folder:Folder": "cloudresourcemanager/folders/{name}",
  "organizations/project:Project": "cloudresourcemanager/projects/{projectId}",
  "pubsub/subscription:Subscription": "pubsub/projects/{project}/subscriptions/{name}",
  "pubsub/topic:Topic": "pubsub/projects/{project}/topics/{name}",
  "secretmanager/regionalSecret:RegionalSecret": `secretmanager/${inLocation}/secrets/{secretId}`,
  "secretmanager/secret:Secret": "secretmanager/projects/{project}/secrets/{secretId}",
  "serviceaccount/account:Account": "iam/projects/-/serviceAccounts/{email}",
  "spanner/database:Database": "spanner/projects/{project}/instances/{instance}/databases/{name}",
  "spanner/instance:Instance": "spanner/projects/{project}/instances/{name}",
  "storage/bucket:Bucket": "storage/projects/_/buckets/{name}",
  "storage/managedFolder:ManagedFolder": "storage/projects/_/buckets/{bucket}/managedFolders/{+name}",
};

const PLACEHOLDER = /\{(\+?)(\w+)\}/g;
const CONTAINER = /^(projects|folders|organizations|billingAccounts)\/[^/]+$/;

/** The name to send to the provider, which reports whatever is wrong with it. Depends on the object that it names. */
export function nameOf(reference: ResourceReference): unknown {
  return typeof reference === "object"
    ? (pulumi.output(reference) as pulumi.Output<unknown>).apply(nameOfValue)
    : reference;
}

function nameOfValue(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Readonly<Record<string, unknown>>;
  if (!pulumi.Resource.isInstance(value))
    return [fields.name, fields.id].find((text) => typeof text === "string" && CONTAINER.test(text)) ?? value;

  const token = String(fields.__pulumiType);
  const template = TEMPLATES[token.replace(/^gcp:/, "")];
  // The provider has the table of kinds, so it can answer a type token with the name to write.
  if (!template) return token;
  const outputs = Object.fromEntries([...template.matchAll(PLACEHOLDER)].map(([, , key = ""]) => [key, fields[key]]));
  return pulumi.output(outputs).apply((values: Record<string, unknown>) => {
    if (Object.values(values).some((part) => typeof part !== "string" || !part)) return token;
    const path = template.replace(PLACEHOLDER, (_, whole: string, key: string) => {
      const part = String(values[key]);
      return whole ? (key === "keyRing" ? keyRingName(part) : part) : part.slice(part.lastIndexOf("/") + 1);
    });
    return `//${path.replace("/", ".googleapis.com/")}`;
  });
}

/** A key may name its ring as `project/location/ring`. */
function keyRingName(ring: string): string {
  return ring.replace(/^([^/]+)\/([^/]+)\/([^/]+)$/, "projects/$1/locations/$2/keyRings/$3");
}
