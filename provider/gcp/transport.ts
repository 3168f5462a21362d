// The one place where a Google request leaves the process. It follows no redirect, so a token stays where it was sent.
import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import { getProxyForUrl } from "proxy-from-env";

export interface HttpRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly timeoutMs: number;
}

export interface HttpResponse {
  readonly status: number;
  readonly body: string;
}

/** An object, so that a test can replace `send`. It rejects, with a `code`, only when no whole answer came. */
export const transport = {
  async send({ method, url, headers, body, timeoutMs }: HttpRequest): Promise<HttpResponse> {
    const agent = getProxyForUrl(url) ? await proxyAgent() : undefined;
    const options = { method, headers, agent, signal: AbortSignal.timeout(timeoutMs) };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      (url.startsWith("https:") ? https : http).request(url, options, resolve).on("error", reject).end(body);
    });
    return { status: response.statusCode ?? 0, body: await text(response) };
  },
};

let sharedAgent: Promise<http.Agent> | undefined;

// Loaded only behind a proxy, because it is slow to load.
function proxyAgent(): Promise<http.Agent> {
  return (sharedAgent ??= import("proxy-agent").then(({ ProxyAgent }) => new ProxyAgent({ keepAlive: true })));
}
