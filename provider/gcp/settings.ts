// Reads the stock provider's settings, in the stock provider's order. No message here holds a setting's value.
import parseDuration from "parse-duration";
import { z } from "zod";
import type { Settings } from "../cloud";
import { Refusal } from "../errors";
import { holdsUnknown } from "../unknown";

export const DEFAULT_UNIVERSE = "googleapis.com";
export const CLOUD_PLATFORM_SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const DEFAULT_SCOPES = [CLOUD_PLATFORM_SCOPE, "https://www.googleapis.com/auth/userinfo.email"];
const DEFAULT_TIMEOUT = "120s";

const federation = z.object({ audience: z.string(), serviceAccountEmail: z.string(), identityToken: z.string() });
const textList = z.array(z.string().trim());
const endpointUrl = z.url({ protocol: /^https?$/ });

/** Where the first token comes from. `origin` names the setting, for messages. */
export type Source = { readonly origin: string } & (
  | { readonly type: "token" | "credentials"; readonly textOrPath: string }
  | ({ readonly type: "federation" } & z.infer<typeof federation>)
  | { readonly type: "default" }
);

export interface GoogleSettings {
  readonly source: Source;
  readonly impersonate: string | undefined;
  readonly delegates: readonly string[];
  readonly scopes: readonly string[];
  readonly userProjectOverride: boolean;
  readonly billingProject: string | undefined;
  readonly requestReason: string | undefined;
  readonly timeoutMs: number;
  readonly universe: string;
  /** `EXACT_IAM_GCP_ENDPOINT`, with no slash at its end. */
  readonly redirect: string | undefined;
  /** By product, in lower case. */
  readonly customEndpoints: ReadonlyMap<string, string>;
  readonly env: Settings["env"];
}

export function readSettings(settings: Settings): GoogleSettings {
  const read = new Reader(settings);
  if (read.flag("preferRegionalEndpoints"))
    throw new Refusal(
      "gcp:preferRegionalEndpoints is not supported. Turn it off, or set the product's custom endpoint",
    );
  if (read.variable("GOOGLE_API_USE_CLIENT_CERTIFICATE")?.toLowerCase() === "true")
    throw new Refusal("GOOGLE_API_USE_CLIENT_CERTIFICATE is not supported: mutual TLS is not available. Unset it");
  const universe = read.text("universeDomain") ?? DEFAULT_UNIVERSE;
  if (!z.regexes.domain.test(universe)) throw new Refusal("gcp:universeDomain must be a domain name");
  const timeoutMs = parseDuration(read.text("requestTimeout") ?? DEFAULT_TIMEOUT);
  if (!timeoutMs || timeoutMs < 1) throw new Refusal("gcp:requestTimeout must be a duration such as 60s");
  const redirect = read.variable("EXACT_IAM_GCP_ENDPOINT");
  const scopes = read.json("scopes", textList, "a list of scopes");

  return {
    source: sourceOf(read),
    impersonate: read.text("impersonateServiceAccount", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"),
    delegates: read.json("impersonateServiceAccountDelegates", textList, "a list of service accounts") ?? [],
    scopes: scopes?.length ? scopes : DEFAULT_SCOPES,
    userProjectOverride: read.flag("userProjectOverride", "USER_PROJECT_OVERRIDE"),
    billingProject: read.text("billingProject", "GOOGLE_BILLING_PROJECT"),
    requestReason: read.text("requestReason", "CLOUDSDK_CORE_REQUEST_REASON"),
    timeoutMs: Math.ceil(timeoutMs),
    universe,
    redirect: redirect && checkedUrl("EXACT_IAM_GCP_ENDPOINT", redirect).replace(/\/+$/, ""),
    customEndpoints: customEndpointsOf(read, settings.env),
    env: settings.env,
  };
}

function sourceOf(read: Reader): Source {
  const token = read.text("accessToken");
  const credentials = read.text("credentials");
  const external = read.json("externalCredentials", federation, "audience, serviceAccountEmail and identityToken");
  if ([token, credentials, external].filter(Boolean).length > 1)
    throw new Refusal("gcp:accessToken, gcp:credentials and gcp:externalCredentials exclude each other. Set only one");
  if (token) return { type: "token", textOrPath: token, origin: "gcp:accessToken" };
  if (credentials) return { type: "credentials", textOrPath: credentials, origin: "gcp:credentials" };
  if (external) return { type: "federation", ...external, origin: "gcp:externalCredentials" };

  const variables = [
    ["GOOGLE_OAUTH_ACCESS_TOKEN", "token"],
    ["GOOGLE_CREDENTIALS", "credentials"],
    ["GOOGLE_CLOUD_KEYFILE_JSON", "credentials"],
    ["GCLOUD_KEYFILE_JSON", "credentials"],
    ["GOOGLE_APPLICATION_CREDENTIALS", "credentials"],
  ] as const;
  for (const [origin, type] of variables) {
    const textOrPath = read.variable(origin);
    if (textOrPath) return { type, textOrPath, origin };
  }
  return { type: "default", origin: "the application default credentials" };
}

function customEndpointsOf(read: Reader, env: Settings["env"]): Map<string, string> {
  const endpoints = new Map<string, string>();
  const add = (product: string | undefined, origin: string, value: () => string | undefined) => {
    const url = product && value();
    if (url) endpoints.set(product.replaceAll("_", "").toLowerCase(), checkedUrl(origin, url));
  };
  for (const name of Object.keys(env))
    add(/^GOOGLE_(\w+)_CUSTOM_ENDPOINT$/.exec(name)?.[1], name, () => read.variable(name));
  for (const key of Object.keys(read.values))
    add(/^(\w+)CustomEndpoint$/.exec(key)?.[1], `gcp:${key}`, () => read.text(key));
  return endpoints;
}

function checkedUrl(origin: string, url: string): string {
  if (!endpointUrl.safeParse(url).success) throw new Refusal(`${origin} must be an http or https URL`);
  return url;
}

class Reader {
  /** An explicit provider stands in for the stack's config, as it does for a stock resource. */
  readonly values: Readonly<Record<string, unknown>>;

  constructor(private readonly settings: Settings) {
    const config = Object.entries(settings.config).filter(([key]) => key.startsWith("gcp:"));
    this.values =
      settings.provider ??
      Object.fromEntries(config.map(([key, value]) => [key.replace(/^gcp:(config:)?/, ""), value]));
  }

  variable(name: string): string | undefined {
    return this.settings.env[name]?.trim() || undefined;
  }

  text(key: string, variable?: string): string | undefined {
    const value = this.values[key] ?? "";
    if (holdsUnknown(value))
      throw new Refusal(`the provider's ${key} is not known yet. Create what it comes from first, with --target`);
    const text = (typeof value === "string" ? value : JSON.stringify(value)).trim();
    return text || (variable && this.variable(variable));
  }

  flag(key: string, variable?: string): boolean {
    const flag = z.stringbool({ truthy: ["true", "t", "1"], falsy: ["false", "f", "0"] });
    const result = flag.safeParse(this.text(key, variable) ?? "false");
    if (!result.success) throw new Refusal(`gcp:${key} must be true or false`);
    return result.data;
  }

  json<T>(key: string, schema: z.ZodType<T>, expected: string): T | undefined {
    const text = this.text(key);
    try {
      return text ? (schema.nullable().parse(JSON.parse(text)) ?? undefined) : undefined;
    } catch {
      throw new Refusal(`gcp:${key} must hold ${expected}`);
    }
  }
}
