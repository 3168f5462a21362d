// From live grants to the arguments that declare them.
import type { Address } from "../provider/cloud";
import { Refusal } from "../provider/errors";
import { parseName } from "../provider/gcp/names";
import { editPolicy, isAuditGrant } from "../provider/gcp/policy";
import { cloudOf } from "../provider/lifecycle/run";
import { secret } from "../provider/lifecycle/sealing";
import { phraseOf } from "../provider/plan/describe";
import { type Grant, type GrantOf, without } from "../provider/plan/grant";
import type { KeepRule } from "../provider/plan/keep";
import { inOrder } from "../provider/plan/rows";
import { resourceTypes } from "../provider/resource-types";

export type Arguments = Readonly<Record<string, unknown>>;

// Keys that do not survive the way from a program to its provider.
const RESERVED_KEYS = ["__proto__", ...Object.keys(secret(undefined) as object).slice(0, 1)];

/**
 * Arguments under which nothing in `live` changes. The clouds hold some grants that they would not accept today, and
 * that a declaration refuses: those go into `keep`.
 */
export function argumentsFor(address: Address, live: readonly Grant[]): Arguments {
  const grants = inOrder(live);
  const fits = (some: readonly Grant[]): boolean => declaresExactly(address, ownedArguments(address, some), some);
  const odd = fits(grants) ? [] : grants.filter((grant) => !fits([...prerequisitesOf(grant), grant]));
  // `keep` cannot name an audit log, so the audit configs are left alone as a whole.
  const skipsAudit = odd.some(isAuditGrant);
  const declared = without(grants, odd).filter((grant) => !(skipsAudit && isAuditGrant(grant)));
  const keep = odd.filter((grant) => !isAuditGrant(grant)).map(keepRuleFor);
  const args = Object.entries(ownedArguments(address, declared)).filter(
    ([name]) => !(skipsAudit && name === "auditConfigs"),
  );
  return { ...Object.fromEntries(args), ...(keep.length > 0 && { keep }) };
}

/** Owns everything that the target can hold, and declares `grants`. */
export function ownedArguments({ type, name }: Address, grants: readonly Grant[]): Arguments {
  const { cloud, target, declares } = resourceTypes[type];
  if (cloud === "gcp") {
    const { bindings = [], auditConfigs } = editPolicy({}, { add: grants, remove: [] });
    const hasAudit = auditConfigs !== undefined || parseName(name).kind.takesAuditConfigs;
    return { resource: name, bindings, ...(hasAudit && { auditConfigs: auditConfigs ?? [] }) };
  }
  const ofKind = <K extends Grant["kind"]>(kind: K) =>
    grants.filter((grant): grant is GrantOf<K> => grant.kind === kind);
  const every: Arguments = {
    managedPolicyArns: ofKind("managedPolicy").map(({ arn }) => arn),
    inlinePolicies: Object.fromEntries(ofKind("inlinePolicy").map((grant) => [grant.name, documentOf(grant)])),
    permissionsBoundary: ofKind("boundary")[0]?.arn ?? false,
    groups: ofKind("group").map((grant) => grant.name),
    members: ofKind("member").map((grant) => grant.name),
  };
  return { [target]: name, ...Object.fromEntries(declares.map((argument) => [argument, every[argument]])) };
}

/** An object reads better, but only text keeps every digit of a long number. */
function documentOf(grant: GrantOf<"inlinePolicy">): unknown {
  const address = { type: "aws:RolePolicy", name: "any" } as const;
  try {
    const document: unknown = JSON.parse(grant.document);
    return declaresExactly(address, { role: address.name, name: grant.name, document }, [grant])
      ? document
      : grant.document;
  } catch {
    return grant.document;
  }
}

function declaresExactly({ type }: Address, args: Arguments, grants: readonly Grant[]): boolean {
  if (holdsReservedKey(args)) return false;
  try {
    const declared = cloudOf(type).declare(type, args).grants;
    return without(declared, grants).length === 0 && without(grants, declared).length === 0;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

function holdsReservedKey(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([key, item]) => RESERVED_KEYS.includes(key) || holdsReservedKey(item));
}

/** An exemption is declared inside its log type. */
function prerequisitesOf(grant: Grant): Grant[] {
  return grant.kind === "auditLog" ? [{ kind: grant.kind, service: grant.service, logType: grant.logType }] : [];
}

function keepRuleFor(grant: Grant): KeepRule {
  switch (grant.kind) {
    case "role": {
      const title = grant.condition?.title;
      return {
        role: patternFor(grant.role),
        member: patternFor(grant.member),
        ...(title && { conditionTitle: patternFor(title) }),
      };
    }
    case "managedPolicy":
      return { managedPolicyArn: grant.arn };
    case "inlinePolicy":
    case "group":
    case "member":
      return { [grant.kind]: grant.name };
    default:
      throw new Refusal(`${phraseOf(grant)} can be neither declared nor kept.`);
  }
}

/** A pattern is trimmed, so it cannot spell out spaces at its ends. */
function patternFor(text: string): string {
  return text.replace(/^\s+|\s+$/g, "*");
}
