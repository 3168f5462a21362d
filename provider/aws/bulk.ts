// Reads a whole account a page at a time, with GetAccountAuthorizationDetails.
import type { EntityType, GroupDetail, RoleDetail, UserDetail } from "@aws-sdk/client-iam";
import type { Grant } from "../plan/grant";
import type { Answer, Api } from "./api";
import { decodeDocument, PAGE_SIZE } from "./lists";
import { principalKinds, type PrincipalKind } from "./principals";

/** All that a principal holds, but for a group's members. */
export interface Holdings {
  readonly path: string | undefined;
  readonly grants: readonly Grant[];
}

type Detail = RoleDetail & UserDetail & GroupDetail;

/** A page is slow beside a single read, so a sweep may take only one for every few things that it is to find. */
const WANTED_PER_PAGE = 4;
/** Nor is it worth paging past more than this many entries for each one that is wanted. */
const ENTRIES_PER_WANTED = 50;
const MOST_ROLES_OR_USERS = 5_000;

/** One pass over one kind of entity, which goes only as far as it is asked to. */
export class Sweep<T> {
  readonly began = Date.now();
  private readonly found = new Map<string, T>();
  private wanted = 0;
  private pages = 0;
  private marker?: string;
  private over = false;
  private turning?: Promise<void>;

  constructor(
    private readonly readPage: (marker: string | undefined) => Promise<Answer | undefined>,
    private readonly entriesOf: (page: Answer) => (readonly [string | undefined, T | undefined])[],
    /** Asked again for each find, since a sweep that does not pay for a few may do so once more are wanted. */
    private readonly pays: (wanted: number) => Promise<boolean> = () => Promise.resolve(true),
  ) {}

  /** Earns the sweep more pages. */
  want(count: number): this {
    this.wanted += count;
    return this;
  }

  /** Undefined proves nothing: the caller has to ask for that one alone. */
  async find(name: string): Promise<T | undefined> {
    const key = name.toLowerCase();
    if (!(await this.pays(this.wanted))) return undefined;
    while (!this.found.has(key) && !this.over && this.pages < this.wanted / WANTED_PER_PAGE)
      await (this.turning ??= this.turnPage());
    return this.found.get(key);
  }

  private async turnPage(): Promise<void> {
    const page = await this.readPage(this.marker);
    for (const [name, value] of page ? this.entriesOf(page) : [])
      if (name && value !== undefined) this.found.set(name.toLowerCase(), value);
    this.marker = page?.IsTruncated ? page.Marker : undefined;
    this.over = !this.marker;
    this.pages++;
    this.turning = undefined;
  }
}

export class BulkReads {
  private summary?: Promise<Answer | undefined>;

  constructor(
    private readonly api: Api,
    /** Turns false at the first failure, such as a denial. */
    public available: boolean,
  ) {}

  /** A sweep that finds nothing while the account is too large for it to pay. */
  principals(kind: PrincipalKind): Sweep<Holdings> {
    const { noun } = principalKinds[kind];
    return new Sweep(
      (marker) => this.page(noun, marker),
      (page) =>
        ((page[`${noun}DetailList`] ?? []) as Detail[]).map((entry) => [entry[`${noun}Name`], holdingsOf(entry)]),
      (wanted) => this.pays(`${noun}s`, wanted),
    );
  }

  /** The documents of managed policies, by ARN. */
  policies(filter: "LocalManagedPolicy" | "AWSManagedPolicy"): Sweep<string> {
    return new Sweep(
      (marker) => this.page(filter, marker),
      ({ Policies = [] }) =>
        Policies.map(({ Arn, PolicyVersionList }) => [
          Arn,
          PolicyVersionList?.find(({ IsDefaultVersion }) => IsDefaultVersion)?.Document,
        ]),
    );
  }

  private async pays(count: "Roles" | "Users" | "Groups", wanted: number): Promise<boolean> {
    const affordable = wanted * ENTRIES_PER_WANTED;
    if (affordable >= MOST_ROLES_OR_USERS) return true;
    this.summary ??= this.api.call("GetAccountSummary", {}, "the account", { optional: true }).catch(() => undefined);
    return ((await this.summary)?.SummaryMap?.[count] ?? 0) <= affordable;
  }

  private async page(filter: EntityType, marker: string | undefined): Promise<Answer | undefined> {
    if (!this.available) return undefined;
    const input = { Filter: [filter], MaxItems: PAGE_SIZE, Marker: marker };
    try {
      return await this.api.call("GetAccountAuthorizationDetails", input, "the account", { optional: true });
    } catch {
      // Single reads take over, and report whatever also stops them.
      this.available = false;
      return undefined;
    }
  }
}

/** Undefined for an entry with a part missing. */
function holdingsOf(entry: Detail): Holdings | undefined {
  const grants: Grant[] = [];
  if (!entry.AttachedManagedPolicies) return undefined;
  for (const { PolicyArn: arn } of entry.AttachedManagedPolicies) {
    if (!arn) return undefined;
    grants.push({ kind: "managedPolicy", arn });
  }
  for (const { PolicyName, PolicyDocument } of entry.RolePolicyList ??
    entry.UserPolicyList ??
    entry.GroupPolicyList ??
    []) {
    if (!PolicyName || !PolicyDocument) return undefined;
    grants.push({ kind: "inlinePolicy", name: PolicyName, document: decodeDocument(PolicyDocument) });
  }
  for (const name of entry.GroupList ?? []) grants.push({ kind: "group", name });
  const boundary = entry.PermissionsBoundary?.PermissionsBoundaryArn;
  if (boundary) grants.push({ kind: "boundary", arn: boundary });
  return { path: entry.Path, grants };
}
