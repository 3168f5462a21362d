import { describeIdentity } from "./directory";
import type { AwsDirectory, Identity } from "./directory";
import { awsError, invalidParameter } from "./errors";
import { fingerprint } from "./store";
import type { XmlFields } from "./xml";

export function callerIdentity(identity: Identity): XmlFields {
  const { arn, userId } = describeIdentity(identity);
  return { Arn: arn, UserId: userId, Account: identity.account.id };
}

/** Starts a session of any role that exists; trust policies are not evaluated. A web identity has no `caller`. */
export function assumeRole(directory: AwsDirectory, params: Record<string, string>, caller?: Identity): XmlFields {
  const { RoleArn = "", RoleSessionName = "", DurationSeconds = "3600", WebIdentityToken } = params;
  if (!/^[\w+=,.@-]{2,64}$/.test(RoleSessionName)) {
    throw invalidParameter("RoleSessionName", "satisfy regular expression pattern: [\\w+=,.@-]{2,64}");
  }
  const seconds = Number(DurationSeconds);
  if (!(seconds >= 900 && seconds <= 43_200)) throw invalidParameter("DurationSeconds", "be between 900 and 43200");
  if (!caller && !WebIdentityToken) throw invalidParameter("WebIdentityToken", "not be null");

  const [, partition, id = "", name = ""] = /^arn:([\w-]+):iam::(\d+):role\/(?:.*\/)?(.+)$/.exec(RoleArn) ?? [];
  const account = directory.accounts.get(id);
  const role = account?.store.find("role", name);
  const reachable = partition === account?.partition && (!caller || caller.account.partition === partition);
  if (!account || !role || !reachable) {
    throw awsError(
      "AccessDenied",
      caller
        ? `User: ${describeIdentity(caller).arn} is not authorized to perform: sts:AssumeRole on resource: ${RoleArn}`
        : "Not authorized to perform sts:AssumeRoleWithWebIdentity",
    );
  }

  const session = { account, principal: `role/${role.name}`, session: RoleSessionName };
  const { accessKeyId, secretAccessKey } = directory.issue(session, "ASIA");
  const { arn, userId } = describeIdentity(session);
  return {
    Credentials: {
      AccessKeyId: accessKeyId,
      SecretAccessKey: secretAccessKey,
      SessionToken: fingerprint(secretAccessKey, 64),
      Expiration: new Date(directory.now() + seconds * 1000).toISOString(),
    },
    AssumedRoleUser: { Arn: arn, AssumedRoleId: userId },
    SourceIdentity: params.SourceIdentity,
  };
}
