import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { newStack, succeeded } from "./stack";

const thing = (create = `async () => ({ id: "1", outs: {} })`) => `
  const pulumi = require("@pulumi/pulumi");
  new pulumi.dynamic.Resource({ create: ${create} }, "thing", {});
  exports.greeting = new pulumi.Config().require("greeting");`;
const config = { "test:greeting": "hello" };

describe("the engine harness", () => {
  it("takes a dynamic resource through its life, with no warning of its own", async () => {
    const stack = (await newStack({ config })).files({ "index.js": thing() });

    const preview = succeeded(await stack.preview());
    assert.deepEqual(preview.steps, { create: 2 });
    assert.doesNotMatch(preview.output, /warning/);
    assert.deepEqual(succeeded(await stack.up("--skip-preview")).steps, { create: 2 });
    assert.deepEqual(await stack.outputs(), { greeting: "hello" });
    assert.deepEqual(succeeded(await stack.destroy("--skip-preview")).steps, { delete: 2 });
  });

  it("fails quietly when a program exits with 32", async () => {
    const stack = (await newStack()).files({ "index.js": "process.exitCode = 32;" });

    const { code, output } = await stack.preview();
    assert.notEqual(code, 0);
    assert.doesNotMatch(output, /non-zero exit code/);
  });

  it("runs a policy pack", async () => {
    const stack = (await newStack({ config })).files({
      "index.js": thing(),
      "pack/PulumiPolicy.yaml": "runtime: nodejs",
      "pack/package.json": { name: "pack", version: "1.0.0" },
      "pack/index.js": `new (require("@pulumi/policy").PolicyPack)("pack", { policies: [{
        name: "nothing", description: "Allows nothing.", enforcementLevel: "mandatory",
        validateResource: (resource, report) => report("refused " + resource.name),
      }] });`,
    });

    const { code, output } = await stack.preview("--policy-pack", "pack");
    assert.notEqual(code, 0);
    assert.match(output, /refused test-dev/);
  });

  it("kills the provider along with the engine", async () => {
    const server = createServer().listen(0, "127.0.0.1").unref();
    await once(server, "listening");
    const hang = `() => new Promise(() => require("net").connect(${server.address().port}, "127.0.0.1"))`;
    const stack = (await newStack({ config })).files({ "index.js": thing(hang) });

    const up = stack.spawn("up", "--yes", "--skip-preview");
    const [provider] = await once(server, "connection");
    await up.kill();
    await once(provider.resume(), "close");
    assert.equal((await up.result).code, null);
  });
});
