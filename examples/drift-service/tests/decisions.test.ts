// One story, told in order, on the real Temporal server and the real engine.
import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { awsPolicy, DECLARED, ROLE_PROGRAM, STRAY } from "../dev/sandbox";
import { until } from "../dev/until";
import { SCHEDULE_ID } from "../src/protocol";
import { type Service, startService } from "./service";

const LATE = awsPolicy("IAMFullAccess");
const PLANTED = { config: "planted-config", token: "planted-token", output: "planted-output", url: "planted-url" };

const SECRET_PROGRAM = `
  console.log("${PLANTED.output}", process.env.TOKEN);
  const document = new pulumi.Config().requireSecret("bucket").apply((bucket) => ({
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Action: "s3:GetObject", Resource: "arn:aws:s3:::" + bucket }],
  }));
  new iam.aws.RoleAccess("app", { role: "secret", managedPolicyArns: ["${DECLARED}"], inlinePolicies: { document } });`;
// Node 20 takes half a minute to colour a stack trace that passes through the SDK.
const BROKEN_PROGRAM = `Error.stackTraceLimit = 1; throw new Error("${PLANTED.output} " + JSON.stringify(process.env));`;
const DATABASE = `new pulumi.dynamic.Resource({ create: async () => ({ id: "1" }) }, "database", {});`;
const HANGS_ONCE = `
  if (!require("fs").existsSync("hung")) {
    require("fs").writeFileSync("hung", "");
    setInterval(() => {}, 1000);
  }`;
const GUARDED_PROGRAM = ROLE_PROGRAM.replace("role:", "maxRemovals: 0, role:");

describe("two workers and a list of stacks", () => {
  let service: Service;
  const hasHung = () => existsSync(join(service.projectOf("slow"), "hung"));

  async function commit(stack: string) {
    const git = (...args: string[]) => service.run(service.projectOf(stack), "git", ...args);
    await git("init", "--quiet");
    await git("add", ".");
    await git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Change");
  }

  before(async () => {
    service = await startService();
    service.cloud.aws.putRole("clean", { managedPolicyArns: [DECLARED] });
    const env = { TOKEN: { from: "TEAM_TOKEN" } };
    const stacks = await Promise.all([
      service.addDrifted("slow", HANGS_ONCE + ROLE_PROGRAM),
      service.addDrifted("broken", BROKEN_PROGRAM).then((entry) => ({ ...entry, env })),
      { name: "unreachable", stack: "dev", git: { url: join(service.folder, PLANTED.url) } },
      service.addStack("clean"),
      service.addDrifted("app"),
      service.addDrifted("guarded", GUARDED_PROGRAM),
      service.addDrifted("secret", SECRET_PROGRAM + DATABASE).then((entry) => ({ ...entry, env })),
      service
        .addDrifted("cloned")
        .then(({ folder, ...entry }) => ({ ...entry, git: { url: folder, install: "echo >> ../installs" } })),
    ]);
    await service.pulumi("secret", "config", "set", "--secret", "bucket", PLANTED.config);
    await commit("cloned");
    service.env.TEAM_TOKEN = PLANTED.token;
    service.configure({ stacks });
    await Promise.all([service.startWorker(), service.startWorker()]);
  });

  after(async () => {
    await service?.close();
  });

  it("previews the rest on schedule while one stack hangs and two are broken, and writes nothing", async () => {
    await until("a program to hang", hasHung);
    for (const stack of ["app", "secret", "cloned"]) await service.reaches(stack, "waiting");
    await service.reaches("clean", "clean");
    await service.reaches("guarded", "refused");
    assert.match((await service.reaches("broken", "failed")).lastEvent!, /Pulumi failed\. Details: .*failure\.log/);
    assert.match((await service.reaches("unreachable", "failed")).lastEvent!, /git fetch failed/);
    await service.reaches("slow", "checking");
    assert.deepEqual(service.cloud.writes, []);
    const { spec } = await service.client.schedule.getHandle(SCHEDULE_ID).describe();
    assert.equal(spec.intervals?.[0]?.every, 20 * 86_400_000);
  });

  it("shares the stacks between the workers", async () => {
    const busy = await service.workerOn("slow");
    const other = service.workers.find((worker) => worker !== busy)!;
    const events = (await service.workflowOf("clean").fetchHistory()).events!;
    const started = events.find((event) => event.activityTaskStartedEventAttributes)!;
    assert.match(started.activityTaskStartedEventAttributes!.identity!, new RegExp(`^${other.pid}@`));
  });

  it("runs one job for a stack, however often it is asked for", async () => {
    await service.check("slow");
    await service.check("slow");
    assert.equal((await service.workflowOf("slow").describe()).raw.pendingActivities?.length, 1);
  });

  it("finishes a preview on the other worker when one is killed", async () => {
    await (await service.workerOn("slow")).end("SIGKILL");
    await service.reaches("slow", "waiting");
    assert.match(await service.page("slow"), /AdministratorAccess/);
    await service.startWorker();
  });

  it("lists what waits and shows its report, in the command and for Temporal's UI", async () => {
    const { reportId } = await service.reaches("app", "waiting");
    const listed = await service.drift("list");
    assert.match(listed, /app.*waiting/);
    assert.doesNotMatch(listed, /clean/);
    const shown = await service.drift("show", "app");
    assert.match(shown, new RegExp(`${reportId}[^]*AdministratorAccess`));
    const metadata = await service.workflowOf("app").query<{ currentDetails: string }>("__temporal_workflow_metadata");
    assert.equal(metadata.currentDetails, shown.trim());
  });

  it("asks again when the cloud has moved on, and does not let the old approval reach the new report", async () => {
    const first = await service.reaches("app", "waiting");
    service.cloud.aws.attach("role/app", LATE);
    await service.approve("app", first.reportId);
    await service.reaches("app", "waiting", first.reportId);
    assert.match(await service.page("app"), /IAMFullAccess/);
    await assert.rejects(service.approve("app", first.reportId), /not the open report/);
    assert.deepEqual(service.writesTo("app"), []);
  });

  it("applies an approved report", async () => {
    const { reportId } = await service.reaches("secret", "waiting");
    await service.drift("approve", "secret", reportId!, "--by", "ann");
    await service.reaches("secret", "clean");
    assert.deepEqual(service.policies("secret"), [DECLARED]);
    assert.match(service.cloud.aws.role("secret").inlinePolicies.document!, new RegExp(PLANTED.config));
    assert.match(await service.page("secret"), new RegExp(`ann approved ${reportId}[^]*Applied ${reportId}`));
    await assert.rejects(service.approve("secret", reportId), /Nothing is open/);
  });

  it("remembers a rejection through a failed check, until the drift changes", async () => {
    const { reportId } = await service.reaches("app", "waiting");
    await service.drift("reject", "app", reportId!, "--by", "bob", "--reason", "on call <b>");
    assert.match(await service.page("app"), new RegExp(`^    .* bob rejected ${reportId}: on call <b>$`, "m"));

    service.writeProgram("app", BROKEN_PROGRAM);
    await service.check("app");
    await service.reaches("app", "failed");
    service.writeProgram("app", ROLE_PROGRAM);
    await service.check("app");
    assert.equal((await service.reaches("app", "rejected")).reportId, reportId);

    service.cloud.aws.detach("role/app", LATE);
    await service.check("app");
    await service.reaches("app", "waiting", reportId);
    assert.deepEqual(service.policies("app"), [STRAY, DECLARED]);
  });

  it("stops waiting when the drift goes away", async () => {
    service.cloud.aws.detach("role/app", STRAY);
    await service.check("app");
    assert.match((await service.workflowOf("app").result()).at(-1), /No drift/);
    assert.deepEqual(service.writesTo("app"), []);
  });

  it("takes no approval for a change that a guard refuses", async () => {
    const { reportId } = await service.reaches("guarded", "refused");
    await assert.rejects(service.drift("approve", "guarded", reportId!), { code: 1, stderr: /A guard refuses/ });
    assert.match(await service.page("guarded"), /maxRemovals/);
  });

  it("deploys no other change that the report did not show", async () => {
    const first = await service.reaches("slow", "waiting");
    service.writeProgram("slow", ROLE_PROGRAM + DATABASE);
    await service.approve("slow", first.reportId);
    await service.reaches("slow", "waiting", first.reportId);
    assert.match(await service.page("slow"), /also deploys these changes\s+create urn:\S+::database\n\n/);
    assert.deepEqual(service.writesTo("slow"), []);
  });

  it("applies only the commit that was previewed, and installs once for each", async () => {
    const first = await service.reaches("cloned", "waiting");
    await commit("cloned");
    await service.approve("cloned", first.reportId);
    const second = await service.reaches("cloned", "waiting", first.reportId);
    assert.deepEqual(service.writesTo("cloned"), []);
    await service.approve("cloned", second.reportId);
    await service.reaches("cloned", "clean");
    assert.deepEqual(service.policies("cloned"), [DECLARED]);
    assert.equal(readFileSync(join(service.folder, "data/cloned/installs"), "utf8"), "\n\n");
  });

  it("closes the stacks that have left the list", async () => {
    await Promise.all(service.workers.map((worker) => worker.end("SIGTERM")));
    service.configure({ stacks: [] });
    await service.startWorker();
    await service.drift("check");
    assert.match((await service.reaches("slow", "not listed")).lastEvent!, /not in the worker's list/);
    await until("an empty list", async () => (await service.drift("list")).includes("Nothing is waiting"));
  });

  it("keeps each history short", async () => {
    const runs = (await service.histories()).filter(({ workflowId }) => workflowId === "stack:app");
    assert.ok(runs.some(({ events }) => events.at(-1)?.workflowExecutionContinuedAsNewEventAttributes));
  });

  it("lets no credential, secret or program output into any history", async () => {
    const log = join(service.folder, "data/broken/failure.log");
    assert.match(readFileSync(log, "utf8"), new RegExp(`${PLANTED.output}.*${PLANTED.token}`));
    assert.equal(statSync(log).mode & 0o077, 0);

    const everything = (await service.histories()).map(({ text }) => text).join("\n");
    for (const expected of [STRAY, "git fetch failed", "bob rejected"]) assert.ok(everything.includes(expected));
    const { AWS_SECRET_ACCESS_KEY, GOOGLE_OAUTH_ACCESS_TOKEN, PULUMI_CONFIG_PASSPHRASE } = service.env;
    const credentials = [AWS_SECRET_ACCESS_KEY!, GOOGLE_OAUTH_ACCESS_TOKEN!, PULUMI_CONFIG_PASSPHRASE!];
    for (const value of [...Object.values(PLANTED), ...credentials]) {
      assert.ok(!everything.includes(value), `${value} is in a history`);
    }
  });
});
