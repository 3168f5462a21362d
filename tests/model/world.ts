// The model's own idea of access. It shares no comparison with the provider.
import type { Emulator } from "../../emulator";
import type { Grant } from "../../provider/plan/grant";
import type { Declared } from "../support/in-process";

/** One fact about access, as `target|kind|name|value`. */
export type Fact = string;
export const fact = (...parts: string[]): Fact => parts.join("|");
export const partsOf = (of: Fact) => of.split("|");

/** The dice from which a world makes a resource. */
export interface Spec {
  shape: number;
  target: number;
  /** A bit for each fact that could be declared. */
  picks: number;
  /** A bit for each optional list. */
  lists: number;
  keep: number | undefined;
  onDelete: "revoke" | "undo" | "retain" | undefined;
  respelt: boolean;
}

export interface Resource extends Declared {
  /** A change of this makes it another resource. */
  identity: string;
  declared: Fact[];
  onDelete: string;
  owns(fact: Fact): boolean;
  keeps(fact: Fact): boolean;
  /** How this resource's plan would name the fact. */
  grantOf(fact: Fact): Grant;
}

export interface World {
  name: string;
  /** Every fact that can be live. */
  facts: Fact[];
  /** Those that the cloud put there. */
  defaults: Fact[];
  /** Whether a write replaces the fact blindly, with no way to notice a racing writer. */
  isOverwritable(fact: Fact): boolean;
  setUp(cloud: Emulator): void;
  live(cloud: Emulator): Fact[];
  set(cloud: Emulator, fact: Fact, isLive: boolean): void;
  resource(spec: Spec): Resource;
}

export const picked = <T>(items: T[], bits: number) => items.filter((_, index) => bits & (1 << index));
export const oneOf = <T>(items: T[], die: number) => items[die % items.length];
