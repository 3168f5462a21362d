// Reads one list of one principal, afresh.
import { MissingTarget, Refusal } from "../errors";
import type { Grant } from "../plan/grant";
import { retrying, secondsToAppear } from "../retry";
import { unreadableAnswer, type Action, type Answer, type Api } from "./api";
import { failedWith } from "./failures";
import { labelOf, naming, principalKinds, type List, type Principal } from "./principals";

export const PAGE_SIZE = 1_000;

export interface InlineHints {
  /** Policies that probably exist, whose documents are asked for beside the list of names. */
  readonly expected?: readonly string[];
  /** The only name of interest, in lower case. */
  readonly only?: string;
}

/** A list of names and its documents disagree: one of them is stale, or someone is writing. */
class Unsettled extends Refusal {}

export async function readList(api: Api, principal: Principal, list: List, hints: InlineHints = {}): Promise<Grant[]> {
  const { noun } = principalKinds[principal.kind];
  switch (list) {
    case "managedPolicy": {
      const arns = await everyPage(api, principal, `ListAttached${noun}Policies`, ({ AttachedPolicies }) =>
        AttachedPolicies?.map(({ PolicyArn }) => PolicyArn),
      );
      return arns.map((arn) => ({ kind: list, arn }));
    }
    case "inlinePolicy":
      return retrying(
        secondsToAppear(api.retrySeconds),
        (error) => error instanceof Unsettled,
        () => readInlinePolicies(api, principal, hints),
      );
    case "boundary": {
      const { boundary } = await readProfile(api, principal);
      return boundary ? [{ kind: list, arn: boundary }] : [];
    }
    case "group": {
      const names = await everyPage(api, principal, "ListGroupsForUser", ({ Groups }) =>
        Groups?.map(({ GroupName }) => GroupName),
      );
      return names.map((name) => ({ kind: list, name }));
    }
    case "member": {
      const names = await everyPage(api, principal, "GetGroup", ({ Users }) => Users?.map(({ UserName }) => UserName));
      return names.map((name) => ({ kind: list, name }));
    }
  }
}

/** A role's or user's own record. */
export async function readProfile(api: Api, principal: Principal): Promise<{ path?: string; boundary?: string }> {
  const action = `Get${principalKinds[principal.kind].noun}` as const;
  const { Role, User } = await ask(api, principal, action);
  const record = Role ?? User;
  if (!record) throw unreadableAnswer(`iam:${action}`, labelOf(principal));
  return { path: record.Path, boundary: record.PermissionsBoundary?.PermissionsBoundaryArn };
}

/** IAM percent-encodes the documents that it returns, and the SDK leaves them so. */
export function decodeDocument(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    // Only text that was never encoded fails to decode.
    return encoded;
  }
}

async function readInlinePolicies(api: Api, principal: Principal, hints: InlineHints): Promise<Grant[]> {
  const { noun } = principalKinds[principal.kind];
  const wanted = (name: string): boolean => hints.only === undefined || name.toLowerCase() === hints.only;
  const readDocument = async (name: string): Promise<string | undefined> => {
    const subject = `inline policy ${name} of ${labelOf(principal)}`;
    try {
      const { PolicyDocument } = await api.call(
        `Get${noun}Policy`,
        { ...naming(principal), PolicyName: name },
        subject,
      );
      if (PolicyDocument === undefined) throw unreadableAnswer(`iam:Get${noun}Policy`, subject);
      return decodeDocument(PolicyDocument);
    } catch (error) {
      if (failedWith("NoSuchEntity")(error)) return undefined;
      throw error;
    }
  };

  const expected = (hints.expected ?? []).filter(wanted);
  const [listed, early] = await Promise.all([
    everyPage(api, principal, `List${noun}Policies`, ({ PolicyNames }) => PolicyNames),
    // A guess that fails costs nothing: a listed document is asked for again.
    Promise.all(expected.map((name) => readDocument(name).catch(() => undefined))),
  ]);
  const unsettled = (name: string): Unsettled =>
    new Unsettled(`IAM cannot agree whether ${labelOf(principal)} has inline policy ${name}. Run again shortly.`);
  const folded = new Set(listed.map((name) => name.toLowerCase()));
  const unlisted = expected.find((name, index) => early[index] !== undefined && !folded.has(name.toLowerCase()));
  if (unlisted !== undefined) throw unsettled(unlisted);
  return Promise.all(
    listed.filter(wanted).map(async (name): Promise<Grant> => {
      const document = early[expected.indexOf(name)] ?? (await readDocument(name));
      if (document === undefined) throw unsettled(name);
      return { kind: "inlinePolicy", name, document };
    }),
  );
}

async function everyPage(
  api: Api,
  principal: Principal,
  action: Action,
  itemsOf: (page: Answer) => readonly (string | undefined)[] | undefined,
): Promise<string[]> {
  const items = new Set<string>();
  const markers = new Set<string | undefined>([undefined]);
  const incomplete = (): never => {
    throw unreadableAnswer(`iam:${action}`, labelOf(principal));
  };
  for (let marker: string | undefined; ;) {
    const page = await ask(api, principal, action, { MaxItems: PAGE_SIZE, Marker: marker });
    for (const item of itemsOf(page) ?? incomplete()) items.add(item ?? incomplete());
    if (!page.IsTruncated) return [...items];
    marker = markers.has(page.Marker) ? incomplete() : page.Marker;
    markers.add(marker);
  }
}

async function ask(api: Api, principal: Principal, action: Action, paging = {}): Promise<Answer> {
  try {
    return await api.call(action, { ...naming(principal), ...paging }, labelOf(principal));
  } catch (error) {
    if (!failedWith("NoSuchEntity")(error)) throw error;
    const { account } = await api.caller();
    const problem = `There is no ${labelOf(principal)} in account ${account}. Check the name and the account, or create it.`;
    throw new MissingTarget(problem, true);
  }
}
