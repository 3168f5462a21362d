// Runs the provider in process against an emulator that has no socket.
import assert from "node:assert/strict";
import { Emulator } from "../../emulator";
import { transport } from "../../provider/gcp/transport";
import { phraseOf } from "../../provider/plan/describe";
import type { Plan } from "../../provider/plan/plan";
import { type Declared, InProcessStack, type Outcome } from "../support/in-process";

export const ANN = "user:ann@example.com";
export const BOB = "user:bob@example.com";
export const CY = "user:cy@example.com";
export const OPS = "group:ops@example.com";
export const CI = "serviceAccount:ci@example-ci.iam.gserviceaccount.com";
export const PROD = "projects/example-prod";
export const NUMBER = "123456789012";
export const UNTIL_2099 = { title: "until 2099", expression: 'request.time < timestamp("2099-01-01T00:00:00Z")' };

/** Never dialled: the transport is replaced. */
export const ENDPOINT = "http://127.0.0.1:1";

export const agent = (domain: string, name = `service-${NUMBER}`) =>
  `serviceAccount:${name}@${domain}.iam.gserviceaccount.com`;
export const grants = (role: string, ...members: string[]) => ({ role, members });

const declarer =
  (type: Declared["type"]) =>
  (resource: unknown, args: object, context?: Declared["context"]): Declared => ({
    type,
    args: { resource, ...args },
    context,
  });
export const policy = declarer("gcp:Policy");
export const binding = declarer("gcp:Binding");
export const member = declarer("gcp:Member");
export const auditConfig = declarer("gcp:AuditConfig");

export class World {
  readonly emulator = new Emulator();
  readonly gcp = this.emulator.gcp;
  /** Every URL that the provider asked for, as it chose it. */
  readonly urls: string[] = [];
  readonly stack = this.newStack();

  newStack(config?: Record<string, unknown>, env?: Record<string, string | undefined>) {
    const token = this.gcp.tokenFor(CI);
    const base = { EXACT_IAM_GCP_ENDPOINT: ENDPOINT, GOOGLE_OAUTH_ACCESS_TOKEN: token };
    return new InProcessStack({ env: { ...base, ...env }, config: { "exact-iam:retrySeconds": 20, ...config } });
  }

  actions() {
    return this.emulator.requests.map(({ action }) => action);
  }

  /** The live grants, as sorted `role member` lines. */
  live(name: string) {
    const { bindings } = this.gcp.policy(name);
    return bindings.flatMap(({ role, members }) => members.map((one) => `${role} ${one}`)).sort();
  }
}

/** Gives each test of the enclosing `describe` a new world, with `PROD` in it. */
export function eachInNewWorld(use: (world: World) => void) {
  const { send } = transport;
  beforeEach(() => {
    const world = new World();
    world.gcp.putProject("example-prod", { number: NUMBER });
    transport.send = ({ method, url, headers, body = "" }) => {
      world.urls.push(url);
      const path = url.replace(ENDPOINT, "").replace(/^https:\//, "");
      return world.emulator.handle({ method, url: path, headers: { ...headers }, body });
    };
    use(world);
  });
  afterEach(() => {
    transport.send = send;
  });
}

export function ok(outcome: Outcome) {
  assert.deepEqual(outcome.errors, []);
  return outcome;
}

/** The errors of a command that must fail, on one line. */
export function errorOf(outcome: Outcome) {
  assert.notDeepEqual(outcome.errors, []);
  return outcome.errors.join(" ").replace(/\s+/g, " ");
}

export function rowsIn(plan: Plan) {
  return plan.rows.map(({ action, grant }) => `${action} ${phraseOf(grant)}`);
}
