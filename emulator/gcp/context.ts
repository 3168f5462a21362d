import type { ApiError } from "../call";
import type { GoogleCloud } from "./cloud";
import { denied, googleError } from "./errors";
import { holds, permissionFor } from "./permissions";
import { MANAGER, projectIn } from "./store";
import type { Resource, Revision } from "./store";

/** Where a request is going. */
export interface Address {
  method: string;
  service: string;
  region: string | undefined;
  /** Such as `v1`; empty where the path has none. */
  version: string;
  /** The decoded path after the version. */
  path: string;
}

/** One request, as an operation sees it. */
export interface Context extends Address {
  cloud: GoogleCloud;
  /** The full resource name. */
  target: string;
  caller: string;
  query: URLSearchParams;
  headers: Record<string, string>;
  /** The JSON or form body. */
  body: Record<string, unknown>;
  stale: boolean;
}

export interface Route {
  action: string;
  /** The resource's path within its service. */
  resource?: string;
  /** The resource's service, if it is not the host's. */
  service?: string;
  write?: boolean;
  /** Whether the operation does without a bearer token. */
  anonymous?: boolean;
  run(context: Context): object;
}

/** The error for a resource that does not exist, which is often not a 404. */
export function missing(cloud: GoogleCloud, target: string, verb: string): ApiError {
  const path = target.replace(/^\/\/[^/]+\//, "");
  const project = projectIn(path);
  const hidden =
    target.startsWith(MANAGER) || path.startsWith("projects/-/") || (project && !cloud.has(`projects/${project}`));
  if (hidden) return denied(permissionFor(target, verb), target);
  if (/^projects\/_\/buckets\/[^/]+$/.test(path))
    return googleError("NOT_FOUND", "The specified bucket does not exist.");
  return googleError("NOT_FOUND", `Resource not found (resource=${path}).`);
}

/** The request's resource, provided that it exists and the caller may do `verb` to it. */
export function resourceFor({ cloud, target, caller }: Context, verb?: string): Resource {
  const resource = cloud.store.find(target);
  if (!resource) throw missing(cloud, target, verb ?? "get");
  if (verb && cloud.settings.enforcePermissions) {
    const permission = permissionFor(resource.name, verb);
    if (!holds(cloud, caller, resource, permission)) throw denied(permission, resource.name);
  }
  return resource;
}

export function revisionFor({ stale }: Context, resource: Resource): Revision {
  return (stale && resource.previous) || resource.current;
}
