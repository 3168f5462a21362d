// How a preview hands its plan to reports. The plan's JSON travels in keys whose values are unknown: a saved plan lets
// such keys be absent from the update, so they can hold what depends on the caller and on kept grants.
import type { Plan } from "../plan/plan";
import { UNKNOWN } from "../unknown";
import { OWN_KEY, type Properties } from "./state";

/** What a preview tells reports about a resource. Masked. */
export interface Forecast {
  readonly plan: Plan;
  readonly targetId: string;
  /** Labels. */
  readonly declares: readonly string[];
}

// The engine crashes on a key of 16 KiB, and a character takes up to four bytes.
const PIECE = /.{1,4000}/gsu;

export function asKeys(forecast: Forecast): Properties {
  const pieces = JSON.stringify(forecast).match(PIECE) ?? [];
  return Object.fromEntries(pieces.map((piece, index) => [`${index}:${piece}`, UNKNOWN]));
}

export function forecastIn(inputs: Properties | undefined): Forecast | undefined {
  const keys = Object.keys(inputs?.[OWN_KEY] ?? {}).filter((key) => /^\d+:/.test(key));
  const pieces = keys.sort((a, b) => parseInt(a) - parseInt(b)).map((key) => key.slice(key.indexOf(":") + 1));
  return pieces.length ? (JSON.parse(pieces.join("")) as Forecast) : undefined;
}
