// What the IAM resources of `@pulumi/aws` and `@pulumi/gcp` do to access. Pure: it imports neither package.
import { awsAccess } from "./aws";
import { type Fields, isAbsent, type StockAccess } from "./effect";
import { gcpAccess } from "./gcp";

export type { Likeness, StockAccess, StockEffect, StockTarget } from "./effect";

/**
 * Undefined for a resource that does nothing to the access that this package manages. `outputs` only fill in what a
 * provider chose, such as a generated name or the default project. Any value may be unknown or a masked secret.
 */
export function stockAccessOf(type: string, inputs: Fields, outputs: Fields = {}): StockAccess | undefined {
  const [, cloud, module = "", name = ""] = /^(aws|gcp):([^/:]+)[^:]*:(\w+)$/.exec(type) ?? [];
  const fields = Object.fromEntries([
    ...Object.entries(outputs).filter(([, value]) => typeof value === "string"),
    ...Object.entries(inputs).filter(([, value]) => !isAbsent(value)),
  ]);
  if (cloud === "gcp") return gcpAccess(module.toLowerCase(), name, fields, inputs);
  return cloud === "aws" && module === "iam" ? awsAccess(name, fields, inputs) : undefined;
}
