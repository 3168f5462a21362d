import { setImmediate } from "node:timers/promises";
import type { Upcoming } from "../cloud";

// The engine checks resources one at a time and only roughly in order, so the list rides on the first few dozen and
// then on a sample. On every resource it would grow quadratically.
const CARRIERS = 40;

const batches = new WeakMap<object, Upcoming[]>();

/** Joins the resources of one connection that become ready together, and gives the list that this one is to carry. */
export async function announce(connection: object, upcoming: Upcoming): Promise<readonly Upcoming[]> {
  const batch = batches.get(connection) ?? [];
  batches.set(connection, batch);
  const position = batch.push(upcoming) - 1;
  await setImmediate();
  if (batches.get(connection) === batch) batches.delete(connection);
  return position < CARRIERS || position % Math.ceil(batch.length / CARRIERS) === 0 ? batch : [];
}
