import assert from "node:assert/strict";
import { agent, ANN, binding, BOB, CI, eachInNewWorld, errorOf, grants, ok, OPS, policy, PROD } from "./support";
import { UNTIL_2099, type World } from "./support";

const OWNER = "roles/owner";
const IAM_ADMIN = "roles/resourcemanager.projectIamAdmin";
const FOLDER_ADMIN = "roles/resourcemanager.folderAdmin";
const CUSTOM = `${PROD}/roles/deployer`;

describe("the Google lock-out guard", () => {
  let world: World;
  eachInNewWorld((made) => {
    world = made;
    world.gcp.putFolder(10, { parent: "organizations/22" });
    world.gcp.putProject("example-prod", { parent: "folders/10" });
    world.gcp.putGroup(OPS, [CI]);
    world.gcp.putRole(CUSTOM, ["resourcemanager.projects.setIamPolicy"]);
  });

  function change(name: string, live: object[], bindings: object[], stack = world.stack, args = {}) {
    world.gcp.putResource(name, { bindings: live as never });
    return stack.up({ all: policy(name, { bindings, ...args }) });
  }
  async function refused(outcome: ReturnType<typeof change>, expected: RegExp) {
    const error = errorOf(await outcome);
    assert.match(error, /lock-out: this would remove/);
    assert.match(error, expected);
    assert.deepEqual(world.emulator.writes, []);
  }
  const annOnly = [grants(OWNER, ANN)];
  const both = [grants(OWNER, ANN, CI)];

  it("refuses to remove the caller's own right, unless allowLockout is set", async () => {
    await refused(change(PROD, both, annOnly), /roles\/owner for serviceAccount:ci@.* runs this deployment/);
    ok(await change(PROD, both, annOnly, world.stack, { allowLockout: true }));
    assert.deepEqual(world.live(PROD), [`${OWNER} ${ANN}`]);
  });

  it("knows the caller in any case", () =>
    refused(change(PROD, [grants(OWNER, ANN, CI.replace("ci@", "CI@"))], annOnly), /runs this deployment/));

  it("lets the caller swap one administering role for another", async () => {
    ok(await change(PROD, both, [grants(IAM_ADMIN, CI)]));
    ok(await change(PROD, both, [grants(CUSTOM, CI)]));
    assert.deepEqual(world.live(PROD), [`${CUSTOM} ${CI}`]);
  });

  it("does not count on a conditional grant", () =>
    refused(change(PROD, both, [...annOnly, { ...grants(IAM_ADMIN, CI), condition: UNTIL_2099 }]), /ci@/));

  it("lets go when the caller holds the right from above, even through a group", async () => {
    world.gcp.grant("organizations/22", FOLDER_ADMIN, OPS);
    ok(await change(PROD, both, []));
    assert.deepEqual(world.live(PROD), []);
  });

  it("takes a failed look-up above for no proof", async () => {
    world.gcp.grant("folders/10", FOLDER_ADMIN, CI);
    world.emulator.fault({ kind: "denied", action: "getProject", times: Infinity });
    await refused(change(PROD, both, annOnly), /ci@/);
  });

  it("sees a right that comes through a group", async () => {
    await refused(change(PROD, [grants(OWNER, ANN, OPS)], annOnly), /may be one of group:ops@/);
    ok(await change(PROD, [grants(OWNER, OPS)], [grants(IAM_ADMIN, OPS)]));
    ok(await change(PROD, [grants(OWNER, CI, OPS)], [grants(OWNER, CI)]));
  });

  it("reads a custom role, and assumes the worst of one that it cannot read", async () => {
    await refused(change(PROD, [...annOnly, grants(CUSTOM, CI)], annOnly), /roles\/deployer for/);
    const denial = world.emulator.fault({ kind: "denied", action: "getRole", times: Infinity });
    world.gcp.putRole(CUSTOM, ["storage.objects.get"]);
    await refused(change(PROD, [...annOnly, grants(CUSTOM, CI)], annOnly), /iam\.roles\.get/);
    denial.remove();
    ok(await change(PROD, [...annOnly, grants(CUSTOM, CI)], annOnly));
  });

  for (const [name, role] of [
    [PROD, OWNER],
    ["folders/10", FOLDER_ADMIN],
    ["organizations/22", "roles/resourcemanager.organizationAdmin"],
    ["billingAccounts/0A0A0A-0B0B0B-0C0C0C", "roles/billing.admin"],
  ])
    it(`keeps the last administrator of ${name}`, async () => {
      const useless = [`deleted:${BOB}?uid=1`, agent("gcp-sa-pubsub")];
      await refused(change(name, [grants(role, ANN, ...useless)], [grants(role, ...useless)]), /last administrator/);
      ok(await change(name, [grants(role, ANN)], [grants(role, BOB)]));
    });

  it("adds up the removals of several resources", async () => {
    world.gcp.putProject("example-prod", { bindings: [...both, grants(IAM_ADMIN, CI)] });
    const program = {
      owners: binding(PROD, { role: OWNER, members: [ANN] }),
      admins: binding(PROD, { role: IAM_ADMIN, members: [] }),
    };
    await refused(world.stack.preview(program), /projectIamAdmin for serviceAccount:ci@/);
  });

  it("guards a bucket that the caller reaches only through its legacy grants", async () => {
    world.gcp.grant(PROD, OWNER, CI);
    world.gcp.putBucket("logs", { project: "example-prod" });
    const program = { logs: policy("gs://logs", { bindings: [], keepGoogleDefaults: false }) };
    await refused(world.stack.up(program), /legacyBucketOwner for projectOwner:example-prod/);
    world.gcp.grant(PROD, "roles/storage.admin", CI);
    ok(await world.stack.up(program));
    assert.deepEqual(world.live("gs://logs"), []);
  });

  it("tells a role that sets a bucket's policy from one that only sounds so", async () => {
    world.gcp.putBucket("logs", { project: "example-prod" });
    const [admin, objectAdmin] = [grants("roles/storage.admin", CI), grants("roles/storage.objectAdmin", CI)];
    await refused(change("gs://logs", [admin], [objectAdmin]), /roles\/storage\.admin for/);
    ok(await change("gs://logs", [objectAdmin], []));
  });

  describe("in a preview by a read-only identity", () => {
    const reader = (deployers: string[]) =>
      world.newStack({ "exact-iam:deployers": deployers }, { GOOGLE_OAUTH_ACCESS_TOKEN: world.gcp.tokenFor(BOB) });
    const DEPLOYERS = ["arn:aws:iam::123456789012:role/ci", " CI@example-ci.iam.gserviceaccount.com"];

    it("guards the deployers", () => refused(change(PROD, both, annOnly, reader(DEPLOYERS)), /exact-iam:deployers/));

    it("lets go of a deployer who is granted the right above", async () => {
      world.gcp.grant("organizations/22", FOLDER_ADMIN, CI);
      ok(await change(PROD, both, [], reader(DEPLOYERS)));
    });

    it("does not suspect the reader in a group", async () => {
      ok(await change(PROD, [grants(OWNER, ANN, OPS)], annOnly, reader([])));
      // A dataset has no permission test.
      const owners = (...members: string[]) => [grants("roles/bigquery.dataOwner", ...members)];
      ok(await change(`${PROD}/datasets/sales`, owners(CI, OPS), owners(CI), reader(DEPLOYERS)));
    });

    it("refuses a deployer that is no identity", async () => {
      assert.match(
        errorOf(await change(PROD, both, both, reader(["User:ann@example.com"]))),
        /deployers: .*Write user/,
      );
    });
  });

  it("suspects every administrator while the caller is not known", async () => {
    const federated = "principal://iam.googleapis.com/locations/global/workforcePools/p/subject/ci";
    const env = { GOOGLE_OAUTH_ACCESS_TOKEN: world.gcp.tokenFor(federated) };
    const [live, declared] = [[grants(IAM_ADMIN, ANN, federated)], [grants(IAM_ADMIN, federated)]];
    await refused(change(PROD, live, declared, world.newStack({}, env)), /does not say who the caller is/);
    ok(await change(PROD, live, declared, world.newStack({ "exact-iam:deployers": [federated] }, env)));
  });

  it("looks again when the policy changes before the write", async () => {
    const stop = world.emulator.before(({ write }) => {
      if (!write) return;
      stop();
      world.gcp.revoke(PROD, IAM_ADMIN, CI);
    });
    world.gcp.putProject("example-prod", { bindings: [...both, grants(IAM_ADMIN, CI)] });
    assert.match(errorOf(await world.stack.up({ owners: binding(PROD, { role: OWNER, members: [ANN] }) })), /lock-out/);
    assert.deepEqual(world.gcp.members(PROD, OWNER), [CI, ANN]);
  });
});
