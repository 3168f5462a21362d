// Previews in the engine's shape, for tables of cases. The engine tests show that the shape is the real one.
import { reportOf } from "../../automation/build-report";
import { emptyPlan } from "../../automation/report";
import type { Step } from "../../automation/steps";
import { asKeys } from "../../provider/lifecycle/forecast";
import type { Grant } from "../../provider/plan/grant";
import { Mask, NO_SECRETS } from "../../provider/plan/mask";
import type { Plan } from "../../provider/plan/plan";
import { rowsOf } from "../../provider/plan/rows";
import { tokenOf } from "../../provider/resource-types";

const mask = new Mask(NO_SECRETS);
const urnOf = (type: string, name: string) => `urn:pulumi:dev::test::${type}::${name}`;

export const PROJECT = "projects/example-prod";
export const ROLE = "role app in account 123456789012";
export const READ_ONLY = "arn:aws:iam::aws:policy/ReadOnlyAccess";
export const viewer = (name: string): Grant => ({
  kind: "role",
  role: "roles/viewer",
  member: `user:${name}@example.com`,
});
export const attached = (arn = READ_ONLY): Grant => ({ kind: "managedPolicy", arn });
export const inline = (Resource: string, Effect = "Allow") => ({
  kind: "inlinePolicy" as const,
  name: "logs",
  document: JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect, Action: "s3:GetObject", Resource }] }),
});

interface Own extends Partial<Plan> {
  add?: Grant[];
  remove?: Grant[];
  declares?: Grant[];
  /** What the old resource holds. */
  old?: { target?: string; revokes: Grant[]; inputs?: object; retainOnDelete?: boolean };
}

const idOf = (target: string) => target.replace(/^(\w+) (\S+) in account (\d+)$/, "arn:aws:iam::$3:$1/$2");

/** A step of one of our resources. */
export function own(op: string, name: string, { add = [], remove = [], declares = add, old, ...rest }: Own = {}): Step {
  const plan = { ...emptyPlan(PROJECT), rows: rowsOf({ add, remove }, { mask }), ...rest };
  const type = tokenOf(/ in account /.test(plan.target) ? "aws:RoleAccess" : "gcp:Binding");
  const labels = (grants: Grant[]) => grants.map((grant) => mask.label(grant));
  const forecast = asKeys({ plan, targetId: idOf(plan.target), declares: labels(declares) });
  const target = old?.target ?? plan.target;
  const stored = old && { target, targetId: idOf(target), revokes: labels(old.revokes) };
  return {
    op,
    urn: urnOf(type, name),
    old: old && {
      type,
      inputs: { ...old.inputs },
      outputs: { __exactIam: stored },
      retainOnDelete: old.retainOnDelete,
    },
    new: op.startsWith("delete") ? undefined : { type, inputs: { __exactIam: forecast } },
  };
}

/** A step of any other resource. */
export function stock(op: string, type: string, states: { old?: any; new?: any; retainOnDelete?: boolean }): Step {
  return {
    op,
    urn: urnOf(type, "stock"),
    old: states.old && { type, inputs: states.old, retainOnDelete: states.retainOnDelete },
    new: states.new && { type, inputs: states.new },
  };
}

const ROOT = stock("same", "pulumi:pulumi:Stack", { old: {}, new: {} });

export const previewOf = (...steps: Step[]) => ({ steps: [ROOT, ...steps], errors: [], summary: { same: 1 } });
export const reportFor = (...steps: Step[]) => reportOf(previewOf(...steps));

/** What `pulumi preview --json` would print. */
export function digestOf(steps: Step[], rest: object = {}) {
  const renamed = [ROOT, ...steps].map(({ op, urn, ...step }) => ({ op, urn, oldState: step.old, newState: step.new }));
  return JSON.stringify({ steps: renamed, changeSummary: { same: 1 }, ...rest }, undefined, 4) + "\n";
}
