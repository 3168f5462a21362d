// Sends calls as one identity: tokens, quota project, a limit on concurrency, and retries.
import pLimit, { type LimitFunction } from "p-limit";
import { retrying } from "../retry";
import { Credentials } from "./credentials";
import type { Call } from "./dialects";
import { urlOf } from "./endpoints";
import { ApiError } from "./failures";
import type { GoogleSettings } from "./settings";
import { transport } from "./transport";

const MOST_AT_ONCE = 32;
const FEWEST_AT_ONCE = 2;

export class Api {
  readonly credentials: Credentials;
  private readonly limits = new Map<string, LimitFunction>();

  constructor(
    private readonly settings: GoogleSettings,
    readonly retrySeconds: number,
  ) {
    this.credentials = new Credentials(settings);
  }

  /** For a call that changes nothing. Throws an `ApiError`, or a `Refusal` about the credentials. */
  get<T extends object>(call: Call): Promise<T> {
    return this.paced(call, (error) => error.isThrottled || error.isTransient);
  }

  /** Repeats only a call that was turned away, since after any other failure it may have landed. */
  set<T extends object>(call: Call): Promise<T> {
    return this.paced(call, (error) => error.isThrottled);
  }

  /**
   * A call keeps its place while it waits to retry, and throttling takes places away, so all of a service's calls
   * slow down together. Time spent in the queue does not count against a call's retries.
   */
  private paced<T extends object>(call: Call, shouldPass: (error: ApiError) => boolean): Promise<T> {
    const limit = this.limits.get(call.service) ?? pLimit(MOST_AT_ONCE);
    this.limits.set(call.service, limit);
    const attempt = async () => {
      try {
        const answer = await this.send<T>(call);
        limit.concurrency = Math.min(MOST_AT_ONCE, limit.concurrency + 1);
        return answer;
      } catch (error) {
        if (error instanceof ApiError && error.isThrottled)
          limit.concurrency = Math.max(FEWEST_AT_ONCE, Math.floor(limit.concurrency / 2));
        throw error;
      }
    };
    return limit(() => retrying(this.retrySeconds, (error) => error instanceof ApiError && shouldPass(error), attempt));
  }

  private async send<T extends object>(call: Call): Promise<T> {
    const url = urlOf(this.settings, call);
    const body = call.body === undefined ? undefined : JSON.stringify(call.body);
    const request = { method: call.method, url, body, timeoutMs: this.settings.timeoutMs };
    const response = await transport
      .send({ ...request, headers: await this.headersOf(call) })
      .catch((error: unknown) => {
        throw ApiError.unanswered(new URL(url).host, error);
      });
    if (response.status >= 300)
      throw ApiError.answered(response.status, parsed(this.credentials.redact(response.body)));
    const answer = parsed(response.body);
    if (!answer || "error" in answer) throw ApiError.unreadable(new URL(url).host);
    return answer as T;
  }

  private async headersOf(call: Call): Promise<Record<string, string>> {
    const { userProjectOverride, billingProject, requestReason } = this.settings;
    const { authorization = "", "x-goog-user-project": ownProject } = await this.credentials.headers();
    const quotaProject = (userProjectOverride && (billingProject ?? call.project)) || ownProject;
    return {
      authorization,
      "user-agent": "pulumi-exact-iam",
      ...(call.body !== undefined && { "content-type": "application/json" }),
      // Google's sign-in service refuses a quota project.
      ...(quotaProject && call.service !== "oauth2" && { "x-goog-user-project": quotaProject }),
      ...(requestReason && { "x-goog-request-reason": requestReason }),
      ...call.headers,
    };
  }
}

function parsed(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
