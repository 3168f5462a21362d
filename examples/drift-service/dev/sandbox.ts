// The built service with all that it needs, on loopback and in one temporary folder.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client, Connection } from "@temporalio/client";
import { startEmulator } from "pulumi-exact-iam/emulator";
import { pulumiEnvironment } from "../../../scripts/environment.mjs";
import { type Overview, workflowIdOf } from "../src/protocol";
import { Daemon } from "./daemon";
import { startTemporal } from "./temporal-server";
import { until } from "./until";

const SERVICE = join(__dirname, "..");
const MAIN = join(SERVICE, "dist", "main.js");

export const awsPolicy = (name: string) => `arn:aws:iam::aws:policy/${name}`;
export const DECLARED = awsPolicy("ReadOnlyAccess");
export const STRAY = awsPolicy("AdministratorAccess");

/** The role that is named after the stack holds one policy. */
export const ROLE_PROGRAM = `new iam.aws.RoleAccess("app", { role: pulumi.getStack(), managedPolicyArns: ["${DECLARED}"] });`;

export type Sandbox = Awaited<ReturnType<typeof startSandbox>>;

export async function startSandbox(server: Parameters<typeof startTemporal>[1] = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "exact-iam-drift-")));
  const [cloud, temporal, pulumiEnv] = await Promise.all([
    startEmulator(),
    startTemporal(folder, server),
    pulumiEnvironment(join(folder, "home")),
  ]);
  const env: NodeJS.ProcessEnv = { ...pulumiEnv, ...cloud.env, TEMPORAL_ADDRESS: temporal.address };
  const client = new Client({ connection: await Connection.connect({ address: temporal.address }) });
  const configFile = join(folder, "drift.json");
  const workers: Daemon[] = [];
  // Every project below this folder finds its packages here.
  symlinkSync(join(SERVICE, "node_modules"), join(folder, "node_modules"));

  const run = async (cwd: string, command: string, ...args: string[]) =>
    (await promisify(execFile)(command, args, { cwd, env })).stdout;
  const projectOf = (stack: string) => join(folder, "projects", stack);
  const pulumi = (stack: string, ...args: string[]) =>
    run(projectOf(stack), "pulumi", "--non-interactive", "--stack", stack, ...args);

  function writeProgram(stack: string, body: string) {
    const imports = `const pulumi = require("@pulumi/pulumi"), iam = require("pulumi-exact-iam");`;
    writeFileSync(join(projectOf(stack), "index.js"), `${imports}\n${body}\n`);
  }

  return {
    ...{ folder, cloud, temporal, env, client, workers, run, projectOf, pulumi, writeProgram },

    /** Makes a project with one empty stack, and returns its entry for the list. */
    async addStack(stack: string, program = ROLE_PROGRAM) {
      const project = { name: "access", runtime: { name: "nodejs", options: { typescript: false } } };
      mkdirSync(projectOf(stack), { recursive: true });
      writeFileSync(join(projectOf(stack), "Pulumi.yaml"), JSON.stringify(project));
      writeFileSync(join(projectOf(stack), "package.json"), "{}");
      writeProgram(stack, program);
      await pulumi(stack, "stack", "init");
      return { name: stack, stack, folder: projectOf(stack) };
    },

    /** Sets the configuration for the workers that start from now on. */
    configure(config: object) {
      writeFileSync(configFile, JSON.stringify({ every: "20d", dataFolder: "data", ...config }));
    },

    async startWorker() {
      const worker = new Daemon(process.execPath, [MAIN, "worker", "--config", configFile], env);
      workers.push(worker);
      await until("a worker to start", () => worker.printed("RUNNING"));
      return worker;
    },

    /** Runs the service's command. */
    drift: (...args: string[]) => run(folder, process.execPath, MAIN, ...args),

    /** Waits until the stack's latest run is in this phase, with a report other than `notReport`. */
    reaches: (stack: string, phase: Overview["phase"], notReport?: string) =>
      until(`${stack} to be ${phase}`, async () => {
        const workflow = client.workflow.getHandle(workflowIdOf(stack));
        // It may not have started yet.
        const { memo, raw } = (await workflow.describe().catch(() => undefined)) ?? {};
        const overview = memo?.overview as Overview | undefined;
        const isIdle = !raw?.pendingWorkflowTask && !raw?.pendingActivities?.length;
        if (overview?.phase === "failed" && phase !== "failed" && isIdle) {
          const log = await readFile(join(folder, "data", stack, "failure.log"), "utf8").catch(() => "");
          throw new Error(`${stack} failed: ${overview.lastEvent}\n${log}`);
        }
        return overview?.phase === phase && (!notReport || overview.reportId !== notReport) && overview;
      }),

    async close() {
      await Promise.all(workers.map((worker) => worker.killTree()));
      await client.connection.close();
      await Promise.all([temporal.kill(), cloud.close()]);
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
