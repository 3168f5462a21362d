import * as pulumi from "@pulumi/pulumi";
import { type Context, PROTOCOL, relevantConfig } from "../context";
import { type ResourceType, resourceTypes, tokenOf } from "../resource-types";
import { currentRun, expandComponents, inside, resourcesIn } from "./internals";
import { argumentsOfProvider } from "./stock-provider";
import { survey } from "./survey";
import { announce } from "./upcoming";

export interface Registration {
  readonly type: ResourceType;
  readonly name: string;
  readonly args: Readonly<Record<string, unknown>>;
  readonly opts: pulumi.CustomResourceOptions;
  readonly provider: pulumi.ProviderResource | undefined;
}

/** Resolves once everything that the resource waits for has settled. */
export async function describeContext(self: pulumi.Resource, registration: Registration): Promise<Context> {
  const { type, name, args, opts, provider } = registration;
  const { target, declares } = resourceTypes[type];
  const preview = pulumi.runtime.isDryRun();
  const [urn, { secretPaths, sources }, explicit, providerArguments] = await Promise.all([
    inside(pulumi.createUrn(name, tokenOf(type), opts.parent)).promise(),
    survey(args),
    resourcesIn(opts.dependsOn),
    provider && argumentsOfProvider(provider),
  ]);
  const targetSources = sources.filter(({ path }) => path[0] === target).flatMap(({ resources }) => [...resources]);
  const parent = pulumi.CustomResource.isInstance(opts.parent) ? [opts.parent] : [];
  const [waitsFor, targetWaitsFor] = await Promise.all([
    progressOf([...targetSources, ...explicit, ...parent], self),
    progressOf(targetSources, self),
  ]);
  const notBefore = !preview && waitsFor !== "nothing" ? Date.now() : 0;

  const targetName = await textOf(args[target]);
  const given = declares.filter((argument) => args[argument] !== undefined);
  const upcoming =
    targetName === undefined
      ? []
      : await announce(provider ?? currentRun(), { type, name: targetName, given, notBefore });
  return {
    protocol: PROTOCOL,
    type,
    urn,
    preview,
    config: relevantConfig(pulumi.runtime.allConfig()),
    provider: providerArguments,
    secretPaths,
    linkedPaths: sources.map(({ path }) => path),
    ignoresChanges: (opts.ignoreChanges ?? []).length > 0,
    waitsFor,
    targetMayBeRemade: targetWaitsFor === "created",
    notBefore,
    upcoming,
  };
}

async function progressOf(dependencies: pulumi.Resource[], self: pulumi.Resource): Promise<Context["waitsFor"]> {
  if (dependencies.length === 0) return "nothing";
  const resources = await expandComponents(dependencies, self);
  // Only a resource that is yet to be created or replaced has no ID. A remote component hides what is in it.
  const exist = await Promise.all(
    resources.map(
      async (resource) => pulumi.CustomResource.isInstance(resource) && (await inside(resource.id).isKnown),
    ),
  );
  return pulumi.runtime.isDryRun() && exist.includes(false) ? "created" : "existing";
}

async function textOf(input: unknown): Promise<string | undefined> {
  const value: unknown = typeof input === "object" ? await inside(pulumi.output(input)).promise() : input;
  return typeof value === "string" ? value : undefined;
}
