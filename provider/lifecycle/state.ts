// What we keep in Pulumi's state. A change to these shapes is a new format in `sealing.ts`.
import type { Address, Target } from "../cloud";
import type { Config, ProviderArguments } from "../context";
import type { Secrets } from "../plan/mask";
import type { Tenure } from "../plan/planner";
import { opened } from "./sealing";

/** Our part of a resource's inputs and outputs. The engine does not display names that start with two underscores. */
export const OWN_KEY = "__exactIam";

export type Properties = Readonly<Record<string, unknown>>;

/** What a resource holds on its target: enough to refresh and delete it with no program. */
export interface Holding extends Tenure {
  readonly urn: string;
  readonly address: Address;
  readonly target: Target;
  readonly keepDefaults: boolean;
  /** The slots that were declared with another resource's output. */
  readonly linked: readonly string[];
  /** The slots of grants that are no longer declared and were still live, which `keepGoogleDefaults` must not save. */
  readonly disowned: readonly string[];
  readonly allowLockout: boolean;
  readonly secrets: Secrets;
}

/** Kept in the inputs, which are all that the next `check` sees. */
export interface Memory {
  readonly holding: Holding;
  /** Fingerprints of the removals that it has planned so far, latest first. */
  readonly removed: readonly string[];
}

/** Kept in the outputs, which are all that `read` and `delete` see. */
export interface Receipt extends Identity {
  readonly holding: Holding;
  /** The latest write failed half way, so the next one adds to its `lastChange`. */
  readonly isUnfinished?: true;
}

export interface Identity {
  readonly provider?: ProviderArguments;
  /** Only under an engine that sends providers no config. */
  readonly config?: Config;
}

/** In a preview it also has the keys of `forecast.ts`. */
export interface OwnInputs {
  readonly urn: string;
  /** A sealed `Memory`. Unknown in a preview, so that a saved plan does not bind it. */
  readonly memory?: unknown;
  /** The inline policies that the plan removes, as a secret. If the run is killed, its pending operation has them. */
  readonly removing?: unknown;
}

export interface OwnOutputs {
  /** A sealed `Receipt`. */
  readonly receipt: unknown;
  /** Masked, for reports of a delete: the target, and the labels of the most that the delete revokes. */
  readonly target: string;
  readonly targetId: string;
  readonly revokes: readonly string[];
}

export function memoryIn(inputs: Properties): Memory | undefined {
  const text = (inputs[OWN_KEY] as OwnInputs | undefined)?.memory;
  return text === undefined ? undefined : (opened(text) as Memory);
}

export function receiptIn(outputs: Properties): Receipt {
  return opened((outputs[OWN_KEY] as OwnOutputs | undefined)?.receipt) as Receipt;
}

export function urnIn(inputs: Properties): string {
  return (inputs[OWN_KEY] as OwnInputs | undefined)?.urn ?? "";
}
