import { KIND_TABLE } from "./kind-table";

/** How a kind's policy is read and written. */
export type Dialect = "get-query" | "post-body" | "post-query" | "compute" | "storage" | "storage-object" | "dataset";

/** A kind of Google resource that has a policy. */
export interface Kind {
  /** The first label of its API's host. */
  readonly service: string;
  /** What comes between the host and the resource in a URL: `compute/v1/`. */
  readonly prefix: string;
  /** Its relative name, in which `*` is one segment and a final `**` is one or more. */
  readonly pattern: string;
  readonly segments: readonly string[];
  /** The last fixed segment of the pattern: `topics`. */
  readonly collection: string;
  readonly dialect: Dialect;
  readonly takesUpdateMask: boolean;
  readonly takesAuditConfigs: boolean;
}

export const KINDS: readonly Kind[] = KIND_TABLE.trim()
  .split("\n")
  .map((line) => {
    const [service = "", prefix = "", pattern = "", dialect, flags = ""] = line.split(" ");
    const segments = pattern.split("/");
    return {
      service,
      prefix,
      pattern,
      segments,
      collection: segments.findLast((segment) => !segment.startsWith("*")) ?? "",
      dialect: dialect as Dialect,
      takesUpdateMask: flags.includes("M"),
      takesAuditConfigs: flags.includes("A"),
    };
  });

export type Container = "projects" | "folders" | "organizations" | "billingAccounts";

/** Which container a kind is, if it is one. */
export function containerOf({ pattern }: Kind): Container | undefined {
  return /^(projects|folders|organizations|billingAccounts)\/\*$/.exec(pattern)?.[1] as Container | undefined;
}

export function isBucket(kind: Kind): boolean {
  return kind.service === "storage" && kind.collection === "buckets";
}

const PERMISSION_PREFIXES: Readonly<Record<string, string>> = {
  bigtableadmin: "bigtable",
  cloudbilling: "billing",
  cloudresourcemanager: "resourcemanager",
  sourcerepo: "source",
};

/** How a service is spelt in the names of its roles and permissions. */
export function iamNameOf({ service }: Kind): string {
  return PERMISSION_PREFIXES[service] ?? service;
}

/** The permission to read or set a kind's policy, by Google's naming convention. */
export function permissionTo(verb: "get" | "set", kind: Kind): string {
  if (kind.dialect === "dataset") return `bigquery.datasets.${verb === "get" ? "get" : "update"}`;
  const collection = { cloudbilling: "accounts", iap: "web" }[kind.service] ?? kind.collection;
  return `${iamNameOf(kind)}.${collection}.${verb}IamPolicy`;
}
