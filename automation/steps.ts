// A preview as the engine tells it, whether in events or in `--json`.
import { type Forecast, forecastIn } from "../provider/lifecycle/forecast";
import type { OwnOutputs, Properties } from "../provider/lifecycle/state";
import { OWN_KEY } from "../provider/lifecycle/state";
import type { ResourceReport } from "./report";

export interface State {
  readonly type: string;
  readonly inputs?: Properties;
  readonly outputs?: Properties;
  readonly retainOnDelete?: boolean;
}

export interface Step {
  readonly op: string;
  readonly urn: string;
  readonly old?: State;
  readonly new?: State;
}

export interface Diagnostic {
  readonly urn?: string;
  readonly message: string;
}

export interface Preview {
  readonly steps: readonly Step[];
  readonly errors: readonly Diagnostic[];
  /** How many resources the summary counts for each operation. Undefined when the preview did not get that far. */
  readonly summary: Readonly<Record<string, number | undefined>> | undefined;
}

/** What happens to one resource, however many steps it takes. */
export interface Fate {
  readonly urn: string;
  readonly type: string;
  readonly operation: ResourceReport["operation"];
  readonly old?: State;
  readonly new?: State;
}

const OPERATIONS: Readonly<Record<string, Fate["operation"]>> = {
  same: "same",
  create: "create",
  import: "update",
  update: "update",
  replace: "replace",
  "create-replacement": "replace",
  "import-replacement": "replace",
  delete: "delete",
  "delete-replaced": "delete",
};

export function fatesOf(steps: readonly Step[]): Fate[] {
  const lasting = new Map<string, Fate>();
  const deleted: (Fate & { op: string })[] = [];
  for (const step of steps) {
    const [operation, state] = [OPERATIONS[step.op], step.new ?? step.old];
    if (!operation || !state) continue;
    const fate = { ...step, type: state.type, operation };
    if (operation === "delete") deleted.push({ ...fate, new: undefined });
    // With `--refresh`, what the refresh found comes first, as an update.
    else lasting.set(step.urn, fate);
  }
  // A replacement already holds its old half, and a resource that a refresh finds gone is only created again.
  const isCovered = ({ op, urn }: (typeof deleted)[number]): boolean =>
    lasting.get(urn)?.operation === (op === "delete" ? "create" : "replace");
  return [...lasting.values(), ...deleted.filter((fate) => !isCovered(fate))];
}

/** Undefined for a resource that was not checked, such as one outside `--target`. */
export function forecastOf({ new: state }: Fate): Forecast | undefined {
  return forecastIn(state?.inputs);
}

export function storedOf({ old }: Fate): OwnOutputs | undefined {
  const stored = old?.outputs?.[OWN_KEY] as OwnOutputs | undefined;
  return Array.isArray(stored?.revokes) ? stored : undefined;
}

/** Whether the engine will call the old resource's `delete`. */
export function isDeleted({ operation, old }: Fate): boolean {
  return (operation === "delete" || operation === "replace") && old?.retainOnDelete !== true;
}
