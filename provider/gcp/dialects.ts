// The requests that read, write and test a policy, in each of Google's dialects.
import type { Dataset } from "./dataset";
import { bucketOf, projectOf, type Resource } from "./names";
import type { Policy } from "./policy";

/** A request to a Google API, before an endpoint and an identity are chosen. */
export interface Call {
  readonly method: "GET" | "POST" | "PUT" | "PATCH";
  readonly service: string;
  /** Set where only a regional host serves the resource. */
  readonly location?: string;
  readonly prefix: string;
  /** Escaped, with its query. */
  readonly path: string;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  /** The project that pays under `userProjectOverride`, unless `billingProject` names one. */
  readonly project?: string;
}

export function readCall(resource: Resource): Call {
  const getPolicy = ":getIamPolicy?options.requestedPolicyVersion=3";
  switch (resource.kind.dialect) {
    case "get-query":
      return callTo(resource, "GET", getPolicy);
    case "post-query":
      return callTo(resource, "POST", getPolicy);
    case "post-body":
      return callTo(resource, "POST", ":getIamPolicy", { options: { requestedPolicyVersion: 3 } });
    case "compute":
      return callTo(resource, "GET", "/getIamPolicy?optionsRequestedPolicyVersion=3");
    case "storage":
      return callTo(resource, "GET", "/iam?optionsRequestedPolicyVersion=3");
    case "storage-object":
      return callTo(resource, "GET", "/iam");
    case "dataset":
      return callTo(resource, "GET", "?accessPolicyVersion=3&datasetView=ACL");
  }
}

export function writeCall(resource: Resource, before: Policy, after: Policy & Dataset): Call {
  const { dialect, service, takesUpdateMask } = resource.kind;
  if (dialect === "dataset") {
    const call = callTo(resource, "PATCH", "?accessPolicyVersion=3&updateMode=UPDATE_ACL", { access: after.access });
    return after.etag ? { ...call, headers: { "if-match": after.etag } } : call;
  }
  if (dialect === "storage-object") return callTo(resource, "PUT", "/iam", after);

  // BigQuery tables may refuse version 3, and version 1 loses nothing where there is no condition.
  const hasConditions = [before, after].some(({ bindings }) => bindings?.some(({ condition }) => condition));
  const policy = { ...after, version: service === "bigquery" && !hasConditions ? 1 : 3 };
  if (dialect === "storage") return callTo(resource, "PUT", "/iam", policy);

  // With no mask, Google writes the bindings and leaves the audit configs. Cloud DNS needs one to take the version.
  const extras = [
    ...(service === "dns" ? ["version"] : []),
    ...(after.auditConfigs === before.auditConfigs ? [] : ["auditConfigs"]),
  ];
  const mask = takesUpdateMask && extras.length ? { updateMask: ["bindings", "etag", ...extras].join(",") } : {};
  return callTo(resource, "POST", dialect === "compute" ? "/setIamPolicy" : ":setIamPolicy", { policy, ...mask });
}

export function testCall(resource: Resource, permission: string): Call {
  const { dialect, service } = resource.kind;
  if (service === "storage") return callTo(resource, "GET", `/iam/testPermissions?permissions=${permission}`);
  const suffix = dialect === "compute" ? "/testIamPermissions" : ":testIamPermissions";
  return callTo(resource, "POST", suffix, { permissions: [permission] });
}

export function callTo(resource: Resource, method: Call["method"], suffix = "", body?: unknown): Call {
  const { service, prefix } = resource.kind;
  const location = /^projects\/[^/]+\/locations\/([^/]+)\//.exec(resource.path)?.[1];
  const isRegional = service === "secretmanager" || (service === "aiplatform" && location !== "global");
  return {
    method,
    service,
    prefix,
    path: urlPathOf(resource) + suffix,
    body,
    location: isRegional ? location : undefined,
    project: service === "cloudresourcemanager" ? undefined : projectOf(resource),
  };
}

export function escapePath(path: string): string {
  return encodeURIComponent(path).replace(/%(2F|3A|40)/g, decodeURIComponent);
}

function urlPathOf(resource: Resource): string {
  const bucket = bucketOf(resource);
  if (!bucket) return escapePath(resource.path);
  // Storage takes the name of an object or a managed folder as one segment.
  const [collection, ...name] = resource.path.split("/").slice(4);
  if (!collection) return `b/${bucket}`;
  return `b/${bucket}/${collection === "objects" ? "o" : collection}/${encodeURIComponent(name.join("/"))}`;
}
