import { isObject } from "../call";
import { fromAccess, toAccess } from "./access";
import { foldCase, hasConditions, storedForm, withoutCondition } from "./bindings";
import { resourceFor, revisionFor } from "./context";
import type { Address, Context, Route } from "./context";
import { conflict, googleError, invalid } from "./errors";
import { permissionsOf } from "./permissions";
import { checkBindings, parseBindings } from "./rules";
import { MANAGER, projectIn } from "./store";
import type { Resource, Revision } from "./store";

/** Resource Manager v1's way to name a container. */
function resourceId({ path }: Resource): object {
  const [collection = "", id] = path.split("/");
  return { type: collection.slice(0, -1), id };
}

function getContainer(context: Context): object {
  const resource = resourceFor(context, "get");
  const { path, number, domain = "example.com" } = resource;
  const parent = context.cloud.store.lineage(resource)[1];
  const projectId = projectIn(path);
  const state = context.version === "v3" ? { state: "ACTIVE" } : { lifecycleState: "ACTIVE" };
  if (!projectId) {
    const displayName = path.startsWith("folders/") ? path.replace("s/", "-") : domain;
    return { name: path, parent: parent?.path, displayName, ...state };
  }
  return context.version === "v3"
    ? { name: `projects/${number}`, parent: parent?.path, projectId, displayName: projectId, ...state }
    : { projectNumber: number, projectId, name: projectId, parent: parent && resourceId(parent), ...state };
}

function getAncestry(context: Context): object {
  const lineage = context.cloud.store.lineage(resourceFor(context, "get"));
  return { ancestor: lineage.map((resource) => ({ resourceId: resourceId(resource) })) };
}

function getBucket(context: Context): object {
  const resource = resourceFor(context, "get");
  const { uniformAccess = true, publicAccessPrevention = false } = resource.bucket ?? {};
  const name = resource.path.replace(/.*\//, "");
  return {
    kind: "storage#bucket",
    id: name,
    name,
    projectNumber: context.cloud.store.lineage(resource).find((ancestor) => ancestor.name.startsWith(MANAGER))?.number,
    metageneration: String(resource.generation),
    etag: resource.current.etag,
    iamConfiguration: {
      uniformBucketLevelAccess: { enabled: uniformAccess },
      publicAccessPrevention: publicAccessPrevention ? "enforced" : "inherited",
    },
  };
}

function getServiceAccount(context: Context): object {
  const { path, number } = resourceFor(context, "get");
  return { name: path, projectId: projectIn(path), uniqueId: number, email: path.replace(/.*\//, "") };
}

function getRole({ cloud, path }: Context): object {
  const permissions = cloud.settings.missingRoles.includes(path) ? undefined : permissionsOf(cloud, path);
  if (!permissions) throw googleError("NOT_FOUND", `The role named ${path} was not found.`);
  return {
    name: path,
    includedPermissions: permissions.length > 0 ? permissions : undefined,
    stage: "GA",
    etag: "AA==",
  };
}

function wireDataset({ query }: Context, { path }: Resource, { etag, bindings, authorizations }: Revision): object {
  const [, projectId, , datasetId] = path.split("/");
  const shown = query.get("accessPolicyVersion") === "3" ? bindings : bindings.map(withoutCondition);
  const access = toAccess(shown, authorizations);
  return {
    kind: "bigquery#dataset",
    etag,
    id: `${projectId}:${datasetId}`,
    datasetReference: { projectId, datasetId },
    access: access.length > 0 ? access : undefined,
  };
}

function getDataset(context: Context): object {
  const dataset = resourceFor(context, "get");
  return wireDataset(context, dataset, revisionFor(context, dataset));
}

function patchDataset(context: Context): object {
  const { cloud, headers, query, body } = context;
  const dataset = resourceFor(context, "update");
  if (headers["if-match"] && headers["if-match"] !== dataset.current.etag) throw conflict("bigquery");
  if (body.access !== undefined && query.get("updateMode") !== "UPDATE_METADATA") {
    if (!Array.isArray(body.access) || !body.access.every(isObject))
      throw invalid("Invalid value at 'dataset.access'.");
    const { bindings, authorizations } = fromAccess(body.access);
    if (query.get("accessPolicyVersion") !== "3" && hasConditions([...bindings, ...dataset.current.bindings])) {
      throw invalid("The dataset has conditional access, so accessPolicyVersion must be 3.");
    }
    checkBindings(cloud, dataset, parseBindings(bindings));
    cloud.store.write(dataset, { bindings: storedForm(bindings, foldCase), authorizations });
  }
  return wireDataset(context, dataset, dataset.current);
}

const DATASET = /^(projects\/[^/]+\/datasets\/[^/:]+)$/;
const ROUTES: [service: string, method: string, path: RegExp, action: string, run: Route["run"]][] = [
  ["cloudresourcemanager", "GET", /^(projects\/[^/:]+)$/, "getProject", getContainer],
  ["cloudresourcemanager", "GET", /^(folders\/[^/:]+)$/, "getFolder", getContainer],
  ["cloudresourcemanager", "GET", /^(organizations\/[^/:]+)$/, "getOrganization", getContainer],
  ["cloudresourcemanager", "POST", /^(projects\/[^/]+):getAncestry$/, "getAncestry", getAncestry],
  ["storage", "GET", /^(b\/[^/]+)$/, "getBucket", getBucket],
  ["iam", "GET", /^(projects\/[^/]+\/serviceAccounts\/[^/:]+)$/, "getServiceAccount", getServiceAccount],
  ["iam", "GET", /^((?:\w+\/[^/]+\/)?roles\/[^/]+)$/, "getRole", getRole],
  ["bigquery", "GET", DATASET, "getDataset", getDataset],
  ["bigquery", "PATCH", DATASET, "patchDataset", patchDataset],
];

/** Look-ups of resources and roles, and datasets, whose access is part of the resource. */
export function resourceRoute(address: Address): Route | undefined {
  for (const [service, method, pattern, action, run] of ROUTES) {
    const path = service === address.service && method === address.method && pattern.exec(address.path)?.[1];
    if (path) return { action, resource: path.replace(/^b\//, "projects/_/buckets/"), write: method === "PATCH", run };
  }
  return undefined;
}
