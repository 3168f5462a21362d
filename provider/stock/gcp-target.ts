// Each of some 180 kinds names its target by other arguments, so this compares words and needs no table of them.
import { Refusal } from "../errors";
import { parseName, type Resource } from "../gcp/names";
import { type Fields, isHidden, type Likeness, shown, type StockTarget, textOf } from "./effect";

/** The API behind a module, or behind those of its types that start so, where the names differ. */
const SERVICES: Readonly<Record<string, string>> = {
  "bigquery/connection": "bigqueryconnection",
  "bigquery/datapolicy": "bigquerydatapolicy",
  "dataproc/metastore": "metastore",
  "securitycenter/instance": "datafusion",
  "bigqueryanalyticshub/": "analyticshub",
  "bigtable/": "bigtableadmin",
  "billing/": "cloudbilling",
  "certificateauthority/": "privateca",
  "cloudrun/": "run",
  "colab/": "aiplatform",
  "endpoints/": "servicemanagement",
  "folder/": "cloudresourcemanager",
  "gemini/": "cloudaicompanion",
  "kms/": "cloudkms",
  "organizations/": "cloudresourcemanager",
  "projects/": "cloudresourcemanager",
  "serviceaccount/": "iam",
  "tags/": "cloudresourcemanager",
  "vertex/": "aiplatform",
  "workbench/": "notebooks",
};

/** What a type acts on, where its name does not end in that. */
const NOUNS: Readonly<Record<string, string>> = {
  "biglake/hivedatabase": "namespace",
  "bigquery/": "table",
  "billing/account": "billingaccount",
  "cloudrun/": "service",
  "colab/runtimetemplate": "notebookruntimetemplate",
  "healthcare/hl7store": "hl7v2store",
  "sourcerepo/repository": "repo",
};

const NOT_NAMES = /^(__.*|id|etag|role|members?|condition|policyData|auditLogConfigs)$/;
// The provider fills these in, so a program may leave them out.
const DEFAULTED = new Set(["projects", "locations", "regions", "zones"]);

export function gcpTarget(module: string, type: string, fields: Fields): StockTarget {
  const key = `${module.replace(/v2$/, "")}/${type}`;
  const service = Object.entries(SERVICES).find(([start]) => key.startsWith(start))?.[1] ?? key.split("/")[0];
  const noun = singular(NOUNS[key] ?? (type || module));
  const names = Object.entries(fields)
    .filter(([name, value]) => !NOT_NAMES.test(name) && value && !(name === "service" && "auditLogConfigs" in fields))
    .map(([name, value]) => [name, textOf(value)] as const);
  const values = [...new Set(names.map(([, value]) => value))];
  return {
    label: shown([noun, ...values.filter((value) => !values.some((other) => other.includes(`${value}/`)))].join(" ")),
    is(ours) {
      const resource = resourceAt(ours);
      if (!resource) return isHidden(ours) && !/^(role|user|group) /.test(ours) ? "maybe" : "no";
      if (resource.kind.service !== service) return "no";
      // Identity-Aware Proxy's names share only their ends with its arguments.
      if (service === "iap") return compare(resource, names) === "no" && !namesOnlyProject(names) ? "no" : "maybe";
      return noun.endsWith(singular(resource.kind.collection.toLowerCase())) ? compare(resource, names) : "no";
    },
  };
}

type Names = readonly (readonly [argument: string, value: string])[];

function compare({ kind, path }: Resource, names: Names): Likeness {
  const pattern = kind.pattern.split("/");
  const segments = path.toLowerCase().split("/").filter(Boolean);
  const likenesses = segments.flatMap((segment, index): Likeness[] => {
    const isFixed = pattern[index]?.startsWith("*") === false;
    const isImplied = kind.collection === "serviceAccounts" && index === 1;
    const isLeaf = index === segments.length - 1;
    if (isFixed || isImplied || (kind.service === "iap" && index > 1 && !isLeaf)) return [];
    const collection = pattern[index - 1] ?? "";
    const isDefaulted = DEFAULTED.has(collection) && (!isLeaf || collection === "projects");
    const candidates = isDefaulted ? placesIn(names, collection) : wordsIn(names, isLeaf);
    if (candidates.includes(segment)) return ["yes"];
    // A project and a service account each have a number as well as a name.
    const hasNumber = collection === "projects" || collection === "serviceAccounts";
    const mayBeAlias = (word: string): boolean => hasNumber && /^\d+$/.test(word) !== /^\d+$/.test(segment);
    return !candidates.length || candidates.some((word) => isHidden(word) || mayBeAlias(word)) ? ["maybe"] : ["no"];
  });
  return (["no", "maybe"] as const).find((likeness) => likenesses.includes(likeness)) ?? "yes";
}

/** A project or location that is part of a full name wins over the provider's default. */
function placesIn(names: Names, collection: string): string[] {
  const inName = new RegExp(`(?:^|/)${collection}/([^/]+)`);
  const spelt = names.flatMap(([, value]) => inName.exec(value.toLowerCase())?.[1] ?? []);
  if (spelt.length) return spelt;
  const argument = collection === "projects" ? /^project$/ : /^(location|region|zone)$/;
  const given = names.filter(([name]) => argument.test(name)).map(([, value]) => value.toLowerCase());
  // The short form: `project/location/ring`.
  const short = names.map(([, value]) => value.toLowerCase().split("/")).find((parts) => parts.length > 2);
  return given.length || !short ? given : short.slice(0, 2);
}

function wordsIn(names: Names, onlyLast: boolean): string[] {
  return names
    .filter(([name]) => !/^(project|location|region|zone)$/.test(name))
    .flatMap(([, value]) => {
      const words = value.toLowerCase().split("/").filter(Boolean);
      return onlyLast ? words.slice(-1) : words;
    });
}

function namesOnlyProject(names: Names): boolean {
  return wordsIn(names, true).length === 0;
}

function resourceAt(label: string): Resource | undefined {
  try {
    return parseName(label);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

function singular(noun: string): string {
  return noun.replace(/ies$/, "y").replace(/s$/, "");
}
