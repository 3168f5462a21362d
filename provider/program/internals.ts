// Every use of the Pulumi SDK's unpublished members is here, so that an SDK change breaks one file.
import type * as pulumi from "@pulumi/pulumi";
import * as dependsOn from "@pulumi/pulumi/runtime/dependsOn";
import * as state from "@pulumi/pulumi/runtime/state";

interface OutputInternals<T> {
  readonly isKnown: Promise<boolean>;
  readonly isSecret: Promise<boolean>;
  allResources(): Promise<Set<pulumi.Resource>>;
  promise(withUnknowns?: boolean): Promise<T>;
}

export function inside<T>(output: pulumi.Output<T>): OutputInternals<T> {
  return output as unknown as OutputInternals<T>;
}

export function packageOf(provider: pulumi.ProviderResource): string {
  return (provider as unknown as { getPackage(): string }).getPackage();
}

const sdk = { ...dependsOn, ...state } as unknown as {
  gatherExplicitDependencies(dependsOn: unknown): Promise<pulumi.Resource[]>;
  getAllTransitivelyReferencedResources(
    resources: Set<pulumi.Resource>,
    exclude: Set<pulumi.Resource>,
  ): Promise<pulumi.Resource[]>;
  getLocalStore(): object | undefined;
  getStore(): { readonly settings: object; readonly stackResource?: pulumi.Resource };
};

export function resourcesIn(option: pulumi.ResourceOptions["dependsOn"]): Promise<pulumi.Resource[]> {
  return sdk.gatherExplicitDependencies(option);
}

/** The resources that the engine would wait for: a component stands for what is in it. */
export function expandComponents(
  resources: Iterable<pulumi.Resource>,
  self: pulumi.Resource,
): Promise<pulumi.Resource[]> {
  return sdk.getAllTransitivelyReferencedResources(new Set(resources), new Set([self]));
}

export function isInlineProgram(): boolean {
  return sdk.getLocalStore() !== undefined;
}

function stackResource(): pulumi.Resource | undefined {
  return sdk.getStore().stackResource;
}

/** An object that stands for this run of this program. A service runs several at once, and they share nothing. */
export function currentRun(): object {
  return stackResource() ?? sdk.getStore();
}

/** Rejects if the program throws, and otherwise never settles. */
export function programFailure(): Promise<never> {
  const { outputs } = currentRun() as { outputs?: pulumi.Output<unknown> };
  return new Promise((_, reject) => void (outputs && inside(outputs).promise().catch(reject)));
}
