import { type Grant, slotOf } from "./grant";
import type { Mask } from "./mask";

/** A resource that was checked in this run. */
export interface Owner {
  readonly urn: string;
  readonly mask: Mask;
  /** Whether it would remove the grant, were it live, leaving the cloud's own defaults aside. */
  rejects(grant: Grant): boolean;
  /** Those of the grants that it leaves because they are the cloud's own. */
  spares(grants: readonly Grant[]): Promise<readonly Grant[]>;
}

export interface Clash {
  readonly declarer: Owner;
  readonly remover: Owner;
  readonly grants: readonly Grant[];
}

interface Page {
  readonly owners: Owner[];
  readonly claims: { readonly declarer: Owner; readonly grants: readonly Grant[] }[];
  readonly declarers: Map<string, Set<string>>;
  readonly removals: Grant[];
}

/** Who declares and who owns what, by target, in one run. */
export class Ledger {
  private readonly pages = new Map<string, Page>();

  /** Records a declaration, and gives the earlier owners that would undo it. */
  claim(targetId: string, declarer: Owner, grants: readonly Grant[]): Clash[] {
    const { owners, claims, declarers } = this.page(targetId);
    claims.push({ declarer, grants });
    for (const slot of grants.map(slotOf))
      declarers.set(slot, (declarers.get(slot) ?? new Set<string>()).add(declarer.urn));
    return owners.flatMap((remover) => clash(declarer, remover, grants));
  }

  /** Records an owner, and gives the earlier declarations that it would undo. */
  own(targetId: string, remover: Owner): Clash[] {
    const { owners, claims } = this.page(targetId);
    owners.push(remover);
    return claims.flatMap(({ declarer, grants }) => clash(declarer, remover, grants));
  }

  /** A test for whether a resource, other than the one at `except`, declares a grant's slot. */
  declares(targetId: string, except?: string): (grant: Grant) => boolean {
    const { declarers } = this.page(targetId);
    return (grant) => [...(declarers.get(slotOf(grant)) ?? [])].some((urn) => urn !== except);
  }

  /** Records planned removals, and gives those planned before: two harmless ones can add up to a lock-out. */
  remove(targetId: string, grants: readonly Grant[]): Grant[] {
    const { removals } = this.page(targetId);
    const earlier = [...removals];
    for (const grant of grants) removals.push(grant);
    return earlier;
  }

  private page(targetId: string): Page {
    let page = this.pages.get(targetId);
    if (!page) this.pages.set(targetId, (page = { owners: [], claims: [], declarers: new Map(), removals: [] }));
    return page;
  }
}

function clash(declarer: Owner, remover: Owner, declared: readonly Grant[]): Clash[] {
  const grants = declarer === remover ? [] : declared.filter((grant) => remover.rejects(grant));
  return grants.length ? [{ declarer, remover, grants }] : [];
}
