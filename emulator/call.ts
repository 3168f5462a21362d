/** An HTTP request, as `Emulator.handle` takes it. */
export interface EmulatorRequest {
  method: string;
  /** A path with its query, or a whole URL: either the emulator's own or the real one of a Google API. */
  url: string;
  headers?: Record<string, string | string[] | undefined>;
  body?: string | Uint8Array;
}

/** An HTTP response. */
export interface EmulatorResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** A request with lower-case header names and its body as text. */
export interface RawRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string;
}

/** What a request asks for. */
export interface CallSummary {
  cloud: "aws" | "gcp";
  /** AWS: the API's own name, such as `AttachRolePolicy`. Google: `getIamPolicy`, `setIamPolicy` and so on. */
  action: string;
  /** AWS: `role/NAME`, `user/NAME`, `group/NAME` or an ARN. Google: the full resource name. Empty if there is none. */
  target: string;
  /** Whether the action changes access, whatever became of this attempt. */
  write: boolean;
  /** AWS: the caller's ARN. Google: the caller as a member. Empty if the credentials are not known. */
  caller: string;
  /** AWS: the account that the caller belongs to. */
  account?: string;
  /** The form or query parameters. */
  params: Record<string, string>;
}

/** An entry of the request log. */
export interface LoggedRequest extends CallSummary, RawRequest {
  /** The HTTP status; 0 while the request is in flight, or if it got no answer. */
  status: number;
}

/** An error, which each cloud renders in its own format. */
export interface Failure {
  status: number;
  /** AWS: the wire code. Google: the status name, such as `ABORTED`. */
  code: string;
  message: string;
  /** Google: `errors[].reason` of Storage, Compute and BigQuery. */
  reason?: string;
  /** Google: `details[]`. */
  details?: object[];
}

/** Thrown by an operation to answer with an error. */
export class ApiError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

/** The faults that are an error which each cloud words in its own way. */
export type ErrorFault = "throttle" | "server-error" | "conflict" | "denied" | "expired" | "not-visible";

/** A parsed request. It looks at the cloud's state only when it runs, so hooks can still change that. */
export interface Call {
  summary: CallSummary;
  run(stale: boolean): EmulatorResponse;
  failureFor(fault: ErrorFault): Failure;
  render(failure: Failure): EmulatorResponse;
}

/** Parses JSON text, or gives `undefined` if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseForm(text: string): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(text));
}
