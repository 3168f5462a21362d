// Plays one scenario against the provider, and checks the promises after every request.
import assert from "node:assert/strict";
import { Emulator } from "../../emulator";
import type { Run } from "../../provider/lifecycle/run";
import { Mask, NO_SECRETS } from "../../provider/plan/mask";
import { InProcessStack, type Outcome, urnOf } from "../support/in-process";
import { edited, type Round, type Scenario, type Specs } from "./scenario";
import { environmentOf, type Wire } from "./socketless";
import { type Fact, oneOf, type Resource, type World } from "./world";

type Program = Record<string, Resource>;

const mask = new Mask(NO_SECRETS);
const labelOf = (grant) => mask.label(grant).toLowerCase();
// A new one each time, or it would keep every killed command in memory.
const forever = () => new Promise<never>(() => undefined);

/** How often each kind of event happened, so that a test can show that it reached them. */
export const tally = { requests: 0, removals: 0, revocations: 0, refusals: 0, failures: 0, kills: 0 };

export class Simulation {
  private readonly cloud = new Emulator({ logRequests: false });
  private readonly stack = new InProcessStack({ env: environmentOf(this.cloud) });
  private run!: Run;
  private live: Fact[] = [];
  private specs: Specs = {};
  /** Every version of each resource that state may hold. */
  private history: [string, Resource][] = [];
  /** Whether state holds exactly the history, because the latest up succeeded. */
  private isSettled = true;
  private readonly everDeclared = new Set<Fact>();

  constructor(
    private readonly world: World,
    private readonly wire: Wire,
  ) {
    wire.cloud = this.cloud;
    world.setUp(this.cloud);
    this.stack.onRun = (run) => (this.run = run);
  }

  async play({ live, start, rounds }: Scenario) {
    for (const die of live) this.toggle(die);
    for (const [index, spec] of start.entries()) await this.adopt({ ...this.specs, ["ab"[index]]: spec });
    for (const round of rounds) await this.playRound(round);

    if (!(await this.adopt(this.specs))) return;
    await this.playRound({ edits: [], drift: [], command: "up", mishaps: [] });
    const { errors, steps, plans } = await this.preview(this.program());
    assert.deepEqual({ errors, steps }, { errors: [], steps: {} }, "the preview after an up is not empty");
    assert.deepEqual(
      Object.values(plans).flatMap(({ rows }) => rows),
      [],
    );
  }

  private program(specs = this.specs): Program {
    return Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, this.world.resource(spec)]));
  }

  /** Takes the edit, unless it makes two owners. Then the preview must refuse it. */
  private async adopt(specs: Specs) {
    const resources = Object.values(this.program(specs));
    const disputed = resources.flatMap(({ declared }) => declared.filter((one) => resources.some(rejecting(one))));
    if (disputed.length) {
      const { errors } = await this.preview(this.program(specs));
      if (disputed.some((one) => !this.world.defaults.includes(one))) assert.match(errors.join(), /two owners/);
      if (errors.length) return void tally.refusals++;
    }
    this.specs = specs;
    return true;
  }

  private async playRound({ edits, drift, command, mishaps }: Round) {
    for (const edit of edits) await this.adopt(edited(this.specs, edit));
    for (const die of drift) this.toggle(die);
    if (command === "refresh") {
      const { outcome } = await this.watch(mishaps, () => this.stack.refresh(), refuseWrites);
      return assert.ok(mishaps.length || !outcome!.errors.length, outcome?.output);
    }
    const program = command === "destroy" ? {} : this.program();
    const previewed = command === "preview and up" ? await this.preview(program) : undefined;
    const isListed = previewed && this.listing(program);
    const { outcome, removed } = await this.deploy(program, mishaps);
    if (mishaps.length) return;

    // A default grant that one resource has dropped and another declares is disputed only while it is live.
    if (/two owners.*serviceAgent/.test(outcome!.output)) return;
    assert.deepEqual(outcome!.errors, [], "an up with no fault failed");
    assert.deepEqual(isListed ? removed.filter((one) => !isListed(one)) : [], [], "removed, but not in the preview");
    for (const resource of Object.values(program)) {
      const missing = resource.declared.filter((one) => !this.live.includes(one));
      const strays = this.live.filter((one) => rejecting(one)(resource) && !this.world.defaults.includes(one));
      assert.deepEqual({ missing, strays }, { missing: [], strays: [] }, "an up did not converge");
    }
  }

  private async preview(program: Program) {
    return (await this.watch([], () => this.stack.preview(program), refuseWrites)).outcome!;
  }

  /** A test for whether the latest command's plan lists a fact as a removal. */
  private listing(program: Program) {
    const { verdicts } = this.run;
    return (one: Fact) =>
      Object.entries(program).some(([name, resource]) => {
        const labels = Object.keys(verdicts.get(urnOf(name, resource.type))?.inputs.toRemove ?? {});
        return (
          rejecting(one)(resource) && labels.some((label) => label.toLowerCase() === labelOf(resource.grantOf(one)))
        );
      });
  }

  private async deploy(program: Program, mishaps: Round["mishaps"]) {
    const [settled, wasSettled] = [this.history, this.isSettled];
    this.isSettled = false;
    const history = (this.history = [...settled, ...Object.entries(program)]);
    const declared = Object.values(program).flatMap((resource) => resource.declared);
    for (const one of declared) this.everDeclared.add(one);
    const isLeaving = (name: string) =>
      history.some(([other, { identity }]) => other === name && identity !== program[name]?.identity);
    const isRevocable = (one: Fact) =>
      history.some(
        ([name, { declared }]) => isLeaving(name) && declared.includes(one) && mayRevoke(history, name, one),
      );
    const removed: Fact[] = [];

    const { outcome, isRacy } = await this.watch(
      mishaps,
      () => this.stack.up(program),
      ({ gone, added, isRacy }) => {
        for (const one of added)
          assert.ok(declared.includes(one) || removed.includes(one), `added ${one}, which is not declared`);
        for (const one of gone) {
          assert.ok(!declared.includes(one), `removed ${one}, which is still declared`);
          if (this.world.defaults.includes(one)) assert.ok(this.everDeclared.has(one), `removed the default ${one}`);
          if (isRacy(one)) continue;
          const isListed = this.listing(program)(one);
          assert.ok(isListed || isRevocable(one), `removed ${one}, which no plan listed`);
          if (isListed) removed.push(one);
          tally[isListed ? "removals" : "revocations"]++;
        }
      },
    );
    if (!outcome) return { removed };

    // What a failed up added and this one removed cancels out.
    const cancels = (one: Fact) => !wasSettled && settled.some(([, old]) => old.declared.includes(one));
    for (const one of removed) {
      if (this.live.includes(one) || isRacy(one) || isRevocable(one) || cancels(one)) continue;
      const remembers = ([name, resource]: [string, Resource]) =>
        resource.owns(one) &&
        this.stack
          .outputs(name)
          ?.lastChange.removed.map(labelOf)
          .includes(labelOf(resource.grantOf(one)));
      assert.ok(Object.entries(program).some(remembers), `no lastChange holds ${one}`);
    }
    if (outcome.errors.length) {
      tally.failures++;
      return { outcome, removed };
    }
    for (const [name, old] of wasSettled && !mishaps.length ? settled : []) {
      const due = isLeaving(name) && old.onDelete === "revoke" ? old.declared.filter((one) => !old.keeps(one)) : [];
      const left = due.filter((one) => this.live.includes(one) && !declared.includes(one));
      assert.deepEqual(left, [], "a delete left what it should revoke");
    }
    [this.history, this.isSettled] = [Object.entries(program), true];
    return { outcome, removed };
  }

  /** Runs a command amid its mishaps. There is no outcome if it was killed. */
  private async watch(mishaps: Round["mishaps"], command: () => Promise<Outcome>, onWrite: (change: Effect) => void) {
    const { cloud, world } = this;
    const raced = new Set<string>();
    const isStale = mishaps.some((mishap) => "fault" in mishap && mishap.fault === "stale-read");
    const isRacy = (one: Fact) => world.isOverwritable(one) && (isStale || raced.has(one));
    let [count, isKilled] = [0, false];
    const ended = withResolvers();

    const notice = () => {
      const [before, after] = [this.live, (this.live = world.live(cloud))];
      const [gone, added] = [
        before.filter((one) => !after.includes(one)),
        after.filter((one) => !before.includes(one)),
      ];
      try {
        if (gone.length + added.length) onWrite({ gone, added, isRacy });
      } catch (error) {
        isKilled = true;
        ended.reject(error);
      }
    };
    const hooks = [
      cloud.before(() => {
        tally.requests++;
        for (const mishap of mishaps.filter(({ at }) => at === count)) {
          if ("fault" in mishap) cloud.fault({ kind: mishap.fault, times: mishap.times });
          else if ("kill" in mishap) isKilled = true;
          else {
            notice();
            raced.add(this.toggle(mishap.outsiderToggles));
          }
        }
        count++;
        if (isKilled) ended.resolve(undefined);
        return isKilled ? forever() : undefined;
      }),
      cloud.after(({ write }) => {
        if (write) notice();
        return isKilled ? forever() : undefined;
      }),
    ];
    const outcome = await this.wire.run(Promise.race([command(), ended.promise]));
    // Nothing that the command left running may reach the next one.
    isKilled = true;
    await this.wire.run(new Promise((resolve) => setTimeout(resolve, outcome?.errors.length === 0 ? 0 : 400)));
    for (const remove of hooks) remove();
    cloud.clearFaults();
    if (!outcome) tally.kills++;
    return { outcome, isRacy };
  }

  private toggle(die: number) {
    const one = oneOf(this.world.facts, die);
    this.world.set(this.cloud, one, !this.live.includes(one));
    this.live = this.world.live(this.cloud);
    return one;
  }
}

interface Effect {
  gone: Fact[];
  added: Fact[];
  /** Whether a blind overwrite could have met the fact without having read it. */
  isRacy(fact: Fact): boolean;
}

const rejecting = (one: Fact) => (resource: Resource) =>
  resource.owns(one) && !resource.declared.includes(one) && !resource.keeps(one);

const mayRevoke = (history: [string, Resource][], name: string, one: Fact) =>
  history.some(([other, version]) => other === name && version.onDelete !== "retain" && !version.keeps(one));

function refuseWrites({ gone, added }: Effect) {
  assert.fail(`a preview or a refresh changed ${[...gone, ...added].join()}`);
}

function withResolvers() {
  let resolve, reject;
  const promise = new Promise<undefined>((...settlers) => ([resolve, reject] = settlers));
  return { promise, resolve, reject };
}
