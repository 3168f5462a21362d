// One write: a fresh read, the lifecycle's decision, and the steps that carry it out.
import pLimit, { type LimitFunction } from "p-limit";
import type { Write } from "../cloud";
import { MissingTarget, Refusal } from "../errors";
import { among, applied, slotOf, within, without, type Area, type Change, type Grant } from "../plan/grant";
import { retrying, secondsToAppear } from "../retry";
import type { Api } from "./api";
import { Application, describe } from "./apply";
import type { Contents } from "./contents";
import { effectsOf } from "./effects";
import { failedWith } from "./failures";
import { orderOf, worthReading, type Order } from "./order";
import { idOf, labelOf, listsIn, principalAt, type Principal } from "./principals";
import type { Reader } from "./reader";
import { stepsOf, type Step } from "./steps";

/** How long after one of our writes a read that contradicts it is taken to be stale. */
const LAG_SECONDS = 10;
/** The engine runs about this many at once. Beyond that they queue, and every round trip counts. */
const WRITES_AT_ONCE = 8;

interface Written {
  readonly grant: Grant;
  readonly present: boolean;
  readonly at: number;
}

class StaleRead extends Error {
  constructor(readonly live: Grant[]) {
    super("The read does not show an earlier write yet.");
  }
}

export class Writer {
  private readonly queues = new Map<string, LimitFunction>();
  /** Our latest write to each slot of each principal. */
  private readonly written = new Map<string, Map<string, Written>>();
  private writes = 0;

  constructor(
    private readonly api: Api,
    private readonly reader: Reader,
    private readonly contents: Contents,
  ) {}

  /** Writes to one principal take turns, since they share its quotas. */
  write(write: Write): Promise<void> {
    const principal = principalAt(write.address);
    const queue = this.queues.get(idOf(principal)) ?? pLimit(1);
    this.queues.set(idOf(principal), queue);
    return queue(() => this.writeNow(principal, write));
  }

  private async writeNow(principal: Principal, write: Write): Promise<void> {
    // The review will ask for it.
    if (principal.kind === "role") void this.reader.pathOf(principal);
    const early = ++this.writes > WRITES_AT_ONCE ? await this.headStart(principal, write) : [];
    const live = await (early.length
      ? this.readBeside(early, principal, write)
      : this.readOnceVisible(principal, write));
    const change = await write.decide(live);
    refuseUnlistedOverwrite(principal, live, change);
    await this.apply(principal, write, await this.orderOf(change));
  }

  /**
   * The planned attachments that need not wait for the fresh read. They overwrite nothing, and no Deny or boundary is
   * meant to hold them back, so nothing that the read could show would make them unsafe.
   */
  private async headStart(principal: Principal, write: Write): Promise<readonly Step[]> {
    const seen = await this.reader.lastSeen(principal, listsIn(write.scope));
    const planned = seen && (await write.decide(seen));
    if (!planned?.add.length || planned.add.some(({ kind }) => kind !== "managedPolicy")) return [];
    const staying = without(seen ?? [], planned.remove);
    if (staying.some(({ kind }) => kind !== "managedPolicy" && kind !== "inlinePolicy")) return [];
    const documents = await Promise.all(staying.map((grant) => this.contents.ifCheap(grant)));
    if (documents.some((held) => !held || effectsOf(held).denies.length)) return [];
    const [first = []] = (await this.orderOf(planned)).phases;
    return first.every(({ add }) => add) ? first : [];
  }

  /** What is live once the attachments, which go out beside the read, have landed. */
  private async readBeside(early: readonly Step[], principal: Principal, write: Write): Promise<Grant[]> {
    const reading = this.readOnceVisible(principal, write);
    reading.catch(() => undefined);
    try {
      await this.apply(principal, write, { phases: [early], guardedBy: () => [] });
    } catch (error) {
      // Making room means removing, which has to wait for a read.
      if (failedWith("LimitExceeded")(error)) return this.readOnceVisible(principal, write);
      throw error;
    }
    return applied(await reading, { add: early.flatMap(({ add }) => add ?? []), remove: [] });
  }

  private async orderOf(change: Change): Promise<Order> {
    const steps = stepsOf(change);
    const read = worthReading(steps).map(async (grant) => [grant, await this.contents.of(grant)] as const);
    const documents = new Map(await Promise.all(read));
    return orderOf(steps, (grant) => documents.get(grant));
  }

  private async apply(principal: Principal, write: Write, order: Order): Promise<void> {
    try {
      await new Application(this.api, principal, order, (landed) => {
        this.remember(principal, landed);
        write.record(landed);
      }).run();
    } catch (error) {
      // What was recorded may not have landed, so no later read should wait for it.
      this.written.delete(idOf(principal));
      // IAM has one code for a missing policy and a missing principal. A read tells them apart.
      if (failedWith("NoSuchEntity")(error)) await this.read(principal, write.scope);
      throw error;
    }
  }

  private async readOnceVisible(principal: Principal, write: Write): Promise<Grant[]> {
    try {
      return await this.read(principal, write.scope);
    } catch (error) {
      if (!(error instanceof MissingTarget)) throw error;
      // Taking grants from a principal that is gone, as a delete does, is not worth a wait.
      if (!this.reader.hasSeen(principal) && !(await write.decide([])).add.length) throw error;
      return retrying(
        secondsToAppear(this.api.retrySeconds),
        (failure) => failure instanceof MissingTarget,
        () => this.read(principal, write.scope),
      );
    }
  }

  /** Waits for our own writes to show, or else a grant that we have just removed would pass for being in place. */
  private async read(principal: Principal, scope: readonly Area[]): Promise<Grant[]> {
    const seconds = Math.min(LAG_SECONDS, secondsToAppear(this.api.retrySeconds));
    const inScope = within(scope);
    const ours = [...(this.written.get(idOf(principal))?.values() ?? [])].filter(({ grant }) => inScope(grant));
    const only = scope.length === 1 ? scope[0]?.[1] : undefined;
    const attempt = async (): Promise<Grant[]> => {
      const live = await this.reader.readAfresh(principal, listsIn(scope), only);
      const isLive = among(live);
      const recent = ours.filter(({ at }) => Date.now() - at < seconds * 1000);
      if (recent.some(({ grant, present }) => isLive(grant) !== present)) throw new StaleRead(live);
      return live;
    };
    return retrying(seconds, (error) => error instanceof StaleRead, attempt).catch((error: unknown) => {
      if (error instanceof StaleRead) return error.live;
      throw error;
    });
  }

  private remember(principal: Principal, { add, remove }: Change): void {
    const slots = this.written.get(idOf(principal)) ?? new Map<string, Written>();
    this.written.set(idOf(principal), slots);
    for (const grant of remove) slots.set(slotOf(grant), { grant, present: false, at: Date.now() });
    for (const grant of add) slots.set(slotOf(grant), { grant, present: true, at: Date.now() });
    this.reader.written(principal);
  }
}

/** Putting an inline policy or a boundary destroys the one in its place, which is a removal like any other. */
function refuseUnlistedOverwrite(principal: Principal, live: readonly Grant[], { add, remove }: Change): void {
  const victim = without(live, [...remove, ...add]).find(among(add, slotOf));
  if (!victim) return;
  throw new Refusal(
    `Writing would overwrite ${describe(victim)} of ${labelOf(principal)}, which the plan did not list. Preview again.`,
  );
}
