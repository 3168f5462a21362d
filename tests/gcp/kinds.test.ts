import assert from "node:assert/strict";
import { KINDS, type Kind } from "../../provider/gcp/kinds";
import { ANN, BOB, eachInNewWorld, ok, OPS, policy, rowsIn, grants, type World } from "./support";

const SAMPLES: Record<string, string> = {
  projects: "example-prod",
  folders: "11",
  organizations: "22",
  billingAccounts: "0A0A0A-0B0B0B-0C0C0C",
  locations: "europe-west1",
  serviceAccounts: "app@example-prod.iam.gserviceaccount.com",
  managedFolders: "a/b/",
};

function nameOf({ service, pattern }: Kind) {
  if (service === "iap") return "//iap.googleapis.com/projects/example-prod/iap_web/compute/services/web";
  const segments = pattern.split("/");
  const path = segments.map((part, index) => (part.startsWith("*") ? (SAMPLES[segments[index - 1]] ?? "one") : part));
  return `//${service}.googleapis.com/${path.join("/")}`;
}

describe("every kind of Google resource", () => {
  let world: World;
  eachInNewWorld((made) => (world = made));

  it("is read, planned and written, and then converges", async () => {
    assert.ok(KINDS.length > 250);
    const names = KINDS.map(nameOf);
    for (const name of names) world.gcp.putResource(name, { bindings: [grants("roles/x.reader", ANN, OPS)] });
    const program = Object.fromEntries(
      names.map((name, index) => [`r${index}`, policy(name, { bindings: [grants("roles/x.reader", BOB, OPS)] })]),
    );

    const { plans } = ok(await world.stack.preview(program));
    assert.equal(world.emulator.requests.length, names.length);
    for (const plan of Object.values(plans))
      assert.deepEqual(rowsIn(plan), [`remove roles/x.reader for ${ANN}`, `add roles/x.reader for ${BOB}`]);

    ok(await world.stack.up(program));
    for (const name of names) assert.deepEqual(world.gcp.members(name, "roles/x.reader"), [OPS, BOB], name);
    assert.equal(world.emulator.writes.length, names.length);
    assert.deepEqual(ok(await world.stack.preview(program)).steps, {});
  });
});
