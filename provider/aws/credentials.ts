// Picks credentials in the stock provider's order, which is not the JavaScript SDK's.
import { getDefaultRoleAssumer, getDefaultRoleAssumerWithWebIdentity, type STSClientConfig } from "@aws-sdk/client-sts";
import { Refusal } from "../errors";
import type { Profile } from "./profile";
import { fromEnvironment, type AssumedRole, type AwsSettings } from "./settings";

export type Credentials = Extract<STSClientConfig["credentials"], (...args: never[]) => unknown>;

/** Credentials, and how a message names where they come from. */
export interface Source {
  readonly label: string;
  readonly credentials: Credentials;
  /** Where the first of the assumed roles is assumed from. */
  readonly base?: Source;
}

const SESSION_NAME = "pulumi-exact-iam";
const GIVES_CREDENTIALS = /^(aws_access_key_id|role_arn|credential_(process|source)|sso_account_id|login_session)$/;

// Plain keys, the usual case in CI, need none of these.
const providers = () => import("@aws-sdk/credential-providers");

export async function chooseCredentials(
  settings: AwsSettings,
  profile: Profile,
  sts: STSClientConfig,
): Promise<Source> {
  const base = await baseCredentials(settings, profile, sts);
  let source = base;
  for (const role of settings.roles) {
    const credentials = (await providers()).fromTemporaryCredentials({
      masterCredentials: source.credentials,
      clientConfig: sts,
      params: {
        RoleArn: role.roleArn,
        RoleSessionName: role.sessionName || SESSION_NAME,
        DurationSeconds: role.duration,
        ExternalId: role.externalId || undefined,
        Policy: role.policy || undefined,
        PolicyArns: role.policyArns?.map((arn) => ({ arn })),
        SourceIdentity: role.sourceIdentity || undefined,
        Tags: role.tags && Object.entries(role.tags).map(([Key, Value]) => ({ Key, Value })),
        TransitiveTagKeys: role.transitiveTagKeys,
      },
    });
    source = { label: `${source.label}, then sts:AssumeRole on ${role.roleArn}`, credentials, base };
  }
  return source;
}

async function baseCredentials(settings: AwsSettings, profile: Profile, sts: STSClientConfig): Promise<Source> {
  const variable = (...names: string[]): string | undefined => fromEnvironment(settings, ...names);
  if (settings.assumeRoleWithWebIdentity) return webIdentity(settings.assumeRoleWithWebIdentity, settings, sts);
  if (settings.accessKey && settings.secretKey)
    return keys("accessKey and secretKey", settings.accessKey, settings.secretKey, settings.token);
  // A profile beats the environment only where the provider's own settings name it.
  if (!settings.profile) {
    const id = variable("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY");
    const secret = variable("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY");
    if (id && secret) return keys("the keys in the environment", id, secret, variable("AWS_SESSION_TOKEN"));
    if (variable("AWS_WEB_IDENTITY_TOKEN_FILE")) return webIdentity({}, settings, sts);
  }
  if (Object.keys(profile.values).some((key) => GIVES_CREDENTIALS.test(key)))
    return sharedProfile(settings, profile, sts);
  return machineCredentials(settings);
}

function keys(label: string, accessKeyId: string, secretAccessKey: string, token: string | undefined): Source {
  return {
    label,
    credentials: () => Promise.resolve({ accessKeyId, secretAccessKey, sessionToken: token || undefined }),
  };
}

async function webIdentity(
  given: AssumedRole & { webIdentityToken?: string; webIdentityTokenFile?: string },
  settings: AwsSettings,
  sts: STSClientConfig,
): Promise<Source> {
  const roleArn = given.roleArn || fromEnvironment(settings, "AWS_ROLE_ARN");
  const webIdentityTokenFile = given.webIdentityTokenFile || fromEnvironment(settings, "AWS_WEB_IDENTITY_TOKEN_FILE");
  const webIdentityToken = given.webIdentityToken;
  if (!roleArn || !(webIdentityToken || webIdentityTokenFile)) {
    throw new Refusal(
      "A web identity needs a role and a token. Give roleArn and webIdentityToken or webIdentityTokenFile in " +
        "assumeRoleWithWebIdentity, or set AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE.",
    );
  }
  const session = {
    roleArn,
    roleSessionName: given.sessionName || fromEnvironment(settings, "AWS_ROLE_SESSION_NAME") || SESSION_NAME,
    durationSeconds: given.duration,
    policy: given.policy || undefined,
    policyArns: given.policyArns?.map((arn) => ({ arn })),
    roleAssumerWithWebIdentity: getDefaultRoleAssumerWithWebIdentity(sts),
  };
  const { fromWebToken, fromTokenFile } = await providers();
  return {
    label: `sts:AssumeRoleWithWebIdentity on ${roleArn}`,
    credentials: webIdentityToken
      ? fromWebToken({ ...session, webIdentityToken })
      : fromTokenFile({ ...session, webIdentityTokenFile }),
  };
}

async function sharedProfile(settings: AwsSettings, { location }: Profile, sts: STSClientConfig): Promise<Source> {
  if (settings.endpoints?.some(({ sso }) => sso))
    throw new Refusal(
      "An sso entry in aws:endpoints is not supported with a profile. Set AWS_ENDPOINT_URL_SSO instead.",
    );
  const credentials = (await providers()).fromIni({
    ...location,
    // Single sign-on gets this too, and has a region and an endpoint of its own.
    clientConfig: { requestHandler: sts.requestHandler },
    roleAssumer: getDefaultRoleAssumer(sts),
    roleAssumerWithWebIdentity: getDefaultRoleAssumerWithWebIdentity(sts),
  });
  return { label: `profile "${location.profile}"`, credentials };
}

async function machineCredentials(settings: AwsSettings): Promise<Source> {
  const variable = (name: string): string | undefined => fromEnvironment(settings, name);
  const container = {
    awsContainerCredentialsFullUri: variable("AWS_CONTAINER_CREDENTIALS_FULL_URI"),
    awsContainerCredentialsRelativeUri: variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"),
    awsContainerAuthorizationToken: variable("AWS_CONTAINER_AUTHORIZATION_TOKEN"),
    awsContainerAuthorizationTokenFile: variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
  };
  if (container.awsContainerCredentialsFullUri || container.awsContainerCredentialsRelativeUri)
    return { label: "the container's role", credentials: (await providers()).fromHttp(container) };
  if (settings.skipMetadataApiCheck ?? variable("AWS_EC2_METADATA_DISABLED")?.toLowerCase() === "true")
    throw new Refusal(
      "No AWS credentials were found. Set aws:profile, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
    );
  if (settings.ec2MetadataServiceEndpoint || settings.ec2MetadataServiceEndpointMode) {
    throw new Refusal(
      "ec2MetadataServiceEndpoint and ec2MetadataServiceEndpointMode are not supported. " +
        "Set AWS_EC2_METADATA_SERVICE_ENDPOINT or AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE instead.",
    );
  }
  const credentials = (await providers()).fromInstanceMetadata();
  return { label: "the instance's role, as no profile or keys are set", credentials };
}
