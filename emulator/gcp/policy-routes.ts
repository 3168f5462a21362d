import { isObject } from "../call";
import { foldCase, hasConditions, storedForm, withoutCondition } from "./bindings";
import { resourceFor, revisionFor } from "./context";
import type { Address, Context, Route } from "./context";
import { conflict, invalid } from "./errors";
import { holds } from "./permissions";
import { checkBindings, checkLimits, parseAuditConfigs, parseBindings } from "./rules";
import { isWellFormedEtag, NEVER_WRITTEN } from "./store";
import type { Resource, Revision } from "./store";

type Dialect = "get-query" | "post-body" | "post-query" | "compute" | "storage" | "storage-object";

const POST_BODY_SERVICES = new Set(
  `accesscontextmanager analyticshub bigquery bigqueryconnection bigquerydatapolicy bigtableadmin cloudiot
  cloudresourcemanager cloudtasks containeranalysis datacatalog dataproc dns iam iap identitytoolkit logging
  securitycenter servicedirectory servicemanagement spanner`.split(/\s+/),
);
const SERVICES_WITHOUT_MASK = new Set(
  `aiplatform apigeeregistry artifactregistry binaryauthorization cloudiot cloudtasks compute containeranalysis
  datacatalog dataform dataproc discoveryengine gkeonprem iap managedidentities notebooks pubsub servicedirectory
  spanner storage`.split(/\s+/),
);
const KNOWN_FIELDS = new Set(["version", "etag", "bindings", "auditConfigs", "kind", "resourceId"]);

function dialectOf({ service, path }: Address): Dialect {
  if (service === "storage") return /^b\/[^/]+\/o\//.test(path) ? "storage-object" : "storage";
  if (service === "compute" || service === "deploymentmanager") return "compute";
  if (service === "aiplatform" || (service === "iam" && path.includes("/serviceAccounts/"))) return "post-query";
  return POST_BODY_SERVICES.has(service) ? "post-body" : "get-query";
}

function checkedVersion(value: unknown): number {
  const version = Number(value ?? 0);
  if (![0, 1, 3].includes(version))
    throw invalid(`Invalid policy version (${String(value)}). Valid values are 0, 1 and 3.`);
  return version || 1;
}

/** A version asked for in another dialect's way goes unheard. */
function requestedVersion({ query, body }: Context, dialect: Dialect): unknown {
  if (dialect === "storage-object") return undefined;
  if (dialect === "post-body") return isObject(body.options) ? body.options.requestedPolicyVersion : undefined;
  return query.get(dialect.endsWith("-query") ? "options.requestedPolicyVersion" : "optionsRequestedPolicyVersion");
}

function wirePolicy(
  resource: Resource,
  { etag, bindings, auditConfigs, otherFields }: Revision,
  version: number,
): object {
  if (etag === NEVER_WRITTEN) return { etag };
  const shown = version === 3 ? bindings : bindings.map(withoutCondition);
  return {
    ...(resource.service === "storage" && { kind: "storage#policy", resourceId: resource.path }),
    version: hasConditions(shown) ? 3 : 1,
    etag,
    bindings: shown.length > 0 ? shown : undefined,
    auditConfigs: auditConfigs.length > 0 ? auditConfigs : undefined,
    ...otherFields,
  };
}

function getPolicy(context: Context, dialect: Dialect): object {
  const resource = resourceFor(context, "getIamPolicy");
  return wirePolicy(resource, revisionFor(context, resource), checkedVersion(requestedVersion(context, dialect)));
}

function optionalText(value: unknown, field: string): string {
  const text = value ?? "";
  if (typeof text !== "string") throw invalid(`Invalid value at '${field}'.`);
  return text;
}

/** Tells whether a write replaces a field. A service without masks replaces them all. */
function maskOf({ service, body: { updateMask } }: Context): (field: string) => boolean {
  if (SERVICES_WITHOUT_MASK.has(service)) {
    if (updateMask === undefined) return () => true;
    throw invalid('Invalid JSON payload received. Unknown name "updateMask": Cannot find field.');
  }
  const fields = (optionalText(updateMask, "update_mask") || "bindings,etag")
    .replace("audit_configs", "auditConfigs")
    .split(/\s*,\s*/);
  return (field) => fields.includes(field);
}

function checkEtag({ service, current }: Resource, sent: string): void {
  if (!isWellFormedEtag(service, sent)) throw invalid("Invalid etag");
  if (sent !== current.etag) throw conflict(service, { sent, current: current.etag });
}

function setPolicy(context: Context, dialect: Dialect): object {
  const { cloud, body, service } = context;
  const resource = resourceFor(context, "setIamPolicy");
  const policy = service === "storage" ? body : (body.policy ?? (dialect === "compute" && body.bindings && body));
  if (!isObject(policy)) throw invalid("Request contains an invalid argument.");
  const replaces = maskOf(context);
  const version = checkedVersion(policy.version);
  const { current } = resource;
  const etag = optionalText(policy.etag, "policy.etag");
  if (etag) checkEtag(resource, etag);

  const change: Partial<Revision> = {};
  if (replaces("bindings")) {
    const bindings = parseBindings(policy.bindings ?? undefined);
    if (version < 3 && hasConditions(bindings)) {
      throw invalid("Specified policy version (1) must be at least 3 based on the policy's contents.");
    }
    if (version < 3 && etag && hasConditions(current.bindings)) {
      throw invalid("Specified policy version (1) cannot be less than the existing policy version (3).");
    }
    checkBindings(cloud, resource, bindings);
    const ownCapitals = service === "cloudresourcemanager" ? cloud.store.spellings : undefined;
    change.bindings = storedForm(bindings, (member) => ownCapitals?.get(foldCase(member)) ?? foldCase(member));
    checkLimits(change.bindings);
  }
  if (replaces("auditConfigs")) change.auditConfigs = parseAuditConfigs(policy.auditConfigs ?? undefined);
  change.otherFields = Object.fromEntries([
    ...Object.entries(current.otherFields).filter(([field]) => !replaces(field)),
    ...Object.entries(policy).filter(([field]) => replaces(field) && !KNOWN_FIELDS.has(field)),
  ]);
  cloud.store.write(resource, change);
  return wirePolicy(resource, resource.current, version);
}

function testPermissions(context: Context): object {
  const { cloud, caller, service, query, body } = context;
  const resource = resourceFor(context);
  const asked = service === "storage" ? query.getAll("permissions") : [body.permissions ?? []].flat().map(String);
  if (asked.length > (service === "storage" ? 84 : 100)) throw invalid("Too many permissions in one request.");
  const wildcard = asked.find((permission) => permission.includes("*"));
  if (wildcard) throw invalid(`Permission ${wildcard} is not valid for this resource.`);
  const held = asked.filter((permission) => holds(cloud, caller, resource, permission));
  return {
    kind: service === "storage" ? "storage#testIamPermissionsResponse" : undefined,
    permissions: held.length > 0 ? held : undefined,
  };
}

function parseStorageCall({ method, path }: Address): [resource?: string, action?: string] {
  const [, bucket, child = "", test] =
    /^b\/([^/]+)(\/(?:o|managedFolders)\/.+)?\/iam(\/testPermissions)?$/.exec(path) ?? [];
  if (!bucket || !(method === "GET" || (method === "PUT" && !test))) return [];
  const action = test ? "testIamPermissions" : method === "GET" ? "getIamPolicy" : "setIamPolicy";
  return [`projects/_/buckets/${bucket}${child.replace(/^\/o\//, "/objects/")}`, action];
}

function parseCall({ method, path }: Address, dialect: Dialect): [resource?: string, action?: string] {
  const [, resource, separator, action] = /^(.+)([:/])([gs]etIamPolicy|testIamPermissions)$/.exec(path) ?? [];
  const expectedMethod = action === "getIamPolicy" && !dialect.startsWith("post-") ? "GET" : "POST";
  return method === expectedMethod && separator === (dialect === "compute" ? "/" : ":") ? [resource, action] : [];
}

/** Reading, writing and testing a policy, in the dialect of the host. */
export function policyRoute(address: Address): Route | undefined {
  const dialect = dialectOf(address);
  const [resource, action] = address.service === "storage" ? parseStorageCall(address) : parseCall(address, dialect);
  if (!resource || !action) return undefined;
  if (address.service === "bigquery" && /\/datasets\/[^/]+$/.test(resource)) return undefined;
  const operation = action === "getIamPolicy" ? getPolicy : action === "setIamPolicy" ? setPolicy : testPermissions;
  return { action, resource, write: action === "setIamPolicy", run: (context) => operation(context, dialect) };
}
