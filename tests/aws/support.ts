import assert from "node:assert/strict";

import { startEmulator, type RunningEmulator } from "../../emulator";
import type { Plan } from "../../provider/plan/plan";
import { type Declared, InProcessStack, type Outcome } from "../support/in-process";

export const ACCOUNT = "123456789012";
export const OTHER_ACCOUNT = "222222222222";

export const arnOf = (policy: string, account = ACCOUNT) => `arn:aws:iam::${account}:policy/${policy}`;
export const [A, B, C] = ["A", "B", "C"].map((name) => arnOf(name));

export const allow = (...Action: string[]) => ({ Effect: "Allow", Action, Resource: "*" });
export const deny = (...Action: string[]) => ({ Effect: "Deny", Action, Resource: "*" });
export const policy = (...Statement: object[]) => ({ Version: "2012-10-17", Statement });

export const role = (name: string, args: object, context?: Declared["context"]): Declared => ({
  type: "aws:RoleAccess",
  args: { role: name, ...args },
  context,
});
export const user = (name: string, args: object): Declared => ({
  type: "aws:UserAccess",
  args: { user: name, ...args },
});
export const group = (name: string, args: object): Declared => ({
  type: "aws:GroupAccess",
  args: { group: name, ...args },
});
export const rolePolicy = (roleName: string, name: string, document: unknown): Declared => ({
  type: "aws:RolePolicy",
  args: { role: roleName, name, document },
});

export const numbered = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => prefix + index);

export function passed(outcome: Outcome) {
  assert.deepEqual(outcome.errors, []);
  return outcome;
}

/** A plan's rows in short: `remove B`, `replace logs`. */
export const rowsOf = (plan: Plan) =>
  plan.rows.map(({ action, grant }: any) => `${action} ${grant.name ?? grant.arn.split("/").at(-1)}`);

/** Each write in short: `AttachRolePolicy A`. */
export const writesOf = (cloud: RunningEmulator) =>
  cloud.writes.map(({ action, params: { PolicyArn, PermissionsBoundary, PolicyName, UserName, GroupName } }) => {
    const object = PolicyArn ?? PermissionsBoundary ?? PolicyName ?? (GroupName && `${UserName}:${GroupName}`);
    return [action, object?.split("/").at(-1)].filter(Boolean).join(" ");
  });

export const countOf = (cloud: RunningEmulator, action: string) =>
  cloud.requests.filter((request) => request.action === action).length;

/** Gives each test of the calling suite a new emulator that holds policies A, B and C, and a stack on it. */
export function useEmulator(receive: (cloud: RunningEmulator, stack: InProcessStack) => void) {
  let cloud: RunningEmulator;
  beforeEach(async () => {
    cloud = await startEmulator();
    for (const arn of [A, B, C]) cloud.aws.putPolicy(arn);
    receive(cloud, new InProcessStack({ env: cloud.env }));
  });
  afterEach(() => cloud.close());
}
