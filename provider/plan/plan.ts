import type { Grant } from "./grant";

/**
 * What one resource will do to its target, as it may be shown: a secret reads `[secret]`, and an inline policy's
 * `document` is its fingerprint. It is plain data, and its text is not yet escaped for any medium.
 */
export interface Plan {
  /** `projects/example-prod`, `role app in account 123456789012`. */
  readonly target: string;
  /**
   * `"new"`: this run will create the target, and whatever it then holds that is not declared will be removed.
   * `"unknown"`: the target's name is not known yet, so it could not be read.
   */
  readonly status: "existing" | "new" | "unknown";
  readonly rows: readonly Row[];
  /** Where something is declared that is not known yet. */
  readonly pending: readonly string[];
  /** Undeclared grants that stay, and why. */
  readonly kept: readonly { readonly grant: Grant; readonly by: "keep" | "keepGoogleDefaults" }[];
  readonly remarks: readonly string[];
  /** Why the plan will not be applied, each with its way out. */
  readonly refusals: readonly string[];
}

export interface Row {
  /** `"replace"` overwrites an inline policy or a boundary. `"revoke"` is a removal by a deleted or replaced resource. */
  readonly action: "remove" | "revoke" | "replace" | "add";
  readonly grant: Grant;
  /** What a `"replace"` overwrites. */
  readonly before?: Grant;
  /** The statements that an inline policy loses and gains. */
  readonly statements: readonly { readonly action: "remove" | "add"; readonly text: string }[];
  readonly notes: readonly string[];
  /** Whether it takes something away. An edit that only adds statements does not. */
  readonly removes: boolean;
  /** Whether it widens access in a way that is easy to miss: a `Deny` or a boundary goes, or the public comes in. */
  readonly widens: boolean;
}
