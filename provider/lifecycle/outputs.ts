import { type Grant, mapTexts, within } from "../plan/grant";
import type { Mask } from "../plan/mask";
import { revokedOnDelete } from "../plan/planner";
import { inOrder } from "../plan/rows";
import { escapeUnprintable } from "../plan/text";
import type { LastChange } from "../program/resource";
import { sealed, secret } from "./sealing";
import { OWN_KEY, type OwnOutputs, type Properties, type Receipt } from "./state";

export interface Sighting {
  readonly live: readonly Grant[];
  readonly kept: readonly Grant[];
}

export function outputsOf(receipt: Receipt, { live, kept }: Sighting, lastChange: unknown, mask: Mask): Properties {
  const { holding } = receipt;
  const own: OwnOutputs = {
    receipt: sealed(receipt),
    target: mask.text(holding.target.label),
    targetId: mask.text(holding.target.id),
    revokes: revokedOnDelete(holding).map((grant) => mask.label(grant)),
  };
  return {
    // What `refresh` compares. The declaration stays in the receipt, or a later delete would revoke a stranger's grant.
    live: inOrder(live.filter(within(holding.scope))).map((grant) => mask.label(grant)),
    // The engine would take colour markup in an output for its own.
    kept: inOrder(kept).map((grant) => mapTexts(mask.grant(grant), escapeUnprintable)),
    lastChange: secret(lastChange ?? ({ added: [], removed: [] } satisfies LastChange)),
    [OWN_KEY]: own,
  };
}
