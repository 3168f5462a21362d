import { createHash } from "node:crypto";
import type { Binding, Condition } from "./types";

export function conditionKey(condition: Condition | undefined): string {
  return condition ? JSON.stringify([condition.title ?? "", condition.description ?? "", condition.expression]) : "";
}

/** Lower-cases the address of a member that is named by one. Other members are case-sensitive. */
export function foldCase(member: string): string {
  const [, type, address] = /^((?:deleted:)?(?:user|group|serviceAccount|domain):)([^[]+)$/.exec(member) ?? [];
  return type && address ? type + address.toLowerCase() : member;
}

/** Bindings as Google stores them: merged, without repeats or empty ones, and sorted. */
export function storedForm(bindings: readonly Binding[], spell = (member: string): string => member): Binding[] {
  const merged = new Map<string, { first: Binding; members: Map<string, string> }>();
  for (const binding of bindings) {
    const key = `${binding.role} ${conditionKey(binding.condition)}`;
    const entry = merged.get(key) ?? { first: binding, members: new Map<string, string>() };
    for (const member of binding.members) {
      if (!entry.members.has(foldCase(member))) entry.members.set(foldCase(member), spell(member));
    }
    if (entry.members.size > 0) merged.set(key, entry);
  }
  return [...merged]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, { first, members }]) => {
      const { condition, ...rest } = first;
      return { ...rest, members: [...members.values()].sort(), ...(condition && { condition: { ...condition } }) };
    });
}

export function hasConditions(bindings: readonly Binding[]): boolean {
  return bindings.some((binding) => binding.condition);
}

/** A binding as a reader sees it who did not ask for version 3. */
export function withoutCondition({ condition, ...binding }: Binding): Binding {
  if (!condition) return binding;
  const digest = createHash("sha256").update(conditionKey(condition)).digest("hex").slice(0, 20);
  return { ...binding, role: `${binding.role}_withcond_${digest}` };
}
