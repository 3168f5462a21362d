// Makes a batch of writes to one policy: read, let each decide, write under the etag, and check what was stored.
import type { Write } from "../cloud";
import { Refusal } from "../errors";
import { among, applied, without, type Change, type Grant } from "../plan/grant";
import { isEmpty } from "../plan/planner";
import { retrying } from "../retry";
import type { Api } from "./api";
import { editDataset } from "./dataset";
import { writeCall } from "./dialects";
import { ApiError, explained } from "./failures";
import type { Kind } from "./kinds";
import { labelOf, type Resource } from "./names";
import { editPolicy, strandedExemptions } from "./policy";
import { snapshotOf, type Reader, type Snapshot } from "./reader";
import { culpritsIn, isNamedBy, notStored, poolsIn } from "./refused";

export interface Job {
  readonly write: Write;
  resolve(): void;
  reject(error: unknown): void;
  /** A change that was sent and never answered. */
  unanswered?: Change;
  /** Whether no read has shown since what became of it. */
  isInDoubt?: boolean;
}

interface Decision {
  readonly job: Job;
  readonly change: Change;
  /** Why the job stops here, with no change. */
  readonly failure?: unknown;
}

const NO_CHANGE: Change = { add: [], remove: [] };

export class Editor {
  /** The policy as we last saw it. Null once it is known to have moved on. */
  private latest: Snapshot | null | undefined;

  constructor(
    private readonly api: Api,
    private readonly reader: Reader,
    private readonly id: string,
    private readonly resource: Resource,
  ) {}

  /** Resolves or rejects every job, and never throws. */
  async settle(jobs: readonly Job[]): Promise<void> {
    try {
      const known = this.latest === undefined ? await this.reader.earlier(this.id) : this.latest;
      if (known?.document.etag && checksEtags(this.resource.kind) && (await this.tryFrom(known, jobs))) return;
      await retrying(this.api.retrySeconds, shouldPass, async () => {
        const fresh = (this.latest = await this.reader.fresh(this.resource));
        for (const job of jobs) {
          if (job.unanswered) record(job.write, landed(job.unanswered, fresh.grants));
          job.isInDoubt = false;
        }
        await this.carryOut(fresh, await decideAll(jobs, fresh.grants));
      });
    } catch (error) {
      for (const job of jobs) {
        if (job.unanswered && job.isInDoubt) record(job.write, job.unanswered);
        job.reject(error);
      }
    }
  }

  /** Saves a read. Only a write that passes the etag proves that what we knew still held, so false means "read it". */
  private async tryFrom(known: Snapshot, jobs: readonly Job[]): Promise<boolean> {
    if (jobs.some(({ unanswered }) => unanswered)) return false;
    const decisions = await decideAll(jobs, known.grants);
    if (decisions.some(({ failure }) => failure) || isEmpty(netOf(known, decisions))) return false;
    try {
      await this.carryOut(known, decisions);
      return true;
    } catch (error) {
      if (shouldPass(error)) return false;
      throw error;
    }
  }

  private async carryOut(before: Snapshot, decisions: readonly Decision[]): Promise<void> {
    const { resource } = this;
    const net = netOf(before, decisions);
    let stored = before;
    if (!isEmpty(net)) {
      const edit = resource.kind.dialect === "dataset" ? editDataset : editPolicy;
      const call = writeCall(resource, before.document, edit(before.document, net));
      try {
        stored = snapshotOf(resource, await this.api.set(call));
      } catch (error) {
        if (error instanceof ApiError && error.isAboutContent) return this.isolate(decisions, error);
        this.latest = null;
        if (!(error instanceof ApiError) || !error.isTransient) throw error;
        for (const { job, change } of decisions)
          if (!isEmpty(change)) Object.assign(job, { unanswered: change, isInDoubt: true });
        // Google answers a member of a missing identity pool with a server error, however often it is asked.
        const parts = groupedBy(decisions, ({ change }) => poolsIn(change));
        if (error.isFromApi && parts.length > 1) return this.settleInTurn(parts);
        throw error;
      }
    }

    const drift = difference(applied(before.grants, net), stored.grants);
    // An answer that leaves something out must not be the base of the next write.
    this.latest = isEmpty(drift) ? stored : null;
    for (const { job, change, failure } of decisions) {
      const refused = { add: change.add.filter(among(drift.remove)), remove: change.remove.filter(among(drift.add)) };
      const { standIns, problems } = notStored(refused, without(drift.add, net.remove), labelOf(resource));
      record(job.write, {
        add: [...without(change.add, refused.add), ...standIns],
        remove: without(change.remove, refused.remove),
      });
      if (failure || problems.length) job.reject(failure ?? new Refusal(...problems));
      else job.resolve();
    }
  }

  /** Google refuses a whole policy for one bad member, so the batch is split until only the bad write fails. */
  private async isolate(decisions: readonly Decision[], error: ApiError): Promise<void> {
    const changing = decisions.filter(({ change }) => !isEmpty(change));
    const named = changing.filter(({ change }) => change.add.some(isNamedBy(error)));
    // Every write that adds a missing account would fail alone as well.
    const guilty = changing.length === 1 ? changing : error.isNotVisibleYet ? named : [];
    for (const { job, change } of guilty)
      job.reject(error.isNotVisibleYet ? error : explained(error, "set", this.resource, culpritsIn(change, error)));

    const isTelling = named.length > 0 && named.length < changing.length;
    const suspects = guilty.length ? [] : isTelling ? named : changing.slice(changing.length >> 1);
    const others = decisions.filter((decision) => !guilty.includes(decision) && !suspects.includes(decision));
    await this.settleInTurn([others, suspects]);
  }

  private async settleInTurn(parts: readonly (readonly Decision[])[]): Promise<void> {
    for (const part of parts) if (part.length) await this.settle(part.map(({ job }) => job));
  }
}

/** Each job sees the effects of those before it. */
async function decideAll(jobs: readonly Job[], grants: readonly Grant[]): Promise<Decision[]> {
  const decisions: Decision[] = [];
  let live = grants;
  for (const job of jobs) {
    try {
      const change = await job.write.decide(live);
      const stranded = strandedExemptions(live, change);
      if (stranded.length) throw new Refusal(...stranded);
      decisions.push({ job, change });
      if (!isEmpty(change)) live = applied(live, change);
    } catch (failure) {
      decisions.push({ job, change: NO_CHANGE, failure });
    }
  }
  return decisions;
}

function netOf({ grants }: Snapshot, decisions: readonly Decision[]): Change {
  return difference(
    grants,
    decisions.reduce((live, { change }) => (isEmpty(change) ? live : applied(live, change)), grants),
  );
}

function difference(before: readonly Grant[], after: readonly Grant[]): Change {
  return { add: without(after, before), remove: without(before, after) };
}

/** The part of a change that the live grants show. */
function landed({ add, remove }: Change, live: readonly Grant[]): Change {
  return { add: add.filter(among(live)), remove: without(remove, live) };
}

/** In the order of their keys. */
function groupedBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const keys = items.map(keyOf);
  return [...new Set(keys)].sort().map((key) => items.filter((_, index) => keys[index] === key));
}

function record(write: Write, change: Change): void {
  if (!isEmpty(change)) write.record(change);
}

function shouldPass(error: unknown): boolean {
  return error instanceof ApiError && (error.isConflict || error.isTransient);
}

/**
 * Where Google is known to refuse a stale etag. Anywhere else, a write always follows a read of its own. That includes
 * a bucket, whose etag is a counter that starts over when the bucket is made again.
 */
function checksEtags(kind: Kind): boolean {
  return ["cloudresourcemanager", "iam", "pubsub", "secretmanager"].includes(kind.service);
}
