import assert from "node:assert/strict";
import fc from "fast-check";
import { Refusal } from "../../provider/errors";
import { readCall } from "../../provider/gcp/dialects";
import { urlOf } from "../../provider/gcp/endpoints";
import { KINDS } from "../../provider/gcp/kinds";
import { fullName, labelOf, parseName } from "../../provider/gcp/names";
import { readSettings } from "../../provider/gcp/settings";
import { ANN, binding, eachInNewWorld, errorOf, NUMBER, ok, PROD, type World } from "./support";

const settings = readSettings({ config: {}, env: {}, retrySeconds: 0, deployers: [] });
const urlFor = (name: string) => urlOf(settings, readCall(parseName(name)));
const EMAIL = "app@example-prod.iam.gserviceaccount.com";

describe("the name of a Google resource", () => {
  const FORMS = {
    " projects/p/\n": "cloudresourcemanager.googleapis.com/v3/projects/p:getIamPolicy",
    "projects/example.com:p": "cloudresourcemanager.googleapis.com/v3/projects/example.com:p:getIamPolicy",
    "folders/1": "cloudresourcemanager.googleapis.com/v3/folders/1:getIamPolicy",
    "projects/p/topics/a+b%c": "pubsub.googleapis.com/v1/projects/p/topics/a%2Bb%25c:getIamPolicy",
    "gs://logs/": "storage.googleapis.com/storage/v1/b/logs/iam",
    "//storage.googleapis.com/projects/_/buckets/logs/managedFolders/a b/c?":
      "storage.googleapis.com/storage/v1/b/logs/managedFolders/a%20b%2Fc%3F%2F/iam",
    "//bigtable.googleapis.com/projects/p/instances/i":
      "bigtableadmin.googleapis.com/v2/projects/p/instances/i:getIamPolicy",
    "projects/p/locations/us-east1/secrets/s":
      "secretmanager.us-east1.rep.googleapis.com/v1/projects/p/locations/us-east1/secrets/s:getIamPolicy",
    "projects/p/locations/us-east1/featurestores/f":
      "us-east1-aiplatform.googleapis.com/v1/projects/p/locations/us-east1/featurestores/f:getIamPolicy",
    "projects/1/iap_web/compute/services/s": "iap.googleapis.com/v1/projects/1/iap_web/compute/services/s:getIamPolicy",
    [`projects/-/serviceAccounts/${EMAIL}`]: `iam.googleapis.com/v1/${PROD}/serviceAccounts/${EMAIL}:getIamPolicy`,
  };
  for (const [name, url] of Object.entries(FORMS))
    it(`may be ${JSON.stringify(name)}`, () => assert.equal(urlFor(name).split("?")[0], `https://${url}`));

  const REFUSED: [string, RegExp][] = [
    ["", /is not a resource name/],
    ["example-prod", /Write projects\/example-prod or gs:\/\/example-prod/],
    ["123", /projects\/123, folders\/123 or organizations\/123/],
    [EMAIL, /Write projects\/-\/serviceAccounts\/app@/],
    ["projects/p/instances/i", /several things.*bigtableadmin.*spanner/],
    ["projects/My Project", /not a project's ID or number/],
    ["gs://logs/file", /is not a bucket/],
    [
      "https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/i",
      /Write \/\/compute.googleapis.com\/projects/,
    ],
    ["//pubsub.googleapis.com/projects/p/queues/q", /pubsub.googleapis.com has: .*topics/],
    [`projects/other/serviceAccounts/${EMAIL}`, /is not in project other/],
    ["gcp:cloudtasks/queue:Queue", /Write \/\/cloudtasks.googleapis.com\/projects\/\*\/locations\/\*\/queues\/\*/],
    ["//elsewhere.example/projects/p", /names no Google service/],
    ["//pubsub.googleapis.com.elsewhere.example/projects/p/topics/t", /names no Google service/],
    ["//pubsub.googleapis.com@elsewhere.example/projects/p/topics/t", /names no Google service/],
    ["projects/p/locations/elsewhere.example#/secrets/s", /not a location/],
    ["projects/p/topics/..", /not a usable part/],
    ["projects/p/topics/t?x=1", /not a usable part/],
    ["projects/p/topics/a\nb", /not a usable part/],
    [`projects/${"p".repeat(3000)}`, /longer than/],
  ];
  for (const [name, expected] of REFUSED)
    it(`may not be ${JSON.stringify(name.slice(0, 70))}`, () => assert.throws(() => parseName(name), expected));

  it("leads only to a Google API host and to the resource named, whatever it holds", () => {
    const pieces = fc.constantFrom(
      "a",
      "1",
      ".",
      "..",
      "/",
      "\\",
      "@",
      ":",
      "#",
      "?",
      "%2f",
      "%2e",
      " ",
      "é",
      "\ud800",
    );
    const segment = fc.array(pieces, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
    const segments = fc.array(fc.oneof({ arbitrary: fc.constant("1"), weight: 2 }, segment), {
      minLength: 9,
      maxLength: 9,
    });
    let accepted = 0;
    const property = fc.property(fc.constantFrom(...KINDS), segments, (kind, values) => {
      const name = fullName({ kind, path: kind.pattern.replace(/\*+/g, () => values.pop()!) });
      try {
        parseName(name);
      } catch (error) {
        return assert.ok(error instanceof Refusal);
      }
      accepted++;
      const url = urlFor(name);
      assert.match(new URL(url).host, /^[a-z0-9.-]+\.googleapis\.com$/);
      assert.equal(new URL(url).href, url, "nothing is left for a parser to resolve");
      assert.equal(new URL(url).hash, "");
      assert.deepEqual(parseName(labelOf(parseName(name))), parseName(name));
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
    assert.ok(accepted > 200);
  });

  describe("spelt in another way", () => {
    let world: World;
    eachInNewWorld((made) => (world = made));
    const program = (name: string) => ({ users: binding(name, { role: "roles/x.user", members: [ANN] }) });

    const SPELLINGS = [
      [PROD, `projects/${NUMBER}`, `//cloudresourcemanager.googleapis.com/${PROD}`],
      [`${PROD}/secrets/db`, `projects/${NUMBER}/secrets/db`],
      ["gs://logs", "//storage.googleapis.com/projects/_/buckets/logs", "b/logs"],
      [
        `${PROD}/serviceAccounts/${EMAIL}`,
        `projects/-/serviceAccounts/${EMAIL.toUpperCase()}`,
        `${PROD}/serviceAccounts/42`,
      ],
    ];
    for (const [first, ...others] of SPELLINGS)
      it(`is still ${first}`, async () => {
        world.gcp.putServiceAccount(EMAIL, { uniqueId: "42" });
        world.gcp.putResource(first);
        ok(await world.stack.up(program(first)));
        assert.deepEqual(new Set(world.actions()), new Set(["getIamPolicy", "setIamPolicy"]), "no look-up");
        for (const name of others) assert.notEqual(ok(await world.stack.up(program(name))).steps.users, "replace");
        assert.equal(world.emulator.writes.length, 1);
      });

    it("is refused, with the way out, when the look-up is denied", async () => {
      world.emulator.fault({ kind: "denied", action: /^get(Project|ServiceAccount)$/, times: Infinity });
      const errorFor = async (name: string) => errorOf(await world.stack.preview(program(name)));
      assert.match(await errorFor(`projects/${NUMBER}`), /resourcemanager\.projects\.get.*write the project's ID/);
      assert.match(await errorFor("projects/-/serviceAccounts/42"), /iam\.serviceAccounts\.get.*e-mail address/);
    });
  });
});
