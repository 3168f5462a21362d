import * as pulumi from "@pulumi/pulumi";

const DOES_NOTHING = `exports.handler = () => ({ create: async () => ({ id: "ready", outs: {} }) });`;

/**
 * Stands between an access resource and whatever waits for it. Replacing a policy that has a fixed name also replaces
 * the access resource, and the engine would pass that on to everything with an argument that comes from it, such as a
 * cluster that uses the role. It stops at a plain `dependsOn`.
 */
class Ready extends pulumi.CustomResource {
  constructor(name: string, parent: pulumi.Resource, access: pulumi.Resource) {
    const provider = access.getProvider("pulumi-nodejs:dynamic:Resource");
    const opts = { parent, provider, dependsOn: [access] };
    super("pulumi-nodejs:dynamic/exact-iam/components:Ready", name, { __provider: DOES_NOTHING }, opts);
  }
}

/** Gives a function that holds an output back until `access` is in place. What a preview knows stays known. */
export function after(name: string, parent: pulumi.Resource, access: Promise<pulumi.Resource>) {
  const ready = access.then((resource) => new Ready(name, parent, resource));
  const urn = pulumi.output(ready).apply((resource) => resource.urn);
  return <T>(value: pulumi.Output<T>): pulumi.Output<T> => urn.apply(() => value);
}
