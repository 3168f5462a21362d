import { setImmediate, setTimeout } from "node:timers/promises";
import type { Upcoming } from "../cloud";

// The engine checks resources one at a time, and a burst of them in any order. So the first one, which carries the list,
// gets a head start. It also starts the provider process while the others are still being serialized.
const HEAD_START_MS = 60;
// A sample carries it too, in case the first is overtaken or not targeted. On every resource it would grow quadratically.
const CARRIERS = 12;

const batches = new WeakMap<object, Upcoming[]>();

/** Joins the resources of one connection that become ready together, and gives the list that this one is to carry. */
export async function announce(connection: object, upcoming: Upcoming): Promise<readonly Upcoming[]> {
  const batch = batches.get(connection) ?? [];
  batches.set(connection, batch);
  const position = batch.push(upcoming) - 1;
  await setImmediate();
  if (batches.get(connection) === batch) batches.delete(connection);
  if (position > 0) await setTimeout(HEAD_START_MS);
  return position % Math.ceil(batch.length / CARRIERS) === 0 ? batch : [];
}
