import Mocha from "mocha";

/** Mocha's usual report, with the totals last, where a long list of failures cannot hide them. */
export default class SpecWithTotals extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once("end", () => console.log(`${this.stats.passes} passed, ${this.stats.failures} failed`));
  }
}
