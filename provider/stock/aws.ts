import { parseArn, type PrincipalKind } from "../aws/principals";
import { type Grant, slotOf } from "../plan/grant";
import { effect, type Fields, fieldsOf, isAbsent, isHidden, itemsOf, shown, textOf } from "./effect";
import type { StockAccess, StockEffect, StockTarget } from "./effect";

const KINDS = ["role", "user", "group"] as const;
const nothing = (): boolean => false;

export function awsAccess(type: string, fields: Fields, inputs: Fields): StockAccess | undefined {
  const [, noun, rest = type] = /^(Role|User|Group)(.*)$/.exec(type) ?? [];
  const kind = (noun ?? "role").toLowerCase() as PrincipalKind;
  const texts = (name: string): string[] => itemsOf(fields[name]).map(textOf);
  const access = (authoritative: boolean, ...effects: StockEffect[]) => ({ authoritative, isTarget: false, effects });
  const target = principal(kind, fields[kind] ?? fields[`${kind}Name`]);

  if (type === "PolicyAttachment") return access(true, ...exclusiveAttachment(fields));
  if (noun === undefined) return undefined;
  switch (rest) {
    case "":
      return principalItself(kind, fields, inputs);
    case "PolicyAttachment":
      return access(false, effect(target, [managed(fields.policyArn)]));
    case "Policy":
      return access(false, effect(target, [inline(fields)]));
    // Deleting an exclusive resource only stops it from being exclusive.
    case "PolicyAttachmentsExclusive": {
      const owns = ofKind("managedPolicy");
      return access(true, effect(target, texts("policyArns").map(managed), { owns, revokes: nothing }));
    }
    case "PoliciesExclusive": {
      const spared = texts("policyNames").map((name) => inline({ name }));
      return access(true, {
        ...effect(target, spared, { owns: ofKind("inlinePolicy"), revokes: nothing }),
        adds: [],
        addsHidden: [],
      });
    }
    case "Membership":
      return access(true, ...memberships("group", textOf(fields.group), texts("users"), true));
    case "GroupMembership":
      return access(false, ...memberships("user", textOf(fields.user), texts("groups"), false));
    default:
      return undefined;
  }
}

/** A role's outputs list its policies whoever attached them, so only its inputs say what it owns. */
function principalItself(kind: PrincipalKind, fields: Fields, inputs: Fields): StockAccess {
  const inlinePolicies = itemsOf(inputs.inlinePolicies);
  const owned = [
    ...(isAbsent(inputs.managedPolicyArns) ? [] : ["managedPolicy"]),
    ...(inlinePolicies.length ? ["inlinePolicy"] : []),
  ];
  const boundary = inputs.permissionsBoundary ? textOf(inputs.permissionsBoundary) : undefined;
  const listed: Grant[] = [
    ...itemsOf(inputs.managedPolicyArns).map(managed),
    ...inlinePolicies.filter((item) => !isEmptyEntry(item)).map((item) => inline(fieldsOf(item))),
    ...(boundary ? [{ kind: "boundary", arn: boundary } as const] : []),
  ];
  const target = principal(kind, parseArn(textOf(fields.arn)) ? fields.arn : fields.name);
  const behaviour = { owns: (grant: Grant) => owned.includes(grant.kind), revokes: () => true };
  return { authoritative: owned.length > 0, isTarget: true, effects: [effect(target, listed, behaviour)] };
}

/** It detaches its policy from every principal in the account that it does not list. */
function exclusiveAttachment(fields: Fields): StockEffect[] {
  const policy = managed(fields.policyArn);
  return KINDS.flatMap((kind) => {
    const listed = itemsOf(fields[`${kind}s`]).map((name) => effect(principal(kind, name), [policy]));
    const others = everyOther(kind, listed);
    return [...listed, { ...effect(others, []), rejects: isExactly(policy) }];
  });
}

function memberships(kind: "user" | "group", name: string, others: string[], isExclusive: boolean): StockEffect[] {
  const [otherKind, own, mirrored] =
    kind === "user" ? (["group", "group", "member"] as const) : (["user", "member", "group"] as const);
  const grants = others.map((other) => ({ kind: own, name: other }));
  const mirror = { kind: mirrored, name };
  const mirrors = others.map((other) => effect(principal(otherKind, other), [mirror]));
  return [
    effect(principal(kind, name), grants, isExclusive ? { owns: ofKind(own) } : {}),
    ...mirrors,
    ...(isExclusive ? [{ ...effect(everyOther(otherKind, mirrors), []), rejects: isExactly(mirror) }] : []),
  ];
}

function principal(kind: PrincipalKind, value: unknown): StockTarget {
  const arn = parseArn(textOf(value));
  const name = arn?.name ?? textOf(value);
  return {
    label: shown(`${kind} ${name}`),
    is(ours) {
      const theirs = principalIn(ours);
      if (theirs?.kind !== kind) return !theirs && /^\S*$/.test(ours) && isHidden(ours) ? "maybe" : "no";
      if (arn && !isHidden(theirs.account) && arn.account !== theirs.account) return "no";
      if (isHidden(name) || isHidden(theirs.name)) return "maybe";
      return name.toLowerCase() === theirs.name.toLowerCase() ? "yes" : "no";
    },
  };
}

function everyOther(kind: PrincipalKind, listed: readonly StockEffect[]): StockTarget {
  return {
    label: `every other ${kind}`,
    is(ours) {
      const likenesses = listed.map(({ target }) => target.is(ours));
      if (principalIn(ours)?.kind !== kind || likenesses.includes("yes")) return "no";
      return likenesses.includes("maybe") ? "maybe" : "yes";
    },
  };
}

function principalIn(label: string): { kind: string; name: string; account: string } | undefined {
  const [, kind, name = "", account = ""] = /^(role|user|group) (\S+) in account (\S+)$/.exec(label) ?? [];
  return kind === undefined ? undefined : { kind, name, account };
}

function managed(arn: unknown): Grant {
  return { kind: "managedPolicy", arn: textOf(arn) };
}

function inline({ name, policy }: Fields): Grant {
  return { kind: "inlinePolicy", name: textOf(name), document: textOf(policy) };
}

function ofKind(kind: Grant["kind"]): (grant: Grant) => boolean {
  return (grant) => grant.kind === kind;
}

function isExactly(wanted: Grant): (grant: Grant) => boolean {
  return (grant) => !isHidden(slotOf(wanted)) && slotOf(grant) === slotOf(wanted);
}

/** How a role says "no inline policies". */
function isEmptyEntry(item: unknown): boolean {
  return Object.entries(item ?? {}).every(([key, value]) => key.startsWith("__") || !value);
}
