// moto is an independent implementation of AWS, so that our emulator is not the only judge.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fromCondaForge } from "../../scripts/toolchain/cache.mjs";

/** Starts an empty moto, with AWS's managed policies, on a free loopback port. */
export async function startMoto() {
  const bin = await fromCondaForge("moto", "moto");
  const server = spawn(join(bin, "moto_server"), ["--host", "127.0.0.1", "--port", "0"], {
    env: { PATH: bin, MOTO_IAM_LOAD_MANAGED_POLICIES: "true" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(server, "exit");
  process.on("exit", () => server.kill());

  let log = "";
  const endpoint = await new Promise<string>((resolve, reject) => {
    server.stderr.setEncoding("utf8").on("data", (text) => {
      const address = /Running on (http:\/\/127\.0\.0\.1:\d+)\s/.exec((log += text));
      if (address) resolve(address[1]);
    });
    exited.then(() => reject(new Error(`moto did not start:\n${log}`)), reject);
  });

  const region = "us-east-1";
  const credentials = { accessKeyId: "testing", secretAccessKey: "testing" };
  return {
    endpoint,
    account: "123456789012",
    /** For the SDK's clients: `new IAM(moto.clientConfig)`. */
    clientConfig: { endpoint, region, credentials },
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    },
    async close() {
      server.kill();
      await exited;
    },
  };
}
