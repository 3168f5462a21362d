import { ApiError } from "../call";
import type { Failure } from "../call";

const KINDS = {
  INVALID_ARGUMENT: [400, "invalid"],
  FAILED_PRECONDITION: [400, "failedPrecondition"],
  UNAUTHENTICATED: [401, "authError"],
  PERMISSION_DENIED: [403, "forbidden"],
  NOT_FOUND: [404, "notFound"],
  ABORTED: [409, "aborted"],
  RESOURCE_EXHAUSTED: [429, "rateLimitExceeded"],
  UNAVAILABLE: [503, "backendError"],
} as const;

export function googleError(code: keyof typeof KINDS, message: string, more?: Partial<Failure>): ApiError {
  const [status, reason] = KINDS[code];
  return new ApiError({ status, code, message, reason, ...more });
}

export function invalid(message: string): ApiError {
  return googleError("INVALID_ARGUMENT", message);
}

export function preconditionNotMet(message: string): ApiError {
  return googleError("FAILED_PRECONDITION", message, { status: 412, reason: "conditionNotMet" });
}

export function conflict(service: string, etags?: { sent: string; current: string }): ApiError {
  if (service === "storage")
    return preconditionNotMet("At least one of the pre-conditions you specified did not hold.");
  if (service === "bigquery" || service === "compute") return preconditionNotMet("Precondition check failed.");
  return googleError(
    "ABORTED",
    "There were concurrent policy changes. Please retry the whole read-modify-write with exponential backoff." +
      (etags ? ` The request's ETag '${etags.sent}' did not match the current policy's ETag '${etags.current}'.` : ""),
  );
}

export function denied(permission: string, resource: string): ApiError {
  if (resource.startsWith("//cloudresourcemanager.")) {
    return googleError("PERMISSION_DENIED", "The caller does not have permission");
  }
  return googleError(
    "PERMISSION_DENIED",
    `Permission '${permission}' denied on resource '${resource}' (or it may not exist).`,
    {
      details: [errorInfo("IAM_PERMISSION_DENIED", "iam.googleapis.com", { permission })],
    },
  );
}

export function unauthenticated(): ApiError {
  return googleError(
    "UNAUTHENTICATED",
    "Request had invalid authentication credentials. Expected OAuth 2 access token, login cookie or other valid authentication credential.",
  );
}

export function apiDisabled(api: string, project: string): ApiError {
  return googleError("PERMISSION_DENIED", `${api} has not been used in project ${project} before or it is disabled.`, {
    reason: "accessNotConfigured",
    details: [errorInfo("SERVICE_DISABLED", "googleapis.com", { service: api, consumer: `projects/${project}` })],
  });
}

function errorInfo(reason: string, domain: string, metadata: object): object {
  return { "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason, domain, metadata };
}

/** The JSON of an error, which differs between the older APIs, the newer ones and OAuth. */
export function errorBody(service: string, { status, code, message, reason, details }: Failure): object {
  if (/^[a-z_]+$/.test(code)) return { error: code, error_description: message };
  const errors = [{ message, domain: "global", reason: reason ?? "invalid" }];
  if (service === "storage") return { error: { code: status, message, errors } };
  const older = service === "compute" || service === "bigquery";
  return { error: { code: status, message, errors: older ? errors : undefined, status: code, details } };
}
