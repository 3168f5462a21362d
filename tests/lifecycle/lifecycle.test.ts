// Corners of the lifecycle that need many runs, or a race at an exact request.
import assert from "node:assert/strict";
import { UNKNOWN } from "../../provider/unknown";
import { allow, arn, CI, PROJECT, useScene, user } from "../engine/scene";
import { InProcessStack, type Program } from "../support/in-process";

const role = (args: object, context = {}): Program[string] => ({
  type: "aws:RoleAccess",
  args: { role: "app", ...args },
  context,
});
const binding = (args: object, context = {}): Program[string] => ({
  type: "gcp:Binding",
  args: { resource: PROJECT, role: "roles/viewer", members: [], ...args },
  context,
});

describe("the lifecycle", () => {
  const scene = useScene();
  const newStack = (config = {}) => new InProcessStack({ env: scene.cloud.env, config });
  const succeeds = async (command: ReturnType<InProcessStack["up"]>) => {
    const outcome = await command;
    assert.deepEqual(outcome.errors, []);
    return outcome;
  };

  describe("refuses with no call", () => {
    const table: [Program[string], RegExp, object?][] = [
      [role({}), /managedPolicyArns/],
      [role({ managedPolicyArns: [], onDelete: "keep" }), /onDelete: .*"retain"/],
      [role({ managedPolicyArns: [], maxRemovals: -1 }), /maxRemovals: /],
      [role({ managedPolicyArns: [], maxRemovals: "3" }), /maxRemovals: /],
      [role({ managedPolicyArns: [], allowLockout: "false" }), /allowLockout: /],
      [role({ managedPolicyArns: [], keep: [{}] }), /keep\[0\]: give exactly one/],
      [role({ managedPolicyArns: [], keep: [{ role: "*" }] }), /keep\[0\]/],
      [role({ managedPolicyArns: [], blockChanges: ["roles"] }), /blockChanges\[0\]/],
      [role({ managedPolicyArns: [], keepGoogleDefaults: false }), /keepGoogleDefaults: aws:RoleAccess has no such/],
      [role({ managedPolicyArns: [null] }), /managedPolicyArns\[0\]/],
      [binding({ members: undefined }), /members: is required/],
      [binding({ keep: [{ members: "*" }] }), /keep\[0\]/],
      [binding({ keep: Array(2001).fill({ role: "x" }) }), /keep: .*2000/],
      [
        binding({ members: ["ann"], role: "viewer", onDelete: 1 }),
        /3 problems:\n.*role: .*\n.*members\[0\]: .*\n.*onDelete: /,
      ],
      [binding({}), /exact-iam:maxRemoval"/, { "exact-iam:maxRemoval": 1 }],
      [binding({}), /exact-iam:maxRemovals.*must be a number/, { "exact-iam:maxRemovals": "few" }],
    ];
    for (const [resource, message, config] of table) {
      it(message.source, async () => {
        for (const command of ["preview", "up"])
          assert.match((await newStack(config)[command]({ resource })).output, message);
        assert.equal(scene.cloud.requests.length, 0);
      });
    }
  });

  for (const resource of [role({ managedPolicyArns: [arn("A")] }), binding({ members: [user("ann")] })]) {
    it(`never takes an unreadable target of ${resource.type} for an empty or a new one`, async () => {
      const stack = newStack();
      await succeeds(stack.up({ resource }));
      scene.cloud.clearRequests();
      scene.cloud.fault({ kind: "denied", action: /^List|^getIamPolicy/, times: Infinity });

      const dependent = { resource: { ...resource, context: { waitsFor: "created" as const } } };
      for (const run of [() => stack.preview(dependent), () => stack.up({ resource }), () => stack.refresh()])
        assert.match((await run()).errors.join(), /iam:ListAttachedRolePolicies|getIamPolicy/);
      assert.equal(stack.state.length, 1);
      scene.assertNoWrite();
    });
  }

  it("calls a missing target new only where it waits for another resource", async () => {
    const missing = (waitsFor: string) =>
      newStack().preview({ a: role({ role: "typo", managedPolicyArns: [] }, { waitsFor }) });
    assert.match((await missing("nothing")).errors.join(), /typo/);
    assert.equal((await succeeds(missing("created"))).plans.a.status, "new");
  });

  it("lists every removal that an unknown list or keep could make", async () => {
    scene.grant("viewer", "ann");
    for (const args of [
      { members: UNKNOWN },
      { members: [UNKNOWN] },
      { keep: UNKNOWN },
      { keep: [{ member: UNKNOWN }] },
    ])
      assert.match((await succeeds(newStack().preview({ a: binding(args) }))).output, /- roles\/viewer +user:ann@/);
    assert.equal((await newStack().preview({ a: binding({ role: UNKNOWN }) })).plans.a.status, "unknown");
  });

  it("does not overwrite an inline policy that changed after the plan", async () => {
    const { aws } = scene.cloud;
    aws.putInlinePolicy("role/app", "logs", allow("logs:Get*"));
    const stack = newStack();
    const program = { a: role({ inlinePolicies: { logs: allow("logs:*") } }) };
    const disarm = scene.cloud.after(({ action }) => {
      if (action !== "GetRolePolicy") return;
      aws.putInlinePolicy("role/app", "logs", allow("sqs:*"));
      disarm();
    });
    assert.match((await stack.up(program)).errors.join(), /would overwrite one that changed after the plan/);
    scene.assertNoWrite();
  });

  it("leaves an inline policy that someone edited when its resource is deleted", async () => {
    const stack = newStack();
    await succeeds(stack.up({ a: role({ inlinePolicies: { logs: allow("logs:*") } }) }));
    scene.cloud.aws.putInlinePolicy("role/app", "logs", allow("sqs:*"));
    assert.match((await succeeds(stack.destroy())).output, /warning: .*\n.*logs: someone changed it/);
    assert.match(scene.cloud.aws.role("app").inlinePolicies.logs, /sqs/);
  });

  it("leaves a list alone once it is omitted, also on delete", async () => {
    const stack = newStack();
    await succeeds(stack.up({ a: role({ managedPolicyArns: [arn("A")] }) }));
    await succeeds(stack.up({ a: role({ inlinePolicies: {} }) }));
    await succeeds(stack.destroy());
    assert.deepEqual(scene.attached(), [arn("A")]);
  });

  it("refuses two removals that lock out only together", async () => {
    scene.cloud.gcp.grant(PROJECT, "roles/resourcemanager.projectIamAdmin", CI);
    const [a, b] = [binding({ role: "roles/owner" }), binding({ role: "roles/resourcemanager.projectIamAdmin" })];
    await succeeds(newStack().preview({ b }));
    assert.match((await newStack().preview({ a, b })).errors.join(), /lock-out/);
  });

  it("lets a resource's maxRemovals override the stack's", async () => {
    scene.grant("viewer", "ann");
    const stack = newStack({ "exact-iam:maxRemovals": " 0 " });
    assert.match((await stack.up({ a: binding({}) })).errors.join(), /maxRemovals is 0/);
    await succeeds(stack.up({ a: binding({ maxRemovals: 1 }) }));
  });

  it("keeps a Google default that passes from a whole policy to a member", async () => {
    const member = "serviceAccount:service-111111111111@compute-system.iam.gserviceaccount.com";
    const agent = { role: "roles/compute.serviceAgent", members: [member] };
    const policy = (...more: object[]): Program[string] => ({
      type: "gcp:Policy",
      args: { resource: PROJECT, bindings: [{ role: "roles/owner", members: [CI] }, ...more] },
    });
    const stack = newStack();
    await succeeds(stack.up({ policy: policy(agent) }));
    const moved = {
      policy: policy(),
      agent: { type: "gcp:Member" as const, args: { resource: PROJECT, role: agent.role, member } },
    };
    assert.match((await stack.preview(moved)).errors.join(), /two owners.*add the grant to the keep/);

    await succeeds(stack.up({ policy: policy() }));
    assert.deepEqual(scene.members("compute.serviceAgent"), []);
  });

  it("puts back what was removed, from lastChange alone", async () => {
    const before = {
      managedPolicyArns: [arn("B")],
      inlinePolicies: { debug: allow("s3:*"), logs: allow("logs:Get*") },
    };
    const original = scene.cloud.aws.putRole("app", before);
    const stack = newStack();
    await succeeds(stack.up({ a: role({ managedPolicyArns: [], inlinePolicies: { logs: allow("logs:*") } }) }));
    await succeeds(stack.refresh());

    const { removed } = stack.outputs("a")!.lastChange;
    const managedPolicyArns = removed.flatMap(({ arn }) => arn ?? []);
    const inlinePolicies = Object.fromEntries(
      removed.flatMap(({ name, document }) => (name ? [[name, document]] : [])),
    );
    await succeeds(stack.up({ a: role({ managedPolicyArns, inlinePolicies }) }));
    const meaning = ({ managedPolicyArns, inlinePolicies: { debug, logs } }) => [
      managedPolicyArns,
      JSON.parse(debug),
      JSON.parse(logs),
    ];
    assert.deepEqual(meaning(scene.cloud.aws.role("app") as any), meaning(original as any));
  });
});
