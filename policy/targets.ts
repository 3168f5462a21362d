// Whether a pattern's `target` names a resource's target.
import { Refusal } from "../provider/errors";
import { labelOf, parseName } from "../provider/gcp/names";
import { matches } from "../provider/plan/keep";
import { SECRET } from "../provider/plan/mask";
import type { Likeness, StockTarget } from "../provider/stock";
import { isHidden } from "../provider/stock/effect";
import type { Ours } from "./resource";

const ACCOUNT = / in account \S+$/;

export function oursIsOn({ target }: Ours): (pattern: string) => Likeness {
  return (pattern) => {
    const named = ACCOUNT.test(pattern) ? target : target.replace(ACCOUNT, "");
    if (matches(canonical(pattern), canonical(named))) return "yes";
    return isHidden(named) ? "maybe" : "no";
  };
}

export function stockIsOn(target: StockTarget): (pattern: string) => Likeness {
  return (pattern) => {
    if (pattern.includes("*")) return "maybe";
    const lacksAccount = /^(role|user|group) \S+$/.test(pattern);
    return target.is(lacksAccount ? `${pattern} in account ${SECRET}` : pattern);
  };
}

/** A Google resource has several spellings. What is not one is compared as it is. */
function canonical(name: string): string {
  try {
    return labelOf(parseName(name)).toLowerCase();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return name.toLowerCase();
  }
}
