import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

/** Starts a command without blocking an emulator in this process. `output` is both streams, in the order of arrival. */
export function start(command, args, { cwd, env }) {
  const child = spawn(command, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  let stdout = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
  return { child, result: once(child, "close").then(([code]) => ({ code, output, stdout })) };
}

/** Returns the result, or throws with the command's output. */
export function succeeded(result) {
  if (result.code !== 0) throw new Error(`The command exited with ${result.code}:\n${result.output}`);
  return result;
}

/** A process and all that descend from it, parents first, each with its resident memory. */
export async function processTree(root) {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="]);
  const rows = [...stdout.matchAll(/(\d+) +(\d+) +(\d+)/g)];
  const all = rows.map(([, pid, parent, rss]) => ({ pid: +pid, parent: +parent, bytes: rss * 1024 }));
  const withDescendants = (entry) => [entry, ...all.filter((p) => p.parent === entry.pid).flatMap(withDescendants)];
  return all.filter(({ pid }) => pid === root).flatMap(withDescendants);
}
