import { setImmediate, setTimeout } from "node:timers/promises";
import type { Upcoming } from "../cloud";

// The engine checks resources one at a time, and a burst of them only roughly in order. So the first few carry the list,
// and get a head start. As many again are spread over the rest, for `--target`. On all, it would grow quadratically.
const CARRIERS = 8;
const HEAD_START_MS = 60;

const batches = new WeakMap<object, Upcoming[]>();

/** Joins the resources of one connection that become ready together, and gives the list that this one is to carry. */
export async function announce(connection: object, upcoming: Upcoming): Promise<readonly Upcoming[]> {
  const batch = batches.get(connection) ?? [];
  batches.set(connection, batch);
  const position = batch.push(upcoming) - 1;
  await setImmediate();
  if (batches.get(connection) === batch) batches.delete(connection);
  if (position < CARRIERS) return batch;
  await setTimeout(HEAD_START_MS);
  return position % Math.ceil(batch.length / CARRIERS) === 0 ? batch : [];
}
