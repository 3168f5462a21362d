// Calls the provider in the order that Pulumi's engine does, with no engine: for wide tables and the model test.
// It knows nothing of dependencies, saved plans or resource options. Test those on the real engine.
import { type Context, CONTEXT_INPUT, PROTOCOL, REFUSAL_INPUT } from "../../provider/context";
import { forecastIn } from "../../provider/lifecycle/forecast";
import { lifecycle } from "../../provider/lifecycle/lifecycle";
import { Run } from "../../provider/lifecycle/run";
import { secret } from "../../provider/lifecycle/sealing";
import type { Plan } from "../../provider/plan/plan";
import { type ResourceType, resourceTypes, tokenOf } from "../../provider/resource-types";
import { holdsUnknown } from "../../provider/unknown";

export interface Declared {
  type: ResourceType;
  args: Record<string, any>;
  /** What the program would have found out: `provider`, `secretPaths`, `waitsFor` and so on. */
  context?: Partial<Context>;
}
/** Resources by name. They are checked in this order. */
export type Program = Record<string, Declared>;

export interface Outcome {
  /** Every refusal and failure. Empty when the command succeeded. */
  errors: string[];
  /** What was logged, and then the errors. */
  output: string;
  /** Of a preview, by resource name. */
  plans: Record<string, Plan>;
  /** The steps that are not `same`, by resource name. */
  steps: Record<string, "create" | "update" | "replace" | "delete">;
}

interface Stored {
  name: string;
  type: ResourceType;
  inputs: Record<string, any>;
  outputs: Record<string, any>;
  /** Replaced, and waiting to be deleted. */
  isCondemned?: boolean;
  /** Its last write failed half way, so the engine updates it whatever the diff says. */
  isPartial?: boolean;
}

const [SECRET_MARK] = Object.keys(secret(undefined) as object);

/** As the provider receives it: through the wire, with no secret marks. */
const plain = (value: unknown) =>
  JSON.parse(JSON.stringify(value), (_, item) => (item?.[SECRET_MARK] === undefined ? item : item.value));

export class InProcessStack {
  state: Stored[] = [];
  env: Record<string, string | undefined>;
  /** By full key. Lists and objects are turned into JSON. */
  config: Record<string, unknown>;
  /** Called with each command's `Run`. */
  onRun?: (run: Run) => void;

  constructor({ env, config }: { env: Record<string, string | undefined>; config?: Record<string, unknown> }) {
    this.env = env;
    this.config = { "exact-iam:retrySeconds": 2, ...config };
  }

  outputs(name: string) {
    return this.state.findLast((stored) => stored.name === name && !stored.isCondemned)?.outputs;
  }

  preview = (program: Program) => this.deploy(program, true);
  /** As with `--skip-preview`. */
  up = (program: Program) => this.deploy(program, false);
  destroy = () => this.deploy({}, false);

  refresh() {
    return this.command(async (provider, attempt) => {
      const read = async (stored: Stored) => {
        const { id, props } = await provider.read("id", stored.outputs);
        if (id) stored.outputs = plain(props);
        else this.forget(stored);
      };
      await Promise.all(this.state.map((stored) => attempt(() => read(stored))));
    });
  }

  private deploy(program: Program, preview: boolean) {
    return this.command(async (provider, attempt, outcome) => {
      const writes: Promise<unknown>[] = [];
      for (const [name, declared] of Object.entries(program)) {
        if (!preview && outcome.errors.length) break;
        const { type } = declared;
        const old = this.state.find((stored) => stored.name === name && stored.type === type && !stored.isCondemned);
        const news = plain({ ...declared.args, [CONTEXT_INPUT]: JSON.stringify(contextOf(program, name, preview)) });
        const checked = await provider.check(old?.inputs ?? {}, news);
        const inputs = plain(checked.inputs);
        const refusal = checked.failures[0]?.reason ?? inputs[REFUSAL_INPUT];
        if (preview) outcome.plans[name] = forecastIn(inputs)!.plan;
        if (refusal) {
          outcome.errors.push(refusal);
          continue;
        }
        const diff = old && (await provider.diff("id", old.outputs, inputs));
        const step = !old
          ? "create"
          : diff.replaces?.length
            ? "replace"
            : diff.changes || old.isPartial
              ? "update"
              : "";
        if (step) outcome.steps[name] = step;
        if (preview) continue;
        if (step) writes.push(attempt(() => this.write(provider, { name, type, inputs, outputs: {} }, step, old)));
        else old!.inputs = inputs;
      }
      await Promise.all(writes);
      if (outcome.errors.length) return;

      const leaving = this.state.filter(({ name, type, isCondemned }) => isCondemned || program[name]?.type !== type);
      for (const { name } of leaving) outcome.steps[name] ??= "delete";
      if (preview) return;
      const remove = (stored: Stored) => provider.delete("id", stored.outputs).then(() => this.forget(stored));
      await Promise.all(leaving.map((stored) => attempt(() => remove(stored))));
    });
  }

  private async write(provider, fresh: Stored, step: string, old: Stored | undefined) {
    const save = (changes: Partial<Stored>) => {
      if (step === "update") return Object.assign(old!, changes);
      if (old) old.isCondemned = true;
      this.state.push({ ...fresh, ...changes });
    };
    try {
      const { outs } = await (step === "update"
        ? provider.update("id", old!.outputs, fresh.inputs)
        : provider.create(fresh.inputs));
      save({ inputs: fresh.inputs, outputs: plain(outs), isPartial: false });
    } catch (error) {
      if (error.id) save({ outputs: plain(error.properties), isPartial: true });
      throw error;
    }
  }

  private forget(stored: Stored) {
    this.state = this.state.filter((other) => other !== stored);
  }

  private async command(
    body: (provider: any, attempt: (call: () => Promise<unknown>) => any, outcome: Outcome) => any,
  ) {
    const outcome: Outcome = { errors: [], output: "", plans: {}, steps: {} };
    const log = async (severity: string, _urn: string, text: string) =>
      void (outcome.output += `${severity}: ${text.replace(/<\{%.*?%\}>/g, "")}\n`);
    const run = new Run({ env: this.env, log });
    run.engineConfig = Object.fromEntries(
      Object.entries(this.config).map(([key, value]) => [
        key,
        typeof value === "string" ? value : JSON.stringify(value),
      ]),
    );
    this.onRun?.(run);
    await body(lifecycle(run), (call) => call().catch((error) => outcome.errors.push(error.message)), outcome);
    return { ...outcome, output: outcome.output + outcome.errors.map((error) => `error: ${error}\n`).join("") };
  }
}

export const urnOf = (name: string, type: ResourceType) => `urn:pulumi:dev::test::${tokenOf(type)}::${name}`;

function contextOf(program: Program, name: string, preview: boolean): Context {
  const { type, context } = program[name];
  const connectionOf = (of: Declared) => JSON.stringify([resourceTypes[of.type].cloud, of.context?.provider]);
  // The first resource of each connection announces the rest.
  const first = Object.values(program).find((other) => connectionOf(other) === connectionOf(program[name]))!;
  const batch = first === program[name] ? Object.values(program) : [];
  const upcoming = batch
    .filter((other) => connectionOf(other) === connectionOf(first))
    .map(({ type, args }) => ({
      type,
      name: args[resourceTypes[type].target],
      given: resourceTypes[type].declares.filter((argument) => args[argument] !== undefined),
      notBefore: 0,
    }))
    .filter((other) => typeof other.name === "string" && !holdsUnknown(other.name));
  return {
    protocol: PROTOCOL,
    type,
    urn: urnOf(name, type),
    preview,
    config: {},
    secretPaths: [],
    linkedPaths: [],
    ignoresChanges: false,
    waitsFor: "nothing",
    targetMayBeRemade: false,
    notBefore: 0,
    upcoming,
    ...context,
  };
}
