// Joins both clients to an emulator with no socket, on a clock that never waits.
import { mock } from "node:test";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import type { Emulator } from "../../emulator";
import { transport } from "../../provider/gcp/transport";

const TICK_MS = 40;
const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

export class Wire {
  cloud!: Emulator;

  plugIn() {
    // Assigned, since `mock.method` would record millions of calls.
    const [send, handle] = [transport.send, NodeHttpHandler.prototype.handle];
    transport.send = (request) => this.cloud.handle(request);
    NodeHttpHandler.prototype.handle = (async ({ method, path, headers, body }) => {
      const answer = await this.cloud.handle({ method, url: path, headers, body });
      return { response: { statusCode: answer.status, headers: answer.headers, body: Buffer.from(answer.body) } };
    }) as any;
    mock.timers.enable({ apis: ["setTimeout", "Date"], now: Date.UTC(2027, 0, 1) });
    return () => {
      mock.timers.reset();
      transport.send = send;
      NodeHttpHandler.prototype.handle = handle;
    };
  }

  /** Moves the clock until `work` is done. */
  async run<T>(work: Promise<T>): Promise<T> {
    let isDone = false;
    const finish = () => (isDone = true);
    work.then(finish, finish);
    while (!isDone) await nextTurn().then(() => mock.timers.tick(TICK_MS));
    return work;
  }
}

export function environmentOf(cloud: Emulator) {
  const { accessKeyId, secretAccessKey } = cloud.aws.credentialsFor("user/ci");
  return {
    AWS_ENDPOINT_URL: "http://127.0.0.1:1",
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
    EXACT_IAM_GCP_ENDPOINT: "http://127.0.0.1:1",
    GOOGLE_OAUTH_ACCESS_TOKEN: cloud.gcp.tokenFor("ci@example-ci.iam.gserviceaccount.com"),
  };
}
