// `check` is the only call that a first preview makes, so this is where a resource plans.
import { type Context, CONTEXT_INPUT, PROTOCOL, REFUSAL_INPUT } from "../context";
import { Refusal } from "../errors";
import type { Change } from "../plan/grant";
import { blockedChanges } from "../plan/guards";
import { SECRET } from "../plan/mask";
import type { Plan } from "../plan/plan";
import { renderPlan, renderProblems, severityOf } from "../plan/render";
import { resourceTypes } from "../resource-types";
import { holdsUnknown, isUnknown, UNKNOWN } from "../unknown";
import { parseArguments } from "./arguments";
import { assess, type Assessment, outline, type Subject, traceOf } from "./assess";
import { PLAN_INPUTS, planInputs } from "./checked-inputs";
import { problemsOf } from "./failure";
import { asKeys, type Forecast } from "./forecast";
import type { Run, Verdict } from "./run";
import { sealed, secret } from "./sealing";
import { secretsOf } from "./secrets";
import { type Memory, memoryIn, OWN_KEY, type OwnInputs, type Properties } from "./state";

// Enough for the largest policy that either cloud allows, twice over.
const MOST_REMOVALS_REMEMBERED = 3000;
// An incoming plan is always dropped, or `ignoreChanges` could replay an old one.
const NOT_ARGUMENTS = new Set([...PLAN_INPUTS, CONTEXT_INPUT, REFUSAL_INPUT, OWN_KEY, "__provider"]);

export async function check(run: Run, olds: Properties, news: Properties): Promise<Verdict> {
  const context = contextIn(news);
  // A replacement is checked a second time with no old inputs, and that answer wins.
  let verdict = run.verdicts.get(context.urn);
  if (!verdict) run.verdicts.set(context.urn, (verdict = await judge(run, context, olds, news)));
  return verdict;
}

function contextIn(news: Properties): Context {
  const text = news[CONTEXT_INPUT];
  const context = typeof text === "string" && !isUnknown(text) ? (JSON.parse(text) as Context) : undefined;
  if (!context) throw new Refusal(`a transform or ignoreChanges dropped ${CONTEXT_INPUT}, which this resource needs.`);
  if (context.protocol !== PROTOCOL) {
    throw new Refusal(
      "two versions of pulumi-exact-iam are installed. A library that uses it must list it as a peer dependency.",
    );
  }
  return context;
}

async function judge(run: Run, context: Context, olds: Properties, news: Properties): Promise<Verdict> {
  const args = Object.fromEntries(Object.entries(news).filter(([name]) => !NOT_ARGUMENTS.has(name)));
  run.programConfig ??= context.config;
  const identity = run.identityOf(isUnknown(context.provider) ? undefined : context.provider);
  const memory = memoryIn(olds) ?? run.handovers.get(context.urn)?.memory;
  const secrets = secretsOf(context, args, memory?.holding.secrets);
  const mask = run.mask(secrets, identity);

  let subject: Subject, assessment: Assessment;
  try {
    subject = { context, args, secrets, mask, memory, ...parseArguments(context.type, args) };
    assessment = await assess(run, subject);
  } catch (error) {
    run.unchecked = context.urn;
    const named = args[resourceTypes[context.type].target];
    const target = typeof named === "string" && !isUnknown(named) ? named : "the target";
    const plan = {
      ...outline({ mask }, target, "unknown"),
      refusals: problemsOf(error).map((problem) => mask.text(problem)),
    };
    return verdictOf(context, args, { plan, targetId: "", declares: [] });
  }

  const refusals = [...assessment.plan.refusals, ...refusedChanges(subject, olds)].map((refusal) => mask.text(refusal));
  const plan = { ...assessment.plan, refusals };
  if (isWorthShowing(plan, memory)) await run.log(severityOf(plan), context.urn, renderPlan(plan));

  const { found, change, isReplacement } = assessment;
  const forecast = {
    plan,
    targetId: mask.text(found?.holding.target.id ?? ""),
    declares: context.preview ? subject.declaration.grants.map((grant) => mask.label(grant)) : [],
  };
  const documents = change.remove.filter(({ kind }) => kind === "inlinePolicy");
  const stored = found && {
    memory: sealed({ holding: found.holding, removed: removalsSoFar(change, isReplacement ? undefined : memory) }),
    ...(documents.length > 0 && { removing: secret(documents) }),
  };
  const isSettled =
    found && !refusals.length && plan.status === "existing" && !holdsUnknown(args) && !context.targetMayBeRemade;
  return {
    ...verdictOf(context, { ...args, ...planInputs(subject, assessment) }, forecast, stored),
    ...(isReplacement && { replacedBy: resourceTypes[context.type].target }),
    ...(isSettled && { settled: { ...found, change, receipt: { ...identity, holding: found.holding } } }),
  };
}

function verdictOf(context: Context, shown: Properties, forecast: Forecast, stored?: Partial<OwnInputs>): Verdict {
  const { urn, preview } = context;
  const own: OwnInputs = preview
    ? { urn, memory: UNKNOWN, removing: UNKNOWN, ...asKeys(forecast) }
    : { urn, ...stored };
  const inputs = { ...shown, [OWN_KEY]: own };
  if (forecast.plan.refusals.length === 0) return { inputs };
  const failure = renderProblems(forecast.plan.refusals);
  return preview ? { inputs: { ...inputs, [REFUSAL_INPUT]: failure } } : { inputs, failure };
}

function refusedChanges({ options, args, mask }: Subject, olds: Properties): string[] {
  if (!(OWN_KEY in olds)) return [];
  const show = (name: string, value: unknown): string => {
    if (value === undefined) return "nothing";
    const mayHoldSecretDocument = ["document", "inlinePolicies"].includes(name) && mask.hidesAnyDocument;
    return mayHoldSecretDocument
      ? SECRET
      : JSON.stringify(value, (_, item: unknown) => (typeof item === "string" ? mask.field(item) : item));
  };
  // An unknown value is judged in the update, before anything is written.
  return blockedChanges(
    options.blockChanges.filter((name) => !holdsUnknown(args[name])),
    olds,
    args,
    show,
  );
}

function isWorthShowing(plan: Plan, memory: Memory | undefined): boolean {
  return !memory || plan.status !== "existing" || plan.rows.length + plan.pending.length + plan.remarks.length > 0;
}

function removalsSoFar({ remove }: Change, memory: Memory | undefined): string[] {
  return [...new Set([...remove.map(traceOf), ...(memory?.removed ?? [])])].slice(0, MOST_REMOVALS_REMEMBERED);
}
