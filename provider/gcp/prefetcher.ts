// Starts reads and look-ups early and side by side, since the engine checks one resource at a time.
// Failures are dropped here: the check of the resource that one belongs to reports it.
import type { Upcoming } from "../cloud";
import type { Grant } from "../plan/grant";
import { defaultsAmong } from "./defaults";
import type { Hierarchy } from "./hierarchy";
import { parseName } from "./names";
import { isRoleGrant } from "./policy";
import type { Reader } from "./reader";

export class Prefetcher {
  private readonly announced = new Map<string, Upcoming>();
  /** Roles in which a `Binding` found members that it does not declare. */
  private readonly contested = new Set<string>();

  constructor(
    private readonly reader: Reader,
    private readonly hierarchy: Hierarchy,
  ) {}

  announce(upcoming: readonly Upcoming[]): void {
    for (const one of upcoming) {
      const key = `${one.type} ${one.notBefore} ${one.name}`;
      if (!one.type.startsWith("gcp:") || this.announced.has(key)) continue;
      this.announced.set(key, one);
      this.start(one).catch(() => undefined);
    }
  }

  /** Bindings of one role tend to come in numbers, so what the first asks about its target, the rest will ask too. */
  expectMoreLike(strays: readonly Grant[]): void {
    const known = this.contested.size;
    for (const { role } of strays.filter(isRoleGrant)) this.contested.add(role);
    if (this.contested.size === known) return;
    for (const one of this.announced.values()) if (one.type === "gcp:Binding") this.start(one).catch(() => undefined);
  }

  private async start({ type, name, notBefore }: Upcoming): Promise<void> {
    const resource = parseName(name);
    const { grants } = await this.reader.shared(resource, notBefore);
    const isAtStake = (role: string) => type === "gcp:Policy" || (type === "gcp:Binding" && this.contested.has(role));
    const atStake = grants.filter(isRoleGrant).filter(({ role }) => isAtStake(role));
    await defaultsAmong(atStake, resource, this.hierarchy);
  }
}
