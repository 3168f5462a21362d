// Reads policies.
import { MissingTarget } from "../errors";
import type { Grant } from "../plan/grant";
import { ReadCache } from "../read-cache";
import type { Api } from "./api";
import { grantsOfDataset, type Dataset } from "./dataset";
import { readCall } from "./dialects";
import { explained } from "./failures";
import type { Hierarchy } from "./hierarchy";
import { containerOf } from "./kinds";
import { labelOf, type Resource } from "./names";
import { grantsOfPolicy, refuseHiddenConditions, type Policy } from "./policy";

/** A policy as Google sent it, and what it holds. */
export interface Snapshot {
  readonly document: Policy & Dataset;
  readonly grants: readonly Grant[];
}

export function snapshotOf(resource: Resource, document: Snapshot["document"]): Snapshot {
  const grants = resource.kind.dialect === "dataset" ? grantsOfDataset(document) : grantsOfPolicy(document);
  refuseHiddenConditions(grants, labelOf(resource));
  return { document, grants };
}

export class Reader {
  private readonly cache = new ReadCache<Snapshot>();

  constructor(
    private readonly api: Api,
    private readonly hierarchy: Hierarchy,
  ) {}

  /** One read for every spelling of a target, and for every resource on it. */
  async shared(resource: Resource, notBefore: number): Promise<Snapshot> {
    const { id } = await this.hierarchy.locate(resource);
    return this.cache.get(id, notBefore, () => this.fresh(resource));
  }

  /** What this run has read of a target, however long ago. */
  async earlier(id: string): Promise<Snapshot | undefined> {
    return this.cache.peek(id, 0)?.catch(() => undefined);
  }

  async fresh(resource: Resource): Promise<Snapshot> {
    const document = await this.api.get<Snapshot["document"]>(readCall(resource)).catch((error: unknown) => {
      throw explained(error, "get", resource);
    });
    // Resource Manager may answer for a missing folder or organization with an empty object.
    if (containerOf(resource.kind) && !document.etag)
      throw new MissingTarget(
        `${labelOf(resource)} has no policy, so it does not seem to exist. Check its name`,
        false,
      );
    return snapshotOf(resource, document);
  }
}
