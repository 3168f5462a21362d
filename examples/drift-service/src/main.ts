import { userInfo } from "node:os";
import { Command, Option } from "commander";
import { checkNow, decide, list, show } from "./commands";
import { withClient } from "./temporal";

const program = new Command("drift")
  .description("Finds access drift in Pulumi stacks, and repairs it once a person approves.")
  .addHelpText(
    "after",
    "\nTEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, TEMPORAL_API_KEY and TEMPORAL_TLS_* name the cluster.",
  );

program
  .command("worker")
  .description("preview and repair stacks until stopped")
  .addOption(new Option("--config <file>", "the list of stacks").env("DRIFT_CONFIG").default("drift.yaml"))
  .action(async ({ config: file }: { config: string }) => {
    // Loaded here, since the other commands need neither.
    const config = (await import("./config.js")).loadConfig(file);
    await (await import("./worker.js")).runWorker(config);
  });

program
  .command("list")
  .description("list the stacks that wait for a decision or need attention")
  .option("--json", "print JSON")
  .action(async ({ json }: { json?: true }) => {
    const overviews = await withClient(list);
    if (json) console.log(JSON.stringify(overviews, undefined, 2));
    else if (overviews.length === 0) console.log("Nothing is waiting.");
    else console.table(overviews, ["stack", "phase", "lastEvent"]);
  });

program
  .command("show <stack>")
  .description("print a stack's report, with its ID, and the decisions so far")
  .action(async (stack: string) => console.log(await withClient((client) => show(client, stack))));

for (const [verdict, effect] of [
  ["approve", "apply the report with this ID"],
  ["reject", "leave the drift, and ask again only when it changes"],
] as const) {
  program
    .command(`${verdict} <stack> <report>`)
    .description(effect)
    .option("--by <name>", "who decides (default: your user name)")
    .option("--reason <text>", "why")
    .action(async (stack: string, report: string, options: { by?: string; reason?: string }) => {
      const reportId = report.replaceAll("`", "").trim().toLowerCase();
      const decision = { verdict, reportId, by: options.by ?? userInfo().username, reason: options.reason?.trim() };
      await withClient((client) => decide(client, stack, decision));
      console.log(`Recorded. \`show ${stack}\` tells what comes of it.`);
    });
}

program
  .command("check")
  .description("preview every stack now, ahead of the schedule")
  .action(async () => {
    await withClient(checkNow);
    console.log("Every stack will be checked.");
  });

program.parseAsync().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
