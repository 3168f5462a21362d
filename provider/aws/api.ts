// Every call to IAM and STS, as one identity: signed, paced, retried and explained.
import * as iam from "@aws-sdk/client-iam";
import { GetCallerIdentityCommand, STSClient } from "@aws-sdk/client-sts";
import { Refusal } from "../errors";
import { retrying } from "../retry";
import { chooseCredentials, type Credentials, type Source } from "./credentials";
import * as failures from "./failures";
import { Pacer } from "./pacer";
import { endpointOf, loadProfile } from "./profile";
import { fromEnvironment, type AwsSettings } from "./settings";
import { openTransport, type Transport } from "./transport";

// The SDK's notice about future Node versions would otherwise appear in every preview.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

export type Action = { [K in keyof typeof iam]: K extends `${infer Name}Command` ? Name : never }[keyof typeof iam];
export type Input = Readonly<Record<string, string | number | readonly string[] | undefined>>;

/** The fields that we use of any answer. */
export type Answer = Partial<
  iam.GetRoleResponse &
    iam.GetUserResponse &
    iam.GetGroupResponse &
    iam.ListGroupsForUserResponse &
    iam.ListAttachedRolePoliciesResponse &
    iam.ListRolePoliciesResponse &
    iam.GetRolePolicyResponse &
    iam.GetPolicyResponse &
    iam.GetPolicyVersionResponse &
    iam.GetAccountSummaryResponse &
    iam.GetAccountAuthorizationDetailsResponse
>;

export interface Caller {
  readonly arn: string;
  readonly account: string;
  readonly partition: string;
}

interface Clients {
  readonly iam: iam.IAMClient;
  readonly sts: STSClient;
  /** Signs as the identity that assumes the first role, if one is assumed. */
  readonly baseSts?: STSClient;
}

/** A wrong endpoint, or a call that we can do without, gets this share of the time for retries. */
const BRIEFLY = 1 / 20;

export class Api {
  private readonly pacer: Pacer;
  private readonly secrets = new Set<string | undefined>();
  private clients?: Promise<Clients>;
  private identity?: Promise<Caller>;
  private chain?: Promise<string[]>;

  constructor(
    private readonly settings: AwsSettings,
    readonly retrySeconds: number,
    private readonly transport?: Transport,
  ) {
    this.pacer = new Pacer(retrySeconds * 1000, failures.isThrottling);
    const { accessKey, secretKey, token, assumeRoleWithWebIdentity } = settings;
    const variables = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
    const ambient = variables.map((name) => fromEnvironment(settings, name));
    for (const secret of [accessKey, secretKey, token, assumeRoleWithWebIdentity?.webIdentityToken, ...ambient])
      this.secrets.add(secret);
  }

  /** `subject` completes "iam:GetRole for ..." in an error. A call that is `optional` gives up sooner. */
  async call(action: Action, input: Input, subject: string, { optional = false } = {}): Promise<Answer> {
    const clients = await this.connected();
    // Each command has its own input type, which a table of calls cannot express.
    const Command = iam[`${action}Command`] as unknown as new (input: Input) => iam.GetRoleCommand;
    const seconds = this.retrySeconds * (optional ? BRIEFLY : 1);
    const document = typeof input.PolicyDocument === "string" ? input.PolicyDocument : undefined;
    return this.attempt(`iam:${action}`, subject, seconds, () => clients.iam.send(new Command(input)), document);
  }

  caller(): Promise<Caller> {
    return (this.identity ??= this.connected().then(({ sts }) => this.identify(sts)));
  }

  /** The ARNs of the identities that the caller's role is assumed through. */
  predecessors(): Promise<string[]> {
    return (this.chain ??= this.connected().then(async ({ baseSts }) => {
      const between = this.settings.roles.slice(0, -1).flatMap(({ roleArn }) => roleArn ?? []);
      return baseSts ? [(await this.identify(baseSts)).arn, ...between] : [];
    }));
  }

  private connected(): Promise<Clients> {
    return (this.clients ??= this.open());
  }

  private async identify(sts: STSClient): Promise<Caller> {
    const { Arn: arn, Account: account } = await this.attempt(
      "sts:GetCallerIdentity",
      "the deploying identity",
      this.retrySeconds,
      () => sts.send(new GetCallerIdentityCommand({})),
    );
    const partition = arn?.split(":")[1];
    if (!arn || !account || !partition) throw unreadableAnswer("sts:GetCallerIdentity", "the deploying identity");
    return { arn, account, partition };
  }

  private async attempt<T>(
    permission: string,
    subject: string,
    seconds: number,
    request: () => Promise<T>,
    document?: string,
  ): Promise<T> {
    let mayHaveLanded = false;
    const once = (): Promise<T> =>
      request().catch((error: unknown) => {
        mayHaveLanded ||= failures.isInconclusive(error);
        throw error;
      });
    const reached = (): Promise<T> =>
      retrying(this.retrySeconds * BRIEFLY, failures.isUnreachable, () => this.pacer.send(once, seconds));
    try {
      return await this.pacer.admit(() => retrying(seconds, failures.shouldPass, reached));
    } catch (error) {
      if (error instanceof Refusal) throw new failures.CallFailure(error.message, "Refusal", mayHaveLanded);
      const code = failures.codeOf(error);
      const quotesDocument = document && /^(Malformed|Validation|InvalidInput)/.test(code);
      const explanation = failures.explain(error, permission, (text) =>
        this.redact(quotesDocument ? failures.withoutValuesOf(document, text) : text),
      );
      throw new failures.CallFailure(`${permission} for ${subject} failed with ${explanation}`, code, mayHaveLanded);
    }
  }

  private async open(): Promise<Clients> {
    const profile = await loadProfile(this.settings);
    // Short enough to leave time for another attempt.
    const timeoutSeconds = Math.min(Math.max(this.retrySeconds / 3, 10), 40);
    const shared = {
      requestHandler: this.transport ?? (await openTransport(this.settings, profile, timeoutSeconds)),
      // Everything is settled here, so the SDK must not consult the process's own environment.
      ignoreConfiguredEndpointUrls: true,
      defaultsMode: "legacy",
      retryMode: "standard",
      maxAttempts: 1,
    } as const;
    const sts = { ...shared, ...endpointOf("sts", this.settings, profile) };
    const source = await chooseCredentials(this.settings, profile, { ...sts, maxAttempts: 3 });
    const stsAs = (signer: Source): STSClient => new STSClient({ ...sts, credentials: this.guarded(signer) });
    const stsClient = stsAs(source);
    // The client caches and renews its credentials, so sharing them makes one session serve both.
    const session = { credentials: stsClient.config.credentials };
    return {
      iam: new iam.IAMClient({ ...shared, ...endpointOf("iam", this.settings, profile), ...session }),
      sts: stsClient,
      baseSts: source.base && stsAs(source.base),
    };
  }

  /** Keeps a failure to get credentials from passing for a failure of the call that needed them. */
  private guarded({ label, credentials }: Source): Credentials {
    return async (properties) => {
      try {
        const found = await credentials(properties);
        this.secrets.add(found.accessKeyId).add(found.secretAccessKey).add(found.sessionToken);
        return found;
      } catch (error) {
        if (failures.isThrottling(error) || failures.codeOf(error) === "ServiceFailure") throw error;
        const explanation = failures.explain(error, "that call", (text) => this.redact(text));
        throw new Refusal(`Getting AWS credentials from ${label} failed with ${explanation}`);
      }
    };
  }

  private redact(text: string): string {
    // Placeholders such as "test" would garble a message and protect nothing.
    const secrets = [...this.secrets].filter((secret): secret is string => (secret?.length ?? 0) >= 8);
    return secrets.reduce((rest, secret) => rest.replaceAll(secret, "[credential]"), text);
  }
}

/** An answer without its content must never pass for an empty list. */
export function unreadableAnswer(permission: string, subject: string): Refusal {
  return new Refusal(`${permission} for ${subject} gave an incomplete answer. Check the endpoint and any proxy.`);
}
