import { parseArn } from "../provider/aws/principals";
import type { Address, Target } from "../provider/cloud";
import type { Config } from "../provider/context";
import { Refusal } from "../provider/errors";
import { problemsOf } from "../provider/lifecycle/failure";
import { cloudOf, Run } from "../provider/lifecycle/run";
import { without } from "../provider/plan/grant";
import { NO_SECRETS } from "../provider/plan/mask";
import { counted, escapeUnprintable } from "../provider/plan/text";
import { type ResourceType, resourceTypes } from "../provider/resource-types";
import { type Arguments, argumentsFor, ownedArguments } from "./adopt-arguments";
import { withProgress } from "./progress";
import { asJson } from "./report";
import { type Adopted, programOf } from "./typescript";

const AWS_TYPES: Readonly<Record<string, ResourceType>> = {
  role: "aws:RoleAccess",
  user: "aws:UserAccess",
  group: "aws:GroupAccess",
};

interface Reading {
  readonly type: ResourceType;
  readonly target: Target;
  readonly args: Arguments;
  readonly leftOut: number;
}

export async function adopt(names: string[], options: { json?: boolean; config?: Config }): Promise<void> {
  const run = new Run({ env: process.env, log: () => Promise.resolve() });
  run.engineConfig = options.config ?? {};
  const mask = run.mask(NO_SECRETS, {});
  /** Reports every target's problem at once. Part of a program would look like all of it, so none is printed. */
  const forAll = async <T, R>(items: readonly T[], step: (item: T) => R | Promise<R>): Promise<R[]> => {
    const results = await Promise.allSettled(items.map(async (item) => step(item)));
    const problems = results.flatMap((result) => (result.status === "rejected" ? problemsOf(result.reason) : []));
    if (problems.length) throw new Refusal(...new Set(problems.map((text) => escapeUnprintable(mask.text(text)))));
    return results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  };

  const addresses = await forAll(names, addressOf);
  for (const type of new Set(addresses.map(({ type }) => type))) {
    const upcoming = addresses.filter((address) => address.type === type);
    const given = resourceTypes[type].declares;
    run.connect(type, {}).prefetch(upcoming.map((address) => ({ ...address, given, notBefore: 0 })));
  }
  let done = 0;
  const readings = await withProgress(
    () => `Read ${done} of ${counted(addresses.length, "target")}`,
    forAll(addresses, (address) => read(run, address).finally(() => done++)),
  );

  const byTarget = new Map<string, Reading>();
  for (const reading of readings) if (!byTarget.has(reading.target.id)) byTarget.set(reading.target.id, reading);
  const resources = named([...byTarget.values()]);
  process.stdout.write(options.json ? asJson({ resources }) : programOf(resources));
}

function addressOf(written: string): Address {
  const name = written.trim();
  const type = /^arn:/i.test(name) ? AWS_TYPES[parseArn(name)?.type ?? ""] : "gcp:Policy";
  const wanted = "the ARN of an IAM role, user or group, such as arn:aws:iam::123456789012:role/app";
  if (!type) throw new Refusal(`${JSON.stringify(name)} is not ${wanted}`);
  try {
    cloudOf(type).declare(type, ownedArguments({ type, name }, []));
  } catch (error) {
    const orAws = type === "gcp:Policy" && !/^(gs:|\/\/|projects\/)/.test(name) ? `. For AWS, give ${wanted}` : "";
    throw new Refusal(...problemsOf(error).map((problem) => problem.replace(/^\w+: /, "") + orAws));
  }
  return { type, name };
}

async function read(run: Run, address: Address): Promise<Reading> {
  const { type } = address;
  const connection = run.connect(type, {});
  const { scope = [] } = cloudOf(type).declare(type, ownedArguments(address, []));
  const target = await connection.locate(address);
  const live = await connection.read(address, scope, 0);
  const defaults = (await connection.defaults?.(address, live)) ?? [];
  return { type, target, args: argumentsFor(address, without(live, defaults)), leftOut: defaults.length };
}

/** Gives each resource a Pulumi name of its own: `role-app`, `projects-example-prod`. */
function named(readings: readonly Reading[]): Adopted[] {
  const taken = new Set<string>();
  return readings.map(({ type, target, args, leftOut }) => {
    const stem = (target.label.replace(/ in account \d+$/, "").match(/[\w.@-]+/g) ?? []).join("-");
    let name = stem;
    for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;
    taken.add(name);
    return { type, name, args, leftOut };
  });
}
