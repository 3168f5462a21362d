// The only place where bytes leave the process.
import { readFile } from "node:fs/promises";
import { BlockList, isIP } from "node:net";
import { homedir } from "node:os";
import type { IAMClientConfig } from "@aws-sdk/client-iam";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { Refusal } from "../errors";
import type { Profile } from "./profile";
import { fromEnvironment, type AwsSettings } from "./settings";

/** The SDK's request handler. A test may supply one that opens no socket. */
export type Transport = NonNullable<IAMClientConfig["requestHandler"]>;

const NEVER_PROXIED = ["localhost", "127.0.0.0/8", "::1"];

export async function openTransport(
  settings: AwsSettings,
  profile: Profile,
  timeoutSeconds: number,
): Promise<Transport> {
  const bundle = settings.customCaBundle || fromEnvironment(settings, "AWS_CA_BUNDLE") || profile.values.ca_bundle;
  const options = {
    keepAlive: true,
    // The pacer limits requests, so that none spends its timeout waiting for a socket.
    maxSockets: Infinity,
    ...(bundle && { ca: await readBundle(bundle) }),
    ...(settings.insecure && { rejectUnauthorized: false }),
  };
  const getProxyForUrl = (url: string): string => proxyFor(url, settings);
  const agent = Object.values(proxiesOf(settings)).some(Boolean)
    ? new (await import("proxy-agent")).ProxyAgent({ ...options, getProxyForUrl })
    : options;
  const handler = new NodeHttpHandler({ httpAgent: agent, httpsAgent: agent });
  const handle = handler.handle.bind(handler);
  // The handler's own timeouts end with the headers, and would wait for ever for a body that stalls.
  handler.handle = (request) => handle(request, { abortSignal: AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000)) });
  return handler;
}

/** The proxy that the stock provider would use for a URL, or "" for none. */
export function proxyFor(address: string, settings: AwsSettings): string {
  const url = new URL(address);
  const proxy = proxiesOf(settings)[url.protocol];
  const exempt = (settings.noProxy || fromEnvironment(settings, "NO_PROXY", "no_proxy"))?.split(/[\s,]+/) ?? [];
  if (!proxy || [...NEVER_PROXIED, ...exempt].some((entry) => exempts(entry.toLowerCase(), url))) return "";
  const complete = proxy.includes("://") ? proxy : `http://${proxy}`;
  // The URL may hold a password, so no message quotes it.
  if (!/^(https?|socks5h?):/.test(complete) || !URL.canParse(complete))
    throw new Refusal("The proxy for AWS is not an http, https or socks5 URL. Correct aws:httpsProxy or HTTPS_PROXY.");
  return complete;
}

function proxiesOf(settings: AwsSettings): Record<string, string | undefined> {
  return {
    "http:": settings.httpProxy || fromEnvironment(settings, "HTTP_PROXY", "http_proxy"),
    "https:": settings.httpsProxy || fromEnvironment(settings, "HTTPS_PROXY", "https_proxy") || settings.httpProxy,
  };
}

function exempts(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (entry === "*" || entry === host) return true;
  const [network = "", bits] = entry.split("/");
  if (bits && isIP(network)) {
    const family = isIP(network) === 6 ? "ipv6" : "ipv4";
    const subnet = new BlockList();
    subnet.addSubnet(network, Number(bits), family);
    return subnet.check(host, family);
  }
  const [, domain, port] = /^\*?(.+?)(?::(\d+))?$/.exec(entry) ?? [];
  if (!domain || (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80")))) return false;
  return host === domain || host.endsWith(domain.startsWith(".") ? domain : `.${domain}`);
}

function readBundle(path: string): Promise<Buffer> {
  return readFile(path.replace(/^~(?=\/)/, homedir())).catch(() => {
    throw new Refusal(`Cannot read the CA bundle ${path}. Correct aws:customCaBundle or AWS_CA_BUNDLE.`);
  });
}
