// Runs a program under Pulumi's mocks, in a store of its own, and gives what it registered.
import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { disconnect, getMonitor } from "@pulumi/pulumi/runtime/settings";
import { runInPulumiStack } from "@pulumi/pulumi/runtime/stack";
import { withLocalStorage } from "@pulumi/pulumi/runtime/state";

export interface Registered {
  type: string;
  name: string;
  inputs: Record<string, any>;
}

const OUTPUTS: Record<string, (name: string) => object> = {
  "aws:iam/role:Role": (name) => ({ name, arn: `arn:aws:iam::123456789012:role/${name}` }),
  "aws:iam/group:Group": (name) => ({ name, arn: `arn:aws:iam::123456789012:group/${name}` }),
  "gcp:serviceaccount/account:Account": (name) => ({
    email: `${name}@p.iam.gserviceaccount.com`,
    member: `serviceAccount:${name}@p.iam.gserviceaccount.com`,
  }),
};

export async function registeredBy(program: () => unknown, { preview = false } = {}) {
  const all: Registered[] = [];
  await withLocalStorage(async () => {
    const newResource = ({ type, name }) => ({ id: name, state: OUTPUTS[type]?.(name) ?? {} });
    await pulumi.runtime.setMocks(
      { newResource, call: () => assert.fail("no call is expected") },
      "test",
      "dev",
      preview,
    );
    // The mocks get inputs with secrets and unknowns smoothed over, so these are taken from the wire.
    const monitor: any = getMonitor();
    const register = monitor.registerResource.bind(monitor);
    monitor.registerResource = (request, respond) => {
      all.push({ type: request.getType(), name: request.getName(), inputs: request.getObject().toJavaScript() });
      return register(request, respond);
    };
    await runInPulumiStack(async () => void (await program()));
    await disconnect();
  });
  /** The arguments of each resource of a type, by name. */
  return (type: string) =>
    Object.fromEntries(
      all
        .filter((resource) => resource.type.endsWith(`:${type}`))
        .map(({ name, inputs }) => [
          name,
          Object.fromEntries(Object.entries(inputs).filter(([key]) => !key.startsWith("__"))),
        ]),
    );
}
