// Carries out ordered steps on one principal, making room at a quota and putting back what that cost if it fails.
import { Refusal } from "../errors";
import type { Change, Grant } from "../plan/grant";
import { retrying, secondsToAppear } from "../retry";
import type { Action, Api, Input } from "./api";
import { CallFailure, failedWith } from "./failures";
import type { Order } from "./order";
import { labelOf, naming, principalKinds, type Principal } from "./principals";
import { makesRoom, reverse, type Step } from "./steps";

const isMissing = failedWith("NoSuchEntity");
const isOverQuota = failedWith("LimitExceeded");

export class Application {
  /** The steps still to take, in order. */
  private readonly waiting: Set<Step>;
  /** Every step since the first removal that had to go before an addition. */
  private readonly journal: Step[] = [];
  private swapping = false;

  constructor(
    private readonly api: Api,
    private readonly principal: Principal,
    private readonly order: Order,
    private readonly record: (change: Change) => void,
  ) {
    this.waiting = new Set(order.phases.flat());
  }

  async run(): Promise<void> {
    try {
      for (const phase of this.order.phases) await this.runPhase(phase.filter((step) => this.waiting.has(step)));
    } catch (error) {
      if (!this.journal.length || !this.owesAnAddition() || !(error instanceof Refusal)) throw error;
      throw new Refusal(...error.problems, await this.putBack());
    }
  }

  private owesAnAddition(): boolean {
    return [...this.waiting].some(({ add }) => add && add.kind !== "member");
  }

  private async runPhase(steps: readonly Step[]): Promise<void> {
    this.swapping ||= steps.some(({ add, remove }) => !add && remove.kind !== "member") && this.owesAnAddition();
    const blocked: { step: Step; error: unknown }[] = [];
    const failures: unknown[] = [];
    // Recorded together, since a group can lose thousands of members and each record costs a pass over them all.
    const landed: Step[] = [];
    await Promise.all(
      steps.map((step) =>
        this.take(step, () => landed.push(step)).catch((error: unknown) => {
          if (isOverQuota(error)) blocked.push({ step, error });
          else failures.push(error);
        }),
      ),
    );
    this.report(...landed);
    if (failures.length) throw combined(failures);
    // A step beside it may have shrunk a document since, so one that was blocked gets a second try.
    const roomMade = (step: Step): boolean => steps.some((other) => !this.waiting.has(other) && makesRoom(other, step));
    for (const [index, { step, error }] of blocked.entries())
      if (this.waiting.has(step)) await this.squeezeIn(step, index > 0 || roomMade(step) ? undefined : error);
  }

  /** Quotas can be raised, so only IAM's refusal shows that there is no room. */
  private async squeezeIn(step: Step, refusal: unknown): Promise<void> {
    for (let overQuota = refusal; ;) {
      if (overQuota) {
        const doomed = [...this.waiting].find((other) => other !== step && makesRoom(other, step));
        if (!doomed) throw combined([overQuota]);
        this.swapping = true;
        for (const early of [...this.order.guardedBy(doomed), doomed])
          if (this.waiting.has(early)) await this.take(early);
      }
      try {
        return await this.take(step);
      } catch (error) {
        if (!isOverQuota(error)) throw error;
        overQuota = error;
      }
    }
  }

  private async take(step: Step, report = (): unknown => this.report(step)): Promise<void> {
    await this.send(step, () => {
      report();
      if (this.swapping) this.journal.push(step);
    });
    this.waiting.delete(step);
  }

  private report(...steps: Step[]): void {
    if (!steps.length) return;
    this.record({ add: steps.flatMap(({ add }) => add ?? []), remove: steps.flatMap(({ remove }) => remove ?? []) });
  }

  /** Undoes the journal, newest first, so that every state on the way back is one that was passed on the way in. */
  private async putBack(): Promise<string> {
    const lost = this.journal.flatMap(({ remove }) => (remove ? [describe(remove)] : [])).join(", ");
    try {
      for (const step of this.journal.toReversed().map(reverse)) await this.send(step, () => this.report(step));
      return `Put back ${lost}, which had been removed to make way.`;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return `Removed ${lost} to make way, and could not put it all back; lastChange holds what is gone. ${error.message}`;
    }
  }

  private async send(step: Step, landed: () => void): Promise<void> {
    const { add, remove } = step;
    const grant = add ?? remove;
    const [action, input] = callFor(this.principal, grant, add !== undefined);
    const subject = `${describe(grant)} of ${labelOf(this.principal)}`;
    // While something is out to make room, access is missing, so a new policy gets little time to appear.
    const seconds = add ? secondsToAppear(this.api.retrySeconds) / (this.swapping ? 10 : 1) : 0;
    let happened = false;
    try {
      await retrying(seconds, isMissing, () =>
        this.api.call(action, { ...naming(this.principal), ...input }, subject).catch((error: unknown) => {
          happened ||= error instanceof CallFailure && error.mayHaveLanded;
          // What is gone is removed, perhaps by an attempt whose answer was lost.
          if (add || !isMissing(error)) throw error;
        }),
      );
      happened = true;
    } finally {
      if (happened) landed();
    }
  }
}

function callFor({ kind }: Principal, grant: Grant, adding: boolean): [Action, Input] {
  const { noun } = principalKinds[kind];
  const membership = adding ? "AddUserToGroup" : "RemoveUserFromGroup";
  switch (grant.kind) {
    case "managedPolicy":
      return [`${adding ? "Attach" : "Detach"}${noun}Policy`, { PolicyArn: grant.arn }];
    case "inlinePolicy":
      return adding
        ? [`Put${noun}Policy`, { PolicyName: grant.name, PolicyDocument: grant.document }]
        : [`Delete${noun}Policy`, { PolicyName: grant.name }];
    case "boundary": {
      const holder = noun === "User" ? noun : "Role";
      return adding
        ? [`Put${holder}PermissionsBoundary`, { PermissionsBoundary: grant.arn }]
        : [`Delete${holder}PermissionsBoundary`, {}];
    }
    case "group":
      return [membership, { GroupName: grant.name }];
    case "member":
      return [membership, { UserName: grant.name }];
    default:
      throw new TypeError(`AWS holds no grant of kind ${grant.kind}`);
  }
}

export function describe(grant: Grant): string {
  const noun = { managedPolicy: "managed policy", inlinePolicy: "inline policy" }[grant.kind as string] ?? grant.kind;
  return `${noun} ${"arn" in grant ? grant.arn : "name" in grant ? grant.name : ""}`;
}

const MOST_PROBLEMS = 10;

function combined(errors: readonly unknown[]): Error {
  const unexpected = errors.find((error) => !(error instanceof Refusal));
  if (unexpected || errors.length === 1) return (unexpected ?? errors[0]) as Error;
  const problems = [...new Set((errors as Refusal[]).flatMap((error) => error.problems))];
  const more = problems.length - MOST_PROBLEMS;
  return new Refusal(...problems.slice(0, MOST_PROBLEMS), ...(more > 0 ? [`${more} more calls failed.`] : []));
}
