// A resource as the rules see it: plain data, whether it is ours or a stock one.
import type { ResourceValidationArgs } from "@pulumi/policy";
import { parseArn } from "../provider/aws/principals";
import type { Declaration } from "../provider/cloud";
import { Refusal } from "../provider/errors";
import { type Options, parseArguments } from "../provider/lifecycle/arguments";
import type { Properties } from "../provider/lifecycle/state";
import { SECRET } from "../provider/plan/mask";
import { argumentsOf, type ResourceType, resourceTypes, typeOfToken } from "../provider/resource-types";
import { type StockAccess, stockAccessOf } from "../provider/stock";
import { isHidden } from "../provider/stock/effect";
import { UNKNOWN } from "../provider/unknown";

/** The arguments and the declaration hold secrets as plain text, so no message may quote them. */
export interface Ours {
  readonly kind: "ours";
  readonly urn: string;
  readonly type: ResourceType;
  readonly inputs: Properties;
  /** As a plan names it, but with no secret hidden. */
  readonly target: string;
  readonly declaration: Declaration;
  readonly options: Options;
}

export interface Stock {
  readonly kind: "stock";
  readonly urn: string;
  readonly type: string;
  readonly inputs: Properties;
  readonly access: StockAccess;
  /** The AWS accounts that its provider can act in, where its settings say. */
  readonly accounts: readonly string[];
}

export type Resource = Ours | Stock;

/** Undefined for a resource that changes no access. */
export function resourceOf({ type, urn, props, opts, provider }: ResourceValidationArgs): Resource | undefined {
  const ourType = typeOfToken(type);
  if (ourType) return oursOf(ourType, urn, plain(props));
  if (!stockAccessOf(type, {})) return undefined;

  const settings = plain(provider?.props ?? {});
  // An ignored boundary is written only on creation, which is how `AwsRole` hands it to its access resource.
  const ignored = opts.ignoreChanges.includes("permissionsBoundary") && { permissionsBoundary: undefined };
  const inputs = { ...plain(props), ...ignored };
  const access = stockAccessOf(type, inputs, { project: settings.project });
  return access && { kind: "stock", urn, type, inputs, access, accounts: accountsOf(settings) };
}

function oursOf(type: ResourceType, urn: string, inputs: Properties): Ours | undefined {
  const args = Object.fromEntries(Object.entries(inputs).filter(([name]) => argumentsOf(type).includes(name)));
  // A resource with no plan has been refused already, and writes nothing.
  if (!("target" in inputs)) return undefined;
  try {
    const { declaration, options } = parseArguments(type, args);
    return { kind: "ours", urn, type, inputs, declaration, options, target: targetOf(type, inputs, declaration) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // Its problems could quote a secret.
    // eslint-disable-next-line preserve-caught-error
    throw new Error(
      "This pack cannot read the resource's arguments. Give it the program's version of pulumi-exact-iam.",
    );
  }
}

function targetOf(type: ResourceType, inputs: Properties, { target: written }: Declaration): string {
  const shown = String(inputs.target);
  if (!isHidden(shown) || written === undefined) return shown;
  const { cloud, target: kind } = resourceTypes[type];
  if (cloud === "gcp") return written;
  const arn = parseArn(written);
  return `${kind} ${arn?.name ?? written} in account ${arn?.account ?? accountIn(shown) ?? SECRET}`;
}

export function accountIn(target: string): string | undefined {
  return / in account (\d+)$/.exec(target)?.[1];
}

function accountsOf({ allowedAccountIds, assumeRoles, assumeRole, assumeRoleWithWebIdentity }: Properties): string[] {
  const allowed = JSON.stringify(allowedAccountIds ?? "").match(/\d{12}/g);
  const chain = JSON.stringify([assumeRoleWithWebIdentity, assumeRole, assumeRoles]).match(/\d{12}(?=:role\/)/g);
  return allowed ?? chain?.slice(-1) ?? [];
}

/** The SDK throws where an unknown value is read, which would leave the known ones beside it unjudged. */
function plain(props: object): Properties {
  const read = (key: string): unknown => {
    try {
      return Reflect.get(props, key);
    } catch {
      return UNKNOWN;
    }
  };
  const entries = Object.keys(props).map((key) => {
    const value = read(key);
    if (typeof value !== "object" || value === null) return [key, value] as const;
    return [key, Array.isArray(value) ? Object.values(plain(value)) : plain(value)] as const;
  });
  return Object.fromEntries(entries);
}
