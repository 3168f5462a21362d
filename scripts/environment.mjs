// The environment in which the tests, the demo, the benchmark and the examples run Pulumi.
import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { cacheDir } from "./toolchain/cache.mjs";
import { newestCheckout, newestCli, newestNode } from "./toolchain/newest.mjs";
import { getPulumi, withLanguageHost } from "./toolchain/pulumi.mjs";
import { root } from "./toolchain/run.mjs";

const LINES = {
  locked: async () => ({ cli: await getPulumi(), node: dirname(process.execPath), checkout: root }),
  newest: async () => ({ cli: await newestCli(), node: await newestNode(), checkout: await newestCheckout() }),
};

async function prepare() {
  const line = process.env.EXACT_IAM_TEST_LINE || "locked";
  if (!Object.hasOwn(LINES, line)) throw new Error(`EXACT_IAM_TEST_LINE is "${line}". Use "locked" or "newest".`);
  const { cli, node, checkout } = await LINES[line]();
  return { checkout, path: [await withLanguageHost(cli), node, process.env.PATH].join(delimiter) };
}

let prepared;

/**
 * Gets the tools of the line that `EXACT_IAM_TEST_LINE` names. `path` is a PATH with its Pulumi and Node first, and
 * `checkout` is the package with that line's dependencies.
 */
export const toolchain = () => (prepared ??= prepare());

/** Makes `home` if need be, and returns a whole environment with its state there and no ambient cloud setting. */
export async function pulumiEnvironment(home) {
  const { checkout, path } = await toolchain();
  const state = join(home, "state");
  mkdirSync(state, { recursive: true });
  return {
    PATH: path,
    HOME: home,
    TMPDIR: tmpdir(),
    NODE_COMPILE_CACHE: join(cacheDir, "compiled"),
    EXACT_IAM_STAND_INS: join(checkout, "scripts", "toolchain"),
    PULUMI_HOME: join(home, ".pulumi"),
    PULUMI_BACKEND_URL: pathToFileURL(state).href,
    PULUMI_CONFIG_PASSPHRASE: "for-throwaway-stacks",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    CHECKPOINT_DISABLE: "1",
    AWS_EC2_METADATA_DISABLED: "true",
    METADATA_SERVER_DETECTION: "none",
  };
}
