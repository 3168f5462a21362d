import assert from "node:assert/strict";

import type { RunningEmulator } from "../../emulator";
import type { Connection, Upcoming } from "../../provider/cloud";
import type { InProcessStack, Program } from "../support/in-process";
import { A, allow, arnOf, B, C, countOf, deny, group, numbered, passed, policy, role, rolePolicy } from "./support";
import { rowsOf, useEmulator, user, writesOf } from "./support";

const logs = policy(allow("logs:*"));
const BULK = "GetAccountAuthorizationDetails";
type PolicyFor = (role: string) => string;

describe("reading AWS", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  useEmulator((...made) => ([cloud, stack] = made));
  const atMost = (limit: number) => assert.ok(cloud.requests.length <= limit, `${cloud.requests.length} requests`);

  /** Roles that each hold a stray policy, and a program that swaps it for another. */
  function fleet(count: number, stray: PolicyFor = () => A, wanted: PolicyFor = () => B): Program {
    const entries = numbered("r", count).map((name) => {
      cloud.aws.putRole(name, { managedPolicyArns: [stray(name)], inlinePolicies: { logs } });
      return [name, role(name, { managedPolicyArns: [wanted(name)], inlinePolicies: { logs } })];
    });
    return Object.fromEntries(entries);
  }

  async function previewsEverySwap(program: Program) {
    const { plans } = passed(await stack.preview(program));
    const actions = Object.values(plans).map(({ rows }) => rows.map(({ action }) => action).join());
    assert.deepEqual(actions, Array(Object.keys(program).length).fill("remove,add"));
    assert.deepEqual(cloud.writes, []);
  }

  it("follows short and empty pages of every list", async () => {
    Object.assign(cloud.aws.settings, { pageSize: 2, emptyPages: true });
    const inlinePolicies = Object.fromEntries(numbered("i", 5).map((name) => [name, logs]));
    cloud.aws.putUser("ann", { managedPolicyArns: [A, B, C], inlinePolicies, groups: numbered("g", 5) });
    cloud.aws.putGroup("ops", { members: numbered("u", 5) });
    const ann = user("ann", { managedPolicyArns: [], inlinePolicies: {}, groups: [] });
    const { plans } = passed(await stack.preview({ ann, ops: group("ops", { members: [] }) }));
    assert.deepEqual([plans.ann.rows.length, plans.ops.rows.length], [13, 5]);
  });

  it("lists a group of 5,000 in a few requests", async () => {
    cloud.aws.putGroup("all", { members: numbered("u", 5000) });
    const { plans } = passed(await stack.preview({ all: group("all", { members: numbered("u", 4999) }) }));
    assert.deepEqual(rowsOf(plans.all), ["remove u4999"]);
    atMost(10);
  });

  it("asks only for the lists that are given", async () => {
    cloud.aws.putRole("app", { managedPolicyArns: [A], inlinePolicies: { logs } });
    passed(await stack.preview({ app: role("app", { managedPolicyArns: [A] }) }));
    assert.deepEqual(cloud.requests.map(({ action }) => action).sort(), [
      "GetCallerIdentity",
      "ListAttachedRolePolicies",
    ]);
  });

  it("looks a stray policy up while inline documents are still being read", async () => {
    const lookedUp = new Promise((resolve) => cloud.before(({ action }) => action === "GetPolicy" && resolve(true)));
    cloud.before(({ action }) => action === "GetRolePolicy" && lookedUp);
    await previewsEverySwap(fleet(1));
    assert.deepEqual([countOf(cloud, "GetRolePolicy"), countOf(cloud, "GetPolicyVersion")], [1, 1]);
  });

  it("reads a role once for all its RolePolicy resources", async () => {
    const names = numbered("p", 20);
    cloud.aws.putRole("app", { inlinePolicies: Object.fromEntries(names.map((name) => [name, logs])) });
    passed(await stack.preview(Object.fromEntries(names.map((name) => [name, rolePolicy("app", name, logs)]))));
    atMost(22);
  });

  it("shows and removes a live document that it would refuse", async () => {
    const inlinePolicies = { old: '{"Statement":{"Effect":"allow","Principal":"*"}}', broken: "100% {" };
    cloud.aws.putRole("app", { inlinePolicies });
    passed(await stack.up({ app: role("app", { inlinePolicies: {} }) }));
    const removed = stack.outputs("app")!.lastChange.removed.map(({ name, document }) => [name, document]);
    assert.deepEqual([Object.fromEntries(removed), cloud.aws.role("app").inlinePolicies], [inlinePolicies, {}]);
  });

  for (const caseSensitiveInlineNames of [false, true]) {
    it(`loses nothing to another case, where inline names ${caseSensitiveInlineNames ? "heed" : "ignore"} it`, async () => {
      cloud.aws.settings.caseSensitiveInlineNames = caseSensitiveInlineNames;
      cloud.aws.putRole("app", { managedPolicyArns: [A], inlinePolicies: { Logs: policy(allow("s3:*")) } });
      passed(await stack.up({ app: role("APP", { managedPolicyArns: [arnOf("a")], inlinePolicies: { logs } }) }));
      assert.deepEqual(writesOf(cloud), ["PutRolePolicy Logs"]);
    });
  }

  it("marks a managed policy or a group that takes a Deny with it, and admits when it cannot tell", async () => {
    cloud.aws.putPolicy("A", policy(deny("iam:*")));
    cloud.aws.putGroup("trainees", { managedPolicyArns: [A] });
    cloud.aws.putUser("ann", { managedPolicyArns: [A, B], groups: ["trainees"] });
    const notes = async () => {
      const { plans } = passed(await stack.preview({ ann: user("ann", { managedPolicyArns: [], groups: [] }) }));
      return plans.ann.rows.map(({ notes, widens }) => [notes.join(), widens]);
    };
    assert.deepEqual(await notes(), [
      ["the group holds a Deny", true],
      ["holds a Deny", true],
      ["", false],
    ]);
    cloud.aws.deny("user/ci", ["iam:GetPolicy"]);
    assert.ok((await notes()).every(([note]) => /may hold a Deny/.test(String(note))));
  });

  describe("in bulk", () => {
    for (const [count, limit] of [
      [100, 30],
      [1000, 100],
    ]) {
      it(`takes at most ${limit} requests for ${count} roles, each with a stray of its own, in pages of 100`, async () => {
        cloud.aws.settings.pageSize = 100;
        await previewsEverySwap(fleet(count, (name) => arnOf(`stray-${name}`)));
        atMost(limit);
      });
    }

    it("leaves each write only a read, its additions and its removals", async () => {
      const program = fleet(40, undefined, (name) => cloud.aws.putPolicy(`wanted-${name}`));
      for (const name of Object.keys(program)) cloud.aws.deleteInlinePolicy(`role/${name}`, "logs");
      passed(await stack.up(program));
      const actions = cloud.requests.filter(({ target }) => target === "role/r39").map(({ action }) => action);
      assert.deepEqual(
        [actions.splice(0, 2).sort(), actions.splice(0, 2).sort(), actions],
        [["ListAttachedRolePolicies", "ListRolePolicies"], ["AttachRolePolicy", "PutRolePolicy"], ["DetachRolePolicy"]],
      );
      assert.ok(countOf(cloud, "GetPolicy") < 10);
    });

    it("does not read a role again when it is announced after its write", async () => {
      const program = fleet(20);
      const upcoming = Object.keys(program).map((name) => ({
        type: "aws:RoleAccess",
        name,
        given: ["managedPolicyArns"],
        notBefore: 0,
      }));
      let connection: Connection;
      stack.onRun = (run) => (connection = run.connect("aws:RoleAccess", {}));
      passed(await stack.up(program));
      cloud.clearRequests();
      connection!.prefetch(upcoming as Upcoming[]);
      await connection!.read({ type: "aws:RoleAccess", name: "r0" }, [["managedPolicy"]], 0);
      assert.deepEqual(
        cloud.requests.map(({ target }) => target),
        ["role/r0"],
      );
    });

    it("starts once it pays, when roles come one by one in an account that is too large for the first few", async () => {
      const program = fleet(100);
      for (const name of numbered("bystander", 900)) cloud.aws.putRole(name);
      for (const resource of Object.values(program)) resource.context = { upcoming: [] };
      await previewsEverySwap(program);
      assert.equal(countOf(cloud, BULK), 1);
      assert.ok(countOf(cloud, "ListRolePolicies") <= 20);
    });

    it("serves a refresh", async () => {
      passed(await stack.up(fleet(100, () => B)));
      cloud.aws.attach("role/r99", C);
      cloud.clearRequests();
      assert.match(passed(await stack.refresh()).output, /role r99 .*appeared: managed policy \S+\/C/s);
      atMost(60);
    });

    it("gives the same plans as single reads, for roles, users and groups", async () => {
      const seed = { managedPolicyArns: [A], inlinePolicies: { odd: policy(allow("s3:+ %20é")) } };
      const lists = { managedPolicyArns: [], inlinePolicies: { odd: logs } };
      const program: Program = {};
      for (const name of numbered("n", 20)) {
        cloud.aws.putRole(name, { ...seed, permissionsBoundary: B });
        cloud.aws.putUser(name, { ...seed, permissionsBoundary: B, groups: [`${name}-team`] });
        cloud.aws.putGroup(name, { ...seed, members: [`${name}-lead`] });
        program[`role-${name}`] = role(name, { ...lists, permissionsBoundary: false });
        program[`user-${name}`] = user(name, { ...lists, permissionsBoundary: false, groups: [] });
        program[`group-${name}`] = group(name, { ...lists, members: [] });
      }
      const { plans } = passed(await stack.preview(program));
      assert.deepEqual([countOf(cloud, BULK), countOf(cloud, "GetUserPolicy")], [3, 0]);
      cloud.clearRequests();
      stack.config["exact-iam:bulkRead"] = false;
      assert.deepEqual(passed(await stack.preview(program)).plans, plans);
      assert.equal(countOf(cloud, BULK), 0);
    });

    it("is not used for a few roles in an account of 5,000", async () => {
      for (const name of numbered("other", 4950)) cloud.aws.putRole(name);
      await previewsEverySwap(fleet(5));
      assert.equal(countOf(cloud, "GetAccountSummary"), 0);
      await previewsEverySwap(fleet(50));
      assert.equal(countOf(cloud, BULK), 0);
    });

    it("gives way to single reads after one denial", async () => {
      cloud.aws.deny("user/ci", ["iam:GetAccount*"]);
      await previewsEverySwap(fleet(20));
      assert.equal(countOf(cloud, BULK), 1);
    });

    it("gives way to single reads when a later page fails", async () => {
      cloud.aws.settings.pageSize = 10;
      cloud.fault({ kind: "throttle", action: BULK, skip: 1, times: Infinity });
      stack.config["exact-iam:retrySeconds"] = 10;
      await previewsEverySwap(fleet(20));
      assert.equal(countOf(cloud, "ListRolePolicies"), 10);
    });

    it("does not take a role that it did not find for an empty one", async () => {
      const { errors } = await stack.preview({ ...fleet(20), typo: role("typo", { managedPolicyArns: [] }) });
      assert.match(errors.join(), /There is no role typo/);
    });
  });
});
