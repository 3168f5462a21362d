// What a cloud supplies to the one lifecycle. `aws/cloud.ts` and `gcp/cloud.ts` each export one as `cloud`.
import type { Area, Change, Grant } from "./plan/grant";
import type { ResourceType } from "./resource-types";

export interface Cloud {
  /**
   * Turns a resource's target and declaring arguments into grants, with no call. In a preview any value may be
   * `UNKNOWN`. Throws a `Refusal` with every problem.
   */
  declare(type: ResourceType, args: Readonly<Record<string, unknown>>): Declaration;
  /** Makes no call. Throws a `Refusal` for a setting that would change identity or endpoint and is not supported. */
  connect(settings: Settings): Connection;
  /** The same fact as another target holds it: a user's group is that group's member. */
  mirror?(target: Target, grant: Grant): { readonly targetId: string; readonly grant: Grant } | undefined;
}

export interface Declaration {
  /** The target as written; undefined while it is unknown. */
  readonly target: string | undefined;
  /** What the resource owns; undefined while that is unknown and a removal could depend on it. */
  readonly scope: readonly Area[] | undefined;
  /** The declared grants that are wholly known. */
  readonly grants: readonly Grant[];
  /** The narrowest area around each declared value that is still unknown. */
  readonly pending: readonly Area[];
  /** Things worth saying that stop nothing. */
  readonly warnings?: readonly string[];
}

export interface Settings {
  /** An explicit stock provider's arguments as its object holds them: text, with lists and objects as JSON. */
  readonly provider?: Readonly<Record<string, unknown>>;
  /** The stack's `aws:`, `gcp:` and `exact-iam:` config, by full key (`aws:region`), with lists and objects as JSON. */
  readonly config: Readonly<Record<string, string>>;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** How long a failure that should pass is retried. */
  readonly retrySeconds: number;
  /** Identities that the lock-out guard protects like the caller. Holds both clouds' identities. */
  readonly deployers: readonly string[];
}

/** A target as a resource names it. */
export interface Address {
  readonly type: ResourceType;
  readonly name: string;
}

export interface Target {
  /** The same for every spelling of a target and for every caller, and different for any other target. */
  readonly id: string;
  /** How a plan names it: `projects/p`, `role app in account 123456789012`. */
  readonly label: string;
  /** AWS only. `named` says that the program spelt the account out, in an ARN. */
  readonly account?: { readonly id: string; readonly named: boolean };
}

/** A resource that the engine is about to check. Its arguments are not validated yet. */
export interface Upcoming extends Address {
  /** The declaring arguments that are given. */
  readonly given: readonly string[];
  readonly notBefore: number;
}

export interface Review {
  /** Removals that would lock out the caller, a deployer or the last administrator, and why. */
  readonly lockouts: readonly { readonly grant: Grant; readonly reason: string }[];
  /** Why the change cannot succeed, each with its way out. */
  readonly obstacles: readonly string[];
  /** What only the cloud knows about a row: that a detached policy holds a `Deny`, what an account seems to be. */
  readonly notes: readonly { readonly grant: Grant; readonly text: string; readonly widens?: boolean }[];
}

export interface Write {
  readonly address: Address;
  readonly scope: readonly Area[];
  /** What to change, given what is live. May be asked again after a conflict, and may throw. */
  decide(live: readonly Grant[]): Promise<Change>;
  /** To be told of every change that landed, or may have, even if the write then fails. */
  record(change: Change): void;
}

/** One identity's view of one cloud, for one run. Every method may throw a `Refusal` or a `MissingTarget`. */
export interface Connection {
  /** Works for a target that does not exist yet. Holds the wrong-account checks that need no state. */
  locate(address: Address): Promise<Target>;
  /**
   * The live grants: at least those in scope, and on Google all of them. Shares any read that began at or after
   * `notBefore` (epoch milliseconds). `declared` lets it start what `review` will need.
   */
  read(
    address: Address,
    scope: readonly Area[],
    notBefore: number,
    declared?: readonly Grant[],
  ): Promise<readonly Grant[]>;
  /** Starts what `locate`, `read` and `review` will need, since the engine checks one resource at a time. Never throws. */
  prefetch(upcoming: readonly Upcoming[]): void;
  /** Those of `grants` that the cloud itself put on the target. */
  defaults?(address: Address, grants: readonly Grant[]): Promise<readonly Grant[]>;
  /** Judges a change that is not empty. `live` is undefined for a target that this run will create. */
  review(address: Address, live: readonly Grant[] | undefined, change: Change): Promise<Review>;
  /** Makes exactly the change that `decide` gives for the current live state, and no write if that is empty. */
  write(write: Write): Promise<void>;
}
