import assert from "node:assert/strict";
import type { AccessReport } from "../../automation";
import { reportOf } from "../../automation/build-report";
import { unapprovedIn } from "../../automation/compare";
import { phraseOf } from "../../provider/plan/describe";
import { UNKNOWN } from "../../provider/unknown";
import { attached, inline, own, previewOf, PROJECT, READ_ONLY, reportFor, ROLE, stock, viewer } from "./previews";

const [ann, bob] = [viewer("ann"), viewer("bob")];
const hidden = { kind: "role", role: "roles/viewer", member: "[secret]" } as const;
const ATTACHMENT = "aws:iam/rolePolicyAttachment:RolePolicyAttachment";
const MEMBER = "gcp:projects/iAMMember:IAMMember";
const BINDING = "gcp:projects/iAMBinding:IAMBinding";
const STOCK_ROLE = "aws:iam/role:Role";
const annsGrant = { project: "example-prod", role: "roles/viewer", member: "user:Ann@example.com" };

const rowsIn = (report: AccessReport) =>
  report.resources.flatMap(({ target, rows }) =>
    rows.map((row) => `${row.action} ${phraseOf(row.grant)} on ${target}`),
  );
const revoking = (name: string, target = PROJECT) => `revoke roles/viewer for user:${name}@example.com on ${target}`;

describe("a report of deletes and replacements", () => {
  const deleted = own("delete", "old", { old: { revokes: [ann, bob] } });

  it("leaves out what the stack still declares on that target", () => {
    const elsewhere = own("same", "other", { target: "projects/example-dev", declares: [bob] });
    assert.deepEqual(rowsIn(reportFor(deleted, own("create", "new", { declares: [ann] }), elsewhere)), [
      revoking("bob"),
    ]);
  });

  it("calls a rename unchanged", () => {
    assert.equal(reportFor(deleted, own("create", "new", { declares: [ann, bob] })).status, "unchanged");
  });

  it("lists nothing under retainOnDelete", () => {
    assert.equal(
      reportFor(own("delete", "old", { old: { revokes: [ann], retainOnDelete: true } })).status,
      "unchanged",
    );
  });

  it("lists once what a plan removes and a delete would revoke", () => {
    const report = reportFor(deleted, own("create", "new", { remove: [ann], declares: [bob] }));
    assert.deepEqual(rowsIn(report), [revoking("ann").replace("revoke", "remove")]);
  });

  it("does not take one secret for another", () => {
    const steps = [own("delete", "old", { old: { revokes: [hidden] } }), own("same", "other", { declares: [hidden] })];
    assert.equal(reportFor(...steps).status, "changes");
  });

  it("sees a user's group in that group's members", () => {
    const user = {
      target: "user ann in account 123456789012",
      old: { revokes: [{ kind: "group", name: "ops" } as const] },
    };
    const group = { target: "group ops in account 123456789012", declares: [{ kind: "member", name: "Ann" } as const] };
    assert.equal(reportFor(own("delete", "user", user), own("same", "group", group)).status, "unchanged");
  });

  it("lists a replaced resource's old target once, whichever steps are shown", () => {
    const moved = { add: [ann], old: { target: "projects/example-old", revokes: [ann] } };
    const expected = [revoking("ann").replace("revoke", "add"), revoking("ann", "projects/example-old")];
    for (const ops of [["replace"], ["create-replacement", "replace", "delete-replaced"]])
      assert.deepEqual(rowsIn(reportFor(...ops.map((op) => own(op, "moved", moved)))), expected);
  });

  it("lists the delete that an interrupted replacement left behind", () => {
    const steps = [own("same", "moved"), own("delete-replaced", "moved", { old: { revokes: [ann] } })];
    assert.deepEqual(rowsIn(reportFor(...steps)), [revoking("ann")]);
  });

  it("marks a deleted Deny as widening, and shows nothing of a secret document", () => {
    const deny = inline("*", "Deny");
    const rowFor = (logs: unknown) =>
      reportFor(own("delete", "old", { target: ROLE, old: { revokes: [deny], inputs: { inlinePolicies: { logs } } } }))
        .resources[0].rows[0];
    assert.equal(rowFor(JSON.parse(deny.document)).widens, true);
    assert.deepEqual(rowFor({ ciphertext: '"[secret]"' }).statements, []);
  });

  it("says so when unchanged resources were left out of the preview", () => {
    const report = reportOf({ ...previewOf(deleted), summary: { same: 2 } });
    assert.match(report.resources[0].remarks[0], /--show-sames/);
  });
});

describe("a report of stock resources", () => {
  const ours = own("same", "ours", { declares: [ann] });
  const ourRole = own("same", "role", { target: ROLE, declares: [attached()] });
  const members = (...names: string[]) => ({ ...annsGrant, members: names.map((name) => `user:${name}@example.com`) });
  const cases = {
    refused: {
      "a deleted member": stock("delete", MEMBER, { old: annsGrant }),
      "a deleted member of a project given by number": stock("delete", MEMBER, {
        old: { ...annsGrant, project: "42" },
      }),
      "a deleted secret member": stock("delete", MEMBER, { old: { ...annsGrant, member: { ciphertext: "[secret]" } } }),
      "a replaced member": stock("replace", MEMBER, { old: annsGrant, new: { ...annsGrant, role: "roles/editor" } }),
      "a deleted binding that lists others": stock("delete", BINDING, { old: members("bob") }),
      "a binding that drops the member": stock("update", BINDING, { old: members("ann", "bob"), new: members("bob") }),
      "a deleted attachment": stock("delete", ATTACHMENT, { old: { role: "App", policyArn: READ_ONLY } }),
      "a deleted role": stock("delete", STOCK_ROLE, { old: { name: "app" } }),
    },
    changes: {
      "a deleted member that we do not declare": stock("delete", MEMBER, {
        old: { ...annsGrant, role: "roles/editor" },
      }),
      "a deleted member of another project": stock("delete", MEMBER, { old: { ...annsGrant, project: "example-dev" } }),
      "a new member": stock("create", MEMBER, { new: annsGrant }),
      "a new member that is not known yet": stock("create", MEMBER, { new: { ...annsGrant, member: UNKNOWN } }),
      "a new empty binding": stock("create", BINDING, { new: members() }),
    },
    unchanged: {
      "a delete with retainOnDelete": stock("delete", MEMBER, { old: annsGrant, retainOnDelete: true }),
      "a replaced role": stock("replace", STOCK_ROLE, { old: { name: "app" }, new: { name: "app", path: "/x/" } }),
      "a role's new tag": stock("update", STOCK_ROLE, {
        old: { name: "other", managedPolicyArns: [READ_ONLY] },
        new: { name: "other", managedPolicyArns: [READ_ONLY], tags: { team: "a" } },
      }),
      "a deleted exclusive list": stock("delete", "aws:iam/x:RolePolicyAttachmentsExclusive", {
        old: { roleName: "app", policyArns: [READ_ONLY] },
      }),
      "a deleted bucket": stock("delete", "aws:s3/bucket:Bucket", { old: { bucket: "app" } }),
    },
  };
  for (const [status, steps] of Object.entries(cases))
    for (const [name, step] of Object.entries(steps))
      it(`${name}: ${status}`, () => {
        const report = reportFor(ours, ourRole, step);
        assert.equal(report.status, status);
        assert.doesNotMatch(JSON.stringify(report), new RegExp(UNKNOWN));
      });

  it("names both resources, the grant and the way out", () => {
    const [{ message }] = reportFor(ours, cases.refused["a deleted member"]).refusals;
    assert.match(
      message,
      /IAMMember "stock" would revoke .*ann@example.com on projects\/example-prod.*"ours".*retainOnDelete/,
    );
  });

  it("does not guess when unchanged resources were left out", () => {
    const preview = { ...previewOf(cases.refused["a deleted member"]), summary: { same: 2 } };
    assert.throws(() => reportOf(preview), /--show-sames/);
  });
});

describe("a failed preview", () => {
  const refused = own("create", "a", { refusals: ["too many"] });
  const errors = [{ urn: refused.urn, message: "error: too many\n" }];

  it("is a report when only refusals failed it", () => {
    const report = reportOf({ ...previewOf(refused), errors: [...errors, { message: "preview failed" }] });
    assert.deepEqual([report.status, report.refusals], ["refused", [{ urn: refused.urn, message: "too many" }]]);
  });

  it("is an error when anything else failed too", () => {
    assert.throws(() => reportOf({ ...previewOf(refused), errors: [...errors, { message: "boom" }] }), /boom/);
    assert.throws(() => reportOf({ ...previewOf(), errors: [{ message: "preview failed" }] }), /preview failed/);
  });

  it("is an error when it has no summary, or a change has no plan", () => {
    assert.throws(() => reportOf({ ...previewOf(), summary: undefined }), /did not run to its end/);
    assert.throws(() => reportFor(stock("create", refused.new!.type, { new: {} })), /holds no plan/);
  });
});

describe("comparing with an approved report", () => {
  const approved = reportFor(own("update", "a", { remove: [ann], add: [bob, hidden] }));
  const unapproved = (...steps) => unapprovedIn(reportFor(...steps), approved);

  it("accepts fewer changes, and the same change by another resource", () => {
    assert.deepEqual(unapproved(own("delete", "b", { old: { revokes: [ann] } })), []);
  });

  it("names a change in the other direction, on another target or under another condition", () => {
    assert.match(unapproved(own("update", "a", { add: [ann] })).join(), /add roles\/viewer for user:ann@/);
    assert.match(unapproved(own("update", "a", { target: "folders/1", remove: [ann] })).join(), /on folders\/1/);
    const conditional = { ...bob, condition: { expression: "true" } };
    assert.match(unapproved(own("update", "a", { add: [conditional] })).join(), /if true/);
  });

  it("counts secrets", () => {
    assert.equal(unapproved(own("update", "a", { add: [hidden] }), own("update", "b", { add: [hidden] })).length, 1);
  });

  it("does not let an approval cover what cannot be listed", () => {
    for (const plan of [{ status: "new" }, { status: "unknown" }, { pending: ["roles/owner"] }] as const)
      assert.equal(unapproved(own("create", "a", plan as object)).length, 1);
  });

  it("tells inline documents apart, but for the names that Pulumi makes up", () => {
    const withBucket = (bucket: string, prefix = "") =>
      reportFor(
        stock("create", "aws:s3/bucket:Bucket", { new: { bucket } }),
        own("create", "a", { target: ROLE, add: [inline(`arn:aws:s3:::${bucket}/${prefix}*`)] }),
      );
    const first = withBucket("stock-0a1b2c3");
    assert.deepEqual(unapprovedIn(withBucket("stock-ffffff0"), first), []);
    assert.equal(unapprovedIn(withBucket("stock-ffffff0", "private/"), first).length, 1);
    assert.equal(unapprovedIn(withBucket("payroll"), withBucket("logs")).length, 1);
  });
});
