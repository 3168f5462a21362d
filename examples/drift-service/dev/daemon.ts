import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { pidtree } from "pidtree";
import { kill } from "../src/kill";

/** A server or a worker that this process started. */
export class Daemon {
  private readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;
  output = "";

  constructor(command: string, args: readonly string[], env: NodeJS.ProcessEnv) {
    this.child = spawn(command, args, { env, stdio: ["ignore", "pipe", "pipe"] });
    this.exited = once(this.child, "exit");
    for (const stream of [this.child.stdout!, this.child.stderr!]) stream.on("data", (text) => (this.output += text));
    const killChild = () => this.child.kill("SIGKILL");
    process.on("exit", killChild);
    this.child.on("exit", () => process.off("exit", killChild));
  }

  get pid() {
    return this.child.pid!;
  }

  get alive() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  printed(text: string) {
    if (!this.alive) throw new Error(`${this.child.spawnargs.join(" ")} ended:\n${this.output}`);
    return this.output.includes(text);
  }

  /** Signals this process alone, and waits for it to end. Its children become orphans. */
  async end(signal: NodeJS.Signals) {
    this.child.kill(signal);
    await this.exited;
  }

  /** As if its machine had lost power. */
  async killTree() {
    // After Ctrl-C it may end by itself while we look.
    if (this.alive) (await pidtree(this.pid, { root: true }).catch(() => [this.pid])).forEach(kill);
    await this.exited;
  }
}
