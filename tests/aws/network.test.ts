import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request as send, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect as dial, type AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline, Readable } from "node:stream";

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

  describe("through servers of the user's own", () => {
    const servers: Server[] = [];
    afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));
    async function portOf(server: Server) {
      servers.push(server);
      await once(server.listen(0, "127.0.0.1"), "listening");
      return (server.address() as AddressInfo).port;
    }
    const forward: RequestListener = (request, response) => {
      const { method, headers } = request;
      request.pipe(send(cloud.url, { method, headers }, (answer) => answer.pipe(response)));
    };
    const preview = () => stack.preview({ app: role(cloud.aws.putRole("app").name, { managedPolicyArns: [] }) });
    // Loopback is never proxied, and this is the one other name of this machine that needs no look-up.
    const HERE = "0.0.0.0";

    it("passes the proxy, also to assume a role", async () => {
      let forwarded = 0;
      stack.config["aws:httpProxy"] =
        `127.0.0.1:${await portOf(createServer(forward).on("request", () => forwarded++))}`;
      stack.config["aws:assumeRole"] = { roleArn: cloud.aws.putRole("deploy").arn };
      stack.env.AWS_ENDPOINT_URL = cloud.url.replace("127.0.0.1", HERE);
      passed(await preview());
      assert.deepEqual([forwarded, cloud.requests.length], [3, 3]);
    });

    for (const proxied of [false, true]) {
      it(`trusts a private certificate only with the CA bundle, ${proxied ? "with" : "without"} a proxy`, async () => {
        const [key, cert] = ["key", "cert"].map((name) => join(scratchFolder(), name));
        const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:${HERE}`;
        execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
        const port = await portOf(createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, forward));
        stack.env.AWS_ENDPOINT_URL = `https://${HERE}:${port}`;
        let tunnels = 0;
        const proxy = createServer().on("connect", (_, socket) => {
          tunnels++;
          socket.write("HTTP/1.1 200 OK\r\n\r\n");
          pipeline(socket, dial(port, "127.0.0.1"), socket, () => undefined);
        });
        if (proxied) stack.env.HTTPS_PROXY = `http://127.0.0.1:${await portOf(proxy)}`;

        assert.match((await preview()).errors.join(), /SELF_SIGNED.*customCaBundle/);
        stack.config["aws:customCaBundle"] = cert;
        passed(await preview());
        assert.equal(tunnels > 0, proxied);
      });
    }

    it("takes a container's credentials", async () => {
      const { accessKeyId, secretAccessKey } = cloud.aws.credentialsFor(`role/${cloud.aws.putRole("task").name}`);
      const session = {
        AccessKeyId: accessKeyId,
        SecretAccessKey: secretAccessKey,
        Token: "t",
        Expiration: "2999-01-01T00:00:00Z",
      };
      const port = await portOf(createServer((_, response) => response.end(JSON.stringify(session))));
      Object.assign(stack.env, {
        AWS_ACCESS_KEY_ID: "",
        AWS_CONTAINER_CREDENTIALS_FULL_URI: `http://127.0.0.1:${port}/`,
      });
      passed(await preview());
      assert.match(cloud.requests[0].caller, /assumed-role\/task/);
    });
  });
});
