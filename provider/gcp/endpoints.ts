// Chooses the URL of a call.
import type { Call } from "./dialects";
import { DEFAULT_UNIVERSE, type GoogleSettings } from "./settings";

/** The stock provider's names for a service, in lower case and best first, where they are not just the service's. */
const PRODUCTS: Readonly<Record<string, readonly string[]>> = {
  aiplatform: ["vertexai", "colab"],
  analyticshub: ["bigqueryanalyticshub"],
  biglake: ["biglakeiceberg"],
  bigquerydatapolicy: ["bigquerydatapolicyv2"],
  bigtableadmin: ["bigtable"],
  cloudbilling: ["corebilling", "billing"],
  cloudbuild: ["cloudbuildv2"],
  cloudfunctions: ["cloudfunctions2"],
  cloudkms: ["kms"],
  cloudresourcemanager: ["resourcemanager", "resourcemanagerv3", "resourcemanager3"],
  connectors: ["integrationconnectors"],
  datamigration: ["databasemigrationservice"],
  domains: ["clouddomains"],
  gkehub: ["gkehub2"],
  iam: ["iambeta", "iamworkforcepool"],
  identitytoolkit: ["identityplatform"],
  managedidentities: ["activedirectory"],
  metastore: ["dataprocmetastore"],
  ml: ["mlengine"],
  networkconnectivity: ["networkconnectivityv1"],
  networkmanagement: ["networkmanagementv1"],
  notebooks: ["workbench"],
  run: ["cloudrunv2", "cloudrun"],
};

export function urlOf(settings: GoogleSettings, call: Pick<Call, "service" | "location" | "prefix" | "path">): string {
  const { service, location, prefix, path } = call;
  const custom = productsOf(call).flatMap((product) => settings.customEndpoints.get(product) ?? [])[0];
  if (custom && !settings.redirect) {
    // A custom endpoint ends in the version that the stock provider speaks, which may not be ours.
    const base = custom.replace(/\{\{(location|region)\}\}/g, location ?? "global").replace(/\/*$/, "/");
    return base.replace(/(?<=[^/]\/)(v\d\w*|beta|alpha)\/$/, /v\d+\/$/.exec(prefix)?.[0] ?? "") + path;
  }
  const regional = service === "secretmanager" ? `${service}.${location}.rep` : `${location}-${service}`;
  return redirected(settings, `https://${location ? regional : service}.${settings.universe}/${prefix}${path}`);
}

/** Applies `EXACT_IAM_GCP_ENDPOINT` to a Google URL. Others, such as a federation's token source, are not ours to move. */
export function redirected({ redirect, universe }: GoogleSettings, url: string): string {
  if (!redirect) return url;
  const { hostname, pathname, search } = new URL(url);
  const isGoogle = [universe, DEFAULT_UNIVERSE, "google.com"].some((domain) => hostname.endsWith(`.${domain}`));
  return isGoogle ? `${redirect}/${hostname}${pathname}${search}` : url;
}

function productsOf({ service, location, path }: Pick<Call, "service" | "location" | "path">): string[] {
  if (service === "secretmanager" && location) return ["secretmanagerregional"];
  const special: readonly [boolean, string][] = [
    [service === "cloudresourcemanager" && path.startsWith("folders/"), "resourcemanagerv3"],
    [service === "cloudresourcemanager" && path.startsWith("tag"), "tags"],
    [service === "iam" && path.includes("/workforcePools/"), "iamworkforcepool"],
  ];
  return [
    ...special.flatMap(([applies, product]) => (applies ? [product] : [])),
    ...(PRODUCTS[service] ?? []),
    service,
  ];
}
