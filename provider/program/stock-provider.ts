import * as pulumi from "@pulumi/pulumi";
import type { ProviderArguments } from "../context";
import type { CloudName } from "../resource-types";
import { UNKNOWN, type Unknown } from "../unknown";
import { inside, packageOf } from "./internals";
import { mistake } from "./mistake";

/** The explicit provider that a stock resource would use in this place. */
export function stockProvider(
  cloud: CloudName,
  opts: pulumi.CustomResourceOptions,
): pulumi.ProviderResource | undefined {
  if (opts.provider && packageOf(opts.provider) !== cloud) {
    throw mistake(`An access resource for ${cloud} was given a provider for ${packageOf(opts.provider)}.`);
  }
  return opts.provider ?? opts.parent?.getProvider(`${cloud}:index:Resource`);
}

const settled = new WeakMap<pulumi.ProviderResource, Promise<ProviderArguments | Unknown>>();

/** Every argument is an output of the provider object, also those that its class does not declare. */
export function argumentsOfProvider(provider: pulumi.ProviderResource): Promise<ProviderArguments | Unknown> {
  let result = settled.get(provider);
  if (!result) settled.set(provider, (result = readArguments(provider)));
  return result;
}

// These say nothing about identity, and a tag that changes on every run must not update every access resource.
const IGNORED = new Set(["id", "urn", "defaultTags", "ignoreTags", "defaultLabels", "version", "pluginDownloadURL"]);

async function readArguments(provider: pulumi.ProviderResource): Promise<ProviderArguments | Unknown> {
  const outputs = Object.entries(provider).filter(
    ([key, value]) => !IGNORED.has(key) && pulumi.Output.isInstance(value),
  );
  const values = await Promise.all(
    // In a preview an omitted argument is "not known" too, but only a truly unknown one holds the marker.
    outputs.map(async ([key, output]) => [key, await inside(output as pulumi.Output<unknown>).promise(true)] as const),
  );
  if (values.some(([, value]) => pulumi.containsUnknowns(value))) return UNKNOWN;
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
