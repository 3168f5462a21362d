import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

export const COMMAND = join(__dirname, "../../dist/cli/main.js");

interface Options {
  input?: string | Buffer;
  env?: Record<string, string | undefined>;
  onStderr?: (text: string) => void;
}

/** Runs the built command with only the given environment. */
export async function exactIam(args: string[], { input = "", env = {}, onStderr }: Options = {}) {
  const noMetadata = { AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" };
  const child = spawn(process.execPath, [COMMAND, ...args], { env: { ...noMetadata, ...env } });
  let [stdout, stderr] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
    onStderr?.(stderr);
  });
  child.stdin.on("error", () => undefined).end(input);
  const [code] = await once(child, "close");
  return { code, stdout, stderr };
}
