// One file, so that every case shares one fresh clone and its tarball.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { IAM } from "@aws-sdk/client-iam";
import { type RunningEmulator, startEmulator } from "../../emulator";
import { writeFiles } from "../../scripts/project.mjs";
import { run } from "../../scripts/toolchain/run.mjs";
import { startMoto } from "../support/moto";
import { newStack, scratchFolder, succeeded } from "../support/stack";
import { gitUrl, install, laterRelease, npm, pack, pnpm } from "./install";
import { OPS, PROJECT, programs, READ_ONLY, TEMPLATE_OPTIONS, USES_EVERY_ENTRY_POINT } from "./programs";

const ADMINISTRATOR = "arn:aws:iam::aws:policy/AdministratorAccess";
const ANN = "user:ann@example.com";
const documentOf = (statement: object) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });

const SEEDED = { attached: [ADMINISTRATOR, READ_ONLY], inline: ["debug"], viewers: [ANN], owners: [ANN] };
const APPLIED = { attached: [READ_ONLY], inline: [], viewers: [OPS], owners: [ANN] };

describe("the package, outside the checkout", function () {
  this.timeout(900_000);
  let repository: string, clone: string, demoOutput: string, tarball: string;
  let moto: Awaited<ReturnType<typeof startMoto>>, aws: IAM, emulator: RunningEmulator;
  let roles = 0;

  before(async () => {
    [repository, clone] = [gitUrl(), scratchFolder()];
    run("git", ["clone", repository, clone]);
    demoOutput = run("npm", ["run", "demo"], { cwd: clone });
    tarball = pack(clone);
    [moto, emulator] = [await startMoto(), await startEmulator()];
    aws = new IAM(moto.clientConfig);
  });
  after(() => Promise.all([moto?.close(), emulator?.close()]));

  /** An empty stack for a role in moto and a project in the emulator, both with stray grants. */
  async function scenario(installed: string, language: keyof typeof programs) {
    const RoleName = `app-${++roles}`;
    const trust = documentOf({ Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } });
    await aws.createRole({ RoleName, AssumeRolePolicyDocument: trust });
    for (const PolicyArn of SEEDED.attached) await aws.attachRolePolicy({ RoleName, PolicyArn });
    const PolicyDocument = documentOf({ Action: "s3:*", Resource: "*" });
    await aws.putRolePolicy({ RoleName, PolicyName: "debug", PolicyDocument });
    const bindings = ["roles/owner", "roles/viewer"].map((role) => ({ role, members: [ANN] }));
    emulator.gcp.putProject("example-prod", { bindings });

    const stack = await newStack({
      env: { ...emulator.env, ...moto.env },
      nodeModules: join(installed, "node_modules"),
      typescript: language === "TypeScript",
    });
    const live = async () => ({
      attached: (await aws.listAttachedRolePolicies({ RoleName })).AttachedPolicies!.map((p) => p.PolicyArn).sort(),
      inline: (await aws.listRolePolicies({ RoleName })).PolicyNames,
      viewers: emulator.gcp.members(PROJECT, "roles/viewer"),
      owners: emulator.gcp.members(PROJECT, "roles/owner"),
    });
    return { stack: stack.files(programs[language](RoleName)), live };
  }

  it("runs the demo on a fresh clone, and leaves only the dependencies and the build there", () => {
    assert.match(demoOutput, /- roles\/owner +user:ann@example\.com[^]*- roles\/owner +user:cy@example\.com/);
    const leftovers = run("git", ["status", "--porcelain", "--ignored"], { cwd: clone });
    assert.deepEqual(leftovers.split("\n"), ["!! .cache/", "!! dist/", "!! node_modules/"]);
  });

  const installers = {
    "a tarball": () => install(npm, tarball),
    "a git URL": () => install(npm, `git+${repository}`),
    "a tarball under pnpm": () => install(pnpm, tarball),
  };
  for (const [source, installer] of Object.entries(installers)) {
    describe(`from ${source}`, () => {
      let installed: string;
      before(async () => void (installed = await installer()));

      for (const language of Object.keys(programs) as (keyof typeof programs)[]) {
        it(`${language}: the first preview names the strays, one up removes them, the next preview is empty`, async () => {
          const { stack, live } = await scenario(installed, language);

          const { output } = succeeded(await stack.preview());
          assert.match(output, /- managed policy +\S+AdministratorAccess/);
          assert.match(output, /- inline policy +debug/);
          assert.match(output, /- roles\/viewer +user:ann@example\.com/);
          assert.deepEqual(await live(), SEEDED);

          succeeded(await stack.up("--skip-preview"));
          assert.deepEqual(await live(), APPLIED);
          assert.deepEqual(succeeded(await stack.preview()).steps, { same: 3 });
        });
      }

      it("loads without the optional peers, by require and by import", () => {
        for (const peer of ["aws", "gcp", "policy"])
          assert.equal(existsSync(join(installed, "node_modules", "@pulumi", peer)), false, peer);
        const entries = { "/automation": "previewAccess", "/components": "AwsRole", "/emulator": "startEmulator" };
        const script = `(async () => {
          for (const [path, name] of ${JSON.stringify(Object.entries(entries))})
            console.log(typeof require("pulumi-exact-iam" + path)[name], typeof (await import("pulumi-exact-iam" + path))[name]);
        })()`;
        const kinds = run("node", ["-e", script], { cwd: installed });
        assert.deepEqual(kinds.split(/\s/), Array(6).fill("function"));
      });

      it("has the exact-iam command", () => {
        assert.match(
          run(join(installed, "node_modules", ".bin", "exact-iam"), ["--help"]),
          /report[^]*adopt|adopt[^]*report/,
        );
      });

      it("has types for every entry point, under the old module resolution and the new", () => {
        for (const resolution of [{}, { module: "nodenext", moduleResolution: "nodenext" }]) {
          const compilerOptions = { ...TEMPLATE_OPTIONS, ...resolution, noEmit: true, skipLibCheck: true };
          writeFiles(installed, {
            "tsconfig.json": { compilerOptions, files: ["use.ts"] },
            "use.ts": USES_EVERY_ENTRY_POINT,
          });
          assert.equal(run(join(installed, "node_modules", ".bin", "tsc"), [], { cwd: installed }), "");
        }
      });
    });
  }

  // Under pnpm each release has a folder of its own, so a path kept in state would lead to the old code.
  it("after an upgrade shows no diff, and refreshes and destroys with the new code", async () => {
    const installed = await install(pnpm, tarball);
    const { stack, live } = await scenario(installed, "CommonJS");
    succeeded(await stack.up("--skip-preview"));

    const mark = join(scratchFolder(), "mark");
    await pnpm(installed, laterRelease(tarball, `require("fs").writeFileSync(${JSON.stringify(mark)}, "new");`));

    for (const command of ["preview --expect-no-changes", "refresh -yf --expect-no-changes", "destroy -yf"]) {
      assert.deepEqual(await live(), APPLIED);
      succeeded(await stack.pulumi(...command.split(" ")));
      assert.equal(readFileSync(mark, "utf8"), "new");
      rmSync(mark);
    }
    assert.deepEqual(await live(), { ...APPLIED, viewers: [] });
  });
});
