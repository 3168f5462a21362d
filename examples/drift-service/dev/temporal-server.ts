import { spawnSync } from "node:child_process";
import { join } from "node:path";
import getPort from "get-port";
import { fromCondaForge } from "../../../scripts/toolchain/cache.mjs";
import { Daemon } from "./daemon";
import { until } from "./until";

const HOST = "127.0.0.1";

async function temporalCli() {
  if (spawnSync("temporal", ["--version"]).status === 0) return "temporal";
  const bin = await fromCondaForge("temporal", "temporalio-cli").catch((cause: Error) => {
    const advice = "Install it (https://docs.temporal.io/cli), or put micromamba on PATH.";
    throw new Error(`Could not get Temporal's CLI. ${advice}\n${cause.message}`, { cause });
  });
  return join(bin, "temporal");
}

/** Temporal's development server on free ports, with its database in `folder`. */
export async function startTemporal(folder: string, { ui = false, flags = [] as readonly string[] }) {
  const cli = await temporalCli();
  const [port, uiPort] = [await getPort({ host: HOST }), await getPort({ host: HOST, port: ui ? 8233 : undefined })];
  const address = `${HOST}:${port}`;
  const env = { PATH: process.env.PATH, HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: "1" };
  const args = [
    ...["server", "start-dev", "--ip", HOST, "--port", `${port}`, "--db-filename", join(folder, "temporal.db")],
    ...(ui ? ["--ui-port", `${uiPort}`] : ["--headless"]),
    ...flags,
  ];

  let server: Daemon;
  async function start() {
    server = new Daemon(cli, args, env);
    await until("Temporal to start", () => server.printed(`:${port}`));
  }
  await start();
  return { address, uiUrl: `http://${HOST}:${uiPort}`, start, kill: () => server.killTree() };
}
