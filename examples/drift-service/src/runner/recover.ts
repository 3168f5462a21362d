import { ConcurrentUpdateError, type Stack } from "@pulumi/pulumi/automation";
import { JobError } from "../job-error";
import type { Claim } from "../protocol";
import { locksAreAbandoned } from "./claims";
import { isAccessResource } from "./other-changes";

interface State {
  resources?: { urn: string; type: string }[];
  pending_operations?: { type: string; resource: { type: string } }[];
}

/** Clears the lock and the pending operations of an update that was killed. It changes nothing in a cloud. */
export async function recover(stack: Stack, claims: readonly Claim[], signal: AbortSignal): Promise<undefined> {
  const readState = async () => ((await stack.exportStack()).deployment ?? {}) as State;
  const root = (await readState()).resources?.find(({ type }) => type === "pulumi:pulumi:Stack");
  // A refresh of the root alone reads no resource. It takes the lock, and drops pending updates and deletes.
  const rewriteState = (clearPendingCreates = false) => {
    signal.throwIfAborted();
    return stack.refresh({ target: root && [root.urn], clearPendingCreates, showSecrets: false, signal });
  };

  try {
    await rewriteState();
  } catch (error) {
    if (!(error instanceof ConcurrentUpdateError && locksAreAbandoned(error.message, claims))) throw error;
    signal.throwIfAborted();
    // This deletes every lock, but nobody can take one while ours is there.
    await stack.cancel();
    await rewriteState();
  }

  const creates = (await readState()).pending_operations?.filter(({ type }) => type === "creating") ?? [];
  // Creating an access resource twice is harmless. Any other may exist by now, unknown to the state.
  if (creates.some(({ resource }) => !isAccessResource(resource.type))) {
    throw new JobError(
      "Failed",
      "An update was interrupted while it created a resource. See whether that exists, and run `pulumi refresh`.",
    );
  }
  if (creates.length > 0) await rewriteState(true);
}
