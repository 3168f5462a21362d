import type { Plan } from "../provider/plan/plan";

export const FORMAT = 1;

/** What the next update of a stack does to access. It is plain data that survives JSON, and it holds no secret. */
export interface AccessReport {
  /** Raised when the shape changes in a way that older readers would misread. */
  readonly format: typeof FORMAT;
  readonly project: string;
  /** The stack's name, without its organization and project. */
  readonly stack: string;
  /** A target that is new or not known yet counts as a change. */
  readonly status: "unchanged" | "changes" | "refused";
  /** Every resource of this package, changed or not, and each stock IAM resource that changes access. Sorted by URN. */
  readonly resources: readonly ResourceReport[];
  /** Every resource's refusals. */
  readonly refusals: readonly AccessRefusal[];
  /** Names that Pulumi made up for resources that it will create. Each preview makes up other ones. */
  readonly generatedNames: readonly string[];
}

/** One resource's plan for one target. A resource that moves to another target has one for each. */
export interface ResourceReport extends Plan {
  readonly urn: string;
  /** The Pulumi type token. */
  readonly type: string;
  /** What Pulumi does to the resource. An `"update"` need not change access. */
  readonly operation: "create" | "update" | "replace" | "delete" | "same";
}

/** Why a resource will not be applied, and the way out. */
export interface AccessRefusal {
  readonly urn: string;
  readonly message: string;
}

export function changesAccess(plan: Plan): boolean {
  return plan.status !== "existing" || plan.rows.length + plan.pending.length > 0;
}

/** A plan with nothing in it yet. */
export function emptyPlan(target: string): Plan {
  return { target, status: "existing", rows: [], pending: [], kept: [], remarks: [], refusals: [] };
}
