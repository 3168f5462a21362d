// The planner, given what only the cloud can say. Used by `check`, by the write and by `refresh` alike.
import type { Connection, Target } from "../cloud";
import { Refusal } from "../errors";
import { type Grant, slotOf } from "../plan/grant";
import { wrongAccount } from "../plan/guards";
import { type Outcome, planChange, strayTo } from "../plan/planner";
import type { Holding } from "./state";

export async function reconcile(connection: Connection, holding: Holding, live: readonly Grant[]): Promise<Outcome> {
  return planChange(holding, live, await sparedDefaults(connection, holding, live.filter(strayTo(holding))));
}

/** The strays that stay because the cloud put them there. One that used to be declared goes all the same. */
export async function sparedDefaults(
  connection: Connection,
  holding: Holding,
  strays: readonly Grant[],
): Promise<readonly Grant[]> {
  const disowned = new Set(holding.disowned);
  const candidates = holding.keepDefaults ? strays.filter((grant) => !disowned.has(slotOf(grant))) : [];
  return candidates.length && connection.defaults ? connection.defaults(holding.address, candidates) : [];
}

/** With no program to ask, the credentials must lead to the very target in state. */
export async function confirmTarget(connection: Connection, { address, target }: Holding): Promise<void> {
  const reached: Target = await connection.locate(address);
  if (reached.id !== target.id) throw new Refusal(wrongAccount(target.label, reached.label));
}
