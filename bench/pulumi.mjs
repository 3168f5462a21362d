// The three Pulumi programs. A tool has `commands` by step, and `prepare`, which is not timed.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { newProject } from "../scripts/project.mjs";

const pulumi = (...args) => ["pulumi", ...args, "--non-interactive"];

const DEPLOY = {
  "first preview": pulumi("preview"),
  up: pulumi("up", "--yes", "--skip-preview"),
  "no-change preview": pulumi("preview", "--expect-no-changes"),
};

const AUTOMATION = `
const { readFileSync, writeFileSync } = require("node:fs");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");
const { previewAccess, applyAccess } = require("pulumi-exact-iam/automation");
LocalWorkspace.selectStack({ stackName: "dev", workDir: "." }).then(async (stack) => {
  if (process.argv[2] === "apply") return applyAccess(stack, JSON.parse(readFileSync("report.json", "utf8")));
  const report = JSON.stringify(await previewAccess(stack));
  writeFileSync("report.json", report);
  console.log(report);
});`;

function running(program) {
  return async (work, cloud, config = {}) => {
    const { cwd, env } = await newProject({
      // What `pulumi new javascript` writes.
      "Pulumi.yaml": { name: "bench", runtime: { name: "nodejs", options: { typescript: false } } },
      "index.js": `const resources = require("./resources.json");\n${program}`,
      "resources.json": work.resources,
      "automation.js": AUTOMATION,
    });
    appendFileSync(join(cwd, "Pulumi.dev.yaml"), `config: ${JSON.stringify(config)}\n`);
    // The tests use a compile cache, which users do not have.
    return { cwd, env: { ...env, ...cloud.env, NODE_COMPILE_CACHE: undefined } };
  };
}

export const ours = {
  title: "pulumi-exact-iam",
  managesAccess: true,
  commands: {
    ...DEPLOY,
    refresh: pulumi("refresh", "--yes", "--skip-preview"),
    destroy: pulumi("destroy", "--yes", "--skip-preview"),
    previewAccess: ["node", "automation.js", "preview"],
    applyAccess: ["node", "automation.js", "apply"],
  },
  prepare: running(`
    const iam = require("pulumi-exact-iam");
    resources.forEach(([type, args], i) => {
      const [cloud, name] = type.split(".");
      new iam[cloud][name]("r" + i, args);
    });`),
};

/** As many dynamic resources, with the same arguments, that do nothing. */
export const floor = {
  title: "floor",
  commands: DEPLOY,
  prepare: running(`
    const pulumi = require("@pulumi/pulumi");
    const provider = { create: async (outs) => ({ id: "1", outs }) };
    resources.forEach(([, args], i) => new pulumi.dynamic.Resource(provider, "r" + i, args));`),
};

/** The floor without Pulumi's closure serializer, which our resources skip too. No dynamic resource can be faster. */
export const bare = {
  title: "bare floor",
  commands: DEPLOY,
  prepare: running(`
    const pulumi = require("@pulumi/pulumi");
    const __provider = 'exports.handler = () => ({ create: async (outs) => ({ id: "1", outs }) });';
    resources.forEach(([, args], i) => new pulumi.CustomResource("pulumi-nodejs:dynamic:Resource", "r" + i, { ...args, __provider }));`),
};
