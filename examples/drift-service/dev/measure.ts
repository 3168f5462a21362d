// `npm run measure`: how many stacks one worker previews in a minute.
import { availableParallelism, cpus } from "node:os";
import { Command } from "commander";
import { z } from "zod";
import { workflowIdOf } from "../src/protocol";
import { DECLARED, ROLE_PROGRAM, startSandbox, STRAY } from "./sandbox";

const count = (text: string) => z.coerce.number().int().min(1).parse(text);
const options = new Command("measure")
  .option("--stacks <count>", "stacks in the list", count, 20)
  .option("--concurrency <count>", "stacks at once", count, 2)
  .parse()
  .opts<{ stacks: number; concurrency: number }>();

async function main() {
  const sandbox = await startSandbox();
  try {
    const stacks = [];
    const drifts = (index: number) => index % 2 === 0;
    for (let index = 0; index < options.stacks; index++) {
      sandbox.cloud.aws.putRole(`s${index}`, { managedPolicyArns: drifts(index) ? [DECLARED, STRAY] : [DECLARED] });
      stacks.push(await sandbox.addStack(`s${index}`, ROLE_PROGRAM));
    }
    sandbox.configure({ concurrency: options.concurrency, stacks });
    await sandbox.startWorker();

    const starts = [];
    for (const [index, { name }] of stacks.entries()) {
      await sandbox.reaches(name, drifts(index) ? "waiting" : "clean");
      starts.push((await sandbox.client.workflow.getHandle(workflowIdOf(name)).describe()).startTime.getTime());
    }
    const seconds = (Date.now() - Math.min(...starts)) / 1000;

    const pulumi = (await sandbox.run(sandbox.folder, "pulumi", "version")).trim();
    console.log(`${((stacks.length / seconds) * 60).toFixed(1)} stacks per minute per worker`);
    console.log(`${stacks.length} stacks in ${seconds.toFixed(1)} s, ${options.concurrency} at once`);
    console.log(`${availableParallelism()} cores (${cpus()[0]?.model}), Node ${process.version}, Pulumi ${pulumi}`);
  } finally {
    await sandbox.close();
  }
}

void main();
