// The stock provider's settings, from an explicit provider or else from the stack's config.
import parseDuration from "parse-duration";
import { z } from "zod";
import type { Settings } from "../cloud";
import { Refusal } from "../errors";
import { parse } from "../schema";
import { holdsUnknown } from "../unknown";

/** Lists, objects and booleans arrive as JSON text. Text that is not JSON is left for the schema to refuse. */
function decoded<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T>>> {
  return z
    .preprocess((value): unknown => {
      try {
        return typeof value === "string" ? JSON.parse(value) : value;
      } catch {
        return value;
      }
    }, schema)
    .optional();
}

const text = z.coerce.string().trim().optional();
const flag = decoded(z.boolean());
// YAML drops a number's leading zeros, and the console shows an ID with dashes. Neither may slip past a forbidden list.
const accountId = z.coerce
  .string()
  .transform((id) => id.trim().replaceAll("-", ""))
  .pipe(z.string().regex(/^\d{1,12}$/, "must be an account ID of 12 digits"))
  .transform((id) => id.padStart(12, "0"));
const accountIds = decoded(z.array(accountId));
const oneFile = decoded(z.array(z.string()).max(1, "more than one file is not supported; merge them"));

const session = {
  roleArn: text,
  sessionName: text,
  duration: z
    .string()
    .transform((duration) => Math.round(parseDuration(duration, "s") ?? 0))
    .refine((seconds) => seconds >= 900 && seconds <= 43_200, 'must be from "15m" to "12h"')
    .optional(),
  policy: text,
  policyArns: z.array(z.string()).optional(),
};

const assumedRole = z.strictObject({
  ...session,
  externalId: text,
  sourceIdentity: text,
  tags: z.record(z.string(), z.coerce.string()).optional(),
  transitiveTagKeys: z.array(z.string()).optional(),
});

const providerSettings = z.object({
  region: text,
  stsRegion: text,
  profile: text,
  accessKey: text,
  secretKey: text,
  token: text,
  assumeRole: decoded(assumedRole),
  assumeRoles: decoded(z.array(assumedRole)),
  assumeRoleWithWebIdentity: decoded(
    z.strictObject({ ...session, webIdentityToken: text, webIdentityTokenFile: text }),
  ),
  sharedConfigFiles: oneFile,
  sharedCredentialsFiles: oneFile,
  skipMetadataApiCheck: flag,
  ec2MetadataServiceEndpoint: text,
  ec2MetadataServiceEndpointMode: text,
  allowedAccountIds: accountIds,
  forbiddenAccountIds: accountIds,
  endpoints: decoded(z.array(z.object({ iam: text, sts: text, sso: text }))),
  useFipsEndpoint: flag,
  useDualstackEndpoint: flag,
  httpProxy: text,
  httpsProxy: text,
  noProxy: text,
  customCaBundle: text,
  insecure: flag,
});

export type AssumedRole = z.output<typeof assumedRole>;

export interface AwsSettings extends Omit<z.output<typeof providerSettings>, "assumeRole" | "assumeRoles"> {
  /** The roles to assume, one after another. */
  readonly roles: readonly AssumedRole[];
  readonly env: Settings["env"];
  readonly bulkRead: boolean;
}

// A setting that we have never heard of is refused if it sounds like one about identity or endpoints.
const SOUNDS_RELEVANT = /assume|role|credential|identity|profile|account|token|key|endpoint|proxy/i;
const HARMLESS = [
  "skipCredentialsValidation",
  "skipRequestingAccountId",
  "s3UsEast1RegionalEndpoint",
  "tokenBucketRateLimiterCapacity",
];

const ownSettings = z.object({ "exact-iam:bulkRead": flag });

export function readSettings({ provider, config, env }: Settings): AwsSettings {
  // As in Pulumi, an explicit provider takes nothing from the stack's config.
  const entries = provider
    ? Object.entries(provider)
    : Object.entries(config).flatMap(([key, value]) =>
        key.startsWith("aws:") ? [[key.slice(4), value] as const] : [],
      );
  const given = entries.filter(([, value]) => value !== undefined && value !== null && value !== "");
  try {
    const problems = given.flatMap(([name, value]) => {
      if (name in providerSettings.shape) return holdsUnknown(value) ? [`${name}: is not known yet`] : [];
      return SOUNDS_RELEVANT.test(name) && !HARMLESS.includes(name)
        ? [`${name}: is not supported, and ignoring it could act in the wrong account; remove it`]
        : [];
    });
    if (problems.length) throw new Refusal(...problems);
    const { assumeRole, assumeRoles, ...settings } = parse(providerSettings, Object.fromEntries(given));
    if ((settings.accessKey || settings.secretKey || settings.token) && !(settings.accessKey && settings.secretKey))
      throw new Refusal("accessKey and secretKey: give both, or neither and no token");
    const bulkRead = parse(ownSettings, config)["exact-iam:bulkRead"] ?? true;
    return { ...settings, roles: roleChain(assumeRole, assumeRoles), env, bulkRead };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const source = provider ? "The aws.Provider's " : "Stack config aws:";
    throw new Refusal(...error.problems.map((problem) => (problem.includes("exact-iam:") ? "" : source) + problem));
  }
}

function roleChain(single: AssumedRole | undefined, chain: readonly AssumedRole[] = []): readonly AssumedRole[] {
  if (single && chain.length) throw new Refusal("assumeRole: cannot be given beside assumeRoles; keep one");
  const roles = single ? [single] : chain;
  // The stock provider reads a lone entry without an ARN as "assume nothing".
  if (roles.length === 1 && !roles[0]?.roleArn) return [];
  if (roles.some(({ roleArn }) => !roleArn)) throw new Refusal("assumeRoles: every entry needs a roleArn");
  return roles;
}

/** The first of these environment variables that holds anything. */
export function fromEnvironment({ env }: AwsSettings, ...names: string[]): string | undefined {
  return names.map((name) => env[name]?.trim()).find(Boolean);
}
