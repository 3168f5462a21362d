import assert from "node:assert/strict";
import fc from "fast-check";

import { effectsOf, overlap } from "../../provider/aws/effects";
import { canonicalDocument, statementsOf } from "../../provider/plan/statements";
import { allow, deny, policy } from "./support";

const text = (document: unknown) => (typeof document === "string" ? document : JSON.stringify(document));
const same = (one: unknown, other: unknown) => canonicalDocument(text(one)) === canonicalDocument(text(other));
const get = { Effect: "Allow", Action: "s3:GetObject", Resource: "arn:aws:s3:::logs/*" };
const having = (fields: object) => policy({ ...get, ...fields });
const when = (operator: string, key: string, value: unknown) => having({ Condition: { [operator]: { [key]: value } } });
const withNumber = (digits: string) => text(when("NumericEquals", "k", 0)).replace(":0}", `:${digits}}`);

describe("policy documents", () => {
  const alike: Record<string, [unknown, unknown]> = {
    spacing: [policy(get), JSON.stringify(policy(get), null, "\t").replaceAll("\n", "\r\n")],
    "key order": [policy(get), { Statement: [get], Version: "2012-10-17" }],
    "statement order": [policy(get, deny("iam:*")), policy(deny("iam:*"), get)],
    "action order": [policy(allow("s3:A", "s3:B")), policy(allow("s3:B", "s3:A"))],
    "a list of one action": [policy(get), having({ Action: ["s3:GetObject"] })],
    "a list of one statement": [policy(get), { Version: "2012-10-17", Statement: get }],
    "a quoted boolean": [when("Bool", "k", true), when("Bool", "k", ["true"])],
    "a quoted number": [when("NumericEquals", "k", 10), when("NumericEquals", "k", "10")],
    "an empty Sid": [policy(get), having({ Sid: "" })],
    "an action's case": [policy(get), having({ Action: "S3:getobject" })],
    "a condition key's case": [when("Bool", "aws:SecureTransport", true), when("Bool", "AWS:securetransport", true)],
    "a repeated value": [policy(allow("s3:A")), policy(allow("s3:A", "s3:A"))],
    "a JSON escape": [policy(get), text(policy(get)).replace("logs/", "\\u006cogs\\/")],
    "the default Version": [{ Statement: get }, { Version: "2008-10-17", Statement: get }],
  };
  for (const [difference, [one, other]] of Object.entries(alike))
    it(`are the same despite ${difference}`, () => assert.ok(same(one, other)));

  const [first, second] = [{ a: "1" }, { b: "2" }].map((keys) => ({ ...get, Condition: { StringEquals: keys } }));
  const unlike: Record<string, [unknown, unknown]> = {
    "a resource's case": [policy(get), having({ Resource: "arn:aws:s3:::Logs/*" })],
    "a condition value's case": [when("StringEquals", "k", "a"), when("StringEquals", "k", "A")],
    "spaces in a string": [when("StringEquals", "k", "a b"), when("StringEquals", "k", "a  b")],
    NotAction: [policy(get), having({ Action: undefined, NotAction: get.Action })],
    NotResource: [policy(get), having({ Resource: undefined, NotResource: get.Resource })],
    IfExists: [when("StringEquals", "k", "a"), when("StringEqualsIfExists", "k", "a")],
    "a set prefix": [when("StringEquals", "k", "a"), when("ForAllValues:StringEquals", "k", "a")],
    "a wildcard": [policy(get), having({ Action: "s3:Get*" })],
    "an escaped star": [policy(get), having({ Resource: "arn:aws:s3:::logs/${*}" })],
    "AND against OR": [having({ Condition: { StringEquals: { a: "1", b: "2" } } }), policy(first, second)],
    "the Version": [policy(get), { Statement: [get] }],
    "a lower-case Effect": [policy(get), having({ Effect: "allow" })],
    "an empty list of values": [policy(get), when("StringEquals", "k", [])],
    "an unknown key": [policy(get), having({ Extra: 1 })],
    "a list around the document": [policy(get), [policy(get)]],
    "a Sid": [policy(get), having({ Sid: "Logs" })],
    "one value against two": [when("StringEquals", "k", "a,b"), when("StringEquals", "k", ["a", "b"])],
    "a digit that a double would lose": [withNumber("9007199254740993"), withNumber("9007199254740992")],
    "a repeated key": [policy(get), text(policy(get)).replace('"Effect"', '"Effect":"Deny","Effect"')],
  };
  for (const [difference, [one, other]] of Object.entries(unlike))
    it(`differ by ${difference}`, () => assert.ok(!same(one, other)));

  const some = <T>(item: fc.Arbitrary<T>) => fc.uniqueArray(item, { minLength: 1, maxLength: 3 });
  const statement = fc.record({
    Effect: fc.constantFrom("Allow", "Deny"),
    Action: some(fc.constantFrom("s3:GetObject", "s3:Put*", "sqs:*", "iam:PassRole")),
    Resource: some(fc.string().map((name) => `arn:aws:s3:::${name}`)),
    Condition: fc.record({ StringLike: fc.record({ "aws:userid": some(fc.string({ unit: "binary" })) }) }),
  });
  const documents = fc.array(statement, { minLength: 1, maxLength: 4 }).map((statements) => policy(...statements));

  function respelt(value: any, random: fc.GeneratorValue): unknown {
    const shuffled = <T>(items: T[]) => random(fc.shuffledSubarray, items, { minLength: items.length }) as T[];
    if (Array.isArray(value)) {
      const items = shuffled(value.map((item) => respelt(item, random)));
      return items.length === 1 && random(fc.boolean) ? items[0] : items;
    }
    if (typeof value !== "object") return value;
    return Object.fromEntries(shuffled(Object.keys(value)).map((key) => [key, respelt(value[key], random)]));
  }

  it("are the same however they are laid out", () => {
    const property = fc.property(documents, fc.gen(), fc.nat(4), (document, random, indent) =>
      same(document, JSON.stringify(respelt(document, random), null, indent)),
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("differ once any statement gains an action, a resource or a condition value", () => {
    const property = fc.property(documents, fc.nat(), fc.nat(2), (document, index, part) => {
      const edited = JSON.parse(text(document));
      const { Action, Resource, Condition } = edited.Statement[index % edited.Statement.length];
      [Action, Resource, Condition.StringLike["aws:userid"]][part].push("sns:SomethingThatIsNotGenerated");
      return !same(document, edited);
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });

  it("always read as at least one statement, and never as a valid document that they are not", () => {
    const hostile = fc.oneof(
      fc.string(),
      fc.json(),
      fc.jsonValue().map((Statement) => text({ Statement })),
    );
    const property = fc.property(hostile, (live) => statementsOf(live).length > 0 && !same(live, policy(get)));
    fc.assert(property, { seed: 3, numRuns: 500, examples: [["[".repeat(100_000)]] });
  });
});

describe("what a document allows beyond another", () => {
  const conditional = { ...get, Condition: { Bool: { k: true } } };
  const except = (...NotAction: string[]) => ({ Effect: "Allow", NotAction, Resource: "*" });
  const cases: [string, object, object, string[]][] = [
    ["only the new action", allow("s3:A", "s3:B"), allow("s3:A"), ["s3:b"]],
    ["nothing under a wildcard", get, allow("s3:*"), []],
    ["a wildcard over an action", allow("s3:*"), allow("s3:GetObject"), ["s3:*"]],
    ["a wider resource", allow("s3:GetObject"), get, ["s3:getobject"]],
    ["nothing when a condition comes", conditional, get, []],
    ["the action when a condition goes", get, conditional, ["s3:getobject"]],
    ["anything when an exception goes", except("iam:*"), except("iam:*", "s3:*"), ["*"]],
    ["the action, though the other denies it", allow("s3:A"), deny("s3:A"), ["s3:a"]],
  ];
  for (const [name, statement, other, allows] of cases)
    it(`is ${name}`, () =>
      assert.deepEqual(effectsOf([text(policy(statement))], [text(policy(other))]).allows, allows));

  it("overlaps wherever two patterns could match one action", () => {
    assert.ok(overlap(["s3:*object"], ["s3:get*"]) && overlap(["*"], ["s3:a"]) && overlap(["s3:a"], ["s3:?"]));
    assert.ok(!overlap(["s3:get*"], ["s3:put*", "sqs:*"]) && !overlap(["s3:get"], ["s3:getobject"]));
  });
});
