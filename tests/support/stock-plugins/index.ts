// Stand-ins for the plugins of `@pulumi/aws` and `@pulumi/gcp`, which act on the emulator.
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";

import type { RunningEmulator } from "../../../emulator";
import { awsPackage } from "./aws";
import { gcpResources } from "./gcp";
import { servePlugin } from "./plugin";

/** Pass the result to `newStack` as `plugins`. For the Automation API, add `env` and put `bin` first on the `PATH`. */
export async function startStockPlugins(emulator: RunningEmulator) {
  const launchers = new Set<Socket>();
  // Each launch gets an instance of its own, since each provider has its own settings.
  const server = createServer(async (socket) => {
    launchers.add(socket);
    const [line] = await once(
      createInterface(socket).on("error", () => socket.destroy()),
      "line",
    );
    const { resources, functions } = awsPackage(emulator, JSON.parse(line));
    const plugin = await servePlugin({ resources: { ...resources, ...gcpResources(emulator.gcp) }, functions });
    socket.on("close", plugin.close).write(`${plugin.port}\n`);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");

  return {
    bin: join(__dirname, "bin"),
    env: { STOCK_PLUGINS_PORT: String((server.address() as AddressInfo).port) },
    close() {
      for (const socket of launchers) socket.destroy();
      server.close();
    },
  };
}

export type StockPlugins = Awaited<ReturnType<typeof startStockPlugins>>;
