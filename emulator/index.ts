/**
 * AWS IAM, AWS STS and Google Cloud IAM in memory, speaking the real wire formats, for tests and demos.
 *
 * @module
 */
export { ConnectionLost, Emulator } from "./emulator";
export type { AfterHook, BeforeHook, EmulatorOptions } from "./emulator";
export { startEmulator } from "./server";
export type { RunningEmulator, ServerOptions } from "./server";
export type { EmulatorRequest, EmulatorResponse, Failure, LoggedRequest } from "./call";
export type { ActiveFault, Fault, FaultKind, RequestFilter } from "./faults";
export type { AwsAccount } from "./aws/account";
export type * from "./aws/types";
export type { GoogleCloud } from "./gcp/cloud";
export type * from "./gcp/types";
