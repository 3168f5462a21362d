import { ApiError } from "../call";

const STATUSES = {
  AccessDenied: 403,
  DeleteConflict: 409,
  EntityAlreadyExists: 409,
  InvalidAction: 400,
  InvalidClientTokenId: 403,
  InvalidInput: 400,
  LimitExceeded: 409,
  MalformedPolicyDocument: 400,
  MissingAuthenticationToken: 403,
  NoSuchEntity: 404,
  PolicyNotAttachable: 400,
  UnmodifiableEntity: 400,
  ValidationError: 400,
};

export function awsError(code: keyof typeof STATUSES, message: string): ApiError {
  return new ApiError({ status: STATUSES[code], code, message });
}

export function noSuchPrincipal(kind: string, name: string): ApiError {
  return awsError("NoSuchEntity", `The ${kind} with name ${name} cannot be found.`);
}

export function invalidParameter(parameter: string, constraint: string): ApiError {
  const field = parameter.charAt(0).toLowerCase() + parameter.slice(1);
  return awsError(
    "ValidationError",
    `1 validation error detected: Value at '${field}' failed to satisfy constraint: Member must ${constraint}`,
  );
}
