import assert from "node:assert/strict";

import type { RunningEmulator } from "../../emulator";
import { declare } from "../../provider/aws/declare";
import { UNKNOWN } from "../../provider/unknown";
import type { InProcessStack } from "../support/in-process";
import { A, allow, B, policy, role, useEmulator } from "./support";

const logs = policy(allow("logs:*"));
const having = (fields: object) => policy({ ...allow("logs:*"), ...fields });
const grantsOf = (args: object) => declare("aws:RoleAccess", { role: "app", ...args }).grants;
const sent = (document: unknown) => (grantsOf({ inlinePolicies: { logs: document } })[0] as any).document;

describe("a declared document", () => {
  const forms = {
    "an object with Version last": { Statement: logs.Statement, Version: logs.Version },
    "indented text": `\n  ${JSON.stringify(logs, null, 2)}\n`,
    "text that Windows saved": `\uFEFF${JSON.stringify(logs, null, 2).replaceAll("\n", "\r\n")}`,
    "the result of getPolicyDocument": { id: "1", json: JSON.stringify(logs), statements: [] },
  };
  for (const [form, document] of Object.entries(forms))
    it(`is sent compact and with Version first, given ${form}`, () =>
      assert.equal(sent(document), JSON.stringify(logs)));

  it("keeps every digit and every escape", () => {
    const document = JSON.stringify(having({ Condition: { StringEquals: { k: "@" } } }));
    const exact = document.replace('"@"', '[9007199254740993,"\\u2014"]');
    assert.equal(sent(exact), exact);
  });

  it("gets a warning without a Version", () => {
    const { warnings } = declare("aws:RolePolicy", { role: "app", name: "logs", document: { Statement: allow("*") } });
    assert.match(warnings!.join(), /logs has no Version/);
  });

  it("is pending while any part is unknown", () => {
    const inlinePolicies = { logs, Queue: having({ Resource: UNKNOWN }) };
    const { grants, pending } = declare("aws:RoleAccess", { role: "app", inlinePolicies });
    assert.deepEqual([grants.length, pending], [1, [["inlinePolicy", "queue"]]]);
  });
});

describe("bad AWS input", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  useEmulator((...made) => ([cloud, stack] = made));

  async function refused(args: object, expected: RegExp) {
    assert.match((await stack.preview({ app: role("app", args) })).errors.join("\n"), expected);
    assert.deepEqual(cloud.requests, []);
  }

  const documents: Record<string, [unknown, RegExp]> = {
    "a trailing comma": ['{\n "Statement": [],\n}', /inlinePolicies\.logs: .*line 3, column 1: a trailing comma/],
    "a comment": ['{ // why\n"Statement": [] }', /logs: is not valid JSON at line 1, column 3/],
    "no text": ["", /logs: is not valid JSON/],
    "a list": [[logs], /logs: must be one JSON object/],
    "a repeated key": ['{"Statement":{"Effect":"Deny","Effect":"Allow"}}', /logs\.Statement\.Effect: is given twice/],
    "no Statement": [{ Version: "2012-10-17" }, /logs\.Statement: is required/],
    "no statements": [policy(), /logs\.Statement: must not be an empty list/],
    "today's date as Version": [{ ...logs, Version: "2027-01-04" }, /logs\.Version: must be "2012-10-17"/],
    "an Id": [{ ...logs, Id: "x" }, /logs\.Id: is not allowed/],
    "a lower-case Effect": [having({ Effect: "allow" }), /logs\.Statement\[0\]\.Effect: must be exactly/],
    "a misspelt element": [having({ Conditions: {} }), /logs\.Statement\[0\]: .*Conditions/],
    "a Principal": [having({ Principal: "*" }), /Statement\[0\]\.Principal: is not allowed/],
    "Action beside NotAction": [having({ NotAction: "s3:*" }), /Statement\[0\]: needs exactly one of Action/],
    "no Resource": [having({ Resource: undefined }), /Statement\[0\]: needs exactly one of Resource/],
    "an action with no service": [having({ Action: ["s3:*", "GetObject"] }), /Action\[1\]: must be "\*" or service/],
    "a bucket's name as Resource": [having({ Resource: "logs" }), /Resource: must be "\*" or an ARN/],
    "a Sid with a space": [having({ Sid: "a b" }), /Sid: may hold only/],
    "a repeated Sid": [
      policy({ Sid: "a", ...allow("*") }, { Sid: "a", ...allow("*") }),
      /Statement\[1\]\.Sid: repeats/,
    ],
    "an unknown operator": [having({ Condition: { Equals: { k: "v" } } }), /Condition\.Equals: is not a condition op/],
    "a curly quote": [having({ Resource: "arn:aws:s3:::\u201C" }), /Resource: holds a character above U\+00FF/],
    "a rounded number": [having({ Condition: { NumericEquals: { k: 2 ** 60 } } }), /k: is too large/],
    "endless nesting": ["[".repeat(100_000), /logs: is nested more than 16/],
    "a megabyte": [" ".repeat(1_000_000), /logs: is longer than/],
  };
  for (const [fault, [document, expected]] of Object.entries(documents))
    it(`is refused with no call: a document with ${fault}`, () =>
      refused({ inlinePolicies: { logs: document } }, expected));

  const others: Record<string, [object, RegExp]> = {
    "no list": [{}, /owns nothing/],
    "a misspelt list": [{ managedPolicyArn: [A], inlinePolicies: {} }, /managedPolicyArn\b/],
    "a policy's name for its ARN": [{ managedPolicyArns: [A, "B"] }, /managedPolicyArns\[1\]: "B" is not .* ARN/],
    "a user's ARN for a role": [{ role: "arn:aws:iam::123456789012:user/ann", inlinePolicies: {} }, /is not a role's/],
    "a list of inline policies": [{ inlinePolicies: [] }, /inlinePolicies: must be an object/],
    "names that differ by case": [{ inlinePolicies: { logs, Logs: logs } }, /Logs: differs .* only in case/],
    "an empty boundary": [{ permissionsBoundary: "" }, /permissionsBoundary: .* false for no boundary/],
    "three faults": [
      { role: "a b", managedPolicyArns: ["B"], inlinePolicies: { logs: "{" } },
      /role: .*managedPolicyArns\[0\].*inlinePolicies\.logs/s,
    ],
  };
  for (const [fault, [args, expected]] of Object.entries(others))
    it(`is refused with no call: ${fault}`, () => refused(args, expected));

  it("does not include padding or repetition", () => {
    assert.deepEqual(grantsOf({ managedPolicyArns: [` ${A}\n`, B, A] }), grantsOf({ managedPolicyArns: [A, B] }));
  });
});
