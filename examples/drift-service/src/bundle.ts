// Part of the build, so that a worker need not run webpack as it starts.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";

void bundleWorkflowCode({ workflowsPath: require.resolve("./workflows"), logger: new DefaultLogger("WARN") }).then(
  ({ code }) => writeFile(join(__dirname, "workflow-bundle.js"), code),
);
