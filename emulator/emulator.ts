import { setTimeout as sleep } from "node:timers/promises";
import type { AwsAccount } from "./aws/account";
import { AwsDirectory } from "./aws/directory";
import { parseAwsCall } from "./aws/service";
import { ApiError } from "./call";
import type { Call, EmulatorRequest, EmulatorResponse, LoggedRequest, RawRequest } from "./call";
import { Faults, TokenBucket } from "./faults";
import type { ActiveFault, Fault } from "./faults";
import { GoogleCloud } from "./gcp/cloud";
import { parseGoogleCall } from "./gcp/service";

/** Settings. All but `now` can be changed later, as properties of the emulator. */
export interface EmulatorOptions {
  /** Delay before each request takes effect. Default 0. */
  latencyMs?: number;
  /** Requests a second for each cloud, beyond which it throttles. Default: no limit. */
  rateLimit?: number;
  /** Whether to keep `requests`. Default `true`. */
  logRequests?: boolean;
  /** The clock for rate limits and expiry times, in milliseconds. Default `Date.now`. */
  now?: () => number;
}

/** Runs before a request takes effect. The request waits for it. */
export type BeforeHook = (request: LoggedRequest) => unknown;
/** Runs after a request took effect. The answer waits for it. */
export type AfterHook = (request: LoggedRequest, response: EmulatorResponse) => unknown;

/** How `handle` rejects where a server would drop the connection. */
export class ConnectionLost extends Error {
  readonly code = "ECONNRESET";

  constructor() {
    super("socket hang up");
  }
}

const OWN_ORIGIN = /^https?:\/\/(?:localhost|[\d.]+|\[[\d:]+\])(?::\d+)?/;

function normalize({ method, url, headers = {}, body = "" }: EmulatorRequest): RawRequest {
  const lowerCased: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    if (value !== undefined) lowerCased[name.toLowerCase()] = String(value);
  }
  return {
    method: method.toUpperCase(),
    url: url.replace(OWN_ORIGIN, "").replace(/^https?:\//, ""),
    headers: lowerCased,
    body: typeof body === "string" ? body : Buffer.from(body).toString(),
  };
}

function runCall(call: Call, stale: boolean): EmulatorResponse {
  try {
    return call.run(stale);
  } catch (error) {
    if (error instanceof ApiError) return call.render(error.failure);
    throw error;
  }
}

/** AWS IAM, STS and Google IAM in memory, with no socket. `startEmulator` puts one on a port. */
export class Emulator {
  /** AWS account 123456789012, where the default caller is the user `ci`. */
  readonly aws: AwsAccount;
  /** Google Cloud, where the default caller is `ci@example-ci.iam.gserviceaccount.com`. */
  readonly gcp: GoogleCloud;
  /** Every request so far, in order of arrival. */
  readonly requests: LoggedRequest[] = [];
  latencyMs: number;
  rateLimit: number | undefined;
  logRequests: boolean;

  private readonly now: () => number;
  private readonly directory: AwsDirectory;
  private readonly faults = new Faults();
  private readonly buckets = { aws: new TokenBucket(), gcp: new TokenBucket() };
  private readonly beforeHooks = new Set<BeforeHook>();
  private readonly afterHooks = new Set<AfterHook>();
  private readonly hanging: (() => void)[] = [];

  constructor(options: EmulatorOptions = {}) {
    this.latencyMs = options.latencyMs ?? 0;
    this.rateLimit = options.rateLimit;
    this.logRequests = options.logRequests ?? true;
    this.now = options.now ?? Date.now;
    this.directory = new AwsDirectory(this.now);
    this.aws = this.awsAccount("123456789012");
    this.aws.putUser("ci");
    this.gcp = new GoogleCloud(this.now);
  }

  /** An AWS account, created empty on first use. The partition defaults to `aws`. */
  awsAccount(id: string, partition?: string): AwsAccount {
    return this.directory.account(id, partition);
  }

  /** The logged requests that tried to change access, including those that failed. */
  get writes(): LoggedRequest[] {
    return this.requests.filter((request) => request.write);
  }

  clearRequests(): void {
    this.requests.length = 0;
  }

  /** Adds a hook, and returns the function that removes it. */
  before(hook: BeforeHook): () => void {
    this.beforeHooks.add(hook);
    return () => void this.beforeHooks.delete(hook);
  }

  /** Adds a hook, and returns the function that removes it. */
  after(hook: AfterHook): () => void {
    this.afterHooks.add(hook);
    return () => void this.afterHooks.delete(hook);
  }

  /** Makes matching requests go wrong. */
  fault(fault: Fault): ActiveFault {
    return this.faults.add(fault);
  }

  /** Removes every fault, and drops the requests that hang. */
  clearFaults(): void {
    this.faults.clear();
    for (const drop of this.hanging.splice(0)) drop();
  }

  /** Answers one request. Rejects with `ConnectionLost` if a fault drops it, or with the error of a hook. */
  async handle(request: EmulatorRequest): Promise<EmulatorResponse> {
    const raw = normalize(request);
    const call = /^\/[^/?]/.test(raw.url) ? parseGoogleCall(this.gcp, raw) : parseAwsCall(this.directory, raw);
    const entry: LoggedRequest = Object.assign(call.summary, raw, { status: 0 });
    if (this.logRequests) this.requests.push(entry);
    const throttled = this.rateLimit !== undefined && !this.buckets[entry.cloud].take(this.rateLimit, this.now());

    if (this.latencyMs > 0) await sleep(this.latencyMs);
    for (const hook of [...this.beforeHooks]) await hook(entry);

    const fault: Fault | undefined = throttled ? { kind: "throttle" } : this.faults.take(entry);
    if (fault?.kind === "hang") await new Promise<void>((resolve) => this.hanging.push(resolve));
    const response = this.answer(call, fault);
    entry.status = response.status;
    for (const hook of [...this.afterHooks]) await hook(entry, response);

    if (fault?.kind !== "lost-answer") return response;
    entry.status = 0;
    throw new ConnectionLost();
  }

  private answer(call: Call, fault: Fault | undefined): EmulatorResponse {
    if (!fault) return runCall(call, false);
    if (fault.error) return call.render(fault.error);
    switch (fault.kind) {
      case "hang":
      case "disconnect":
        throw new ConnectionLost();
      case "lost-answer":
      case "stale-read":
        return runCall(call, fault.kind === "stale-read");
      default:
        return call.render(call.failureFor(fault.kind));
    }
  }
}
