// Gets tokens. Google's library is loaded only when there is more to do than send a given token.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { AuthClient } from "google-auth-library";
import { Refusal } from "../errors";
import { redirected, urlOf } from "./endpoints";
import { CLOUD_PLATFORM_SCOPE, DEFAULT_UNIVERSE, type GoogleSettings } from "./settings";
import { transport } from "./transport";

type Library = typeof import("google-auth-library");
type Headers = Record<string, string>;

interface Login {
  readonly headers: () => Promise<Headers>;
  /** The account, where the credentials themselves say which it is. */
  readonly email?: string;
}

interface Client {
  readonly client: AuthClient;
  readonly email?: string;
}

interface CredentialsFile {
  readonly type?: string;
  readonly client_email?: string;
  readonly token_url?: string;
  readonly universe_domain?: string;
  readonly service_account_impersonation_url?: string;
  readonly source_credentials?: CredentialsFile;
  readonly delegates?: string[];
}

export class Credentials {
  private login?: Promise<Login>;
  private refreshing?: Promise<Headers>;
  private readonly secrets = new Set<string>();

  constructor(private readonly settings: GoogleSettings) {}

  /** `authorization`, and `x-goog-user-project` if the credentials name a quota project. */
  headers(): Promise<Headers> {
    // Requests that start together share one refresh.
    return (this.refreshing ??= this.guarded(async (login) => {
      const headers = await login.headers();
      this.secret(headers.authorization?.replace(/^Bearer /, "") ?? "");
      return headers;
    }).finally(() => (this.refreshing = undefined)));
  }

  email(): Promise<string | undefined> {
    return this.guarded((login) => Promise.resolve(login.email));
  }

  /** Takes every credential out of text that came from a server or a library. */
  redact(text: string): string {
    return [...this.secrets].reduce((rest, secret) => rest.replaceAll(secret, "[credential]"), text);
  }

  private secret(value: string): string {
    // Anything shorter is no real credential, and would blank out ordinary words.
    if (value.length >= 8) this.secrets.add(value);
    return value;
  }

  /** The library's errors hold whole requests, and a parser's quote their input, so only a message gets out. */
  private async guarded<T>(use: (login: Login) => Promise<T>): Promise<T> {
    try {
      return await use(await (this.login ??= this.logIn()));
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const { source, impersonate } = this.settings;
      const message = error instanceof Error && error.name !== "SyntaxError" ? error.message : "it is not valid JSON";
      const wayOut = impersonate
        ? `Renew them, and check that they hold roles/iam.serviceAccountTokenCreator on ${impersonate}`
        : "Renew them, or run `gcloud auth application-default login`";
      const cause = this.redact(message).replace(/\s+/g, " ").replace(/\.$/, "");
      throw new Refusal(`cannot sign in to Google with the credentials from ${source.origin}: ${cause}. ${wayOut}`);
    }
  }

  private async logIn(): Promise<Login> {
    const { source, impersonate, delegates, scopes, env } = this.settings;
    if (source.type === "token" && !impersonate) {
      const headers = { authorization: `Bearer ${this.token(source.textOrPath)}` };
      return { headers: () => Promise.resolve(headers) };
    }
    const library = await import("google-auth-library");
    const first = await this.firstClient(library, impersonate ? [CLOUD_PLATFORM_SCOPE] : [...scopes]);
    const { client, email } = impersonate ? this.impersonating(library, first, impersonate, delegates) : first;
    client.quotaProjectId = env.GOOGLE_CLOUD_QUOTA_PROJECT || client.quotaProjectId;
    return { email, headers: async () => Object.fromEntries(await client.getRequestHeaders()) };
  }

  private async firstClient(library: Library, scopes: string[]): Promise<Client> {
    const { source, redirect } = this.settings;
    const options = this.clientOptions(library);
    if (source.type === "token") {
      const credentials = { access_token: this.token(source.textOrPath) };
      return { client: new library.OAuth2Client({ ...options, credentials }) };
    }
    if (source.type === "federation") {
      const subjectToken = this.secret(source.identityToken.trim());
      const client = new library.IdentityPoolClient({
        ...options,
        audience: source.audience,
        subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
        token_url: this.exchangeUrl(),
        subject_token_supplier: { getSubjectToken: () => Promise.resolve(subjectToken) },
      });
      return this.impersonating(library, { client }, source.serviceAccountEmail, []);
    }
    const file = source.type === "credentials" ? source.textOrPath : this.gcloudFile();
    if (file) return this.clientOfFile(library, this.parseFile(file), scopes);
    // The metadata server cannot be redirected, and its token is a real one.
    if (redirect)
      throw new Refusal(
        "EXACT_IAM_GCP_ENDPOINT is set, but no Google credentials are. Set GOOGLE_OAUTH_ACCESS_TOKEN or gcp:credentials",
      );
    // Any project ID stops the library from looking for one.
    return { client: await new library.GoogleAuth({ scopes, projectId: "-", clientOptions: options }).getClient() };
  }

  private clientOfFile(library: Library, file: CredentialsFile, scopes: string[]): Client {
    const { source, universe } = this.settings;
    const target = /([^/]+):generateAccessToken$/.exec(file.service_account_impersonation_url ?? "")?.[1];
    // The library would give the inner client none of our options.
    if (file.source_credentials && target) {
      const inner = this.clientOfFile(library, file.source_credentials, [CLOUD_PLATFORM_SCOPE]);
      return this.impersonating(library, inner, target, file.delegates ?? []);
    }
    if ((file.universe_domain ?? DEFAULT_UNIVERSE) !== universe)
      throw new Refusal(
        `the credentials from ${source.origin} are not for ${universe}. Set gcp:universeDomain to theirs`,
      );
    const auth = new library.GoogleAuth({ scopes });
    const json = file.type === "external_account" ? { ...file, token_url: this.exchangeUrl(file.token_url) } : file;
    const client = auth.fromJSON(json, this.clientOptions(library));
    return { client, email: target ?? file.client_email };
  }

  /** The library exchanges a federated token without our transporter, so that URL is redirected beforehand. */
  private exchangeUrl(given = `https://sts.${this.settings.universe}/v1/token`): string {
    return redirected(this.settings, given);
  }

  private impersonating(library: Library, from: Client, email: string, delegates: readonly string[]): Client {
    const root = urlOf(this.settings, { service: "iamcredentials", prefix: "v1/", path: "" });
    const client = new library.Impersonated({
      sourceClient: from.client,
      targetPrincipal: email,
      targetScopes: [...this.settings.scopes],
      delegates: delegates.map((name) => (name.includes("/") ? name : `projects/-/serviceAccounts/${name}`)),
      endpoint: root.replace(/\/(v1\/)?$/, ""),
    });
    return { client, email };
  }

  private clientOptions({ gaxios }: Library) {
    const { redirect, timeoutMs, universe } = this.settings;
    const fetchImplementation: typeof fetch = async (url, init) => {
      const request = new Request(url, init);
      const { status, body } = await transport.send({
        method: request.method,
        url: redirected(this.settings, request.url),
        headers: Object.fromEntries(request.headers),
        body: (await request.text()) || undefined,
        timeoutMs,
      });
      return new Response(body, { status, headers: { "content-type": "application/json" } });
    };
    const transporter = new gaxios.Gaxios({ timeout: timeoutMs, ...(redirect && { fetchImplementation }) });
    return { transporter, universeDomain: universe };
  }

  private token(textOrPath: string): string {
    const token = this.secret(this.contentsOf(textOrPath));
    if (/^[\x21-\x7e]+$/.test(token)) return token;
    throw new Refusal(`${this.settings.source.origin} is neither an access token nor the path of a file with one`);
  }

  private parseFile(textOrPath: string): CredentialsFile {
    const text = this.contentsOf(textOrPath);
    if (!text.startsWith("{"))
      throw new Refusal(`${this.settings.source.origin} is neither JSON nor the path of a JSON file that exists`);
    return JSON.parse(text, (key, value: unknown) =>
      typeof value === "string" && /^(private_key|client_secret|\w+_token|authorization)$/i.test(key)
        ? this.secret(value)
        : value,
    ) as CredentialsFile;
  }

  private contentsOf(textOrPath: string): string {
    const path = textOrPath.replace(/^~(?=\/)/, () => this.settings.env.HOME ?? "~");
    return existsSync(path) ? readFileSync(path, "utf8").trim() : textOrPath;
  }

  /** Found here, and not by the library, which would read this process's environment instead of the run's. */
  private gcloudFile(): string | undefined {
    const { CLOUDSDK_CONFIG, APPDATA, HOME } = this.settings.env;
    const parent = process.platform === "win32" ? APPDATA : HOME && join(HOME, ".config");
    const folder = CLOUDSDK_CONFIG || (parent && join(parent, "gcloud"));
    const file = folder && join(folder, "application_default_credentials.json");
    return file && existsSync(file) ? file : undefined;
  }
}
