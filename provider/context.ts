// What the program tells the provider about a resource. It travels in one input, which `check` strips.
import type { Upcoming } from "./cloud";
import type { ResourceType } from "./resource-types";
import type { Unknown } from "./unknown";

export const CONTEXT_INPUT = "__context";
/** In a preview, `check` returns its refusals here for the program to report, so that later plans are still shown. */
export const REFUSAL_INPUT = "__refusal";
/** Raised when the program's copy of this package and the provider's could no longer understand each other. */
export const PROTOCOL = 1;

/** Keys and indexes from an argument's name down to a value. */
export type Path = readonly string[];
export type ProviderArguments = Readonly<Record<string, unknown>>;

export type Config = Readonly<Record<string, string>>;

/** The part of a stack's config that concerns access. */
export function relevantConfig(config: Config): Config {
  const isRelevant = /^(aws:|gcp:|exact-iam:|pulumi:disable-default-providers$)(?!defaultTags$|defaultLabels$)/;
  return Object.fromEntries(Object.entries(config).filter(([key]) => isRelevant.test(key)));
}

export interface Context {
  readonly protocol: number;
  readonly type: ResourceType;
  readonly urn: string;
  readonly preview: boolean;
  readonly config: Config;
  /** The explicit stock provider's arguments. */
  readonly provider?: ProviderArguments | Unknown;
  /** The provider process gets plain text with no marks, so the program says what is secret. */
  readonly secretPaths: readonly Path[];
  /** Values that are other resources' outputs. */
  readonly linkedPaths: readonly Path[];
  /** Whether `ignoreChanges` may have put an old, secret value where the program has a plain one. */
  readonly ignoresChanges: boolean;
  /** Whether the target comes from, or waits for, other resources, and whether this preview creates one of them. */
  readonly waitsFor: "nothing" | "existing" | "created";
  /** Whether the target's name comes from a resource that this preview creates or replaces. */
  readonly targetMayBeRemade: boolean;
  /** When its dependencies had finished: an earlier read would miss what they did. */
  readonly notBefore: number;
  /** Resources with the same provider that are ready to be checked. */
  readonly upcoming: readonly Upcoming[];
}
