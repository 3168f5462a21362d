import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { LocalWorkspace, type Stack as AutomationStack } from "@pulumi/pulumi/automation";
import * as iam from "../../index";
import { type AccessReport, applyAccess, previewAccess, StaleReportError, toMarkdown } from "../../automation";
import { type RunningEmulator, startEmulator } from "../../emulator";
import { phraseOf } from "../../provider/plan/describe";
import { exactIam } from "../cli/run";
import { newStack, type Stack } from "../support/stack";
import { startStockPlugins, type StockPlugins } from "../support/stock-plugins";

const arn = (name: string) => `arn:aws:iam::aws:policy/${name}`;
const [READ_ONLY, ADMIN, AUDIT] = ["ReadOnlyAccess", "AdministratorAccess", "SecurityAudit"].map(arn);
const stored = (report: AccessReport): AccessReport => JSON.parse(JSON.stringify(report));
const rowsIn = ({ resources }: AccessReport) =>
  resources.flatMap(({ rows }) => rows.map((row) => `${row.action} ${phraseOf(row.grant)}`));

async function failureOf(promise: Promise<unknown>) {
  return promise.then(
    () => assert.fail("it succeeded"),
    (error) => error,
  );
}

describe("the Automation API", function () {
  // Some tests run half a dozen commands.
  this.timeout(900_000);
  const path = process.env.PATH;
  let cloud: RunningEmulator;
  let plugins: StockPlugins;

  async function open(env = {}) {
    const files = await newStack({ env: { ...cloud.env, ...env }, plugins, config: { "exact-iam:retrySeconds": 2 } });
    // The SDK looks for the CLI on this process's own PATH.
    process.env.PATH = files.env.PATH;
    const envVars = files.env as Record<string, string>;
    return {
      files,
      stack: await LocalWorkspace.selectStack({ stackName: files.name, workDir: files.dir }, { envVars }),
    };
  }

  before(async () => {
    cloud = await startEmulator();
    plugins = await startStockPlugins(cloud);
  });
  after(async () => {
    process.env.PATH = path;
    await plugins.close();
    await cloud.close();
  });

  // Each test goes on from the one before.
  describe("with a local program", () => {
    const PROJECT = "projects/example-prod";
    const SECRET_MEMBER = "user:hidden-person@example.com";
    const access = `new iam.aws.RoleAccess("app", { role: "app", managedPolicyArns: ["${READ_ONLY}"] });`;
    const binding = (name: string, members: string) =>
      `new iam.gcp.Binding("${name}", { resource: "${PROJECT}", role: "roles/viewer", members: [${members}] });`;
    const people = binding("people", `"user:ann@example.com", pulumi.secret("${SECRET_MEMBER}")`);
    const attachment = (name: string, options = {}) =>
      `new pulumi.CustomResource("aws:iam/rolePolicyAttachment:RolePolicyAttachment", "${name}",
        { role: "app", policyArn: "${READ_ONLY}" }, ${JSON.stringify(options)});`;
    const newRole = `const role = new pulumi.CustomResource("aws:iam/role:Role", "fresh",
        { name: undefined, assumeRolePolicy: JSON.stringify({ Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: "*" }] }) });
      new iam.aws.RoleAccess("fresh", { role: role.name, managedPolicyArns: ["${AUDIT}"] });`;
    const attachments = attachment("plain") + attachment("retained", { retainOnDelete: true });
    let files: Stack, stack: AutomationStack, report: AccessReport;

    before(async () => {
      cloud.clearRequests();
      cloud.aws.putRole("app", { managedPolicyArns: [ADMIN, READ_ONLY] });
      cloud.gcp.putProject("example-prod", { bindings: [{ role: "roles/viewer", members: ["user:bob@example.com"] }] });
      ({ files, stack } = await open());
      files.program(access + people + attachments + newRole);
    });

    it("previews as plain data, with no write and no secret", async () => {
      let output = "";
      report = await previewAccess(stack, { onOutput: (text) => (output += text) });
      assert.deepEqual(stored(report), report);
      assert.deepEqual([report.project, report.stack, report.status], ["test", "dev", "changes"]);
      for (const row of [`remove managed policy ${ADMIN}`, "remove roles/viewer for user:bob@example.com"])
        assert.ok(rowsIn(report).includes(row), row);
      assert.equal(report.resources.find(({ urn }) => urn.endsWith("RoleAccess::fresh"))?.status, "new");
      assert.doesNotMatch(JSON.stringify(report) + toMarkdown(report), /hidden-person/);
      assert.match(output, /bob@example.com/);
      assert.deepEqual(cloud.writes, []);
    });

    it("rejects a report that is malformed, refused or for another stack, before it runs anything", async () => {
      cloud.clearRequests();
      const rejects = (changes: object, message: RegExp) =>
        assert.rejects(applyAccess(stack, { ...report, ...changes }), { name: "ReportError", message });
      await rejects({ stack: "prod" }, /for stack "prod", but this is stack "dev"/);
      await rejects({ status: "refused" }, /was refused/);
      await rejects({ resources: undefined }, /not a report/);
      assert.deepEqual(cloud.requests, []);
    });

    it("rejects a report for a stack of that name in another project", async () => {
      await assert.rejects(applyAccess(stack, { ...report, project: "other" }), /for project "other"/);
    });

    it("names a grant that appeared after the approval, and writes nothing", async () => {
      cloud.gcp.grant(PROJECT, "roles/viewer", "user:oncall@example.com");
      const error = await failureOf(applyAccess(stack, stored(report)));
      assert.ok(error instanceof StaleReportError, error);
      assert.deepEqual(error.reasons, [`it would remove roles/viewer for user:oncall@example.com on ${PROJECT}`]);
      assert.match(error.message, /Nothing was written[^]*oncall@example.com/);
      assert.deepEqual(cloud.writes, []);
      report = error.report;
    });

    it("applies the fresh report, although each preview makes up another name for the new role", async () => {
      const result = await applyAccess(stack, stored(report));
      assert.equal(result.summary.result, "succeeded");
      assert.deepEqual(cloud.aws.role("app").managedPolicyArns, [READ_ONLY]);
      assert.deepEqual(cloud.gcp.members(PROJECT, "roles/viewer").sort(), ["user:ann@example.com", SECRET_MEMBER]);
      report = await previewAccess(stack);
      assert.equal(report.status, "unchanged");
    });

    it("names a grant that appears between its own preview and the update", async () => {
      cloud.clearRequests();
      const onEvent = ({ summaryEvent }) => void (summaryEvent && cloud.aws.attach("role/app", ADMIN));
      const error = await failureOf(applyAccess(stack, report, { onEvent }));
      assert.ok(error instanceof StaleReportError, error);
      assert.equal(error.updateBegan, true);
      assert.match(error.message, /remove managed policy .*AdministratorAccess on role app/);
      assert.deepEqual(rowsIn(error.report), [`remove managed policy ${ADMIN}`]);
      assert.deepEqual(cloud.writes, []);
      cloud.aws.detach("role/app", ADMIN);
    });

    it("lists what a delete revokes, and refuses the delete of a stock resource whose grant we declare", async () => {
      files.program(access + binding("renamed", `"user:ann@example.com"`) + newRole);
      const refused = await previewAccess(stack);
      assert.equal(refused.status, "refused");
      assert.deepEqual(
        refused.refusals.map(({ urn }) => urn.split("::").at(-1)),
        ["plain"],
      );
      const deleted = refused.resources.filter(({ urn }) => urn.endsWith("::people"));
      assert.deepEqual(rowsIn({ ...refused, resources: deleted }), ["revoke roles/viewer for [secret]"]);
    });

    it("reports a guard's refusal, with the other plans", async () => {
      const guarded = access.replace(`["${READ_ONLY}"]`, "[], maxRemovals: 0");
      files.program(guarded + binding("people", `"user:cy@example.com"`) + attachments + newRole);
      const refused = await previewAccess(stack);
      assert.equal(refused.status, "refused");
      assert.match(refused.refusals[0].message, /maxRemovals is 0/);
      assert.ok(rowsIn(refused).includes("add roles/viewer for user:cy@example.com"));
    });

    it("rejects when the program fails", async () => {
      // Node 20 takes half a minute to print a stack through the SDK.
      files.program(`${access} Error.stackTraceLimit = 1; throw new Error("broken program");`);
      await assert.rejects(previewAccess(stack), { name: "PreviewFailedError", message: /broken program/ });
    });

    it("stops at an abort, whenever it comes", async () => {
      files.program(access + people + attachments + newRole);
      const reason = new Error("enough");
      await assert.rejects(applyAccess(stack, report, { signal: AbortSignal.abort(reason) }), reason);
      const controller = new AbortController();
      const early = previewAccess(stack, { signal: controller.signal });
      controller.abort(reason);
      await assert.rejects(early, reason);
    });
  });

  it("gives the same report of the largest policy as the command line, and applies that one", async () => {
    const members = Array.from({ length: 1500 }, (_, index) => `user:person${index}@example.com`);
    cloud.gcp.putProject("example-large", { bindings: [{ role: "roles/viewer", members }] });
    const { files, stack } = await open();
    files.program(
      `new iam.gcp.Binding("all", { resource: "projects/example-large", role: "roles/viewer", members: [] });`,
    );

    const input = (await files.preview("--json")).stdout;
    const report = JSON.parse((await exactIam(["report", "--json"], { input })).stdout);
    assert.equal(rowsIn(report).length, 1500);
    assert.deepEqual(await previewAccess(stack), report);
    await applyAccess(stack, report);
    assert.deepEqual(cloud.gcp.members("projects/example-large", "roles/viewer"), []);
  });

  it("runs inline programs at once, each with its own credentials and its own fate", async () => {
    const other = cloud.awsAccount("210987654321");
    cloud.aws.putRole("shared", { managedPolicyArns: [ADMIN] });
    other.putRole("shared", { managedPolicyArns: [AUDIT] });
    const { accessKeyId, secretAccessKey } = other.credentialsFor("root");
    const first = (await open()).stack;
    const second = (await open({ AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey })).stack;
    const third = (await open()).stack;
    const inline = (maxRemovals: number) => ({
      async program() {
        new iam.aws.RoleAccess("shared", { role: pulumi.output("shared"), managedPolicyArns: [], maxRemovals });
      },
    });

    const reports = await Promise.all(
      [first, second, third].map((stack) => previewAccess(stack, inline(stack === third ? 0 : 1))),
    );
    assert.deepEqual(
      reports.map(({ status }) => status),
      ["changes", "changes", "refused"],
    );
    assert.deepEqual(
      reports.slice(0, 2).flatMap(rowsIn),
      [ADMIN, AUDIT].map((name) => `remove managed policy ${name}`),
    );
    assert.equal(process.exitCode, undefined);

    await Promise.all([first, second].map((stack, index) => applyAccess(stack, reports[index], inline(1))));
    assert.deepEqual(
      [cloud.aws, other].map((account) => account.role("shared").managedPolicyArns),
      [[], []],
    );
  });
});
