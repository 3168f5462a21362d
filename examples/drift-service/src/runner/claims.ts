// Tells a lock that one of our dead processes left from one that a person or a pipeline holds.
import { type ChildProcess, spawnSync } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { hostname } from "node:os";
import type { Claim } from "../protocol";

const LOCKING_COMMANDS = ["up", "refresh"];
/** A lock's time is cut to the second. A process ID comes round again, so a much later lock is not ours. */
const LOCK_WINDOW_MS = { from: -2000, to: 300_000 };

/** Reports the Pulumi processes that may hold a lock: those that run, and those that a signal ended. */
export function watchClaims(report: (claims: Claim[]) => void) {
  const claims = new Set<Claim>();
  // The Automation API does not give out the processes that it starts.
  subscribe("child_process", (message) => {
    const { process: child } = message as { process: ChildProcess };
    const startedAt = Date.now();
    child.once("spawn", () => {
      if (!LOCKING_COMMANDS.includes(child.spawnargs[1] ?? "")) return;
      const claim = { host: hostname(), pid: child.pid!, startedAt };
      report([...claims.add(claim)]);
      child.once("exit", (_code, signal) => {
        if (!signal && claims.delete(claim)) report([...claims]);
      });
    });
  });
}

/** Whether Pulumi's error names every lock, and a dead process in `claims` made each. Pulumi Cloud names none. */
export function locksAreAbandoned(error: string, claims: readonly Claim[]): boolean {
  const count = Number(/locked by (\d+) lock/.exec(error)?.[1]);
  const lines = new Set(error.match(/\S+: created by .*@\S+ \(pid \d+\) at \S+/g));
  return lines.size === count && [...lines].every((line) => claims.some((claim) => made(claim, line) && !runs(claim)));
}

function made({ host, pid, startedAt }: Claim, lock: string) {
  const [, time = ""] = lock.split(`@${host} (pid ${pid}) at `);
  const delay = Date.parse(time) - startedAt;
  return delay >= LOCK_WINDOW_MS.from && delay <= LOCK_WINDOW_MS.to;
}

/** On another machine, its runner has ended it by now. On this one we can also look. */
function runs({ host, pid }: Claim) {
  if (host !== hostname()) return false;
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-o", "comm=", "-p", String(pid)], { encoding: "utf8" });
  if (error) throw error;
  return /^\s*[^Z\s].*pulumi/.test(stdout);
}
