import type * as pulumi from "@pulumi/pulumi";
import type { OnDelete } from "../resource-types";

/** The options that every resource takes. */
export interface AccessOptions<KeepPattern> {
  /**
   * Live grants to leave alone, as patterns in which `*` stands for any text. `keep` always wins, also on delete.
   * @default Nothing that the resource owns is left alone.
   */
  readonly keep?: pulumi.Input<readonly pulumi.Input<KeepPattern>[]>;
  /**
   * What deleting the resource does. `"revoke"` removes what it declares. `"undo"` does too, except for what was
   * already there when it was first declared. `"retain"` changes nothing.
   * @default `"undo"` for the AWS `*Access` resources, `"retain"` for `gcp.Policy`, and `"revoke"` for the others.
   */
  readonly onDelete?: pulumi.Input<OnDelete>;
  /**
   * Allows removing the deploying identity's own access, or the last administrator.
   * @default false
   */
  readonly allowLockout?: pulumi.Input<boolean>;
  /**
   * Refuses a plan that removes more grants than this.
   * @default Stack config `exact-iam:maxRemovals`, or else no limit.
   */
  readonly maxRemovals?: pulumi.Input<number>;
  /**
   * Names of arguments whose value may not change once applied. To make the change, drop the name for one run.
   * @example ["member"]
   */
  readonly blockChanges?: pulumi.Input<readonly pulumi.Input<string>[]>;
}
