/**
 * Resources that own access exactly, and whose first preview lists every grant that will be removed.
 * @module
 */

/** Exact access for AWS roles, users and groups. */
export * as aws from "./provider/aws/resources";
/** Exact access for every Google Cloud resource that has an IAM policy. */
export * as gcp from "./provider/gcp/resources";
export type { Condition, Grant } from "./provider/plan/grant";
export type { Plan, Row } from "./provider/plan/plan";
export type { AccessOptions } from "./provider/program/options";
export type { ExactResource, LastChange } from "./provider/program/resource";
export type { OnDelete } from "./provider/resource-types";
