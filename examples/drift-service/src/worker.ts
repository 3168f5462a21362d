import { NativeConnection, Worker } from "@temporalio/worker";
import { createActivities } from "./activities";
import type { Config } from "./config";
import { TASK_QUEUE } from "./protocol";
import { ensureSchedule } from "./schedule";
import { cluster, withClient } from "./temporal";

/** Runs until SIGINT or SIGTERM, and then until the jobs in hand have ended. */
export async function runWorker(config: Config) {
  await withClient(async (client) => {
    const { namespace, options } = cluster();
    const connection = await NativeConnection.connect(options);
    try {
      const worker = await Worker.create({
        connection,
        namespace,
        taskQueue: TASK_QUEUE,
        workflowBundle: { codePath: require.resolve("./workflow-bundle.js") },
        activities: createActivities(config, client),
        maxConcurrentActivityTaskExecutions: config.concurrency,
        shutdownGraceTime: config.timeouts.update,
      });
      await ensureSchedule(client, config.every);
      await worker.run();
    } finally {
      await connection.close();
    }
  });
}
