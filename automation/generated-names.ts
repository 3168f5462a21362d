// Pulumi names a new resource `<its name>-<seven random digits>`, and draws them afresh for each preview.
import type { Fate } from "./steps";

const SUFFIX = /^[-_]?[0-9a-f]{7,8}$/;

/** The names made up in this preview that occur in `text`. */
export function generatedNamesIn(fates: readonly Fate[], text: string): string[] {
  const names = fates
    .filter(({ operation }) => operation === "create" || operation === "replace")
    .flatMap(({ urn, new: state }) => {
      const stem = urn.split("::").slice(3).join("::").toLowerCase();
      return Object.values(state?.inputs ?? {}).filter(
        (value): value is string =>
          typeof value === "string" && value.toLowerCase().startsWith(stem) && SUFFIX.test(value.slice(stem.length)),
      );
    });
  return [...new Set(names)].filter((name) => text.includes(name)).sort();
}

/** Gives text that reads the same in every preview. */
export function withoutRandomDigits(names: readonly string[]): (text: string) => string {
  return (text) => names.reduce((result, name) => result.replaceAll(name, `${name.slice(0, -7)}*`), text);
}
