import { cloudOf } from "../provider/lifecycle/run";
import { type Grant, slotOf } from "../provider/plan/grant";
import { grantOf } from "../provider/plan/label";
import { hasHiddenName, isHidden } from "../provider/stock/effect";
import { type Fate, forecastOf, storedOf } from "./steps";

export interface Declaration {
  readonly urn: string;
  readonly target: string;
  readonly grants: readonly Grant[];
}

/** What this package's resources still declare once the update is done. */
export class Declarations {
  readonly all: Declaration[] = [];
  private readonly spared = new Set<string>();
  private readonly removed = new Set<string>();

  constructor(
    own: readonly Fate[],
    /** False when the preview left out the resources that do not change. */
    readonly isComplete: boolean,
  ) {
    for (const fate of own) {
      const [forecast, stored] = [forecastOf(fate), storedOf(fate)];
      if (forecast) {
        const { plan, targetId } = forecast;
        const grants = forecast.declares.map(grantOf);
        this.all.push({ urn: fate.urn, target: plan.target, grants });
        for (const grant of grants) for (const key of keysOf(targetId, grant)) this.spared.add(key);
        for (const { grant } of plan.rows.filter(({ action }) => action === "remove"))
          for (const key of keysOf(targetId, grant)) this.removed.add(key);
      } else if (stored && fate.operation === "same") {
        // Outside `--target`. The provider does not see this declaration, so it spares nothing.
        const live = (fate.old?.outputs?.live ?? []) as string[];
        this.all.push({ urn: fate.urn, target: stored.target, grants: live.map(grantOf) });
      }
    }
  }

  /** Whether a delete is sure to find nothing to revoke: the grant is still declared, or a plan has removed it. */
  settles(targetId: string, grant: Grant): boolean {
    return keysOf(targetId, grant).some((key) => this.spared.has(key) || this.removed.has(key));
  }
}

/** None for a secret, since two of them look alike. A membership has one for each side. */
function keysOf(id: string, grant: Grant): string[] {
  if (!id || isHidden(id) || hasHiddenName(grant)) return [];
  const isMembership = grant.kind === "group" || grant.kind === "member";
  const mirror = isMembership ? cloudOf("aws:UserAccess").mirror?.({ id, label: id }, grant) : undefined;
  return [id + slotOf(grant), ...(mirror ? [mirror.targetId + slotOf(mirror.grant)] : [])];
}
