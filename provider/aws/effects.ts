// Which actions some documents allow and deny beyond others. Where that is in doubt, the answer is the larger one.
import { statementsOf, type Reach, type Reading } from "../plan/statements";

/** Lower-case action patterns. */
export interface Effects {
  readonly allows: readonly string[];
  readonly denies: readonly string[];
}

export const EVERY_ACTION: readonly string[] = ["*"];

// Ordering compares every policy with every other, and one can hold thousands of actions.
const readings = new Map<string, Reading[]>();
const matchers = new WeakMap<readonly string[], (item: string) => boolean>();
const widenings = new WeakMap<readonly string[], readonly string[]>();

export function effectsOf(documents: readonly string[], others: readonly string[] = []): Effects {
  const known = others.flatMap(read);
  const statements = documents.flatMap(read);
  const beyond = (statement: Reading): readonly string[] => actionsBeyond(statement, known);
  return {
    allows: statements.filter(({ deny, reach }) => !deny || !reach).flatMap(beyond),
    denies: statements.filter(({ deny }) => deny).flatMap(beyond),
  };
}

/** Whether some action could match a pattern of each list. */
export function overlap(these: readonly string[], those: readonly string[]): boolean {
  const [one, other] = [widened(these), widened(those)];
  return one.some((pattern) => holds(other, pattern)) || other.some((pattern) => holds(one, pattern));
}

function read(document: string): Reading[] {
  return cached(readings, document, statementsOf);
}

/** Each pattern cut short at its first wildcard. */
function widened(patterns: readonly string[]): readonly string[] {
  return cached(widenings, patterns, () => patterns.map((pattern) => pattern.replace(/[*?].*/s, "*")));
}

function actionsBeyond({ key, reach }: Reading, others: readonly Reading[]): readonly string[] {
  if (!reach) return others.some((other) => other.key === key) ? [] : EVERY_ACTION;
  const alike = others.flatMap((other) => (other.reach && appliesWhenever(other.reach, reach) ? [other.reach] : []));
  return (reach.actions ?? EVERY_ACTION).filter((action) => {
    const sharing = alike.filter(({ actions }) => holds(actions, action));
    return !(reach.resources ?? ["*"]).every((resource) => sharing.some(({ resources }) => holds(resources, resource)));
  });
}

function appliesWhenever(wider: Reach, narrower: Reach): boolean {
  return wider.terms === narrower.terms && wider.conditions.every((test) => narrower.conditions.includes(test));
}

/** Only a final `*` is expanded. No list means exceptions, which equal terms have already matched. */
function holds(patterns: readonly string[] | undefined, item: string): boolean {
  return !patterns || cached(matchers, patterns, matcherOf)(item);
}

function matcherOf(patterns: readonly string[]): (item: string) => boolean {
  const exact = new Set(patterns);
  const stems = patterns.flatMap((pattern) => (pattern.endsWith("*") ? pattern.slice(0, -1) : []));
  return (item) => exact.has(item) || stems.some((stem) => item.startsWith(stem));
}

function cached<K, V>(
  cache: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: (key: K) => V,
): V {
  const value = cache.get(key) ?? make(key);
  cache.set(key, value);
  return value;
}
