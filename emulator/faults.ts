import type { ErrorFault, Failure, LoggedRequest } from "./call";

/** What goes wrong. */
export type FaultKind = ErrorFault | "lost-answer" | "disconnect" | "hang" | "stale-read";

/** Selects requests. Every field given must match. */
export interface RequestFilter {
  cloud?: "aws" | "gcp";
  action?: string | RegExp;
  /** The whole target or its last segments: `app` matches `role/app`, and `projects/p` matches that project. */
  target?: string | RegExp;
  write?: boolean;
  when?: (request: LoggedRequest) => boolean;
}

/** A failure to inject: a `kind`, or an `error` of your own. */
export type Fault = RequestFilter & {
  /** How many requests fail. Default 1; `Infinity` for all. */
  times?: number;
  /** How many matching requests pass first. */
  skip?: number;
} & ({ kind: FaultKind; error?: undefined } | { kind?: undefined; error: Failure });

/** A fault that is in place. */
export interface ActiveFault {
  /** How many requests it has struck. */
  readonly hits: number;
  remove(): void;
}

function matches(filter: RequestFilter, request: LoggedRequest): boolean {
  const { cloud, action, target, write, when } = filter;
  if (cloud !== undefined && cloud !== request.cloud) return false;
  if (write !== undefined && write !== request.write) return false;
  if (typeof action === "string" ? action !== request.action : action && request.action.search(action) < 0)
    return false;
  if (typeof target === "string") {
    if (!`/${request.target}`.endsWith(`/${target.replace("gs://", "buckets/")}`)) return false;
  } else if (target && request.target.search(target) < 0) return false;
  return when?.(request) ?? true;
}

export class Faults {
  private readonly pending = new Set<{ fault: Fault; seen: number; hits: number }>();

  add(fault: Fault): ActiveFault {
    const entry = { fault, seen: 0, hits: 0 };
    if (fault.times !== 0) this.pending.add(entry);
    return {
      get hits() {
        return entry.hits;
      },
      remove: () => void this.pending.delete(entry),
    };
  }

  clear(): void {
    this.pending.clear();
  }

  /** Uses up the oldest fault that applies. */
  take(request: LoggedRequest): Fault | undefined {
    for (const entry of this.pending) {
      const { fault } = entry;
      if (fault.kind === "stale-read" && request.write) continue;
      if (fault.kind === "lost-answer" && !(fault.write === false || fault.action || request.write)) continue;
      if (!matches(fault, request) || ++entry.seen <= (fault.skip ?? 0)) continue;
      if (++entry.hits >= (fault.times ?? 1)) this.pending.delete(entry);
      return fault;
    }
    return undefined;
  }
}

/** Holds one second's worth of requests, and starts full. */
export class TokenBucket {
  private tokens = Infinity;
  private filledAt = 0;

  take(perSecond: number, now: number): boolean {
    this.tokens = Math.min(Math.max(perSecond, 1), this.tokens + ((now - this.filledAt) * perSecond) / 1000);
    this.filledAt = now;
    if (this.tokens < 1) return false;
    this.tokens -= 1;
    return true;
  }
}
