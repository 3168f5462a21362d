// The stock SDKs are optional peers and slow to load, so only the module in use is loaded, and only then.
import { createRequire } from "node:module";
import type * as pulumi from "@pulumi/pulumi";
import { mistake } from "../provider/program/mistake";

// Doc comments survive in the declarations, so a program that has one cloud's SDK compiles without the other's.
/* eslint-disable @typescript-eslint/ban-ts-comment */
/** @ts-ignore */
export type { Group, GroupArgs, Role, RoleArgs } from "@pulumi/aws/iam";
/** @ts-ignore */
export type { Account, AccountArgs } from "@pulumi/gcp/serviceaccount";

const load = createRequire(__filename);

/** A class of a stock SDK. The caller names its type, which keeps the SDK out of this function's declaration. */
export function stockClass<Args, Resource>(
  cloud: "aws" | "gcp",
  module: string,
  name: string,
): new (name: string, args: Args, opts: pulumi.CustomResourceOptions) => Resource {
  const path = `@pulumi/${cloud}/${module}`;
  try {
    load.resolve(path);
  } catch {
    throw mistake(`This component needs @pulumi/${cloud}. Install it in the Pulumi project.`);
  }
  return Reflect.get(load(path) as object, name) as ReturnType<typeof stockClass<Args, Resource>>;
}
