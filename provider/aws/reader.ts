// Shares reads within a run, and chooses between reading principals one by one and sweeping the account.
import type { Grant } from "../plan/grant";
import { ReadCache } from "../read-cache";
import type { Api } from "./api";
import type { BulkReads, Holdings, Sweep } from "./bulk";
import { readList, readProfile } from "./lists";
import { idOf, type List, type Principal, type PrincipalKind } from "./principals";

export interface Wanted {
  readonly principal: Principal;
  readonly lists: readonly List[];
  readonly notBefore: number;
}

/** Single reads for fewer principals than this all go out at once, which no sweep can beat. */
const WORTH_A_SWEEP = 16;

export class Reader {
  private readonly lists = new ReadCache<readonly Grant[]>();
  private readonly sweeps = new Map<PrincipalKind, Sweep<Holdings>>();
  /** When each principal was last read on its own. */
  private readonly singles: Record<PrincipalKind, Map<string, number>> = {
    role: new Map(),
    user: new Map(),
    group: new Map(),
  };
  private readonly seen = new Set<string>();
  private readonly inlineNames = new Map<string, readonly string[]>();
  private readonly paths = new Map<string, Promise<string | undefined>>();
  private readonly lastWrites = new Map<string, number>();

  constructor(
    private readonly api: Api,
    private readonly bulk: BulkReads,
  ) {}

  async read(wanted: Wanted): Promise<Grant[]> {
    this.considerSweep([wanted]);
    return (await Promise.all(wanted.lists.map((list) => this.shared(wanted, list)))).flat();
  }

  prefetch(announced: readonly Wanted[]): void {
    const batch = this.unwritten(announced);
    this.considerSweep(batch);
    for (const wanted of batch) for (const list of wanted.lists) void this.shared(wanted, list);
  }

  /** A batch is announced many times over, and what we have written since needs no second plan. */
  unwritten(announced: readonly Wanted[]): Wanted[] {
    return announced.filter(({ principal }) => !this.lastWrites.has(idOf(principal)));
  }

  /** Shares nothing. It takes one round trip, unless an inline policy has appeared since the last read. */
  async readAfresh(principal: Principal, lists: readonly List[], only?: string): Promise<Grant[]> {
    const expected = this.inlineNames.get(idOf(principal)) ?? (only === undefined ? [] : [only]);
    return (await Promise.all(lists.map((list) => readList(this.api, principal, list, { expected, only })))).flat();
  }

  /** What was last read, unless that is older than one of our writes. Makes no call. */
  async lastSeen(principal: Principal, lists: readonly List[]): Promise<Grant[] | undefined> {
    const wanted = { principal, lists, notBefore: 0 };
    const reads = lists.flatMap((list) => this.lists.peek(keyOf(wanted, list), this.earliest(wanted)) ?? []);
    if (reads.length < lists.length) return undefined;
    return (await Promise.all(reads).catch(() => undefined))?.flat();
  }

  /** Stops earlier reads of the principal from being shared. */
  written(principal: Principal): void {
    this.lastWrites.set(idOf(principal), Date.now());
  }

  hasSeen(principal: Principal): boolean {
    return this.seen.has(idOf(principal));
  }

  knowsPath(role: Principal): boolean {
    return this.paths.has(idOf(role));
  }

  /** Undefined where it cannot be read, since only the lists in scope have to be readable. */
  pathOf(role: Principal): Promise<string | undefined> {
    const path =
      this.paths.get(idOf(role)) ??
      readProfile(this.api, role).then(
        (profile) => profile.path,
        () => undefined,
      );
    this.paths.set(idOf(role), path);
    return path;
  }

  private earliest({ principal, notBefore }: Wanted): number {
    return Math.max(notBefore, (this.lastWrites.get(idOf(principal)) ?? -1) + 1);
  }

  private sweepFor(wanted: Wanted): Sweep<Holdings> | undefined {
    const sweep = this.sweeps.get(wanted.principal.kind);
    return sweep && sweep.began >= this.earliest(wanted) ? sweep : undefined;
  }

  private considerSweep(batch: readonly Wanted[]): void {
    if (!this.bulk.available) return;
    const unread = batch.filter((wanted) =>
      wanted.lists.some((list) => list !== "member" && !this.lists.peek(keyOf(wanted, list), this.earliest(wanted))),
    );
    for (const kind of new Set(unread.map(({ principal }) => principal.kind))) {
      const ofKind = unread.filter(({ principal }) => principal.kind === kind);
      const unserved = ofKind.filter((wanted) => !this.sweepFor(wanted));
      this.sweeps.get(kind)?.want(ofKind.length - unserved.length);
      if (!unserved.length) continue;
      // Earlier single reads that were fresh enough for this batch suggest that more such will follow.
      const since = unserved.reduce((latest, wanted) => Math.max(latest, this.earliest(wanted)), 0);
      const earlier = [...this.singles[kind]].filter(([, began]) => began >= since).map(([id]) => id);
      const count = new Set([...earlier, ...unserved.map(({ principal }) => idOf(principal))]).size;
      if (count < WORTH_A_SWEEP) continue;
      this.sweeps.set(kind, this.bulk.principals(kind).want(count));
      this.singles[kind].clear();
    }
  }

  private shared(wanted: Wanted, list: List): Promise<readonly Grant[]> {
    const key = keyOf(wanted, list);
    const earlier = this.lists.peek(key, this.earliest(wanted));
    if (earlier) return earlier;
    const sweep = list === "member" ? undefined : this.sweepFor(wanted);
    if (!sweep) this.singles[wanted.principal.kind].set(idOf(wanted.principal), Date.now());
    return this.lists.put(key, sweep?.began ?? Date.now(), this.fetch(wanted.principal, list, sweep));
  }

  private async fetch(principal: Principal, list: List, sweep?: Sweep<Holdings>): Promise<readonly Grant[]> {
    const holdings = await sweep?.find(principal.name);
    if (holdings) this.paths.set(idOf(principal), Promise.resolve(holdings.path));
    const grants = holdings?.grants.filter(({ kind }) => kind === list) ?? (await readList(this.api, principal, list));
    this.seen.add(idOf(principal));
    if (list === "inlinePolicy") {
      const names = grants.flatMap((grant) => (grant.kind === "inlinePolicy" ? [grant.name] : []));
      this.inlineNames.set(idOf(principal), names);
    }
    return grants;
  }
}

function keyOf({ principal }: Wanted, list: List): string {
  return `${idOf(principal)} ${list}`;
}
