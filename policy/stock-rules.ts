import { agentOf } from "../provider/gcp/agents";
import { among, type Grant, slotOf, within } from "../provider/plan/grant";
import { strayTo } from "../provider/plan/planner";
import { nameOfUrn } from "../provider/plan/text";
import type { StockEffect } from "../provider/stock";
import { isHidden } from "../provider/stock/effect";
import { holdsUnknown } from "../provider/unknown";
import { accountIn, type Ours, type Stock } from "./resource";
import type { Finding, Rule } from "./rule";

export const noStockAuthoritative: Rule = {
  name: "no-stock-authoritative",
  description: "A stock resource that owns a whole list removes grants that its first preview does not show.",
  judge(resource) {
    if (resource.kind !== "stock" || !resource.access.authoritative) return [];
    const what = resource.access.isTarget
      ? `Leave its lists of access out of ${resource.type}`
      : `Drop ${resource.type}`;
    return [{ text: `${what}, and declare the access with pulumi-exact-iam.` }];
  },
};

/** Each resource is compared with those before it, so the second of a pair is stopped before it writes. */
export function noStockRivals(): Rule {
  const [ours, stock] = [new Map<string, Ours>(), new Map<string, Stock>()];
  return {
    name: "no-stock-rivals",
    description: "A stock resource and an exact one may not undo each other.",
    judge(resource) {
      if (resource.kind === "ours") {
        ours.set(resource.urn, resource);
        return [...stock.values()].flatMap((other) => rivalry(resource, other));
      }
      stock.set(resource.urn, resource);
      return [...ours.values()].flatMap((other) => rivalry(other, resource));
    },
  };
}

function rivalry(ours: Ours, stock: Stock): Finding[] {
  const account = accountIn(ours.target);
  if (account && stock.accounts.length && !stock.accounts.includes(account)) return [];
  const [exact, other] = [nameOfUrn(ours.urn), nameOfUrn(stock.urn)];
  return stock.access.effects.flatMap((effect) => {
    const likeness = effect.target.is(ours.target);
    if (likeness === "no") return [];
    const ifSame = likeness === "maybe" ? "If they have the same target, " : "";
    const findings: Finding[] = [];
    const strays = straysOf(ours, effect);
    if (strays.length) {
      const isSure = strays.some((grant) => !mayStay(ours, grant));
      const text = `${ifSame}${exact} ${isSure ? "removes" : "may remove"} what ${other} grants. Declare the grant there, or add it to keep.`;
      findings.push({ text, isDoubt: likeness === "maybe" || !isSure });
    }
    if (ours.declaration.grants.some((grant) => effect.rejects(grant))) {
      const text = `${ifSame}${other} removes what ${exact} declares. Give the list one owner.`;
      findings.push({ text, isDoubt: likeness === "maybe" });
    }
    return findings;
  });
}

function straysOf({ declaration, options }: Ours, { adds }: StockEffect): Grant[] {
  const isDeclared = among(declaration.grants, slotOf);
  const isStray = strayTo({ scope: declaration.scope ?? [], declared: declaration.grants, keep: options.keep });
  return adds.filter((grant) =>
    grant.kind === "inlinePolicy" && isHidden(grant.document)
      ? !isDeclared(grant) && isStray({ ...grant, document: "{}" })
      : isStray(grant),
  );
}

function mayStay({ declaration, options, inputs }: Ours, grant: Grant): boolean {
  if (within(declaration.pending)(grant) || holdsUnknown(inputs.keep)) return true;
  // Only the cloud knows whether it is this target's own agent.
  return options.keepDefaults && grant.kind === "role" && agentOf(grant.member)?.isOwnRole(grant.role) === true;
}
