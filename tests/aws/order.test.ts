// What a principal can do is worked out from the emulator after every request, with an evaluator of the test's own.
import assert from "node:assert/strict";
import fc from "fast-check";

import type { RunningEmulator } from "../../emulator";
import { InProcessStack } from "../support/in-process";
import { allow, arnOf, deny, group, numbered, passed, policy, role, useEmulator, user, writesOf } from "./support";

const ACTIONS = ["s3:a", "s3:b", "sqs:a", "sqs:b"];

/** Statements by policy name. A name that starts with a capital is a managed policy. */
type Policies = Record<string, object[]>;
interface State {
  policies: Policies;
  boundary?: string[];
}

describe("the order of AWS writes", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  const managed = new Map<string, any>();
  useEmulator((...made) => ([cloud, stack] = made));

  function putPolicy(name: string, ...statements: object[]) {
    managed.set(cloud.aws.putPolicy(name, policy(...statements)), policy(...statements));
    return arnOf(name);
  }

  function accessOf({ managedPolicyArns, inlinePolicies, permissionsBoundary, groups }: any) {
    const documentsOf = (holder: any) => [
      ...holder.managedPolicyArns.map((arn) => managed.get(arn)),
      ...Object.values<string>(holder.inlinePolicies).map((text) => JSON.parse(text)),
    ];
    const permits = (documents: any[], action: string) => {
      const matching = documents
        .flatMap(({ Statement }) => Statement)
        .filter(({ Action }) => Action.some((pattern) => new RegExp(`^${pattern.replace("*", ".*")}$`).test(action)));
      return matching.length > 0 && matching.every(({ Effect }) => Effect === "Allow");
    };
    const holders = [{ managedPolicyArns, inlinePolicies }, ...groups.map((name) => cloud.aws.group(name))];
    return ACTIONS.filter(
      (action) =>
        permits(holders.flatMap(documentsOf), action) &&
        (!permissionsBoundary || permits([managed.get(permissionsBoundary)], action)),
    );
  }

  /** Runs an update, and gives what was allowed on the way by neither end, and what both allow but lapsed. */
  async function watch(program: any, access = () => accessOf(cloud.aws.role("app"))) {
    const states = [access()];
    const stop = cloud.after(() => states.push(access()));
    cloud.clearRequests();
    passed(await new InProcessStack({ env: cloud.env, config: stack.config }).up(program));
    stop();
    const [first, last] = [states[0], access()];
    const onTheWay = (action: string) => states.map((state) => state.includes(action));
    return {
      excess: ACTIONS.filter((one) => !first.includes(one) && !last.includes(one) && onTheWay(one).includes(true)),
      lapsed: ACTIONS.filter((one) => first.includes(one) && last.includes(one) && onTheWay(one).includes(false)),
    };
  }

  function argumentsOf({ policies, boundary }: State) {
    const entries = Object.entries(policies);
    const isManaged = ([name]: [string, unknown]) => /^[A-Z]/.test(name);
    return {
      managedPolicyArns: entries.filter(isManaged).map(([name, statements]) => putPolicy(name, ...statements)),
      inlinePolicies: Object.fromEntries(
        entries.filter((entry) => !isManaged(entry)).map(([name, statements]) => [name, policy(...statements)]),
      ),
      permissionsBoundary: boundary && putPolicy(boundary.join().replace(/\W/g, "-"), allow(...boundary)),
    };
  }

  async function move(from: State, to: State) {
    cloud.aws.putRole("app", argumentsOf(from));
    const declared = argumentsOf(to);
    const seen = await watch({
      app: role("app", { ...declared, permissionsBoundary: declared.permissionsBoundary ?? false }),
    });
    const end = cloud.aws.role("app");
    assert.deepEqual(end.managedPolicyArns, declared.managedPolicyArns.sort());
    assert.deepEqual(Object.keys(end.inlinePolicies).sort(), Object.keys(declared.inlinePolicies).sort());
    assert.equal(end.permissionsBoundary, declared.permissionsBoundary);
    return seen;
  }

  const SEAMLESS = { excess: [], lapsed: [] };
  const [s3, sqs, noS3] = [[allow("s3:*")], [allow("sqs:*")], [deny("s3:a")]];
  const cases: Record<string, [State, State, string]> = {
    "adds before it removes": [{ policies: { Old: s3 } }, { policies: { new: s3 } }, "Put new, Detach Old"],
    "puts a Deny in first": [{ policies: {} }, { policies: { s3, No: noS3 } }, "Attach No, Put s3"],
    "takes a Deny out last": [{ policies: { No: noS3, s3 } }, { policies: {} }, "Delete s3, Detach No"],
    "renames a Deny": [{ policies: { s3, no: noS3 } }, { policies: { s3, No: noS3 } }, "Attach No, Delete no"],
    "puts a boundary in first": [{ policies: {} }, { policies: { S3: s3 }, boundary: ["s3:a"] }, "Put s3-a, Attach S3"],
    "takes a boundary out last": [{ policies: { S3: s3 }, boundary: ["s3:a"] }, { policies: {} }, "Detach S3, Delete"],
    "narrows a boundary first": [
      { policies: { Old: [allow("s3:a", "s3:b")] }, boundary: ["s3:*", "sqs:*"] },
      { policies: { New: [allow("s3:a", "sqs:a")] }, boundary: ["s3:a"] },
      "Put s3-a, Attach New, Detach Old",
    ],
    "widens a boundary last": [
      { policies: { Old: [allow("s3:a", "sqs:a")] }, boundary: ["s3:a"] },
      { policies: { New: [allow("s3:a", "s3:b")] }, boundary: ["*"] },
      "Attach New, Detach Old, Put -",
    ],
    "swaps a boundary between the policies that each one holds back": [
      { policies: { Old: sqs }, boundary: ["s3:a"] },
      { policies: { New: s3 }, boundary: ["sqs:a"] },
      "Detach Old, Put sqs-a, Attach New",
    ],
    "orders policies that both allow and deny": [
      { policies: {} },
      { policies: { First: [...s3, deny("sqs:b")], Second: [allow("sqs:a"), ...noS3] } },
      "Attach Second, Attach First",
    ],
    "puts the stricter of two policies that share a Deny first": [
      { policies: {} },
      { policies: { Loose: [...s3, ...noS3], Strict: [...s3, deny("s3:a", "s3:b")] } },
      "Attach Strict, Attach Loose",
    ],
    "moves a statement between two inline policies": [
      { policies: { a: [...s3, ...sqs], b: [allow("sns:*")] } },
      { policies: { a: s3, b: sqs } },
      "Put b, Put a",
    ],
    "moves a Deny between two inline policies": [
      { policies: { a: [...s3, ...noS3], b: sqs } },
      { policies: { a: s3, b: [...sqs, ...noS3] } },
      "Put b, Put a",
    ],
  };
  for (const [name, [from, to, writes]] of Object.entries(cases)) {
    it(name, async () => {
      assert.deepEqual(await move(from, to), SEAMLESS);
      assert.equal(
        writesOf(cloud)
          .join(", ")
          .replace(/Role\w+/g, ""),
        writes,
      );
    });
  }

  it("never overshoots, and lets nothing lapse unless one boundary gives way to another", async () => {
    const patterns = fc.uniqueArray(fc.constantFrom(...ACTIONS, "s3:*", "*"), { minLength: 1, maxLength: 2 });
    const statement = fc.tuple(fc.constantFrom(allow, allow, deny), patterns).map(([make, list]) => [make(...list)]);
    const policies = (...names: string[]) => fc.dictionary(fc.constantFrom(...names), statement);
    const boundary = fc.option(patterns, { nil: undefined, freq: 2 });
    const parts = [
      policies("Stays", "stays"),
      policies("O1", "O2", "o3", "o4"),
      policies("N1", "N2", "n3", "n4"),
    ] as const;
    const property = fc.asyncProperty(...parts, boundary, boundary, async (staying, old, added, before, after) => {
      const { excess, lapsed } = await move(
        { policies: { ...staying, ...old }, boundary: before },
        { policies: { ...staying, ...added }, boundary: after },
      );
      assert.deepEqual([excess, before && after ? [] : lapsed], [[], []]);
    });
    await fc.assert(property, { seed: 4, numRuns: 100 });
  });

  it("adds before it removes when it may not read the policies", async () => {
    cloud.aws.deny("user/ci", ["iam:GetPolicy*"]);
    const from = { policies: { O1: s3, O2: sqs }, boundary: ["*"] };
    assert.deepEqual(await move(from, { policies: { N1: s3, N2: sqs } }), SEAMLESS);
    assert.equal(writesOf(cloud).at(-1), "DeleteRolePermissionsBoundary");
  });

  it("gives neither a leaving member the group's new access, nor a joining one its old access", async () => {
    cloud.aws.putGroup("ops", { members: ["ann"], managedPolicyArns: [putPolicy("Old", ...s3)] });
    cloud.aws.putUser("bob");
    const ops = group("ops", { members: ["bob"], managedPolicyArns: [putPolicy("New", ...sqs)] });
    const wrongly = () => [
      ...accessOf(cloud.aws.user("ann")).filter((action) => action.startsWith("sqs")),
      ...accessOf(cloud.aws.user("bob")).filter((action) => action.startsWith("s3")),
    ];
    assert.deepEqual(await watch({ ops }, wrongly), SEAMLESS);
    assert.deepEqual(cloud.aws.group("ops").members, ["bob"]);
  });

  it("has a user join a group with a Deny first", async () => {
    cloud.aws.putGroup("storage", { managedPolicyArns: [putPolicy("S3", ...s3)] });
    cloud.aws.putGroup("trainees", { inlinePolicies: { no: policy(...noS3) } });
    cloud.aws.putUser("ann");
    const ann = user("ann", { groups: ["storage", "trainees"] });
    assert.deepEqual(await watch({ ann }, () => accessOf(cloud.aws.user("ann"))), SEAMLESS);
    assert.deepEqual(writesOf(cloud), ["AddUserToGroup ann:trainees", "AddUserToGroup ann:storage"]);
  });

  describe("at a quota", () => {
    const filler = (count: number) => Object.fromEntries(numbered("P", count).map((name) => [name, [allow("sns:a")]]));

    it("makes room with an Allow, and keeps the Deny until last", async () => {
      const from = { policies: { ...filler(8), ANo: noS3, Old: sqs, s3 } };
      assert.deepEqual((await move(from, { policies: { ...filler(8), New: [allow("sns:b")] } })).excess, []);
      assert.equal(writesOf(cloud).at(-1), "DetachRolePolicy ANo");
    });

    it("takes out what a Deny holds back before that Deny makes room", async () => {
      const from = { policies: { ...filler(9), No: noS3, s3 } };
      assert.deepEqual(await move(from, { policies: { ...filler(9), New: sqs } }), SEAMLESS);
    });
  });
});
