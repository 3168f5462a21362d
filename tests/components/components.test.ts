import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";

import { AwsGroup, AwsRole, GcpProjectAccess, GcpServiceAccount } from "../../components";
import { secret } from "../../provider/lifecycle/sealing";
import { UNKNOWN } from "../../provider/unknown";
import { registeredBy } from "./mocks";

const assumeRolePolicy = "{}";
const [ANN, BOB] = ["user:ann@example.com", "user:bob@example.com"];
const condition = { title: "soon", expression: "true" };
const resource = "projects/p";
const unknown = <T>() => pulumi.output((pulumi as any).unknown) as pulumi.Output<T>;

describe("AwsRole and AwsGroup", () => {
  it("make one declaration from every call", async () => {
    const of = await registeredBy(() => {
      new AwsRole("app", { assumeRolePolicy, managedPolicyArns: ["a"], keep: [{ inlinePolicy: "x-*" }] })
        .attach({ managedPolicyArns: ["b"], inlinePolicies: { queue: "q" } })
        .attach({ managedPolicyArns: Promise.resolve(["c"]), inlinePolicies: { logs: "l" } });
      new AwsGroup("ops", { members: ["ann"] }).addMembers(pulumi.output(["bob"])).attach({ managedPolicyArns: ["a"] });
    });
    assert.deepEqual(of("RoleAccess"), {
      app: {
        role: "app",
        managedPolicyArns: ["a", "b", "c"],
        inlinePolicies: { queue: "q", logs: "l" },
        keep: [{ inlinePolicy: "x-*" }],
      },
    });
    assert.deepEqual(of("GroupAccess"), {
      ops: { group: "ops", members: ["ann", "bob"], managedPolicyArns: ["a"], inlinePolicies: {}, onDelete: "revoke" },
    });
  });

  it("own both kinds of policy when given none, and leave members and the boundary alone", async () => {
    const of = await registeredBy(() => [new AwsRole("app", { assumeRolePolicy }), new AwsGroup("ops")]);
    assert.deepEqual(of("RoleAccess").app, { role: "app", managedPolicyArns: [], inlinePolicies: {} });
    assert.equal("members" in of("GroupAccess").ops, false);
  });

  it("give a role its boundary from its creation on", async () => {
    const of = await registeredBy(() => [
      new AwsRole("app", { assumeRolePolicy, permissionsBoundary: "limit" }),
      new AwsRole("free", { assumeRolePolicy, permissionsBoundary: false }),
    ]);
    assert.deepEqual([of("Role").app.permissionsBoundary, of("Role").free.permissionsBoundary], ["limit", undefined]);
    assert.deepEqual(
      [of("RoleAccess").app.permissionsBoundary, of("RoleAccess").free.permissionsBoundary],
      ["limit", false],
    );
  });

  it("keep secrets and unknowns to the values that they came with", async () => {
    const of = await registeredBy(
      () =>
        new AwsRole("app", { assumeRolePolicy, managedPolicyArns: ["open", pulumi.secret("one"), unknown<string>()] })
          .attach({ managedPolicyArns: pulumi.secret(["two", "three"]) })
          .attach({ managedPolicyArns: unknown<string[]>() }),
      { preview: true },
    );
    const [one, two, three] = ["one", "two", "three"].map(secret);
    assert.deepEqual(of("RoleAccess").app.managedPolicyArns, ["open", one, UNKNOWN, two, three, UNKNOWN]);
  });

  it("let each child be adjusted and reached", async () => {
    const of = await registeredBy(async () => {
      const { nodes } = new AwsRole("app", {
        assumeRolePolicy,
        transform: {
          role(args, opts) {
            args.description = "adjusted";
            opts.retainOnDelete = true;
          },
          access(args) {
            args.blockChanges = ["role"];
          },
        },
      });
      const urns = await new Promise<string[]>((resolve) =>
        pulumi.all([nodes.role.urn, nodes.access.urn]).apply(resolve),
      );
      assert.match(urns.join(), /AwsRole\$aws:iam\/role:Role::app,.*AwsRole\$.*aws:RoleAccess::app$/);
    });
    assert.equal(of("Role").app.description, "adjusted");
    assert.deepEqual(of("RoleAccess").app.blockChanges, ["role"]);
    assert.equal(of("RoleAccess").app.onDelete, "retain", "a retained role keeps its policies");
  });
});

describe("GcpProjectAccess", () => {
  const args = {
    project: "p",
    byRole: { "roles/a": [ANN], "roles/none": [] },
    byMember: { [BOB]: [" roles/a ", "roles/b"] },
    auditLogs: { allServices: ["ADMIN_READ", { logType: "DATA_READ", exemptedMembers: [ANN] }] },
  };
  const auditLogConfigs = [{ logType: "ADMIN_READ" }, { logType: "DATA_READ", exemptedMembers: [ANN] }];

  it("makes one binding for each role, however it was named", async () => {
    const of = await registeredBy(() =>
      new GcpProjectAccess("p", { ...args, noBasicRoles: true }).grant({ role: "roles/b", members: [ANN], condition }),
    );
    assert.deepEqual(of("Binding"), {
      "p-roles/a": { resource, role: "roles/a", members: [ANN, BOB] },
      "p-roles/b": { resource, role: "roles/b", members: [BOB], conditional: [{ condition, members: [ANN] }] },
      ...Object.fromEntries(
        ["none", "owner", "editor", "viewer"].map((name) => [
          `p-roles/${name}`,
          { resource, role: `roles/${name}`, members: [] },
        ]),
      ),
    });
    assert.deepEqual(of("AuditConfig"), { "p-allServices": { resource, service: "allServices", auditLogConfigs } });
  });

  it("makes one policy with wholePolicy", async () => {
    const of = await registeredBy(
      () => new GcpProjectAccess("p", { ...args, project: pulumi.output("p"), wholePolicy: true }),
    );
    assert.deepEqual(of("Binding"), {});
    assert.deepEqual(of("Policy").p, {
      resource,
      bindings: [
        { role: "roles/a", members: [ANN] },
        { role: "roles/a", members: [BOB] },
        { role: "roles/none", members: [] },
        { role: "roles/b", members: [BOB] },
      ],
      auditConfigs: [{ service: "allServices", auditLogConfigs }],
    });
  });

  it("joins the grants of a role that is an output", async () => {
    const of = await registeredBy(() => {
      const role = pulumi.output("projects/p/roles/custom");
      new GcpProjectAccess("p", { project: "projects/p" })
        .grant({ role, members: [ANN], key: "custom" })
        .grant({ role, members: [BOB], key: "other" });
    });
    assert.deepEqual(of("Binding"), { "p-custom": { resource, role: "projects/p/roles/custom", members: [ANN, BOB] } });
  });

  it("stays open until openUntil resolves", async () => {
    const of = await registeredBy(() => {
      const loaded = setTimeout(20).then(() => void access.grant({ role: "roles/a", members: [ANN] }));
      const access = new GcpProjectAccess("p", { project: "p", openUntil: loaded });
    });
    assert.deepEqual(of("Binding")["p-roles/a"].members, [ANN]);
  });
});

describe("GcpServiceAccount", () => {
  it("owns its whole policy, and sends a project's grants to that project's component", async () => {
    const member = "serviceAccount:app@p.iam.gserviceaccount.com";
    const of = await registeredBy(() => {
      const project = new GcpProjectAccess("p", { project: "p", byRole: { "roles/a": [ANN] } });
      new GcpServiceAccount("app", { users: [ANN], grants: { logs: { resource: project, role: "roles/a" } } })
        .allow({ role: "roles/iam.serviceAccountTokenCreator", members: [BOB], condition })
        .grant("files", { resource: "gs://files", role: "roles/b" });
    });
    assert.deepEqual(of("Policy").app, {
      resource: "//iam.googleapis.com/projects/-/serviceAccounts/app@p.iam.gserviceaccount.com",
      bindings: [
        { role: "roles/iam.serviceAccountUser", members: [ANN] },
        { role: "roles/iam.serviceAccountTokenCreator", members: [BOB], condition },
      ],
    });
    assert.deepEqual(of("Binding")["p-roles/a"].members, [ANN, member]);
    assert.deepEqual(of("Member"), { "app-files": { resource: "gs://files", role: "roles/b", member } });
  });
});

describe("a mistake with a component", () => {
  const role = (args = {}) => new AwsRole("app", { assumeRolePolicy, ...args });
  const project = (args = {}) => new GcpProjectAccess("p", { project: "p", ...args });
  const grant = { role: "roles/a", members: [ANN] };
  const accountGrant = { resource, role: "roles/a" };

  const late: Record<string, [() => any, (component: any) => unknown]> = {
    'AwsRole "app": attach': [role, (it) => it.attach({})],
    'AwsGroup "ops": addMembers': [() => new AwsGroup("ops", { members: [] }), (it) => it.addMembers(["ann"])],
    'GcpProjectAccess "p": grant': [project, (it) => it.grant(grant)],
    'GcpServiceAccount "app": allow': [() => new GcpServiceAccount("app"), (it) => it.allow(grant)],
    'GcpServiceAccount "app": grant': [() => new GcpServiceAccount("app"), (it) => it.grant("a", accountGrant)],
  };
  for (const [call, [create, add]] of Object.entries(late))
    it(`is an error: ${call}() after it has closed`, () =>
      registeredBy(async () => {
        const component = create();
        await component.getData();
        assert.throws(() => add(component), { message: new RegExp(`^${call}\\(\\) came too late.*openUntil`) });
      }));

  const mistakes: [() => unknown, RegExp][] = [
    [() => role({ managedPolicyArn: ["a"] }), /managedPolicyArn is not among its arguments/],
    [() => role({ transform: { rol() {} } }), /rol is not among the children in transform: role, access/],
    [() => role().attach(["a"] as any), /the arguments of attach\(\) must be a plain object/],
    [() => role().attach("a" as any), /the arguments of attach\(\) must be a plain object/],
    [() => role({ managedPolicyArns: "a" }), /managedPolicyArns must be a list/],
    [() => role({ inlinePolicies: pulumi.output({}) }), /inlinePolicies must be a plain object/],
    [() => role({ inlinePolicies: new Map() }), /inlinePolicies must be a plain object/],
    [() => role({ inlinePolicies: { logs: undefined } }), /the inline policy logs is undefined/],
    [
      () => role({ inlinePolicies: { logs: "a" } }).attach({ inlinePolicies: { Logs: "b" } }),
      /two inline policies are named Logs/,
    ],
    [() => new AwsGroup("ops").addMembers(["ann"]), /Give it members: \[\]/],
    [() => project({ project: undefined }), /project is required/],
    [() => project({ wholePolicy: pulumi.output(false) }), /wholePolicy must be a plain true or false/],
    [
      () => project({ noBasicRoles: true }).grant({ role: "roles/editor", members: [ANN] }),
      /noBasicRoles keeps roles\/editor empty/,
    ],
    [() => project().grant({ role: "roles/a", member: ANN } as any), /member is not among the arguments of grant/],
    [() => project().grant({ role: pulumi.output("roles/a"), members: [] }), /and a key as well/],
    [
      () =>
        project()
          .grant({ ...grant, role: pulumi.output("a"), key: "k" })
          .grant({ ...grant, role: pulumi.output("b"), key: "k" }),
      /the key k names two different roles/,
    ],
    [
      () => new GcpServiceAccount("app", { grants: { a: accountGrant } }).grant("a", accountGrant),
      /two grants have the key a/,
    ],
  ];
  mistakes.forEach(([make, message], index) =>
    it(`is an error (${index + 1}): ${message.source}`, () => registeredBy(() => assert.throws(make, { message }))),
  );
});
