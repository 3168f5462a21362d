// The shared profile in use, and the region and endpoints that follow from it and from the settings.
import { loadSharedConfigFiles } from "@smithy/core/config";
import { Refusal } from "../errors";
import { fromEnvironment, type AwsSettings } from "./settings";

type Section = Readonly<Record<string, string | undefined>>;

export interface Profile {
  /** How the SDK's credential providers find it. */
  readonly location: { readonly profile: string; readonly filepath: string; readonly configFilepath: string };
  readonly values: Section;
  readonly services: Section;
}

export interface Endpoint {
  readonly region: string;
  readonly endpoint: string | undefined;
  readonly useFipsEndpoint: boolean;
  readonly useDualstackEndpoint: boolean;
}

export async function loadProfile(settings: AwsSettings): Promise<Profile> {
  const named = settings.profile || fromEnvironment(settings, "AWS_PROFILE", "AWS_DEFAULT_PROFILE");
  const location = {
    profile: named ?? "default",
    filepath:
      settings.sharedCredentialsFiles?.[0] ??
      fromEnvironment(settings, "AWS_SHARED_CREDENTIALS_FILE") ??
      "~/.aws/credentials",
    configFilepath: settings.sharedConfigFiles?.[0] ?? fromEnvironment(settings, "AWS_CONFIG_FILE") ?? "~/.aws/config",
  };
  const { configFile, credentialsFile } = await loadSharedConfigFiles(location);
  const [config, credentials] = [configFile[location.profile], credentialsFile[location.profile]];
  // The SDK would move on to another identity.
  if (named && !config && !credentials) {
    const files = `${location.configFilepath} or ${location.filepath}`;
    throw new Refusal(`AWS profile "${named}" is not in ${files}. Create it, or correct aws:profile or AWS_PROFILE.`);
  }
  return {
    location,
    values: { ...config, ...credentials },
    services: configFile[`services.${config?.services}`] ?? {},
  };
}

export function endpointOf(service: "iam" | "sts", settings: AwsSettings, { values, services }: Profile): Endpoint {
  const isOn = (name: string): boolean =>
    (fromEnvironment(settings, `AWS_${name.toUpperCase()}`) ?? values[name])?.toLowerCase() === "true";
  const id = service.toUpperCase();
  const variables = [`AWS_ENDPOINT_URL_${id}`, `TF_AWS_${id}_ENDPOINT`, `AWS_${id}_ENDPOINT`, "AWS_ENDPOINT_URL"];
  const ambient = fromEnvironment(settings, ...variables) ?? services[`${service}.endpoint_url`] ?? values.endpoint_url;
  const endpoint =
    settings.endpoints?.map((endpoints) => endpoints[service]).find(Boolean) ??
    (isOn("ignore_configured_endpoint_urls") ? undefined : ambient);
  if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint)))
    throw new Refusal(`The ${id} endpoint is not an http or https URL. Correct aws:endpoints or AWS_ENDPOINT_URL.`);
  // IAM is global, so a region only picks the partition.
  const region =
    settings.region || fromEnvironment(settings, "AWS_REGION", "AWS_DEFAULT_REGION") || values.region || "us-east-1";
  return {
    region: (service === "sts" && settings.stsRegion) || region,
    endpoint,
    useFipsEndpoint: !endpoint && (settings.useFipsEndpoint ?? isOn("use_fips_endpoint")),
    useDualstackEndpoint: !endpoint && (settings.useDualstackEndpoint ?? isOn("use_dualstack_endpoint")),
  };
}
