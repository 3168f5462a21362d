import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, request as send } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";

import type { RunningEmulator } from "../../emulator";
import { connect } from "../../provider/aws/connection";
import { readSettings } from "../../provider/aws/settings";
import { proxyFor } from "../../provider/aws/transport";
import type { InProcessStack } from "../support/in-process";
import { scratchFolder } from "../support/stack";
import { passed, role, useEmulator } from "./support";

type Values = Record<string, string>;
const settingsOf = (provider: Values, env: Values) => ({ provider, env, config: {}, retrySeconds: 0, deployers: [] });

describe("the way to AWS", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  useEmulator((...made) => ([cloud, stack] = made));

  /** The hosts that IAM and STS requests are addressed to. The emulator answers them, and no socket is opened. */
  async function hostsFor(provider: Values, env: Values = {}, partition = "aws") {
    const account = cloud.awsAccount("333333333333", partition);
    account.putRole("app");
    const { accessKeyId: accessKey, secretAccessKey: secretKey } = account.credentialsFor("role/app");
    const hosts: string[] = [];
    const handle = async (request: any) => {
      hosts.push(request.hostname);
      const { status, headers, body } = await cloud.handle({ ...request, url: "/" });
      return { response: { statusCode: status, headers, body: Readable.from([Buffer.from(body)]) } };
    };
    const surroundings = { ...cloud.env, AWS_ENDPOINT_URL: "", AWS_REGION: "", AWS_DEFAULT_REGION: "", ...env };
    const connection = connect(settingsOf({ accessKey, secretKey, ...provider }, surroundings), { handle } as any);
    const address = { type: "aws:RoleAccess", name: "app" } as const;
    await connection.read(address, [["managedPolicy"]], 0);
    assert.equal((await connection.locate(address)).id, `arn:${partition}:iam::333333333333:role/app`);
    return hosts.join(" ");
  }

  const general = { AWS_ENDPOINT_URL: "https://all.test" };
  const routes: [string, Values, Values?, string?][] = [
    ["iam.amazonaws.com sts.us-east-1.amazonaws.com", {}],
    ["iam.amazonaws.com sts.eu-west-2.amazonaws.com", { region: "eu-west-1", stsRegion: "eu-west-2" }],
    ["iam-fips.amazonaws.com sts-fips.us-east-1.amazonaws.com", { useFipsEndpoint: "true" }],
    ["iam.us-gov.amazonaws.com sts.us-gov-east-1.amazonaws.com", { region: "us-gov-east-1" }, {}, "aws-us-gov"],
    [
      "iam.cn-north-1.amazonaws.com.cn sts.cn-north-1.amazonaws.com.cn",
      {},
      { AWS_DEFAULT_REGION: "cn-north-1" },
      "aws-cn",
    ],
    ["all.test all.test", {}, general],
    ["iam.test all.test", {}, { ...general, AWS_ENDPOINT_URL_IAM: "https://iam.test" }],
    ["all.test own.test", { endpoints: '[{"s3":"https://s3.test"},{"sts":"https://own.test"}]' }, general],
  ];
  for (const [hosts, provider, env, partition] of routes)
    it(`leads to ${hosts}`, async () => assert.equal(await hostsFor(provider, env, partition), hosts));

  it("follows a profile's endpoints", async () => {
    const AWS_CONFIG_FILE = join(scratchFolder(), "config");
    const lines = ["[default]", "endpoint_url = https://all.test", "services = own", "[services own]", "iam ="];
    writeFileSync(AWS_CONFIG_FILE, [...lines, "  endpoint_url = https://iam.test"].join("\n"));
    assert.equal(await hostsFor({}, { AWS_CONFIG_FILE }), "iam.test all.test");
  });

  it("is refused if an endpoint is no URL", () =>
    assert.rejects(hostsFor({ endpoints: '[{"iam":"localhost:4566"}]' }), /IAM endpoint is not an http or https URL/));

  const [IAM, PROXY] = ["https://iam.amazonaws.com/", "http://proxy.test:3128"];
  const proxies: [string, Values, Values, string, string?][] = [
    ["HTTPS_PROXY", {}, { HTTPS_PROXY: "proxy.test:3128" }, PROXY],
    ["httpsProxy before the environment", { httpsProxy: PROXY }, { HTTPS_PROXY: "http://other.test" }, PROXY],
    ["httpProxy for https too", { httpProxy: PROXY }, {}, PROXY],
    ["no HTTP_PROXY for https", {}, { HTTP_PROXY: PROXY }, ""],
    ["none for a domain in noProxy", { httpsProxy: PROXY, noProxy: "a.test, .amazonaws.com" }, {}, ""],
    ["the proxy for a domain that only ends alike", { httpsProxy: PROXY }, { no_proxy: "aws.com" }, PROXY],
    ["none for a network in NO_PROXY", { httpsProxy: PROXY }, { NO_PROXY: "10.0.0.0/8" }, "", "https://10.1.2.3/"],
    ["none for loopback", { httpProxy: PROXY }, {}, "", "http://127.0.0.1:4566/"],
  ];
  for (const [name, provider, env, expected, url = IAM] of proxies)
    it(`uses ${name}`, () => assert.equal(proxyFor(url, readSettings(settingsOf(provider, env))), expected));

  it("goes through the proxy, also to assume a role", async () => {
    let forwarded = 0;
    const proxy = createServer((request, response) => {
      forwarded++;
      const { method, headers } = request;
      request.pipe(send(cloud.url, { method, headers }, (answer) => answer.pipe(response)));
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    // Loopback is never proxied, and this is the one other name of the emulator that needs no look-up.
    stack.env.AWS_ENDPOINT_URL = cloud.url.replace("127.0.0.1", "0.0.0.0");
    stack.config["aws:httpProxy"] = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    stack.config["aws:assumeRole"] = { roleArn: cloud.aws.putRole("app").arn };
    passed(await stack.preview({ app: role("app", { managedPolicyArns: [] }) }).finally(() => proxy.close()));
    proxy.closeAllConnections();
    assert.deepEqual([forwarded, cloud.requests.length], [3, 3]);
  });
});
