/**
 * Roles, groups, projects and service accounts with exact access, which several teams can add to.
 * `@pulumi/aws` or `@pulumi/gcp` is loaded only when a component needs it.
 *
 * @module
 */
export type { AwsAttachment, AwsPrincipal, AwsPrincipalArgs } from "./aws-policies";
export { AwsGroup, type AwsGroupArgs } from "./aws-group";
export { AwsRole, type AwsRoleArgs } from "./aws-role";
export type { AccessComponent, ComponentArgs } from "./component";
export type { GcpComponentArgs, GcpRoleGrant } from "./gcp-grants";
export { GcpProjectAccess, type GcpProjectAccessArgs, type GcpProjectNodes } from "./gcp-project-access";
export { type GcpAccountGrant, GcpServiceAccount, type GcpServiceAccountArgs } from "./gcp-service-account";
export type { List } from "./lists";
export type { Transform } from "./transform";
