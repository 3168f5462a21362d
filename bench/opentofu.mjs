// OpenTofu with the stock providers, in the fastest set-up that we know for it.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join } from "node:path";
import { scratchFolder, writeFiles } from "../scripts/project.mjs";
import { fromCondaForge } from "../scripts/toolchain/cache.mjs";
import { run } from "../scripts/toolchain/run.mjs";

const PROVIDER_SETTINGS = {
  aws: (url) => ({
    skip_credentials_validation: true,
    skip_requesting_account_id: true,
    skip_metadata_api_check: true,
    endpoints: { iam: url, sts: url },
  }),
  google: (url) => ({
    resource_manager_custom_endpoint: `${url}/cloudresourcemanager.googleapis.com/v1/`,
    pubsub_custom_endpoint: `${url}/pubsub.googleapis.com/v1/`,
  }),
};

const install = () => fromCondaForge("opentofu", "opentofu", "terraform-provider-aws", "terraform-provider-google");

/** The folder of a provider's program, which ends in VERSION/PLATFORM. */
function folderOf(provider, bin) {
  const plugins = join(bin, "..", "plugins");
  const files = readdirSync(plugins, { recursive: true });
  return join(plugins, dirname(files.find((file) => basename(file).startsWith(`terraform-provider-${provider}`))));
}

let proxy;

/** Google's provider looks up its identity at a fixed address. This keeps that on loopback, and ends it at once. */
async function refusingProxy() {
  const server = createServer().on("connect", (_, socket) => {
    socket.on("error", () => socket.destroy()).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

function configurationOf({ provider, names, resources }, url) {
  const for_each = "${toset(local.names)}";
  const types = Object.entries(resources);
  return {
    terraform: { required_providers: { [provider]: { source: `hashicorp/${provider}` } } },
    provider: { [provider]: PROVIDER_SETTINGS[provider](url) },
    locals: { names },
    // Without an import, its first plan would show no removal.
    import: types.map(([type, { id }]) => ({ for_each, id, to: `${type}.each[each.key]` })),
    resource: Object.fromEntries(types.map(([type, { id, ...args }]) => [type, { each: { for_each, ...args } }])),
  };
}

const tofu = (...args) => ["tofu", ...args, "-input=false", "-no-color"];

export const opentofu = {
  title: "OpenTofu",
  managesAccess: true,
  commands: {
    "first preview": tofu("plan"),
    up: tofu("apply", "-auto-approve"),
    "no-change preview": tofu("plan", "-detailed-exitcode"),
  },
  async versions() {
    const bin = await install();
    const { terraform_version } = JSON.parse(run(join(bin, "tofu"), ["version", "-json"]));
    const providers = Object.keys(PROVIDER_SETTINGS).map((name) => `${name} ${basename(dirname(folderOf(name, bin)))}`);
    return `OpenTofu ${terraform_version} with providers ${providers.join(" and ")}`;
  },
  async prepare({ peer }, cloud) {
    const [bin, cwd] = [await install(), scratchFolder()];
    // An override needs no `init`, and spares each command the checksum of a very large provider.
    const override = `"hashicorp/${peer.provider}" = ${JSON.stringify(folderOf(peer.provider, bin))}`;
    writeFiles(cwd, {
      "main.tf.json": configurationOf(peer, cloud.url),
      ".tofurc": `provider_installation {\n  dev_overrides {\n    ${override}\n  }\n}\n`,
    });
    const HTTPS_PROXY = await (proxy ??= refusingProxy());
    return { cwd, env: { ...cloud.env, PATH: bin, HOME: cwd, HTTPS_PROXY, CHECKPOINT_DISABLE: "1" } };
  },
};
