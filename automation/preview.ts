import type { EngineEvent, PreviewOptions, Stack, UpOptions } from "@pulumi/pulumi/automation";
import { reportOf } from "./build-report";
import { PreviewFailedError } from "./errors";
import type { AccessReport } from "./report";
import type { Diagnostic, Preview, Step } from "./steps";

/**
 * The options that Pulumi's `preview` and `up` share, such as `signal`, `onOutput`, `onEvent`, `target` and
 * `policyPacks`. Give `applyAccess` those that `previewAccess` had.
 */
export type AccessOptions = Omit<Pick<PreviewOptions, keyof PreviewOptions & keyof UpOptions>, "plan" | "importFile">;

/**
 * Previews a stack and returns its changes of access. It writes nothing.
 *
 * When a resource refuses its plan, the report has the status `"refused"`. Any other failed preview rejects: with the
 * signal's reason, with a `PreviewFailedError`, or with Pulumi's own error if the engine did not start.
 */
export function previewAccess(stack: Stack, options: AccessOptions = {}): Promise<AccessReport> {
  return previewSaving(stack, options, undefined);
}

export async function previewSaving(
  stack: Stack,
  options: AccessOptions,
  plan: string | undefined,
): Promise<AccessReport> {
  const { preview, outcome } = await watch(options, (watched) => stack.preview({ ...watched, plan }));
  if (outcome.status === "rejected" && preview.errors.length === 0) throw outcome.reason;
  const report = reportOf(preview);
  if (outcome.status === "rejected" && report.status !== "refused") throw new PreviewFailedError("The preview failed.");
  return report;
}

/** Runs an operation and collects its events. Rejects only when it is aborted. */
export async function watch<T>(
  options: AccessOptions,
  operation: (options: AccessOptions) => Promise<T>,
): Promise<{ preview: Preview; outcome: PromiseSettledResult<T> }> {
  const steps: Step[] = [];
  const errors: Diagnostic[] = [];
  let summary: Preview["summary"];
  const onEvent = (event: EngineEvent): void => {
    const { resourcePreEvent, diagnosticEvent, policyEvent, summaryEvent } = event;
    if (resourcePreEvent) steps.push(resourcePreEvent.metadata);
    if (diagnosticEvent?.severity === "error") errors.push(diagnosticEvent);
    if (policyEvent?.enforcementLevel === "mandatory")
      errors.push({ message: `${policyEvent.policyName}: ${policyEvent.message}` });
    if (summaryEvent) summary = summaryEvent.resourceChanges;
    options.onEvent?.(event);
  };

  options.signal?.throwIfAborted();
  const outcome = await withLateAbort(options.signal, async (signal) => {
    const [settled] = await Promise.allSettled([operation({ color: "never", ...options, signal, onEvent })]);
    return settled;
  });
  if (outcome.status === "rejected") options.signal?.throwIfAborted();
  return { preview: { steps, errors, summary }, outcome };
}

/** The SDK listens to a signal only once it has started the engine, so it would miss an abort that comes just before. */
function withLateAbort<T>(given: AbortSignal | undefined, action: (signal?: AbortSignal) => Promise<T>): Promise<T> {
  if (!given) return action();
  const signal = AbortSignal.any([given]);
  const listen = signal.addEventListener.bind(signal);
  signal.addEventListener = (type: string, listener: (event: Event) => void) => {
    if (signal.aborted) listener(new Event(type));
    else listen(type, listener);
  };
  return action(signal);
}
