// The process in which one job runs. When its worker dies, its lease ends or its time is up, it interrupts Pulumi, which
// then releases the stack's lock by itself. Whatever still runs `timeouts.stop` later is killed.
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { pidtree } from "pidtree";
import { JobError } from "../job-error";
import { kill } from "../kill";
import { watchClaims } from "./claims";
import { describeFailure } from "./failure";
import type { FromRunner, Order, Outcome, ToRunner } from "./messages";
import { perform } from "./perform";

const stop = new AbortController();
const interrupt = (why: string) => stop.abort(new JobError("Interrupted", why));
// A worker that is gone is noticed through `disconnect`.
const send = (message: FromRunner) => new Promise((resolve) => process.send!(message, resolve));
let leaseEnds = 0;

process.on("disconnect", () => interrupt("The worker died."));
process.on("SIGTERM", () => interrupt("The job was told to stop."));
process.on("message", (message: ToRunner) => {
  leaseEnds = Math.max(leaseEnds, message.leaseEnds);
  if (message.order) void run(message.order);
});

function checkLease() {
  if (Date.now() > leaseEnds) interrupt("The worker lost touch with Temporal.");
}

async function run(order: Order) {
  const setting = order.task.kind === "preview" ? "preview" : "update";
  const tooSlow = new JobError("Failed", `The ${setting} took longer than timeouts.${setting}.`);
  setTimeout(() => stop.abort(tooSlow), order.timeouts[setting]);
  // An immediate runs after the renewals that queued up while this process was busy.
  setInterval(() => setImmediate(checkLease), 250);
  watchClaims((claims) => void send({ claims }));

  let outcome: Outcome;
  try {
    outcome = { finding: await Promise.race([perform(order, stop.signal), killWhenOverdue(order.timeouts.stop)]) };
  } catch (error) {
    outcome = { failure: describeFailure(error, stop.signal, order.home) };
  }
  await send({ outcome });
  // A command that was interrupted, such as an install, may have left children in our process group.
  if (stop.signal.aborted) kill(-process.pid);
  process.exit();
}

async function killWhenOverdue(grace: number): Promise<never> {
  if (!stop.signal.aborted) await once(stop.signal, "abort");
  await delay(grace);
  // Pulumi puts each plugin in a process group of its own, so only the whole tree will do.
  const tree = await pidtree(process.pid);
  tree.forEach(kill);
  throw stop.signal.reason;
}
