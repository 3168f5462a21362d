import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { RunningEmulator } from "../../emulator";
import { readSettings } from "../../provider/aws/settings";
import { UNKNOWN } from "../../provider/unknown";
import type { InProcessStack } from "../support/in-process";
import { scratchFolder } from "../support/stack";
import { ACCOUNT, countOf, OTHER_ACCOUNT, passed, role, useEmulator } from "./support";

const DEPLOY = `arn:aws:iam::${OTHER_ACCOUNT}:role/deploy`;
const HOP = `arn:aws:iam::${ACCOUNT}:role/hop`;

function fileWith(content: string) {
  const path = join(scratchFolder(), "file");
  writeFileSync(path, content);
  return path;
}

interface Given {
  env?: Record<string, string>;
  config?: Record<string, unknown>;
  provider?: Record<string, string>;
  target?: string;
}

describe("the AWS identity", () => {
  let cloud: RunningEmulator, stack: InProcessStack;
  useEmulator((...made) => ([cloud, stack] = made));
  beforeEach(() => {
    for (const account of [cloud.aws, cloud.awsAccount(OTHER_ACCOUNT)])
      for (const name of ["app", "deploy", "hop"]) account.putRole(name);
    const stanza = (name: string) => {
      const { accessKey, secretKey } = keysOf(name);
      return `[${name}]\r\naws_access_key_id = ${accessKey}\r\naws_secret_access_key = ${secretKey}\r\n`;
    };
    const { accessKey: AccessKeyId, secretKey: SecretAccessKey } = keysOf("process");
    stack.env.AWS_SHARED_CREDENTIALS_FILE = fileWith(stanza("default") + stanza("named"));
    stack.env.AWS_CONFIG_FILE = fileWith(`
      [profile chained]\nrole_arn = ${DEPLOY}\nsource_profile = named\nrole_session_name = chained
      [profile process]\ncredential_process = cat ${fileWith(JSON.stringify({ Version: 1, AccessKeyId, SecretAccessKey }))}
      [profile failing]\ncredential_process = false --password hunter2`);
  });

  function keysOf(name: string) {
    cloud.aws.putUser(name);
    const { accessKeyId, secretAccessKey } = cloud.aws.credentialsFor(`user/${name}`);
    return { accessKey: accessKeyId, secretKey: secretAccessKey };
  }

  function preview({ env, config = {}, provider, target = "app" }: Given) {
    Object.assign(stack.env, env);
    for (const [key, value] of Object.entries(config)) stack.config[`aws:${key}`] = value;
    return stack.preview({ app: role(target, { managedPolicyArns: [] }, { provider }) });
  }

  const noKeys = { AWS_ACCESS_KEY_ID: "", AWS_SECRET_ACCESS_KEY: "" };
  const webEnv = () => ({ AWS_ROLE_ARN: DEPLOY, AWS_WEB_IDENTITY_TOKEN_FILE: fileWith("a-token") });
  const deploy = `${OTHER_ACCOUNT}:assumed-role/deploy/pulumi-exact-iam`;
  const choices: Record<string, [() => Given, string]> = {
    "the environment's keys before the default profile": [() => ({}), "user/ci"],
    "the environment's keys before AWS_PROFILE": [() => ({ env: { AWS_PROFILE: "named" } }), "user/ci"],
    "the environment's keys before its web identity": [() => ({ env: webEnv() }), "user/ci"],
    "the environment's web identity before a profile": [() => ({ env: { ...noKeys, ...webEnv() } }), deploy],
    AWS_PROFILE: [() => ({ env: { ...noKeys, AWS_PROFILE: "named" } }), "user/named"],
    "the default profile": [() => ({ env: noKeys }), "user/default"],
    "aws:profile before the environment's keys": [() => ({ config: { profile: "named" } }), "user/named"],
    "a profile that assumes a role": [() => ({ config: { profile: "chained" } }), "assumed-role/deploy/chained"],
    "a profile's credential_process": [() => ({ config: { profile: "process" } }), "user/process"],
    "aws:accessKey before aws:profile": [() => ({ config: { profile: "named", ...keysOf("keyed") } }), "user/keyed"],
    "aws:assumeRole": [() => ({ config: { assumeRole: { roleArn: DEPLOY } } }), deploy],
    "no role for an empty aws:assumeRole": [() => ({ config: { assumeRole: {} } }), "user/ci"],
    "aws:assumeRoleWithWebIdentity before the environment's keys": [
      () => ({ config: { assumeRoleWithWebIdentity: { roleArn: DEPLOY, webIdentityToken: "a-token" } } }),
      deploy,
    ],
    "an explicit provider, with nothing from the stack's config": [
      () => ({ provider: { profile: "named" }, config: { assumeRoles: [{ roleArn: DEPLOY }] } }),
      "user/named",
    ],
    "an explicit provider's roles": [() => ({ provider: { assumeRoles: `[{"roleArn":"${DEPLOY}"}]` } }), deploy],
  };
  for (const [name, [given, caller]] of Object.entries(choices)) {
    it(`is ${name}`, async () => {
      const { plans } = passed(await preview(given()));
      const read = cloud.requests.find(({ action }) => action === "ListAttachedRolePolicies")!;
      assert.ok(read.caller.endsWith(caller), read.caller);
      assert.equal(plans.app.target, `role app in account ${read.account}`);
    });
  }

  it("assumes a chain of roles in order, once, with their settings", async () => {
    const last = { roleArn: DEPLOY, sessionName: "run", externalId: "x-1", duration: "1h30m", tags: { team: "ops" } };
    passed(await preview({ config: { assumeRoles: [{ roleArn: HOP }, last] } }));
    const calls = cloud.requests.filter(({ action }) => action === "AssumeRole");
    assert.deepEqual(
      calls.map(({ caller, target }) => [caller.split("/")[1], target]),
      [
        ["ci", HOP],
        ["hop", DEPLOY],
      ],
    );
    const { RoleSessionName, ExternalId, DurationSeconds, "Tags.member.1.Value": tag } = calls[1].params;
    assert.deepEqual([RoleSessionName, ExternalId, DurationSeconds, tag], ["run", "x-1", "5400", "ops"]);
  });

  it("waits for STS when it is throttled", async () => {
    stack.config["exact-iam:retrySeconds"] = 60;
    cloud.fault({ kind: "throttle", action: "AssumeRole", times: 3 });
    const { plans } = passed(await preview({ config: { assumeRole: { roleArn: DEPLOY } } }));
    assert.match(plans.app.target, new RegExp(OTHER_ACCOUNT));
  });

  const refusals: Record<string, [Given, RegExp]> = {
    "an ARN in another account": [{ target: DEPLOY }, /Wrong account: .* 123456789012 .* is in account 222222222222/],
    "an ARN in another partition": [{ target: HOP.replace("aws", "aws-cn") }, /is in partition aws-cn/],
    "an account that is not allowed": [{ config: { allowedAccountIds: [OTHER_ACCOUNT] } }, /allowedAccountIds holds/],
    "a forbidden account as a number": [{ config: { forbiddenAccountIds: [+ACCOUNT] } }, /forbiddenAccountIds holds/],
    "a forbidden account with dashes": [{ config: { forbiddenAccountIds: ["1234-5678-9012"] } }, /holds that account/],
    "an account's alias": [{ config: { forbiddenAccountIds: ["prod"] } }, /aws:forbiddenAccountIds\[0\]: .*12 digits/],
    "a missing profile": [{ config: { profile: "nmaed" } }, /profile "nmaed" is not in/],
    "a failing credential_process": [{ config: { profile: "failing" } }, /^(?!.*hunter2).*credential_process failed/s],
    "a role that cannot be assumed": [
      { config: { assumeRole: { roleArn: `${DEPLOY}x` } } },
      /AssumeRole on .*AccessDenied/,
    ],
    "a misspelt role setting": [{ config: { assumeRole: { role_arn: DEPLOY } } }, /aws:assumeRole: .*role_arn/],
    "a role that is not an object": [{ config: { assumeRole: DEPLOY } }, /aws:assumeRole: /],
    "a setting that it does not know": [
      { provider: { assumeRoleWithSaml: "{}" } },
      /Provider's assumeRoleWithSaml: is not/,
    ],
    "a setting that is not known yet": [{ provider: { profile: UNKNOWN } }, /profile: is not known yet/],
    "half of a key pair": [{ config: { accessKey: "AKIA" } }, /accessKey and secretKey: give both/],
    "keys that AWS does not know": [{ env: { AWS_ACCESS_KEY_ID: "AKIAWRONG" } }, /InvalidClientTokenId.*Renew/],
    "no credentials": [
      { env: { ...noKeys, AWS_SHARED_CREDENTIALS_FILE: "/dev/null" } },
      /No AWS credentials were found/,
    ],
  };
  for (const [name, [given, expected]] of Object.entries(refusals))
    it(`is refused for ${name}`, async () => assert.match((await preview(given)).errors.join(), expected));

  it("keeps the leading zeros that YAML drops from an account's ID", () => {
    const config = { "aws:forbiddenAccountIds": "[12345678901]" };
    const { forbiddenAccountIds } = readSettings({ config, env: {}, retrySeconds: 0, deployers: [] });
    assert.deepEqual(forbiddenAccountIds, ["012345678901"]);
  });

  it("accepts the name of every argument that the stock provider has", () => {
    const source = readFileSync(require.resolve("@pulumi/aws/provider"), "utf8");
    const names = [...source.matchAll(/resourceInputs\["(\w+)"\]/g)].map(([, name]) => name);
    assert.ok(names.includes("assumeRoles"));
    const provider = Object.fromEntries(names.map((name) => [name, "x"]));
    assert.throws(
      () => readSettings({ provider, config: {}, env: {}, retrySeconds: 0, deployers: [] }),
      ({ message }: Error) => /assumeRoles: /.test(message) && !/is not supported, and/.test(message),
    );
  });

  it("may not change accounts under a resource, for any command", async () => {
    const program = {
      app: role("app", { inlinePolicies: { x: { Statement: { Effect: "Deny", Action: "*", Resource: "*" } } } }),
    };
    passed(await stack.up(program));
    stack.config["aws:assumeRole"] = { roleArn: DEPLOY };
    for (const run of [stack.preview, stack.up, () => stack.refresh(), stack.destroy])
      assert.match((await run(program)).errors.join(), /wrong account: .*123456789012.*222222222222/);
    assert.deepEqual([countOf(cloud, "PutRolePolicy"), cloud.writes.length, stack.state.length], [1, 1, 1]);
  });
});
