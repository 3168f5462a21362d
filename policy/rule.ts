import type { Resource } from "./resource";

export interface Finding {
  readonly text: string;
  /** It may be a violation, and the pack cannot tell yet or at all. It is reported, and stops nothing. */
  readonly isDoubt?: boolean;
}

export interface Rule {
  readonly name: string;
  readonly description: string;
  /** Called before the resource writes, and maybe more than once. */
  judge(resource: Resource): Finding[];
}
