import type { Connection } from "../cloud";
import { type Area, type Grant, within, without } from "../plan/grant";
import { twoOwners } from "../plan/guards";
import type { Clash, Owner } from "../plan/ledger";
import type { Mask } from "../plan/mask";
import { strayTo } from "../plan/planner";
import { sparedDefaults } from "./reconcile";
import { cloudOf, type Run } from "./run";
import type { Holding } from "./state";

/**
 * Enters a resource in the run's ledger, and gives a refusal for each resource that it would undo or be undone by.
 * In `undecided` areas it may yet turn out to declare or keep anything.
 */
export async function enterOwner(
  run: Run,
  connection: Connection,
  holding: Holding,
  undecided: readonly Area[],
  mask: Mask,
): Promise<string[]> {
  const { urn, target, declared } = holding;
  const [isStray, isUndecided] = [strayTo(holding), within(undecided)];
  const owner: Owner = {
    urn,
    mask,
    rejects: (grant) => isStray(grant) && !isUndecided(grant),
    spares: (grants) => sparedDefaults(connection, holding, grants),
  };
  const mirrored = declared.flatMap((grant) => cloudOf(holding.address.type).mirror?.(target, grant) ?? []);
  const clashes = [...run.ledger.claim(target.id, owner, declared), ...run.ledger.own(target.id, owner)].map(
    (clash) => ({ clash, place: target.label }),
  );
  for (const { targetId, grant } of mirrored) {
    clashes.push(
      ...run.ledger.claim(targetId, owner, [grant]).map((clash) => ({ clash, place: "a group's membership" })),
    );
  }
  return (await Promise.all(clashes.map(({ clash, place }) => refusalOf(clash, place)))).flat();
}

async function refusalOf({ declarer, remover, grants }: Clash, place: string): Promise<string[]> {
  const [first, ...others]: Grant[] = without(grants, await remover.spares(grants));
  if (!first) return [];
  const dispute = { grant: declarer.mask.grant(first), declaredBy: declarer.urn, removedBy: remover.urn };
  return [remover.mask.text(declarer.mask.text(twoOwners(place, dispute, others.length)))];
}
