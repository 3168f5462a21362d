// Which actions some documents allow and deny beyond others. Where that is in doubt, the answer is the larger one.
import { statementsOf, type Reach, type Reading } from "../plan/statements";

/** Lower-case action patterns. */
export interface Effects {
  readonly allows: readonly string[];
  readonly denies: readonly string[];
}

export const EVERY_ACTION: readonly string[] = ["*"];

export function effectsOf(documents: readonly string[], others: readonly string[] = []): Effects {
  const known = others.flatMap(statementsOf);
  const statements = documents.flatMap(statementsOf);
  const beyond = (statement: Reading): readonly string[] => actionsBeyond(statement, known);
  return {
    allows: statements.filter(({ deny, reach }) => !deny || !reach).flatMap(beyond),
    denies: statements.filter(({ deny }) => deny).flatMap(beyond),
  };
}

/** Whether some action could match a pattern of each list. */
export function overlap(these: readonly string[], those: readonly string[]): boolean {
  const widened = (pattern: string): string => pattern.replace(/[*?].*/s, "*");
  const others = those.map(widened);
  return these.map(widened).some((one) => others.some((other) => includes(one, other) || includes(other, one)));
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

/** No list means exceptions, which equal terms have already matched. */
function holds(patterns: readonly string[] | undefined, item: string): boolean {
  return patterns?.some((pattern) => includes(pattern, item)) ?? true;
}

/** Only a final `*` is expanded. */
function includes(pattern: string, item: string): boolean {
  return pattern === item || (pattern.endsWith("*") && item.startsWith(pattern.slice(0, -1)));
}
