import { setImmediate } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { inside, programFailure } from "../provider/program/internals";
import { mistake } from "../provider/program/mistake";
import type { List } from "./lists";
import type { Transform } from "./transform";
import { mustFinish } from "./unfinished";

/** What every component takes. */
export interface ComponentArgs {
  /**
   * Keeps the component open for more access until this promise resolves. If it rejects, no access is declared.
   * Do not wait in it for the component's own outputs.
   * @default It closes when the code that created it first waits or ends.
   */
  readonly openUntil?: Promise<unknown>;
}

type ResourceClass<Args, Resource> = new (name: string, args: Args, opts: pulumi.CustomResourceOptions) => Resource;

/** A component that collects what several teams ask for, and then declares it all at once. */
export abstract class AccessComponent extends pulumi.ComponentResource {
  readonly #label: string;
  readonly #dependsOn: pulumi.ResourceOptions["dependsOn"];
  readonly #retainOnDelete: boolean | undefined;
  readonly #children: pulumi.Resource[] = [];
  #isOpen = true;
  #declared: Promise<unknown> | undefined;

  /** @internal */
  protected constructor(type: string, name: string, opts: pulumi.ComponentResourceOptions = {}) {
    super(`exact-iam:components:${type}`, name, {}, opts);
    this.#label = `${type} "${name}"`;
    // A target that is missing counts as new only for a resource that itself depends on what creates it.
    const creator = pulumi.CustomResource.isInstance(opts.parent) ? [opts.parent] : [];
    this.#dependsOn = pulumi.mergeOptions({ dependsOn: opts.dependsOn }, { dependsOn: creator }).dependsOn;
    this.#retainOnDelete = opts.retainOnDelete;
  }

  /**
   * Makes `dependsOn: [component]` wait for the children that are created on closing.
   * @internal
   */
  protected override async initialize(): Promise<undefined> {
    // Pulumi calls this before the constructors have run.
    await Promise.resolve();
    await this.#declared;
  }

  /**
   * Runs `declare` once no more can be added. A registered output must depend on the result, to keep the run alive.
   * @internal
   */
  protected onClosing<T>(openUntil: Promise<unknown> | undefined, declare: () => T): Promise<T> {
    // A program that fails halfway has not made all its calls, and what they would have declared must not be removed.
    const failure = programFailure();
    const closing = Promise.resolve(openUntil).then(() => setImmediate());
    const declared = Promise.race([failure, closing]).then(() => {
      this.#isOpen = false;
      return declare();
    });
    this.#declared = declared;
    const registered = declared.then(() => Promise.all(this.#children.map(({ urn }) => inside(urn).promise())));
    mustFinish(this.#label, registered);
    return declared;
  }

  /** @internal */
  protected assertOpen(method: string): void {
    if (this.#isOpen) return;
    throw this.mistake(
      `${method}() came too late: its access is already declared. Call it before any await and outside apply ` +
        "(it takes outputs as they are), or pass the component a promise as openUntil",
    );
  }

  /**
   * In an exact declaration, a misspelt argument that is ignored is a removal.
   * @internal
   */
  protected assertOnly(what: string, given: object | undefined, accepted: readonly string[]): void {
    const isWrapped = given instanceof Promise || given instanceof Map || pulumi.Output.isInstance(given);
    if (isWrapped || Array.isArray(given) || typeof (given ?? {}) !== "object")
      throw this.mistake(`${what} must be a plain object, whose values may be outputs`);
    const stray = Object.keys(given ?? {}).find((key) => !accepted.includes(key));
    if (stray) throw this.mistake(`${stray} is not among ${what}: ${accepted.join(", ")}`);
  }

  /**
   * The entries of an argument whose keys must be known at once.
   * @internal
   */
  protected entriesOf<T>(what: string, given: Readonly<Record<string, T>> = {}): [string, T][] {
    this.assertOnly(what, given, Object.keys(given));
    return Object.entries(given);
  }

  /**
   * A list as it is now, whatever the caller does with it before the component closes.
   * @internal
   */
  protected listOf<T>(what: string, given: List<T>): List<T> {
    if (Array.isArray(given)) return given.slice() as List<T>;
    if (given instanceof Promise || pulumi.Output.isInstance(given)) return given;
    throw this.mistake(`${what} must be a list`);
  }

  /** @internal */
  protected mistake(problem: string): Error {
    return mistake(`${this.#label}: ${problem}.`);
  }

  /** @internal */
  protected child<Args extends object, Resource extends pulumi.Resource>(
    Child: ResourceClass<Args, Resource>,
    name: string,
    args: NoInfer<Args>,
    transform: Transform<NoInfer<Args>> | undefined,
    extra: pulumi.CustomResourceOptions = {},
  ): { resource: Resource; opts: pulumi.CustomResourceOptions } {
    const inherited = { parent: this, dependsOn: this.#dependsOn, retainOnDelete: this.#retainOnDelete };
    const opts: pulumi.CustomResourceOptions = pulumi.mergeOptions(inherited, extra);
    const adjusted = { ...args };
    transform?.(adjusted, opts, name);
    const resource = new Child(name, adjusted, opts);
    this.#children.push(resource);
    return { resource, opts };
  }
}

/** The options that a component hands to its access resources. */
export const ACCESS_OPTIONS = ["keep", "onDelete", "allowLockout", "maxRemovals"] as const;

/** Those of `keys` that are given. */
export function pick<T extends object, Key extends keyof T>(from: T, keys: readonly Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.flatMap((key) => (from[key] === undefined ? [] : [[key, from[key]]]))) as Pick<T, Key>;
}
