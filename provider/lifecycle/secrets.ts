// Works out what a resource must hide, from the paths that the program marked and from what was secret before.
import type { Context, Path } from "../context";
import { type Grant, without } from "../plan/grant";
import { NO_SECRETS, type Secrets } from "../plan/mask";
import { resourceTypes } from "../resource-types";
import { isUnknown } from "../unknown";
import type { Properties } from "./state";

// Bounds what a stack that rotates a secret on every run carries along.
const MOST_CARRIED_OVER = 10_000;

export function secretsOf(context: Context, args: Properties, before: Secrets = NO_SECRETS): Secrets {
  const [values, documents, fragments, open] = [
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
  ];
  const secretPaths = new Set(context.secretPaths.map((path) => JSON.stringify(path)));
  const isSecret = (path: Path): boolean =>
    secretPaths.size > 0 && path.some((_, end) => secretPaths.has(JSON.stringify(path.slice(0, end + 1))));

  for (const [path, text] of textsIn(args)) {
    const [argument, key] = path;
    const policyName = argument === "inlinePolicies" ? key : argument === "document" ? String(args.name) : undefined;
    if (policyName !== undefined)
      (isSecret(path.slice(0, 1)) && argument === "inlinePolicies" ? values : open).add(folded(policyName));
    if (!isSecret(path)) {
      open.add(folded(text));
    } else if (policyName !== undefined) {
      documents.add(folded(policyName));
      for (const literal of text.match(/(?<=")[^"\s:,[\]{}][^"]{5,}(?="(?!\s*:))/g) ?? [text])
        fragments.add(folded(literal));
    } else {
      values.add(folded(text));
      // A cloud also says an address without its type, and a name without its path.
      const [tail = ""] = /[^:/]*$/.exec(text.trim()) ?? [];
      const isTarget = argument === resourceTypes[context.type].target;
      (isTarget || tail.includes("@") ? values : fragments).add(folded(tail));
    }
  }
  // A former secret may still be live, or come back. It stays hidden until the program spells it out.
  const carried = before.values
    .filter((value) => context.ignoresChanges || !open.has(value))
    .slice(0, MOST_CARRIED_OVER);
  return {
    values: [...new Set([...values, ...carried])].filter(Boolean),
    documents: [...new Set([...documents, ...before.documents])],
    fragments: [...fragments].filter((fragment) => fragment.length > 3),
  };
}

/** Forgets a once-secret document when a plain one is declared under its name, and is live. */
export function withoutSupersededDocuments(
  context: Context,
  args: Properties,
  secrets: Secrets,
  declared: readonly Grant[],
  live: readonly Grant[],
): Secrets {
  if (secrets.documents.length === 0 || context.ignoresChanges) return secrets;
  const stillSecret = secretsOf(context, args).documents;
  const superseded = without(declared, without(declared, live)).flatMap((grant) =>
    grant.kind === "inlinePolicy" ? folded(grant.name) : [],
  );
  return {
    ...secrets,
    documents: secrets.documents.filter((name) => stillSecret.includes(name) || !superseded.includes(name)),
  };
}

/** Every known text in a value, with its path. */
export function* textsIn(value: unknown, path: Path = []): Generator<[Path, string]> {
  if (typeof value === "string" && !isUnknown(value)) yield [path, value];
  if (typeof value !== "object" || value === null) return;
  for (const [key, child] of Object.entries(value)) yield* textsIn(child, [...path, key]);
}

function folded(text: string): string {
  return text.trim().toLowerCase();
}
