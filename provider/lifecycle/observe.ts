import type { Address, Connection, Target } from "../cloud";
import type { Context } from "../context";
import { MissingTarget, Refusal } from "../errors";
import type { Area, Grant } from "../plan/grant";
import { wrongAccount } from "../plan/guards";
import { retrying, secondsToAppear } from "../retry";
import type { Run } from "./run";

export interface Observation {
  readonly target: Target;
  /** Undefined for a target that this run will create. */
  readonly live: readonly Grant[] | undefined;
}

/** Reads a target. Unreadable is an error, never "empty". */
export async function observe(
  run: Run,
  context: Context,
  connection: Connection,
  { address, scope, grants }: { address: Address; scope: readonly Area[]; grants: readonly Grant[] },
  managed: Target | undefined,
): Promise<Observation> {
  let notBefore = Math.max(context.notBefore, run.lastDeleted);
  const firstRead = connection.read(address, scope, notBefore, grants);
  // The wrong account explains a failed read, so it is reported first.
  firstRead.catch(() => undefined);
  const target = await connection.locate(address);
  if (managed?.account && target.account && managed.account.id !== target.account.id && !target.account.named) {
    throw new Refusal(wrongAccount(managed.label, target.label));
  }

  try {
    return { target, live: await firstRead };
  } catch (error) {
    if (!(error instanceof MissingTarget) || context.waitsFor === "nothing") throw error;
    if (context.preview) {
      // A 403 may be a plain denial. Calling that "new" would let a saved plan remove what nobody saw.
      if (error.certain || (context.waitsFor === "created" && managed?.id !== target.id))
        return { target, live: undefined };
      throw error;
    }
  }
  const live = await retrying(
    secondsToAppear(run.config.retrySeconds),
    (error) => error instanceof MissingTarget,
    () => connection.read(address, scope, (notBefore = Math.max(notBefore, Date.now()) + 1)),
  );
  return { target, live };
}
