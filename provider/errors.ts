/** Problems that the user can act on. Each is one line that names its cause and the way out, and holds no credential. */
export class Refusal extends Error {
  readonly problems: readonly string[];

  constructor(...problems: string[]) {
    super(problems.join("\n"));
    this.problems = problems;
  }
}

/** The target is not there. Google answers 403 for some missing resources, and then we cannot be `certain`. */
export class MissingTarget extends Refusal {
  constructor(
    problem: string,
    readonly certain: boolean,
  ) {
    super(problem);
  }
}
