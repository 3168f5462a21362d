// Finds removals from the identities that deploy the stack.
import type { Review } from "../cloud";
import { MissingTarget, Refusal } from "../errors";
import type { Change, Grant } from "../plan/grant";
import type { Caller } from "./api";
import { effectsOf } from "./effects";
import { idOf, labelOf, parseArn, type Arn, type Principal } from "./principals";
import type { Reader } from "./reader";
import { stepsOf, type Step } from "./steps";

interface Guarded extends Principal {
  /** Completes "role ci is ...". */
  readonly why: string;
}

/** The AWS identities among the deployers. Google's are e-mail addresses or have a prefix of their own. */
export function parseDeployers(deployers: readonly string[]): Arn[] {
  const ours = deployers.map((text) => text.trim()).filter((text) => /^arn:|^[^@:]*$/i.test(text));
  return ours.flatMap((text) => {
    const arn = parseArn(text);
    if (arn && principalOf(arn)) return [arn];
    // The root user holds no policies to lose.
    if (/^arn:[\w-]+:iam::\d{12}:root$/.test(text)) return [];
    throw new Refusal(
      `Stack config exact-iam:deployers: ${JSON.stringify(text)} is not the ARN of a role or a user, ` +
        "such as arn:aws:iam::123456789012:role/ci.",
    );
  });
}

export function guardedIdentities(
  caller: Caller,
  predecessors: readonly string[],
  deployers: readonly Arn[],
): Guarded[] {
  const identities = [
    { arn: parseArn(caller.arn), why: "the identity that runs this deployment" },
    ...predecessors.map((arn) => ({ arn: parseArn(arn), why: "how this deployment gets to assume its role" })),
    ...deployers.map((arn) => ({ arn, why: "named in exact-iam:deployers" })),
  ];
  return identities.flatMap(({ arn, why }) => {
    const principal = arn?.account === caller.account && arn.partition === caller.partition && principalOf(arn);
    return principal ? [{ ...principal, why }] : [];
  });
}

export async function lockouts(
  principal: Principal,
  change: Change,
  guarded: readonly Guarded[],
  reader: Reader,
): Promise<Review["lockouts"]> {
  const removals = stepsOf(change).flatMap((step) => (step.remove && !onlyAddsAccess(step) ? [step.remove] : []));
  const reasonFor = (holder: Principal): string | undefined => {
    const identity = guarded.find((one) => idOf(one) === idOf(holder));
    return identity && `${labelOf(identity)} is ${identity.why}`;
  };
  const touchesPolicies = removals.some(({ kind }) => kind !== "member");
  const shared =
    principal.kind === "group" && touchesPolicies
      ? await guardedMember(principal, guarded, reader)
      : reasonFor(principal);
  return removals.flatMap((grant) => {
    const reason = grant.kind === "member" ? reasonFor({ kind: "user", name: grant.name }) : shared;
    return reason ? [{ grant, reason }] : [];
  });
}

function principalOf({ type, name }: Arn): Principal | undefined {
  if (type === "role" || type === "assumed-role") return { kind: "role", name };
  return type === "user" ? { kind: "user", name } : undefined;
}

function onlyAddsAccess({ add, remove }: Step): boolean {
  if (add?.kind !== "inlinePolicy" || remove?.kind !== "inlinePolicy") return false;
  const [lost, gained] = [effectsOf([remove.document], [add.document]), effectsOf([add.document], [remove.document])];
  return lost.allows.length + lost.denies.length + gained.denies.length === 0;
}

/** Either side's list shows a membership, so one of the two permissions is enough. With neither, it assumes the worst. */
async function guardedMember(
  group: Principal,
  guarded: readonly Guarded[],
  reader: Reader,
): Promise<string | undefined> {
  const holds = async (holder: Principal, list: "group" | "member", name: string): Promise<boolean> => {
    const isNamed = (grant: Grant): boolean => "name" in grant && grant.name.toLowerCase() === name.toLowerCase();
    try {
      return (await reader.read({ principal: holder, lists: [list], notBefore: 0 })).some(isNamed);
    } catch (error) {
      if (error instanceof MissingTarget) return false;
      throw error;
    }
  };
  for (const user of guarded.filter(({ kind }) => kind === "user")) {
    const isMember = await holds(user, "group", group.name)
      .catch(() => holds(group, "member", user.name))
      .catch(() => undefined);
    const who = `${labelOf(user)} is ${user.why}`;
    if (isMember) return `${who}, and is in ${labelOf(group)}`;
    if (isMember === undefined) return `${who}, and may be in ${labelOf(group)} (iam:ListGroupsForUser would tell)`;
  }
  return undefined;
}
