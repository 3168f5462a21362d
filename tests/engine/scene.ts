// An emulator with a project and a role, and stacks that talk to it. Fresh for each test.
import assert from "node:assert/strict";
import { type RunningEmulator, startEmulator } from "../../emulator";
import { newStack, type Result, type StackOptions } from "../support/stack";
import { startStockPlugins } from "../support/stock-plugins";

export const PROJECT = "projects/example-prod";
export const CI = "serviceAccount:ci@example-ci.iam.gserviceaccount.com";
export const user = (name: string) => `user:${name}@example.com`;
export const arn = (name: string) => `arn:aws:iam::123456789012:policy/${name}`;
export const allow = (Action: string, Resource = "*") => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action, Resource }],
});

/** The same names, for programs. */
const PRELUDE = `const resource = "${PROJECT}", CI = "${CI}", user = ${user}, arn = ${arn}, allow = ${allow};`;

export function useScene() {
  const closers: (() => unknown)[] = [];
  const scene = {
    cloud: undefined as unknown as RunningEmulator,
    async stack(program: string, { stock = false, ...options }: StackOptions & { stock?: boolean } = {}) {
      const plugins = stock ? await startStockPlugins(scene.cloud) : undefined;
      closers.push(() => plugins?.close());
      const stack = await newStack({ plugins, ...options, env: { ...scene.cloud.env, ...options.env } });
      const write = stack.program.bind(stack);
      stack.program = (body) => write(`${PRELUDE}\n${body}`);
      return stack.program(program);
    },
    members: (role: string, target = PROJECT) => scene.cloud.gcp.members(target, `roles/${role}`).toSorted(),
    grant: (role: string, name: string, target = PROJECT) => scene.cloud.gcp.grant(target, `roles/${role}`, user(name)),
    attached: (role = "app") => scene.cloud.aws.role(role).managedPolicyArns.toSorted(),
    assertNoWrite: () =>
      assert.deepEqual(
        scene.cloud.writes.map(({ action, target }) => `${action} ${target}`),
        [],
      ),
  };
  beforeEach(async () => {
    const cloud = (scene.cloud = await startEmulator());
    closers.push(() => cloud.close());
    cloud.gcp.putProject("example-prod", {
      number: "111111111111",
      bindings: [{ role: "roles/owner", members: [CI] }],
    });
    for (const name of ["A", "B", "C"]) cloud.aws.putPolicy(name);
    cloud.aws.putRole("app");
  });
  afterEach(async () => {
    for (const close of closers.splice(0).reverse()) await close();
  });
  return scene;
}

/** Returns the output of a command that must fail. */
export function failed({ code, output }: Result) {
  assert.notEqual(code, 0, `pulumi succeeded:\n${output}`);
  return output;
}

export function assertNoChange({ code, steps, output }: Result) {
  assert.deepEqual([code, Object.keys(steps)], [0, ["same"]], output);
}
