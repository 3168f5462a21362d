// Turns a resource's arguments into grants.
import { z } from "zod";
import type { Declaration } from "../cloud";
import { Refusal } from "../errors";
import { distinct, type Area, type Grant } from "../plan/grant";
import { resourceTypes, type ResourceType } from "../resource-types";
import { orUnknown, parse } from "../schema";
import { isUnknown } from "../unknown";
import { hasVersion, inlineDocument } from "./document";
import { isName, kindOf, parseArn, principalKinds, type List, type PrincipalKind } from "./principals";

const MAX_ITEMS = 10_000;
const MAX_ARN_LENGTH = 2_048;
const POLICY_NAME_LENGTH = 128;
const NO_BOUNDARY = "\0none";

function checkedText(isValid: (text: string) => boolean, expected: string): z.ZodType<string> {
  const text = z.string().trim().max(MAX_ARN_LENGTH, { abort: true });
  return orUnknown(text.refine(isValid, { error: ({ input }) => `${JSON.stringify(input)} is not ${expected}` }));
}

function nameRule(length: number): string {
  return `1 to ${length} letters, digits or any of _+=,.@-`;
}

function nameOf(noun: string, length: number): z.ZodType<string> {
  return checkedText((text) => isName(text, length), `a ${noun} name (${nameRule(length)})`);
}

function targetOf(kind: PrincipalKind): z.ZodType<string> {
  const { nameLength } = principalKinds[kind];
  return checkedText(
    (text) => {
      const arn = parseArn(text);
      return isName(arn?.type === kind ? arn.name : text, nameLength);
    },
    `a ${kind}'s name (${nameRule(nameLength)}) or ARN (arn:aws:iam::123456789012:${kind}/name)`,
  );
}

function listOf(item: z.ZodType<string>): z.ZodType<string[] | string | null | undefined> {
  return orUnknown(z.array(z.unknown()).max(MAX_ITEMS).pipe(z.array(item))).nullish();
}

const policyName = nameOf("policy", POLICY_NAME_LENGTH);
const policyArn = checkedText(
  (text) => parseArn(text)?.type === "policy",
  "a managed policy's ARN, such as arn:aws:iam::aws:policy/ReadOnlyAccess",
);

const boundary = checkedText(
  (text) => text === NO_BOUNDARY || parseArn(text)?.type === "policy",
  "a managed policy's ARN, or false for no boundary",
);

// Entries are checked one by one, since a record would drop a policy named __proto__.
const inlinePolicies = z
  .custom<object>(
    (value) => typeof value === "object" && value !== null && !Array.isArray(value),
    "must be an object of policy documents by name; {} means none",
  )
  .refine((policies) => Object.keys(policies).length <= MAX_ITEMS, `must hold at most ${MAX_ITEMS} policies`)
  .transform((policies, context) => {
    const seen = new Set<string>();
    return Object.entries(policies).map(([key, given]: [string, unknown]) => {
      const [name, document] = [policyName.safeParse(key), inlineDocument.safeParse(given)];
      const issues: { message: string; path: PropertyKey[] }[] = [name, document].flatMap(
        ({ error }) => error?.issues ?? [],
      );
      const folded = key.trim().toLowerCase();
      if (seen.has(folded)) issues.push({ message: "differs from another name only in case; rename one", path: [] });
      seen.add(folded);
      for (const { message, path } of issues)
        context.issues.push({ code: "custom", input: given, message, path: [key, ...path] });
      return { name: name.data ?? key, document: document.data ?? "" };
    });
  });

const everyArgument = z.object({
  role: targetOf("role"),
  user: targetOf("user"),
  group: targetOf("group"),
  managedPolicyArns: listOf(policyArn),
  inlinePolicies: orUnknown(inlinePolicies).nullish(),
  permissionsBoundary: z.preprocess((value) => (value === false ? NO_BOUNDARY : value), boundary).nullish(),
  groups: listOf(nameOf("group", principalKinds.group.nameLength)),
  members: listOf(nameOf("user", principalKinds.user.nameLength)),
  name: policyName,
  document: inlineDocument,
});

type Arguments = Partial<z.output<typeof everyArgument>>;

/** What one argument says. */
interface Part {
  readonly area: Area;
  readonly grants: readonly Grant[];
  readonly pending: readonly Area[];
}

const schemas = new Map<ResourceType, z.ZodType<Arguments>>();

function schemaOf(type: ResourceType): z.ZodType<Arguments> {
  const { target, declares } = resourceTypes[type];
  const mask = Object.fromEntries([target, ...declares].map((name) => [name, true as const]));
  const schema = schemas.get(type) ?? everyArgument.pick(mask as Record<keyof Arguments, true>);
  schemas.set(type, schema);
  return schema;
}

export function declare(type: ResourceType, given: Readonly<Record<string, unknown>>): Declaration {
  const args = parse(schemaOf(type), given);
  const { name, document, permissionsBoundary } = args;
  const boundaries = permissionsBoundary === NO_BOUNDARY ? [] : permissionsBoundary && [permissionsBoundary];
  const parts = [
    listPart("managedPolicy", args.managedPolicyArns, (arn) => ({ kind: "managedPolicy", arn })),
    listPart("boundary", boundaries, (arn) => ({ kind: "boundary", arn })),
    listPart("group", args.groups, (name) => ({ kind: "group", name })),
    listPart("member", args.members, (name) => ({ kind: "member", name })),
    args.inlinePolicies ? inlinePart(["inlinePolicy"], args.inlinePolicies) : undefined,
    name && document ? singlePolicyPart(name, document) : undefined,
  ].filter((part) => part !== undefined);
  if (!parts.length) {
    const choices = resourceTypes[type].declares.join(", ");
    throw new Refusal(`This declaration owns nothing. Give at least one of ${choices}; an empty list means none.`);
  }

  const target = args[kindOf(type)];
  const grants = distinct(parts.flatMap((part) => part.grants));
  return {
    target: isUnknown(target) ? undefined : target,
    scope: isUnknown(name) ? undefined : parts.map(({ area }) => area),
    grants,
    pending: parts.flatMap((part) => part.pending),
    warnings: grants.flatMap((grant) =>
      grant.kind === "inlinePolicy" && !hasVersion(grant.document)
        ? [`Inline policy ${grant.name} has no Version, so IAM reads \${...} in it as plain text. Add "2012-10-17".`]
        : [],
    ),
  };
}

function listPart(
  list: List,
  given: readonly string[] | string | null | undefined,
  toGrant: (value: string) => Grant,
): Part | undefined {
  if (!given) return undefined;
  const values = [given].flat();
  const grants = values.filter((value) => !isUnknown(value)).map(toGrant);
  return { area: [list], grants, pending: values.some(isUnknown) ? [[list]] : [] };
}

function singlePolicyPart(name: string, document: string): Part {
  if (isUnknown(name)) return inlinePart(["inlinePolicy"], name);
  return inlinePart(["inlinePolicy", name.toLowerCase()], [{ name, document }]);
}

function inlinePart(area: Area, policies: readonly { name: string; document: string }[] | string): Part {
  if (typeof policies === "string") return { area, grants: [], pending: [area] };
  const known = policies.filter(({ document }) => !isUnknown(document));
  const unknown = policies.filter(({ document }) => isUnknown(document));
  return {
    area,
    grants: known.map((policy) => ({ kind: "inlinePolicy", ...policy })),
    pending: unknown.map(({ name }) => ["inlinePolicy", name.toLowerCase()]),
  };
}
