import { setTimeout as delay } from "node:timers/promises";

const PATIENCE_MS = 600_000;

/** Asks until the answer is truthy, and returns it. */
export async function until<T>(what: string, ask: () => T | Promise<T>): Promise<Exclude<T, false | undefined>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await delay(250)) {
    const answer = await ask();
    if (answer) return answer as Exclude<T, false | undefined>;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
