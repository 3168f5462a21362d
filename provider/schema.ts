import { z } from "zod";
import { Refusal } from "./errors";
import { isUnknown, type Unknown } from "./unknown";

/** Lets a value be unknown. Unlike a union, it keeps the inner schema's own messages and paths. */
export function orUnknown<T>(schema: z.ZodType<T>): z.ZodType<T | Unknown> {
  return z.unknown().transform((value, context): T | Unknown => {
    if (isUnknown(value)) return value;
    const result = schema.safeParse(value, { error: missingValue });
    if (result.success) return result.data;
    for (const { message, path } of result.error.issues)
      context.issues.push({ code: "custom", input: value, message, path });
    return z.NEVER;
  });
}

/** Throws a `Refusal` that lists every problem with its path. */
export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value, { error: missingValue });
  if (result.success) return result.data;
  throw new Refusal(
    ...result.error.issues.map(({ path, message }) =>
      path.length ? `${z.core.toDotPath(path)}: ${message}` : message,
    ),
  );
}

function missingValue(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.code === "invalid_type" && issue.input === undefined ? "is required" : undefined;
}
