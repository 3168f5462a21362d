// Judges a change with what only AWS knows.
import type { Address, Review } from "../cloud";
import { without, type Change, type Grant } from "../plan/grant";
import type { Api, Caller } from "./api";
import type { Contents } from "./contents";
import { effectsOf } from "./effects";
import { guardedIdentities, lockouts } from "./lockout";
import { foreignPolicies, overLimits, protection } from "./obstacles";
import { idOf, parseArn, principalAt, type Arn, type Principal } from "./principals";
import type { Reader, Wanted } from "./reader";

export class Reviewer {
  /** Principals that the engine is about to check, for which nothing has been looked up yet. */
  private readonly coming = { paths: new Map<string, Wanted>(), policies: new Map<string, Wanted>() };
  private readonly misses = { paths: 0, policies: 0 };

  constructor(
    private readonly api: Api,
    private readonly reader: Reader,
    private readonly contents: Contents,
    private readonly deployers: readonly Arn[],
  ) {}

  expect(batch: readonly Wanted[]): void {
    for (const wanted of batch) {
      const id = idOf(wanted.principal);
      if (wanted.principal.kind === "role") this.coming.paths.set(id, wanted);
      if (wanted.lists.includes("managedPolicy")) this.coming.policies.set(id, { ...wanted, lists: ["managedPolicy"] });
    }
  }

  /** Starts the look-ups for a stray managed policy while inline documents are still being read. */
  async anticipate(wanted: Wanted, declared: readonly Grant[]): Promise<void> {
    if (!wanted.lists.includes("managedPolicy")) return;
    const remove = without(await this.reader.read({ ...wanted, lists: ["managedPolicy"] }), declared);
    if (!remove.length) return;
    if (wanted.principal.kind === "role") void this.pathOf(wanted.principal);
    await this.notes(wanted.principal, { add: [], remove });
  }

  async review(address: Address, live: readonly Grant[] | undefined, change: Change): Promise<Review> {
    const principal = principalAt(address);
    const caller = await this.api.caller();
    const [locked, path, notes] = await Promise.all([
      change.remove.length ? this.lockouts(principal, change, caller) : [],
      live && principal.kind === "role" ? this.pathOf(principal) : undefined,
      this.notes(principal, change),
    ]);
    const obstacles = [
      ...(principal.kind === "role" ? protection(principal, path ?? parseArn(address.name)?.path) : []),
      ...foreignPolicies(change, caller),
      ...overLimits(principal, live ?? [], change),
    ];
    return { lockouts: locked, obstacles, notes };
  }

  private async lockouts(principal: Principal, change: Change, caller: Caller): Promise<Review["lockouts"]> {
    const guarded = guardedIdentities(caller, await this.api.predecessors(), this.deployers);
    return lockouts(principal, change, guarded, this.reader);
  }

  /**
   * Reviews run one at a time. A stack with no drift needs no look-ups, and one with a single fault needs few, but a
   * second miss suggests many: from then on they are made for every resource to come, all at once.
   */
  private takeComing(need: "paths" | "policies"): Wanted[] {
    if (++this.misses[need] < 2) return [];
    const coming = this.reader.unwritten([...this.coming[need].values()]);
    this.coming[need].clear();
    return coming;
  }

  private pathOf(role: Principal): Promise<string | undefined> {
    if (this.reader.knowsPath(role)) return this.reader.pathOf(role);
    const path = this.reader.pathOf(role);
    // A sweep that is still under way brings paths with it.
    for (const wanted of this.takeComing("paths")) {
      this.reader.read(wanted).then(
        () => this.reader.pathOf(wanted.principal),
        () => undefined,
      );
    }
    return path;
  }

  private async notes(principal: Principal, { remove }: Change): Promise<Review["notes"]> {
    const unread = arnsOf(remove).filter((arn) => !this.contents.knows(arn));
    const coming = unread.length ? this.takeComing("policies") : [];
    if (coming.length) {
      const attached = await Promise.all(coming.map((wanted) => this.reader.read(wanted).catch(() => [])));
      this.contents.prefetch([...unread, ...arnsOf(attached.flat())]);
    }
    const ofThisGroup = remove.some(({ kind }) => kind === "member")
      ? this.contents.of({ kind: "group", name: principal.name })
      : undefined;
    const notes = remove.map(async (grant): Promise<Review["notes"]> => {
      if (grant.kind === "inlinePolicy" || grant.kind === "boundary") return [];
      const documents = await (grant.kind === "member" ? ofThisGroup : this.contents.of(grant));
      const isPolicy = grant.kind === "managedPolicy";
      if (documents && effectsOf(documents).denies.length)
        return [{ grant, text: isPolicy ? "holds a Deny" : "the group holds a Deny", widens: true }];
      return documents ? [] : [{ grant, text: isPolicy ? "may hold a Deny" : "the group may hold a Deny" }];
    });
    return (await Promise.all(notes)).flat();
  }
}

function arnsOf(grants: readonly Grant[]): string[] {
  return grants.flatMap((grant) => (grant.kind === "managedPolicy" ? [grant.arn] : []));
}
