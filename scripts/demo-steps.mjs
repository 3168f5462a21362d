// Runs the root Pulumi.yaml's program on the real engine, in a temporary copy, against the emulator.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters, styleText } from "node:util";
import { startEmulator } from "pulumi-exact-iam/emulator";
import { start } from "./processes.mjs";
import { newProject } from "./project.mjs";
import { root } from "./toolchain/run.mjs";

const PROGRAM = "examples/demo/index.ts";
const PROJECT = "projects/example-prod";
const ROLE = "example-app";
const DEPLOYER = "serviceAccount:deployer@example-prod.iam.gserviceaccount.com";
const AGENT = "serviceAccount:service-123456789012@compute-system.iam.gserviceaccount.com";
const ADMINISTRATOR = "arn:aws:iam::aws:policy/AdministratorAccess";
const READ_ONLY = "arn:aws:iam::aws:policy/ReadOnlyAccess";
const LATECOMER = "user:cy@example.com";
// Off a terminal, Pulumi prints each redraw of its progress table as new lines.
const PROGRESS_LOG = /^[^]*?\n(?=.*Diagnostics:)/;

function seed({ aws, gcp }) {
  gcp.putProject("example-prod", {
    number: "123456789012",
    bindings: [
      { role: "roles/owner", members: [DEPLOYER, "user:ann@example.com"] },
      { role: "roles/editor", members: ["user:bob@example.com"] },
      { role: "roles/compute.serviceAgent", members: [AGENT] },
    ],
  });
  const debug = { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "s3:*", Resource: "*" }] };
  aws.putRole(ROLE, { managedPolicyArns: [READ_ONLY, ADMINISTRATOR], inlinePolicies: { debug } });
}

/** Every grant in the emulator, a line for each. */
function grantsIn({ aws, gcp }) {
  const { managedPolicyArns, inlinePolicies } = aws.role(ROLE);
  return [
    ...gcp.policy(PROJECT).bindings.flatMap(({ role, members }) => members.map((one) => `${PROJECT}: ${role} ${one}`)),
    ...managedPolicyArns.map((arn) => `role ${ROLE}: ${arn}`),
    ...Object.keys(inlinePolicies).map((name) => `role ${ROLE}: inline policy ${name}`),
  ].sort();
}

let chapters = 0;
const chapter = (text) => console.log(styleText("bold", `\n${++chapters}. ${text}\n`));
const indented = (text) => console.log(text.trimEnd().replace(/^(?=.)/gm, "   "));
const checked = (text) => indented(`\n${styleText("green", "Checked:")} ${text}`);

/** Shows a command and what it prints, and returns that. */
async function pulumi(project, ...args) {
  indented(styleText("cyan", `$ pulumi ${args.join(" ")}`));
  const colour = process.stdout.hasColors?.() ? "always" : "never";
  const { code, output } = await start("pulumi", [...args, "--non-interactive", "--color", colour], project).result;
  assert.equal(code, 0, `pulumi ${args[0]} exited with ${code}:\n${output}`);
  indented(output.replace(PROGRESS_LOG, ""));
  return stripVTControlCharacters(output);
}

async function previewRemoves(cloud, project, strays) {
  cloud.clearRequests();
  const removals = (await pulumi(project, "preview")).split("\n").filter((line) => /^ +- /.test(line));
  const unlisted = strays.filter((stray) => !removals.some((line) => line.includes(stray)));
  assert.deepEqual(unlisted, [], `The preview did not list ${unlisted.join(", ")}.`);
  assert.equal(cloud.writes.length, 0, "The preview wrote to the cloud.");
  checked(`the preview listed ${strays.length === 1 ? "that grant" : "every stray grant"} and wrote nothing.`);
}

async function demonstrate(cloud) {
  const files = Object.fromEntries(
    ["Pulumi.yaml", PROGRAM].map((name) => [name, readFileSync(join(root, name), "utf8")]),
  );
  const project = await newProject(files);
  Object.assign(project.env, cloud.env);

  chapter("A Google Cloud project and an AWS role, both emulated on this machine, hold these grants:");
  seed(cloud);
  indented(grantsIn(cloud).join("\n"));

  chapter(`The program, ${PROGRAM}, declares who should have access:`);
  indented(files[PROGRAM]);

  chapter("The first preview of an empty stack, with no import and no flag, lists what will be taken away:");
  await previewRemoves(cloud, project, ["user:ann@example.com", "user:bob@example.com", ADMINISTRATOR, "debug"]);

  chapter("One update makes it so:");
  await pulumi(project, "up", "--yes", "--skip-preview");
  const grants = grantsIn(cloud);
  assert.deepEqual(grants, [
    `${PROJECT}: roles/compute.serviceAgent ${AGENT}`,
    `${PROJECT}: roles/owner ${DEPLOYER}`,
    `${PROJECT}: roles/viewer group:ops@example.com`,
    `role ${ROLE}: ${READ_ONLY}`,
  ]);
  checked("what is left is what was declared, and Google's own service agent.\n");
  indented(grants.join("\n"));

  chapter(`Someone makes ${LATECOMER} an owner by hand. With no change to the code and no refresh:`);
  cloud.gcp.grant(PROJECT, "roles/owner", LATECOMER);
  await previewRemoves(cloud, project, [LATECOMER]);
}

const cloud = await startEmulator();
try {
  await demonstrate(cloud);
} catch (error) {
  console.error(`\nThe demo failed: ${error.message}`);
  process.exitCode = 1;
} finally {
  await cloud.close();
}
