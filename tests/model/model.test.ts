// MODEL_RUNS and MODEL_SEED make a longer or another search.
import assert from "node:assert/strict";
import fc from "fast-check";
import { aws } from "./aws-world";
import { gcp } from "./gcp-world";
import { scenario } from "./scenario";
import { Simulation, tally } from "./simulation";
import { Wire } from "./socketless";

const [numRuns, seed] = [Number(process.env.MODEL_RUNS ?? 300), Number(process.env.MODEL_SEED ?? 1)];

describe("random edits, commands, other writers and faults", function () {
  this.timeout(0);
  const wire = new Wire();
  let unplug: () => void;
  before(() => void (unplug = wire.plugIn()));
  after(() => unplug());

  for (const world of [aws, gcp]) {
    it(`never break a promise on ${world.name}`, async () => {
      for (const event in tally) tally[event] = 0;
      const property = fc.asyncProperty(scenario, (events) => new Simulation(world, wire).play(events));
      await fc.assert(property, { numRuns, seed, includeErrorInReport: true });
      if (process.env.MODEL_RUNS) console.log(world.name, tally);
      for (const [event, count] of Object.entries(tally)) assert.ok(count > 0, `the search reached no ${event}`);
    });
  }
});
