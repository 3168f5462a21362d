// `npm start`: three stacks on the emulator, a local Temporal server and one worker, until Ctrl-C.
import { DECLARED, type Sandbox, startSandbox, STRAY } from "./sandbox";

const GOOGLE_PROGRAM = `new iam.gcp.Binding("viewers", {
  resource: "projects/example-prod", role: "roles/viewer", members: ["group:ops@example.com"],
});`;

async function present(sandbox: Sandbox) {
  const { cloud, temporal } = sandbox;
  const viewers = ["group:ops@example.com", "user:bob@example.com"];
  cloud.aws.putRole("billing", { managedPolicyArns: [DECLARED, STRAY] });
  cloud.aws.putRole("search", { managedPolicyArns: [DECLARED] });
  cloud.gcp.putProject("example-prod", { bindings: [{ role: "roles/viewer", members: viewers }] });
  cloud.after(({ write, action, target }) => {
    if (write) console.log(`The emulator received ${action} for ${target}.`);
  });

  const stacks = [
    await sandbox.addStack("billing"),
    await sandbox.addStack("search"),
    await sandbox.addStack("analytics", GOOGLE_PROGRAM),
  ];
  sandbox.configure({ every: "5m", stacks });
  await sandbox.startWorker();
  console.log("Previewing three stacks ...");
  const { reportId } = await sandbox.reaches("billing", "waiting");
  await sandbox.reaches("analytics", "waiting");
  await sandbox.reaches("search", "clean");

  console.log(await sandbox.drift("list"));
  console.log(await sandbox.drift("show", "billing"));
  console.log(`Temporal's UI is at ${temporal.uiUrl}. To decide, in another terminal in this folder:

  export TEMPORAL_ADDRESS=${temporal.address}
  npm run drift -- approve billing ${reportId}
  npm run drift -- show analytics

Ctrl-C stops everything and deletes its data.`);
}

async function main() {
  console.log("Starting Temporal, the emulator and a worker ...");
  const stopped = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  const sandbox = await startSandbox({ ui: true });
  try {
    await Promise.race([present(sandbox).then(() => stopped), stopped]);
  } finally {
    await sandbox.close();
  }
  process.exit();
}

void main();
