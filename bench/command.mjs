// Tables go to stdout, each as soon as its workload ends. Progress goes to stderr.
import { createRequire } from "node:module";
import { availableParallelism, cpus, totalmem } from "node:os";
import { join } from "node:path";
import { Argument, InvalidArgumentError, Option, program } from "commander";
import { pulumiEnvironment, toolchain } from "../scripts/environment.mjs";
import { scratchFolder } from "../scripts/project.mjs";
import { run } from "../scripts/toolchain/run.mjs";
import { opentofu } from "./opentofu.mjs";
import { bare, floor, ours } from "./pulumi.mjs";
import { tableOf } from "./report.mjs";
import { trial } from "./trial.mjs";
import { workloads } from "./workloads.mjs";

const tools = { ours, opentofu, floor, bare };

const wholeNumberFrom = (least) => (text) => {
  if (!/^\d+$/.test(text) || Number(text) < least) throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  return Number(text);
};

async function describeSetting({ runs, latency }, withPeer) {
  const env = await pulumiEnvironment(scratchFolder());
  const fromCheckout = createRequire(join((await toolchain()).checkout, "package.json"));
  const lines = [
    `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}`,
    `Node ${run("node", ["--version"], { env })}, Pulumi ${run("pulumi", ["version"], { env })}, ` +
      `SDK ${fromCheckout("@pulumi/pulumi/package.json").version}`,
    ...(withPeer ? [await opentofu.versions()] : []),
    `${latency} ms a request; runs of each tool: ${runs}`,
  ];
  return lines.map((line) => `- ${line}\n`).join("");
}

const warmedUp = new Set();

/** One untimed pass of the smallest size, so that no tool pays for reading its programs from disk. */
async function warmUp(name, workload) {
  const key = `${name} ${workload.work(1).resources[0][0]}`;
  if (warmedUp.has(key)) return;
  await trial(tools[name], { ...workload, size: 1, steps: ["first preview"] }, 0);
  warmedUp.add(key);
}

async function compare(workload, { runs, latency }) {
  for (const name of workload.tools) await warmUp(name, workload);
  const trials = Object.fromEntries(workload.tools.map((name) => [name, []]));
  for (let round = 1; round <= runs; round++) {
    for (const name of round % 2 ? workload.tools : workload.tools.toReversed()) {
      console.error(`${workload.title}: ${tools[name].title}, run ${round} of ${runs} ...`);
      trials[name].push(await trial(tools[name], workload, latency));
    }
  }
  return tableOf(workload.steps, tools, trials);
}

/** A step needs those before it, so the list can only be cut short. */
function narrowed(workload, options) {
  const size = options.size ?? workload.size;
  const last = workload.steps.indexOf(options.until);
  return {
    ...workload,
    size,
    title: size === workload.size ? workload.title : `${workload.title}, resized to ${size}`,
    tools: workload.tools.filter((name) => options.tools.includes(name)),
    steps: last < 0 ? workload.steps : workload.steps.slice(0, last + 1),
  };
}

async function main(names, options) {
  const chosen = (names.length ? names : Object.keys(workloads))
    .map((name) => narrowed(workloads[name], options))
    .filter((workload) => workload.tools.length);
  if (!chosen.length) program.error("None of these workloads runs any of these tools.");
  const withPeer = chosen.some((workload) => workload.tools.includes("opentofu"));
  console.log(await describeSetting(options, withPeer));
  for (const workload of chosen) {
    const table = await compare(workload, options).catch((error) => {
      process.exitCode = 1;
      console.error(error.message);
      return "Failed.\n";
    });
    console.log(`### ${workload.title}\n\n${table}`);
  }
}

const steps = [...new Set(Object.values(workloads).flatMap((workload) => workload.steps))];

await program
  .name("npm run bench --")
  .description("Times this package and OpenTofu on the same work, against the emulator. See docs/speed.md.")
  .addArgument(new Argument("[workloads...]", "all of them, if none is named").choices(Object.keys(workloads)))
  .addOption(new Option("--tools <names...>", "what to time").choices(Object.keys(tools)).default(Object.keys(tools)))
  .addOption(new Option("--until <step>", "the last step to run").choices(steps))
  .option("--runs <count>", "timed runs of each tool", wholeNumberFrom(1), 3)
  .option("--size <count>", "roles, bindings, topics or members, in place of the workload's own", wholeNumberFrom(1))
  .option("--latency <ms>", "delay of each request", wholeNumberFrom(0), 100)
  .action(main)
  .parseAsync();
