// The grammar of an identity policy. No message quotes a value, since a document may be secret.
import { z } from "zod";

const ORDERINGS = "Equals|NotEquals|LessThan|LessThanEquals|GreaterThan|GreaterThanEquals";
const COMPARISONS = [
  "String(Not)?(Equals|EqualsIgnoreCase|Like)",
  `(Numeric|Date)(${ORDERINGS})`,
  "Arn(Not)?(Equals|Like)",
  "Bool|BinaryEquals|(Not)?IpAddress",
].join("|");
const OPERATOR = new RegExp(`^(ForAllValues:|ForAnyValue:)?((${COMPARISONS})(IfExists)?|Null)$`);

/** One value or a list of them. Unlike a union, it keeps the item's own message. */
function oneOrMore(item: z.ZodType, mayBeEmpty = false): z.ZodType {
  const list = z.array(item).min(mayBeEmpty ? 0 : 1, "must not be an empty list");
  return z.unknown().check((context) => {
    const { error } = (Array.isArray(context.value) ? list : item).safeParse(context.value);
    for (const { message, path } of error?.issues ?? [])
      context.issues.push({ code: "custom", input: context.value, message, path });
  });
}

function textLike(pattern: RegExp, message: string): z.ZodType {
  return z.string(message).regex(pattern, message);
}

function forbidden(message: string): z.ZodType {
  return z.never(message).optional();
}

const actions = oneOrMore(textLike(/^(\*|[\w-]+:[\w*?-]+)$/, 'must be "*" or service:action, such as s3:Get*'));
const resources = oneOrMore(
  // A wildcard may stand for the last segments.
  textLike(/^(\*$|arn:[^:]+:[^:]+:[^:]*:[^:]*:|arn:.*\*$)/s, 'must be "*" or an ARN'),
);
const conditionValues = oneOrMore(
  z.union([z.string(), z.number(), z.boolean()], "must be text, a number or a boolean"),
  true,
);
const conditionKeys = z
  .record(z.string(), conditionValues, "must be an object of condition keys and their values")
  .refine((keys) => Object.keys(keys).length > 0, "must hold a condition key")
  .refine(
    (keys) => new Set(Object.keys(keys).map((key) => key.toLowerCase())).size === Object.keys(keys).length,
    "holds condition keys that differ only in case; merge them",
  );
const condition = z.record(z.string().regex(OPERATOR), conditionKeys, {
  error: ({ code }) =>
    code === "invalid_key" ? "is not a condition operator, such as StringEquals" : "must be an object of operators",
});
const noPrincipal = forbidden("is not allowed in an identity policy; it belongs in a trust or resource policy");

const statement = z
  .strictObject({
    Sid: textLike(/^[A-Za-z0-9]*$/, "may hold only ASCII letters and digits").optional(),
    Effect: z.enum(["Allow", "Deny"], 'must be exactly "Allow" or "Deny"'),
    Action: actions.optional(),
    NotAction: actions.optional(),
    Resource: resources.optional(),
    NotResource: resources.optional(),
    Condition: condition.optional(),
    Principal: noPrincipal,
    NotPrincipal: noPrincipal,
  })
  .refine((given) => "Action" in given !== "NotAction" in given, "needs exactly one of Action and NotAction")
  .refine((given) => "Resource" in given !== "NotResource" in given, "needs exactly one of Resource and NotResource");

const sids = z.array(z.object({ Sid: z.string().optional() }));

export const policyGrammar = z
  .strictObject({
    Version: z.enum(["2012-10-17", "2008-10-17"], 'must be "2012-10-17" or "2008-10-17"').optional(),
    Id: forbidden("is not allowed in an identity policy; remove it"),
    Statement: z.unknown().nonoptional("is required").pipe(oneOrMore(statement)),
  })
  .check((context) => {
    const seen = new Set<string>();
    for (const [index, { Sid }] of (sids.safeParse(context.value.Statement).data ?? []).entries()) {
      if (Sid && seen.has(Sid)) {
        const message = "repeats an earlier statement's Sid";
        context.issues.push({ code: "custom", input: Sid, message, path: ["Statement", index, "Sid"] });
      }
      if (Sid) seen.add(Sid);
    }
  });
