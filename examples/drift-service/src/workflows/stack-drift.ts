import {
  ApplicationFailure,
  condition,
  continueAsNew,
  setCurrentDetails,
  setHandler,
  sleep,
  upsertMemo,
  uuid4,
  workflowInfo,
} from "@temporalio/workflow";
import { checkSignal, decideUpdate, type Finding, type Overview, pageQuery, type StackState } from "../protocol";
import { objectionTo } from "./decision";
import { failureOf, type JobFailure, jobsWith } from "./jobs";
import { overviewOf, pageOf } from "./page";

const EVENTS_KEPT = 50;
const CLAIMS_KEPT = 20;
const UPDATE_ATTEMPTS = 10;

/** One stack, from a check until nothing about it needs attention. Returns its events. */
export async function stackDrift(state: StackState): Promise<readonly string[]> {
  const watch = new Watch(state);
  setHandler(checkSignal, (timeouts) => {
    Object.assign(state, { timeouts, checkDue: true });
  });
  setHandler(pageQuery, () => pageOf(state, watch.phase));
  setHandler(
    decideUpdate,
    ({ verdict, reportId, by, reason }) => {
      state.question!.decision = { verdict, reportId, by, reason };
      watch.note(`${by} ${verdict === "approve" ? "approved" : "rejected"} ${reportId}${reason ? `: ${reason}` : "."}`);
    },
    {
      description: `{ "verdict": "approve" or "reject", "reportId": "...", "by": "...", "reason": "..." }`,
      validator(decision) {
        const objection = objectionTo(decision, state);
        if (objection) throw ApplicationFailure.nonRetryable(objection);
      },
    },
  );

  watch.publish();
  while (state.checkDue || state.question || state.problem) {
    if (workflowInfo().continueAsNewSuggested) await continueAsNew<typeof stackDrift>(state);
    await condition(() => watch.phase === "applying" || state.checkDue === true);
    await (watch.phase === "applying" ? watch.apply() : watch.check());
  }
  watch.close();
  return state.log ?? [];
}

class Watch {
  private ending?: "clean" | "not listed";

  constructor(private readonly state: StackState) {}

  get phase(): Overview["phase"] {
    const { question, problem } = this.state;
    if (this.ending) return this.ending;
    if (question?.decision?.verdict === "approve") return "applying";
    if (problem) return "failed";
    if (!question) return "checking";
    if (question.decision) return "rejected";
    return question.finding.status === "refused" ? "refused" : "waiting";
  }

  async check() {
    const { state } = this;
    state.checkDue = false;
    this.ending = undefined;
    try {
      await this.recover();
      this.consider(await jobsWith(state.timeouts).preview(this.job));
    } catch (error) {
      const { type, message } = await this.absorb(error);
      if (type === "NotListed") return this.retire(message);
      // The open report stays, so that a passing fault neither changes its ID nor forgets a rejection.
      const isNews = message !== state.problem;
      state.problem = message;
      if (isNews) this.note(message);
    }
  }

  async apply() {
    const { state } = this;
    const { id, finding: approved } = state.question!;
    for (let attempt = 1; attempt <= UPDATE_ATTEMPTS; attempt++) {
      try {
        await this.recover();
        const fresh = await jobsWith(state.timeouts).apply({ ...this.job, approved });
        state.question = state.problem = undefined;
        if (!fresh) return this.note(`Applied ${id}.`);
        this.note(`${id} no longer describes the stack.`);
        return this.consider(fresh);
      } catch (error) {
        const { type, message } = await this.absorb(error);
        this.note(message);
        if (type !== "Interrupted" && type !== "Locked") break;
        if (type === "Locked") await sleep(state.timeouts.heartbeat);
      }
    }
    // Part of it may have landed, so the approval is spent and the next check asks about the rest.
    Object.assign(state, { question: undefined, checkDue: true });
    this.note(`The update for ${id} did not finish. Its approval has lapsed.`);
  }

  note(event: string) {
    const line = `${new Date().toISOString().slice(0, 19)}Z ${event}`;
    this.state.log = [...(this.state.log ?? []), line].slice(-EVENTS_KEPT);
    this.publish();
  }

  publish() {
    upsertMemo({ overview: overviewOf(this.state, this.phase) });
    setCurrentDetails(pageOf(this.state, this.phase));
  }

  close() {
    this.ending ??= "clean";
    this.publish();
  }

  private get job() {
    return { stack: this.state.stack, timeouts: this.state.timeouts };
  }

  private consider(finding: Finding) {
    const { state } = this;
    const { question } = state;
    const hadProblem = state.problem !== undefined;
    state.problem = undefined;
    if (finding.status === "unchanged") {
      state.question = undefined;
      return this.note("No drift.");
    }
    // An approval holds for one commit. A rejection holds for as long as the report reads the same.
    const stillHolds =
      question?.finding.digest === finding.digest &&
      (question.finding.commit === finding.commit || question.decision?.verdict === "reject");
    if (stillHolds) {
      state.question = { ...question, finding: { ...question.finding, commit: finding.commit } };
      if (hadProblem) this.note(`The check works again, and ${question.id} still holds.`);
      return;
    }
    const id = uuid4().slice(0, 8);
    state.question = { id, finding };
    const replaces = question ? `, which replaces ${question.id}` : "";
    this.note(`${finding.status === "refused" ? "A guard refuses the repair" : "Drift"}: report ${id}${replaces}.`);
  }

  private async recover() {
    const { claims, timeouts } = this.state;
    if (!claims?.length) return;
    await jobsWith(timeouts).recover({ ...this.job, claims });
    this.state.claims = undefined;
    this.note("Recovered from the interrupted update.");
  }

  /** Remembers the processes that a failed job left, and waits until their runner must have ended them. */
  private async absorb(error: unknown): Promise<JobFailure> {
    const { state } = this;
    const failure = failureOf(error);
    if (failure.claims.length > 0) {
      state.claims = [...(state.claims ?? []), ...failure.claims].slice(-CLAIMS_KEPT);
      this.note("An update was cut short. Waiting for its processes to end.");
      await sleep(state.timeouts.stop + state.timeouts.heartbeat);
    }
    return failure;
  }

  private retire(message: string) {
    this.ending = "not listed";
    Object.assign(this.state, { question: undefined, problem: undefined, checkDue: false });
    this.note(message);
  }
}
