// The documents behind a managed policy or a group. These reads are optional: a failure is "unknown".
import type { Grant } from "../plan/grant";
import type { Api } from "./api";
import type { BulkReads, Sweep } from "./bulk";
import { decodeDocument } from "./lists";
import { parseArn } from "./principals";
import type { Reader } from "./reader";

type Owner = "LocalManagedPolicy" | "AWSManagedPolicy";

/** A policy costs two requests on its own. */
const POLICIES_WORTH_A_SWEEP = 6;

export class Contents {
  private readonly policies = new Map<string, Promise<string | undefined>>();
  private readonly asked: Record<Owner, number> = { LocalManagedPolicy: 0, AWSManagedPolicy: 0 };
  private readonly sweeps = new Map<Owner, Sweep<string>>();

  constructor(
    private readonly api: Api,
    private readonly reader: Reader,
    private readonly bulk: BulkReads,
  ) {}

  /** What the grant brings to whoever holds it. */
  async of(grant: Grant): Promise<readonly string[] | undefined> {
    if (grant.kind === "inlinePolicy") return [grant.document];
    if (grant.kind === "group") return this.ofGroup(grant.name);
    if (!("arn" in grant)) return undefined;
    this.prefetch([grant.arn]);
    const document = await this.policies.get(grant.arn.toLowerCase());
    return document === undefined ? undefined : [decodeDocument(document)];
  }

  /** Like `of`, but it never goes on to read policy after policy singly. */
  async ifCheap(grant: Grant): Promise<readonly string[] | undefined> {
    return !("arn" in grant) || this.knows(grant.arn) || this.bulk.available ? this.of(grant) : undefined;
  }

  knows(arn: string): boolean {
    return this.policies.has(arn.toLowerCase());
  }

  prefetch(arns: readonly string[]): void {
    const unread = [...new Set(arns)].filter((arn) => !this.knows(arn));
    for (const owner of unread.map(ownerOf)) {
      if (++this.asked[owner] === POLICIES_WORTH_A_SWEEP) this.sweeps.set(owner, this.bulk.policies(owner));
      this.sweeps.get(owner)?.want(1);
    }
    for (const arn of unread) {
      const document = this.readPolicy(arn).catch(() => undefined);
      this.policies.set(arn.toLowerCase(), document);
    }
  }

  private async readPolicy(arn: string): Promise<string | undefined> {
    const swept = await this.sweeps.get(ownerOf(arn))?.find(arn);
    if (swept !== undefined) return swept;
    const version = async (VersionId: string | undefined): Promise<string | undefined> => {
      const answer = await this.api.call("GetPolicyVersion", { PolicyArn: arn, VersionId }, arn, { optional: true });
      return answer.PolicyVersion?.Document;
    };
    // Many of an account's own policies are never edited, so asking for the first version at once saves a round trip.
    const first = ownerOf(arn) === "LocalManagedPolicy" ? version("v1").catch(() => undefined) : undefined;
    const { Policy } = await this.api.call("GetPolicy", { PolicyArn: arn }, arn, { optional: true });
    return Policy?.DefaultVersionId === "v1" && first ? first : version(Policy?.DefaultVersionId);
  }

  private async ofGroup(name: string): Promise<readonly string[] | undefined> {
    const held = await this.reader
      .read({ principal: { kind: "group", name }, lists: ["managedPolicy", "inlinePolicy"], notBefore: 0 })
      .catch(() => undefined);
    const parts = held && (await Promise.all(held.map((grant) => this.of(grant))));
    return parts?.every((part) => part !== undefined) ? parts.flat() : undefined;
  }
}

function ownerOf(arn: string): Owner {
  return parseArn(arn)?.account === "aws" ? "AWSManagedPolicy" : "LocalManagedPolicy";
}
