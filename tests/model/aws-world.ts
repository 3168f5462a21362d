import { type Fact, fact, oneOf, partsOf, picked, type World } from "./world";

const arn = (name: string) => `arn:aws:iam::123456789012:policy/${name}`;
const document = (Effect: string, Action: string) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect, Action, Resource: "*" }] });
const DOCUMENTS = { read: document("Allow", "s3:Get*"), deny: document("Deny", "s3:Put*") };
const documentName = (text: string) => Object.keys(DOCUMENTS).find((name) => DOCUMENTS[name] === canonical(text))!;
const canonical = (text: string) => JSON.stringify(JSON.parse(text));

const PRINCIPALS = ["role/app", "role/job", "user/ann", "group/ops"] as const;
const MEMBERSHIPS = ["ops|ann", "ops|bob", "dev|ann"].map((pair) => fact("all", "membership", pair));
const LISTS = { managed: "managedPolicyArns", inline: "inlinePolicies", boundary: "permissionsBoundary" };

function factsOf(principal: string): Fact[] {
  return [
    ...["A", "B", "C", "D"].map((name) => fact(principal, "managed", name, "")),
    ...["logs|read", "logs|deny", "debug|read", "debug|deny"].map((policy) => fact(principal, "inline", policy)),
    ...(principal === "group/ops" ? [] : ["A", "B"].map((name) => fact(principal, "boundary", "", name))),
  ];
}

const onePerSlot = (facts: Fact[]) => [...new Map(facts.map((one) => [one.replace(/[^|]*$/, ""), one])).values()];

export const aws: World = {
  name: "AWS",
  facts: [...PRINCIPALS.flatMap(factsOf), ...MEMBERSHIPS],
  defaults: [],
  isOverwritable: (one) => /\|(inline|boundary)\|/.test(one),

  setUp({ aws }) {
    for (const name of ["A", "B", "C"]) aws.putPolicy(name, DOCUMENTS.read);
    aws.putPolicy("D", DOCUMENTS.deny);
    for (const name of ["app", "job"]) aws.putRole(name);
    for (const name of ["ann", "bob"]) aws.putUser(name);
    for (const name of ["ops", "dev"]) aws.putGroup(name);
    // Low enough that some swaps happen at the quota.
    aws.quotas.managedPolicies.role = 3;
  },

  live({ aws }) {
    const held = PRINCIPALS.flatMap((principal) => {
      const [kind, name] = principal.split("/");
      const { managedPolicyArns, inlinePolicies, permissionsBoundary } = aws[kind](name);
      return [
        ...managedPolicyArns.map((policy) => fact(principal, "managed", policy.at(-1), "")),
        ...Object.entries<string>(inlinePolicies).map(([key, text]) =>
          fact(principal, "inline", key, documentName(text)),
        ),
        ...(permissionsBoundary ? [fact(principal, "boundary", "", permissionsBoundary.at(-1))] : []),
      ];
    });
    const members = (group: string) => aws.group(group).members.map((user) => fact("all", "membership", group, user));
    return [...held, ...members("ops"), ...members("dev")];
  },

  set({ aws }, one, isLive) {
    const [principal, kind, name, value] = partsOf(one) as any[];
    if (kind === "managed") aws[isLive ? "attach" : "detach"](principal, arn(name));
    else if (kind === "membership") aws[isLive ? "addMember" : "removeMember"](name, value);
    else if (kind === "boundary") aws.setBoundary(principal, isLive ? arn(value) : undefined);
    else if (isLive) aws.putInlinePolicy(principal, name, DOCUMENTS[value]);
    else aws.deleteInlinePolicy(principal, name);
  },

  resource({ shape, target, picks, lists, keep, onDelete, respelt }) {
    const principal = oneOf([...PRINCIPALS], target);
    const [kind, name] = principal.split("/");
    const isSingle = kind === "role" && shape % 3 === 0;
    const memberships = MEMBERSHIPS.filter((one) => partsOf(one).includes(name));
    const all = [...factsOf(principal), ...memberships];
    const kinds = [...new Set(all.map((one) => partsOf(one)[1]))];
    const given = picked(kinds, lists).length ? picked(kinds, lists) : ["managed"];
    const single = oneOf(
      all.filter((one) => one.includes("|inline|")),
      picks,
    );
    const owned = all.filter((one) => {
      const [, list, policy] = partsOf(one);
      return isSingle ? list === "inline" && policy === partsOf(single)[2] : given.includes(list);
    });
    const chosen = isSingle ? [single] : picked(all, picks).filter((one) => owned.includes(one));
    const [managed, inline, boundary, joined] = ["managed", "inline", "boundary", "membership"].map((list) =>
      chosen.filter((one) => partsOf(one)[1] === list),
    );
    const declared = [...managed.slice(0, 2), ...onePerSlot([...inline, ...boundary]), ...joined];
    const values = (list: string) => declared.map(partsOf).filter(([, other]) => other === list);
    const other = ([, , group, user]: string[]) => (kind === "user" ? group : user);

    const keepable = owned.filter((one) => !one.includes("|boundary|"));
    const slotOf = (one: Fact) => (one.includes("|inline|") ? one.replace(/[^|]*$/, "") : one);
    const kept = keepable.filter((one) => !declared.map(slotOf).includes(slotOf(one)))[keep ?? -1];
    const ruleFor = (parts: string[]) =>
      ({
        managed: { managedPolicyArn: `*/${parts[2]}` },
        inline: { inlinePolicy: parts[2] },
        membership: { [kind === "user" ? "group" : "member"]: other(parts) },
      })[parts[1]];

    const text = (value: string) =>
      respelt ? JSON.stringify(JSON.parse(DOCUMENTS[value]), null, 2) : DOCUMENTS[value];
    const everyList = {
      managed: values("managed").map(([, , policy]) => arn(policy)),
      inline: Object.fromEntries(values("inline").map(([, , policy, value]) => [policy, text(value)])),
      boundary: values("boundary").map(([, , , policy]) => arn(policy))[0] ?? false,
      membership: values("membership").map(other),
    };
    const declaration = isSingle
      ? { name: partsOf(single)[2], document: text(partsOf(single)[3]) }
      : Object.fromEntries(
          given.map((list) => [LISTS[list] ?? (kind === "user" ? "groups" : "members"), everyList[list]]),
        );
    return {
      type: isSingle ? "aws:RolePolicy" : (`aws:${kind[0].toUpperCase()}${kind.slice(1)}Access` as any),
      args: {
        [kind]: respelt ? `arn:aws:iam::123456789012:${principal}` : name,
        ...declaration,
        onDelete,
        keep: kept && [ruleFor(partsOf(kept))],
      },
      identity: isSingle ? slotOf(single) : principal,
      declared,
      onDelete: onDelete ?? (isSingle ? "revoke" : "undo"),
      owns: (one) => owned.includes(one),
      keeps: (one) => kept !== undefined && slotOf(one) === slotOf(kept),
      grantOf(one) {
        const parts = partsOf(one);
        return {
          managed: { kind: "managedPolicy", arn: arn(parts[2]) },
          inline: { kind: "inlinePolicy", name: parts[2], document: DOCUMENTS[parts[3]] },
          boundary: { kind: "boundary", arn: arn(parts[3]) },
          membership: { kind: kind === "user" ? "group" : "member", name: other(parts) },
        }[parts[1]] as any;
      },
    };
  },
};
