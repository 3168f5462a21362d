import { once } from "node:events";
import { createServer } from "node:http";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { devNull } from "node:os";
import { buffer } from "node:stream/consumers";
import { ConnectionLost, Emulator } from "./emulator";
import type { EmulatorOptions } from "./emulator";

export interface ServerOptions extends EmulatorOptions {
  /** Default: any free port. */
  port?: number;
}

/** Variables that would bring in the user's own identity or endpoints. Clients take an empty value as unset. */
const BLANKED = [
  "AWS_PROFILE",
  "AWS_DEFAULT_PROFILE",
  "AWS_SESSION_TOKEN",
  "AWS_ROLE_ARN",
  "AWS_WEB_IDENTITY_TOKEN_FILE",
  "AWS_CONTAINER_CREDENTIALS_FULL_URI",
  "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
  "AWS_ENDPOINT_URL_IAM",
  "AWS_ENDPOINT_URL_STS",
  "GOOGLE_APPLICATION_CREDENTIALS",
  "GOOGLE_CREDENTIALS",
  "GOOGLE_CLOUD_KEYFILE_JSON",
  "GCLOUD_KEYFILE_JSON",
  "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT",
  "GCE_METADATA_IP",
];

/** An emulator that listens on a loopback port. */
export class RunningEmulator extends Emulator {
  /** Such as `http://127.0.0.1:40123`, with no trailing slash. */
  url = "";

  private readonly errors: unknown[] = [];
  private readonly server = createServer((request, response) => void this.serve(request, response));

  /** Starts an emulator; the same as `startEmulator`. */
  static async start(options: ServerOptions = {}): Promise<RunningEmulator> {
    const emulator = new RunningEmulator(options);
    // Closing an idle connection races with a client that reuses it, which would be a fault nobody asked for.
    emulator.server.keepAliveTimeout = 0;
    await once(emulator.server.listen(options.port ?? 0, "127.0.0.1"), "listening");
    emulator.url = `http://127.0.0.1:${(emulator.server.address() as AddressInfo).port}`;
    return emulator;
  }

  /** Variables that point a Pulumi run or an SDK here, and away from metadata servers and real credentials. */
  get env(): Record<string, string> {
    const { accessKeyId, secretAccessKey } = this.aws.credentialsFor("user/ci");
    return {
      ...Object.fromEntries(BLANKED.map((name) => [name, ""])),
      AWS_ENDPOINT_URL: this.url,
      AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: "false",
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_REGION: "us-east-1",
      AWS_DEFAULT_REGION: "us-east-1",
      AWS_CONFIG_FILE: devNull,
      AWS_SHARED_CREDENTIALS_FILE: devNull,
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
      EXACT_IAM_GCP_ENDPOINT: this.url,
      GOOGLE_OAUTH_ACCESS_TOKEN: this.gcp.tokenFor(this.gcp.defaultCaller),
      CLOUDSDK_CONFIG: devNull,
      METADATA_SERVER_DETECTION: "none",
      GCE_METADATA_HOST: new URL(this.url).host,
    };
  }

  /** Stops listening. Rejects with the first error that a hook threw, so that a failed assertion is not lost. */
  async close(): Promise<void> {
    this.clearFaults();
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
    const errors = this.errors.splice(0);
    if (errors.length > 0) throw errors[0];
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const { method = "GET", url = "/", headers } = request;
      const answer = await this.handle({ method, url, headers, body: await buffer(request) });
      response.writeHead(answer.status, { ...answer.headers, "content-length": Buffer.byteLength(answer.body) });
      response.end(answer.body);
    } catch (error) {
      if (error instanceof ConnectionLost || !request.complete) {
        response.destroy();
        return;
      }
      this.errors.push(error);
      // Not a 5xx, which clients would retry.
      response.writeHead(418, { "content-type": "text/plain" }).end(`The emulator or a hook threw: ${String(error)}`);
    }
  }
}

/** Starts AWS IAM, STS and Google IAM on one loopback port. */
export function startEmulator(options?: ServerOptions): Promise<RunningEmulator> {
  return RunningEmulator.start(options);
}
