import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";

const IN_FLIGHT = 50;
const FIRST_GAP_MS = 25;
const LONGEST_GAP_MS = 2_000;
const SLOW_DOWN = 1.5;
const SPEED_UP = 0.98;

/**
 * Spaces out all of one identity's requests once IAM throttles any of them, and speeds up again as they succeed.
 * The SDK's own limiter will not do, since it takes a quota error for throttling.
 */
export class Pacer {
  /** Runs a request, with its retries, once few enough others are under way. */
  readonly admit = pLimit(IN_FLIGHT);
  private readonly gate = pLimit(1);
  private gapMs = 0;
  private slowdowns = 0;
  private lastSuccess = 0;

  constructor(
    private readonly patienceMs: number,
    private readonly isThrottling: (error: unknown) => boolean,
  ) {}

  /** Sends until the request is not throttled. A long queue is no failure, so it gives up only if nothing gets through. */
  async send<T>(request: () => Promise<T>, seconds: number): Promise<T> {
    const began = Date.now();
    const exhausted = (): boolean => Date.now() - Math.max(began, this.lastSuccess) >= seconds * 1000;
    for (;;) {
      if (this.gapMs >= 1) await this.gate(() => (exhausted() ? undefined : sleep(this.gapMs)));
      const slowdowns = this.slowdowns;
      try {
        const answer = await request();
        this.lastSuccess = Date.now();
        this.gapMs *= SPEED_UP;
        return answer;
      } catch (error) {
        if (!this.isThrottling(error) || exhausted()) throw error;
        // Requests that were already under way say nothing about the new pace.
        if (slowdowns === this.slowdowns) this.slowDown();
      }
    }
  }

  private slowDown(): void {
    this.slowdowns++;
    this.gapMs = Math.min(Math.max(this.gapMs * SLOW_DOWN, FIRST_GAP_MS), LONGEST_GAP_MS, this.patienceMs / 4);
  }
}
