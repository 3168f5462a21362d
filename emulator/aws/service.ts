import { ApiError, parseForm } from "../call";
import type { Call, CallSummary, EmulatorResponse, ErrorFault, Failure, RawRequest } from "../call";
import { accountOperations } from "./account-operations";
import { Context } from "./context";
import { describeIdentity } from "./directory";
import type { AwsDirectory, Identity } from "./directory";
import { awsError, noSuchPrincipal } from "./errors";
import { principalOperations } from "./principal-operations";
import { assumeRole, callerIdentity } from "./sts";
import { toXml } from "./xml";
import type { XmlFields } from "./xml";

const IAM_OPERATIONS = new Map([...principalOperations, accountOperations].flatMap((group) => Object.entries(group)));
const STS_ACTIONS = new Set(["GetCallerIdentity", "AssumeRole", "AssumeRoleWithWebIdentity"]);
const NAMESPACES = {
  iam: "https://iam.amazonaws.com/doc/2010-05-08/",
  sts: "https://sts.amazonaws.com/doc/2011-06-15/",
};
const RequestId = "00000000-0000-4000-8000-000000000000";

const FIXED_FAULTS = {
  throttle: { status: 400, code: "Throttling", message: "Rate exceeded" },
  "server-error": {
    status: 500,
    code: "ServiceFailure",
    message: "The request processing has failed because of an unknown error, exception or failure.",
  },
  conflict: {
    status: 409,
    code: "ConcurrentModification",
    message: "The request was rejected because multiple requests to change this object were submitted simultaneously.",
  },
  expired: { status: 403, code: "ExpiredToken", message: "The security token included in the request is expired" },
};

function targetOf({ RoleName, GroupName, UserName, RoleArn, PolicyArn }: Record<string, string>): string {
  if (RoleName) return `role/${RoleName}`;
  if (GroupName) return `group/${GroupName}`;
  return UserName ? `user/${UserName}` : (RoleArn ?? PolicyArn ?? "");
}

class AwsCall implements Call {
  readonly summary: CallSummary;
  private readonly service: "iam" | "sts";
  private readonly accessKey: string | undefined;
  private readonly identity: Identity | undefined;

  constructor(
    private readonly directory: AwsDirectory,
    { url, headers, body }: RawRequest,
  ) {
    const params = parseForm(body || url.replace(/^[^?]*/, ""));
    const action = params.Action ?? "";
    this.service = STS_ACTIONS.has(action) ? "sts" : "iam";
    this.accessKey = /Credential=([^/]+)/.exec(headers.authorization ?? "")?.[1];
    this.identity = directory.identities.get(this.accessKey ?? "");
    this.summary = {
      cloud: "aws",
      action,
      target: targetOf(params),
      write: /^(Attach|Detach|Put|Delete|Create|Add|Remove|Update)/.test(action),
      caller: this.identity ? describeIdentity(this.identity).arn : "",
      account: this.identity?.account.id,
      params,
    };
  }

  run(stale: boolean): EmulatorResponse {
    const { action } = this.summary;
    const result = this.perform(stale) ?? undefined;
    return this.respond(200, `${action}Response`, { [`${action}Result`]: result, ResponseMetadata: { RequestId } });
  }

  failureFor(fault: ErrorFault): Failure {
    const { action, caller, target } = this.summary;
    const [, kind, name = ""] = /^(role|user|group)\/(.*)$/.exec(target) ?? [];
    if (fault === "not-visible") {
      return (kind ? noSuchPrincipal(kind, name) : awsError("NoSuchEntity", `Policy ${target} was not found.`)).failure;
    }
    if (fault !== "denied") return FIXED_FAULTS[fault];
    const permission = `${this.service}:${action}`;
    const resource = kind ? `${kind} ${name}` : target || "*";
    return awsError(
      "AccessDenied",
      `User: ${caller} is not authorized to perform: ${permission} on resource: ${resource} ` +
        `because no identity-based policy allows the ${permission} action`,
    ).failure;
  }

  render({ status, code, message }: Failure): EmulatorResponse {
    const error = { Type: status < 500 ? "Sender" : "Receiver", Code: code, Message: message };
    return this.respond(status, "ErrorResponse", { Error: error, RequestId });
  }

  private perform(stale: boolean): XmlFields | void {
    const { identity, directory } = this;
    const { action, params } = this.summary;
    if (action === "AssumeRoleWithWebIdentity") return assumeRole(directory, params);
    if (!this.accessKey) throw awsError("MissingAuthenticationToken", "Request is missing Authentication Token");
    if (!identity) throw awsError("InvalidClientTokenId", "The security token included in the request is invalid.");
    if (action === "GetCallerIdentity") return callerIdentity(identity);

    for (const { caller, actions } of identity.account.denials) {
      if (caller === identity.principal.toLowerCase() && actions.test(`${this.service}:${action}`)) {
        throw new ApiError(this.failureFor("denied"));
      }
    }
    if (action === "AssumeRole") return assumeRole(directory, params, identity);

    const operation = IAM_OPERATIONS.get(action);
    if (!operation) throw awsError("InvalidAction", `Could not find operation ${action} for version ${params.Version}`);
    const ownName = action === "GetUser" && /^user\/(.+)/.exec(identity.principal)?.[1];
    return operation(new Context(identity.account, ownName ? { UserName: ownName, ...params } : params, stale));
  }

  private respond(status: number, root: string, fields: XmlFields): EmulatorResponse {
    return {
      status,
      headers: { "content-type": "text/xml", "x-amzn-requestid": RequestId },
      body: `<${root} xmlns="${NAMESPACES[this.service]}">${toXml(fields)}</${root}>`,
    };
  }
}

export function parseAwsCall(directory: AwsDirectory, request: RawRequest): Call {
  return new AwsCall(directory, request);
}
