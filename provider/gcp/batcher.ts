// Gathers items that arrive in a stream into batches, and hands those on one at a time.
import { setTimeout as sleep } from "node:timers/promises";

const SHORTEST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 750;
const LONGEST_WAIT_MS = 3000;

/** The engine sends writes one check apart, which takes as long as the machine needs. A batch leaves once they pause. */
export class Batcher<T> {
  private readonly waiting: T[] = [];
  private isBusy = false;
  private lastArrival = 0;
  private usualGap = 0;
  private lastSize = 0;

  /** `handle` must not throw. */
  constructor(private readonly handle: (batch: readonly T[]) => Promise<void>) {}

  add(item: T): void {
    const now = Date.now();
    // An item that finds us idle may have been waiting for us, so its gap says nothing about the stream.
    if (this.isBusy) this.usualGap += (now - this.lastArrival - this.usualGap) / 4;
    this.lastArrival = now;
    this.waiting.push(item);
    if (!this.isBusy) void this.drain();
  }

  private async drain(): Promise<void> {
    this.isBusy = true;
    while (this.waiting.length) {
      const deadline = Date.now() + LONGEST_WAIT_MS;
      while (Date.now() < Math.min(deadline, this.lastArrival + this.pause())) await sleep(SHORTEST_PAUSE_MS);
      this.lastSize = this.waiting.length;
      await this.handle(this.waiting.splice(0));
    }
    this.isBusy = false;
  }

  private pause(): number {
    // The engine keeps only so many writes open (`--parallel`), so a batch as large as the last is probably whole.
    if (this.lastSize > 1 && this.waiting.length === this.lastSize) return SHORTEST_PAUSE_MS;
    return Math.min(LONGEST_PAUSE_MS, Math.max(SHORTEST_PAUSE_MS, 5 * this.usualGap));
  }
}
