import * as pulumi from "@pulumi/pulumi";
import { CONTEXT_INPUT, REFUSAL_INPUT } from "../context";
import type { Grant } from "../plan/grant";
import { argumentsOf, type ResourceType, resourceTypes, tokenOf } from "../resource-types";
import { shortenStackTraces } from "../stack-traces";
import { describeContext } from "./describe-context";
import { currentRun, inside, isInlineProgram } from "./internals";
import { mistake } from "./mistake";
import { stockProvider } from "./stock-provider";
import { PROVIDER_STUB } from "./stub";
import { problemWithShape } from "./survey";

/** What the latest write added and removed. A removed or overwritten inline policy holds its text. */
export interface LastChange {
  readonly added: readonly Grant[];
  readonly removed: readonly Grant[];
}

// Node's language host takes this exit code to mean "failed, and already reported".
const ALREADY_REPORTED = 32;

/**
 * What every access resource has in common. It is a Pulumi dynamic resource whose provider is a fixed stub, which spares
 * each run the closure serializer.
 */
export abstract class ExactResource extends pulumi.CustomResource {
  /** What the latest write added and removed, enough to put it back. Always a secret. */
  declare readonly lastChange: pulumi.Output<LastChange>;
  /** The undeclared grants that `keep` or `keepGoogleDefaults` left alone, as of the latest write or refresh. */
  declare readonly kept: pulumi.Output<Grant[]>;

  protected constructor(type: ResourceType, name: string, args: object, opts: pulumi.CustomResourceOptions = {}) {
    const problem =
      (opts.import ?? opts.id) !== undefined
        ? "drop the import or id option: this resource adopts what exists by itself, and its preview shows what will change"
        : problemWithShape(args);
    if (problem) throw mistake(`${type} "${name}": ${problem}.`);

    const provider = stockProvider(resourceTypes[type].cloud, opts);
    let sendContext: (context: Promise<pulumi.Input<string>>) => void = () => undefined;
    const props = {
      lastChange: undefined,
      kept: undefined,
      ...args,
      [REFUSAL_INPUT]: undefined,
      [CONTEXT_INPUT]: new Promise((resolve) => (sendContext = resolve)),
      __provider: PROVIDER_STUB,
    };
    const restoreStackTraces = shortenStackTraces();
    try {
      super(tokenOf(type), name, props, optionsFor(type, opts, provider));
    } finally {
      restoreStackTraces();
    }

    const context = describeContext(this, { type, name, args: { ...args }, opts, provider });
    sendContext(context.then((value) => pulumi.secret(JSON.stringify(value))));
    if (pulumi.runtime.isDryRun()) void failOnRefusal(this);
  }
}

function optionsFor(
  type: ResourceType,
  opts: pulumi.CustomResourceOptions,
  stock: pulumi.ProviderResource | undefined,
): pulumi.CustomResourceOptions {
  return {
    ...pulumi.mergeOptions(opts, { additionalSecretOutputs: ["lastChange"], dependsOn: stock && [stock] }),
    // A stock provider here would get this resource's calls.
    provider: dynamicProvider(),
    // A wildcard would also drop the context.
    ignoreChanges: opts.ignoreChanges?.flatMap((path) =>
      /^(\*|\[\*\]|\["\*"\])$/.test(path) ? argumentsOf(type) : path,
    ),
  };
}

/** A failed `check` would end the preview and hide the plans after it, so a refusal fails the program instead. */
async function failOnRefusal(resource: ExactResource): Promise<void> {
  const output = Reflect.get(resource, REFUSAL_INPUT) as pulumi.Output<string | undefined>;
  // The SDK itself reports a failed registration.
  const refusal = await inside(output)
    .promise()
    .catch(() => undefined);
  if (!refusal) return;
  // An inline program fails by the logged error alone, and its process belongs to a service.
  if (!isInlineProgram()) process.exitCode = ALREADY_REPORTED;
  await pulumi.log.error(refusal, resource);
}

class DynamicProvider extends pulumi.ProviderResource {}
const dynamicProviders = new WeakMap<object, DynamicProvider>();

/** Stacks that disable every default provider disable the dynamic one too, so they get an explicit one. */
function dynamicProvider(): pulumi.ProviderResource | undefined {
  const disabled = new pulumi.Config("pulumi").getObject<string[]>("disable-default-providers") ?? [];
  if (!disabled.includes("*")) return undefined;
  const provider = dynamicProviders.get(currentRun()) ?? new DynamicProvider("pulumi-nodejs", "exact-iam");
  dynamicProviders.set(currentRun(), provider);
  return provider;
}
