// `read`: what `pulumi refresh` calls.
import { MissingTarget } from "../errors";
import { phraseOf } from "../plan/describe";
import { grantOf } from "../plan/label";
import { renderList } from "../plan/render";
import { failureOf } from "./failure";
import { outputsOf } from "./outputs";
import { confirmTarget, reconcile } from "./reconcile";
import type { Run } from "./run";
import { type Properties, receiptIn } from "./state";

/** The outputs as they are now, or undefined if the target is gone. */
export async function refresh(run: Run, outputs: Properties): Promise<Properties | undefined> {
  const receipt = receiptIn(outputs);
  const { holding } = receipt;
  const mask = run.mask(holding.secrets, receipt);
  let refreshed: Properties;
  try {
    const connection = run.connect(holding.address.type, receipt);
    const reading = connection.read(holding.address, holding.scope, 0);
    // The wrong account must not pass for a target that is gone.
    reading.catch(() => undefined);
    await confirmTarget(connection, holding);
    const live = await reading;
    const { kept, defaults } = await reconcile(connection, holding, live);
    refreshed = outputsOf(receipt, { live, kept: [...defaults, ...kept] }, outputs.lastChange, mask);
  } catch (error) {
    if (error instanceof MissingTarget && error.certain) return undefined;
    throw failureOf(error, mask);
  }

  const [before, after] = [outputs.live as string[], refreshed.live as string[]];
  const lines = [...changesBetween(after, before, "appeared"), ...changesBetween(before, after, "gone")];
  if (lines.length) {
    run.drifted.add(holding.urn);
    await run.log(
      "warning",
      holding.urn,
      renderList(`${mask.text(holding.target.label)}: changed in the cloud`, lines),
    );
  }
  return refreshed;
}

function changesBetween(labels: readonly string[], others: readonly string[], word: string): string[] {
  const known = new Set(others);
  return labels.filter((label) => !known.has(label)).map((label) => `${word}: ${phraseOf(grantOf(label))}`);
}
