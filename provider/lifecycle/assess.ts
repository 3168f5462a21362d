// From valid arguments to a plan: read the cloud, compare, and ask every guard.
import type { Declaration, Review } from "../cloud";
import type { Context } from "../context";
import { Refusal } from "../errors";
import { phraseOfArea } from "../plan/describe";
import { among, type Change, type Grant, keyOf, slotOf, without } from "../plan/grant";
import { declaredAndKept, inAnyOrder, lockedOut, tooManyRemovals } from "../plan/guards";
import type { Mask, Secrets } from "../plan/mask";
import type { Plan } from "../plan/plan";
import { adoptedSlots, isEmpty, type Outcome, planChange, revokedOnDelete } from "../plan/planner";
import { inOrder, rowsOf } from "../plan/rows";
import { counted, fingerprint } from "../plan/text";
import { resourceTypes } from "../resource-types";
import { holdsUnknown, isUnknown } from "../unknown";
import type { Options } from "./arguments";
import { observe } from "./observe";
import { enterOwner } from "./owners";
import { reconcile } from "./reconcile";
import type { Run } from "./run";
import { textsIn, withoutSupersededDocuments } from "./secrets";
import type { Holding, Memory, Properties } from "./state";

export interface Subject {
  readonly context: Context;
  readonly args: Properties;
  readonly declaration: Declaration;
  readonly options: Options;
  readonly secrets: Secrets;
  readonly mask: Mask;
  readonly memory: Memory | undefined;
}

export interface Assessment {
  readonly plan: Plan;
  readonly change: Change;
  /** What the resource that this one replaces will take with it. */
  readonly revoked: readonly Grant[];
  readonly isReplacement: boolean;
  /** Undefined while the target is not known. */
  readonly found?: { readonly holding: Holding; readonly live: readonly Grant[]; readonly kept: readonly Grant[] };
}

const NOTHING_TO_SAY: Review = { lockouts: [], obstacles: [], notes: [] };
const MIGRATION_PAGES = { aws: "aws.md", gcp: "google-cloud.md" } as const;

export async function assess(run: Run, subject: Subject): Promise<Assessment> {
  const { context, declaration, options, mask, memory } = subject;
  const { cloud, scopeIsIdentity } = resourceTypes[context.type];
  if (!context.provider && run.config.disabledDefaultProviders.some((name) => name === cloud || name === "*")) {
    throw new Refusal(
      `this stack disables the default ${cloud} provider: pass an explicit one in the provider option.`,
    );
  }
  const before = memory?.holding;
  if (declaration.target === undefined || declaration.scope === undefined || isUnknown(context.provider)) {
    // Unknown credentials alone do not make it another resource.
    const isReplacement = before !== undefined && (declaration.target === undefined || !declaration.scope);
    const revoked = isReplacement ? revokedOnDelete(before) : [];
    const change = { add: declaration.grants, remove: [] };
    const plan = {
      ...outline(subject, declaration.target ?? "the target", "unknown"),
      rows: [...revocations(subject, revoked), ...rowsOf(change, { mask })],
    };
    return { plan, change, revoked, isReplacement };
  }

  const connection = run.connect(context.type, { provider: context.provider });
  connection.prefetch(context.upcoming);
  const address = { type: context.type, name: declaration.target };
  const { scope, grants } = declaration;
  const { target, live } = await observe(run, context, connection, { address, scope, grants }, before?.target);

  const isReplacement =
    before !== undefined &&
    (before.target.id !== target.id ||
      (scopeIsIdentity === true && inAnyOrder(before.scope.map(String)) !== inAnyOrder(scope.map(String))));
  const holding = holdingOf(subject, { address, target, scope }, live ?? [], isReplacement ? undefined : before);
  const undecided = holdsUnknown([subject.args.keep, subject.args.keepGoogleDefaults])
    ? holding.scope
    : declaration.pending;
  const disputes = await enterOwner(run, connection, holding, undecided, mask);

  const outcome: Outcome = live ? await reconcile(connection, holding, live) : planChange(holding, []);
  const removedByOthers = run.ledger.remove(target.id, outcome.remove);
  const review = isEmpty(outcome)
    ? NOTHING_TO_SAY
    : await connection.review(address, live && without(live, without(removedByOthers, outcome.remove)), outcome);

  const leaving = isReplacement ? revokedOnDelete(before) : [];
  const revoked = before?.target.id === target.id ? without(leaving, holding.declared) : leaving;
  const removedBefore = new Set(isReplacement ? [] : memory?.removed);
  const cameBack = (grant: Grant): boolean => removedBefore.size > 0 && removedBefore.has(traceOf(grant));
  const rows = [
    ...revocations(subject, revoked, target.id),
    ...rowsOf(outcome, { mask, pending: declaration.pending, notes: review.notes, cameBack }),
  ];
  const plan = outline(subject, target.label, live ? "existing" : "new");
  const adopted = without(holding.declared, [...outcome.add, ...(before?.declared ?? [])]).length;
  return {
    plan: {
      ...plan,
      rows,
      kept: [
        ...inOrder(outcome.defaults).map((grant) => ({ grant: mask.grant(grant), by: "keepGoogleDefaults" as const })),
        ...inOrder(outcome.kept).map((grant) => ({ grant: mask.grant(grant), by: "keep" as const })),
      ],
      remarks: [
        ...plan.remarks,
        ...(adopted
          ? [
              `adopts ${counted(adopted, "grant")}; before you drop a stock resource, read pulumi-exact-iam/docs/${MIGRATION_PAGES[cloud]}`,
            ]
          : []),
        ...(live && context.targetMayBeRemade
          ? [
              "its name comes from a resource that this run creates: whatever is declared and then missing will be added",
            ]
          : []),
      ],
      refusals: [
        ...disputes,
        ...review.obstacles,
        ...declaredAndKept(outcome.blocked, mask),
        ...(options.allowLockout ? [] : lockedOut(plan.target, review.lockouts, mask)),
        ...tooManyRemovals(plan.target, rows, options.maxRemovals ?? run.config.maxRemovals),
      ],
    },
    change: outcome,
    revoked,
    isReplacement,
    found: { holding, live: live ?? [], kept: [...outcome.defaults, ...outcome.kept] },
  };
}

/** How a removed grant is remembered. */
export function traceOf(grant: Grant): string {
  return fingerprint(keyOf(grant));
}

export function outline(
  { declaration, mask }: Pick<Subject, "mask"> & Partial<Subject>,
  target: string,
  status: Plan["status"],
): Plan {
  return {
    target: mask.text(target),
    status,
    rows: [],
    pending: [...new Set(declaration?.pending.map((area) => mask.text(phraseOfArea(area))))],
    kept: [],
    remarks: (declaration?.warnings ?? []).map((warning) => mask.text(warning)),
    refusals: [],
  };
}

function revocations({ mask, memory }: Subject, revoked: readonly Grant[], targetId?: string): Plan["rows"] {
  const old = memory?.holding.target;
  const text = `${old && old.id !== targetId ? `on ${old.label}, ` : ""}goes last, with the replaced resource, unless another declares it`;
  return rowsOf({ add: [], remove: revoked }, { mask, notes: revoked.map((grant) => ({ grant, text })) }, "revoke");
}

function holdingOf(
  subject: Subject,
  place: Pick<Holding, "address" | "target" | "scope">,
  live: readonly Grant[],
  before: Holding | undefined,
): Holding {
  const { context, args, declaration, options } = subject;
  const declared = inOrder(declaration.grants);
  const wasOurs = new Set([...(before?.disowned ?? []), ...(before?.declared ?? []).map(slotOf)]);
  const isDeclared = among(declared, slotOf);
  const linkedNames = new Set(
    context.linkedPaths
      .flatMap((path) => [
        ...textsIn(path.reduce<unknown>((value, key) => (value as Properties | undefined)?.[key], args)),
      ])
      .map(([, text]) => text.toLowerCase()),
  );
  return {
    ...place,
    urn: context.urn,
    declared,
    keep: options.keep,
    keepDefaults: options.keepDefaults,
    onDelete: options.onDelete,
    allowLockout: options.allowLockout,
    adopted: adoptedSlots(declared, live, before),
    linked: declared.filter((grant) => isLinked(grant, linkedNames)).map(slotOf),
    disowned: options.keepDefaults
      ? live.filter((grant) => !isDeclared(grant) && wasOurs.has(slotOf(grant))).map(slotOf)
      : [],
    secrets: withoutSupersededDocuments(context, args, subject.secrets, declared, live),
  };
}

/** AWS refuses to delete a policy, a group or a user while one of these grants names it. */
function isLinked(grant: Grant, linkedNames: ReadonlySet<string>): boolean {
  if (grant.kind === "managedPolicy") return linkedNames.has(grant.arn.toLowerCase());
  if (grant.kind !== "group" && grant.kind !== "member") return false;
  const name = grant.name.toLowerCase();
  return linkedNames.has(name) || [...linkedNames].some((linked) => linked.endsWith(`/${name}`));
}
