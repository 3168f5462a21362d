// Whether a managed policy or a group allows or denies anything. These reads are optional: a failure is "unknown".
import type { Grant } from "../plan/grant";
import { effectsOf, type Effects } from "../plan/statements";
import type { Api } from "./api";
import type { BulkReads, Sweep } from "./bulk";
import { decodeDocument } from "./lists";
import { parseArn } from "./principals";
import type { Reader } from "./reader";

type Owner = "LocalManagedPolicy" | "AWSManagedPolicy";

/** A policy costs two requests on its own. */
const POLICIES_WORTH_A_SWEEP = 6;

export class Contents {
  private readonly policies = new Map<string, Promise<Effects | undefined>>();
  private readonly sweeps = new Map<Owner, Sweep<string>>();

  constructor(
    private readonly api: Api,
    private readonly reader: Reader,
    private readonly bulk: BulkReads,
  ) {}

  /** What the grant brings to whoever holds it. */
  async of(grant: Grant): Promise<Effects | undefined> {
    if (grant.kind === "inlinePolicy") return effectsOf(grant.document);
    if (grant.kind === "managedPolicy") return this.ofPolicy(grant.arn);
    return grant.kind === "group" ? this.ofGroup(grant.name) : undefined;
  }

  knows(arn: string): boolean {
    return this.policies.has(arn.toLowerCase());
  }

  prefetch(arns: readonly string[]): void {
    const unread = [...new Set(arns)].filter((arn) => !this.knows(arn));
    for (const owner of new Set(unread.map(ownerOf))) {
      const count = unread.filter((arn) => ownerOf(arn) === owner).length;
      if (count >= POLICIES_WORTH_A_SWEEP && !this.sweeps.has(owner)) this.sweeps.set(owner, this.bulk.policies(owner));
      this.sweeps.get(owner)?.want(count);
    }
    for (const arn of unread) void this.ofPolicy(arn);
  }

  private ofPolicy(arn: string): Promise<Effects | undefined> {
    const effects = this.policies.get(arn.toLowerCase()) ?? this.readPolicy(arn).catch(() => undefined);
    this.policies.set(arn.toLowerCase(), effects);
    return effects;
  }

  private async readPolicy(arn: string): Promise<Effects | undefined> {
    const document = (await this.sweeps.get(ownerOf(arn))?.find(arn)) ?? (await this.readDefaultVersion(arn));
    return document === undefined ? undefined : effectsOf(decodeDocument(document));
  }

  private async readDefaultVersion(arn: string): Promise<string | undefined> {
    const { Policy } = await this.api.call("GetPolicy", { PolicyArn: arn }, arn, { optional: true });
    const version = { PolicyArn: arn, VersionId: Policy?.DefaultVersionId };
    return (await this.api.call("GetPolicyVersion", version, arn, { optional: true })).PolicyVersion?.Document;
  }

  private async ofGroup(name: string): Promise<Effects | undefined> {
    const held = await this.reader
      .read({ principal: { kind: "group", name }, lists: ["managedPolicy", "inlinePolicy"], notBefore: 0 })
      .catch(() => undefined);
    if (!held) return undefined;
    const parts = await Promise.all(held.map((grant) => this.of(grant)));
    const denies = parts.some((part) => part?.denies);
    if (!denies && parts.includes(undefined)) return undefined;
    return { denies, allows: parts.some((part) => part?.allows ?? true) };
  }
}

function ownerOf(arn: string): Owner {
  return parseArn(arn)?.account === "aws" ? "AWSManagedPolicy" : "LocalManagedPolicy";
}
