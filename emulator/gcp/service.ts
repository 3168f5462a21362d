import { unescape } from "node:querystring";
import { isObject, parseForm, parseJson } from "../call";
import type { ApiError, Call, EmulatorResponse, ErrorFault, RawRequest } from "../call";
import type { GoogleCloud } from "./cloud";
import { missing } from "./context";
import type { Address, Route } from "./context";
import { apiDisabled, conflict, denied, errorBody, googleError, invalid, unauthenticated } from "./errors";
import { permissionFor } from "./permissions";
import { policyRoute } from "./policy-routes";
import { resourceRoute } from "./resource-routes";
import { parseHost, projectIn } from "./store";
import { tokenRoute } from "./token-routes";

/** These put their own name before the version. */
const NAMED_PREFIXES = new Set(["bigquery", "compute", "deploymentmanager", "dns", "storage"]);
const MANAGER_COLLECTIONS: Record<string, RegExp> = { v1: /^(?!folders\/)/, v2: /^folders\// };

function findRoute(address: Address, prefix: string): Route | undefined {
  const { service, version, path } = address;
  const route = tokenRoute(address);
  if (route) return route;
  if (!version || prefix !== (NAMED_PREFIXES.has(service) ? service : "")) return undefined;
  if (service === "cloudresourcemanager" && MANAGER_COLLECTIONS[version]?.test(path) === false) return undefined;
  return policyRoute(address) ?? resourceRoute(address);
}

/** A regional host serves its own location only, and regional secrets are served nowhere else. */
function checkRegion({ service, region, path }: Address): void {
  const location = /\/locations\/([^/]+)\//.exec(path)?.[1];
  if (location && location !== region && (region || service === "secretmanager")) {
    throw invalid(`The location ${location} does not match this endpoint.`);
  }
}

function parseBody({ headers, body }: RawRequest): Record<string, unknown> {
  if (headers["content-type"]?.includes("x-www-form-urlencoded") && !body.startsWith("{")) return parseForm(body);
  const parsed = body.trim() ? parseJson(body) : {};
  if (!isObject(parsed)) throw invalid("Invalid JSON payload received.");
  return parsed;
}

function respond(status: number, body: object): EmulatorResponse {
  return { status, headers: { "content-type": "application/json; charset=UTF-8" }, body: JSON.stringify(body) };
}

/** Parses a request for `/<api host>/<path>`. */
export function parseGoogleCall(cloud: GoogleCloud, request: RawRequest): Call {
  const { method, url, headers } = request;
  const [, host = "", prefix = "", version = "", path = "", search] =
    /^\/([^/?]+)\/*(?:(?:([a-z\d]+)\/)?(v\d\w*)\/)?([^?]*)(?:\?(.*))?$/s.exec(url) ?? [];
  const address: Address = { method, ...parseHost(host), version, path: unescape(path) };
  const { service } = address;
  const query = new URLSearchParams(search);
  const route = findRoute(address, prefix);
  const action = route?.action ?? "unknown";
  const target = route?.resource ? cloud.store.fullName(route.service ?? service, route.resource) : "";
  const caller = cloud.tokens.get(headers.authorization?.replace(/^Bearer /i, "") ?? "") ?? "";

  const faults: Record<ErrorFault, () => ApiError> = {
    throttle: () =>
      googleError("RESOURCE_EXHAUSTED", "Rate Limit Exceeded", service === "compute" ? { status: 403 } : {}),
    "server-error": () => googleError("UNAVAILABLE", "The service is currently unavailable."),
    conflict: () => conflict(service),
    denied: () => denied(permissionFor(target, action), target),
    expired: unauthenticated,
    "not-visible": () => missing(cloud, target, action),
  };

  return {
    summary: { cloud: "gcp", action, target, write: route?.write ?? false, caller, params: Object.fromEntries(query) },
    run(stale) {
      if (!route) throw googleError("NOT_FOUND", `The requested URL was not found on this server: ${method} ${url}`);
      if (!caller && !route.anonymous) throw unauthenticated();
      const api = `${service}.googleapis.com`;
      if (cloud.settings.disabledApis.some((disabled) => disabled === api || disabled === service)) {
        throw apiDisabled(api, headers["x-goog-user-project"] ?? projectIn(route.resource ?? "") ?? "example-ci");
      }
      checkRegion(address);
      return respond(
        200,
        route.run({ ...address, cloud, target, caller, query, headers, body: parseBody(request), stale }),
      );
    },
    failureFor: (fault) => faults[fault]().failure,
    render: (failure) => respond(failure.status, errorBody(service, failure)),
  };
}
