import type * as pulumi from "@pulumi/pulumi";
import type { Condition, GcpAccessArgs } from "../provider/gcp/resources";
import { ACCESS_OPTIONS, type ComponentArgs } from "./component";
import type { List } from "./lists";

/** A role and who gets it. */
export interface GcpRoleGrant {
  /** @example "roles/logging.viewer" */
  readonly role: pulumi.Input<string>;
  /** @example ["group:ops@example.com", account.member] */
  readonly members: List;
  /** @default The members hold the role at all times. */
  readonly condition?: pulumi.Input<Condition>;
}

/** What both Google components take. */
export interface GcpComponentArgs extends ComponentArgs, Omit<GcpAccessArgs, "resource" | "blockChanges"> {}

export const GCP_OPTIONS = [...ACCESS_OPTIONS, "keepGoogleDefaults"] as const;
export const GRANT_FIELDS = ["role", "members", "condition"] as const;
