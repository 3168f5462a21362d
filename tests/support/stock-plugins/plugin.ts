// The resource provider protocol over a table of resource types, with the habits of a bridged Terraform provider.
import { randomBytes } from "node:crypto";
import { isDeepStrictEqual, promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { ResourceProviderService } from "@pulumi/pulumi/proto/provider_grpc_pb";
import * as proto from "@pulumi/pulumi/proto/provider_pb";
import { unknownValue } from "@pulumi/pulumi/runtime";
import { Empty } from "google-protobuf/google/protobuf/empty_pb";
import { Struct } from "google-protobuf/google/protobuf/struct_pb";

export type Props = Record<string, any>;

export interface ResourceType {
  /** The input that gets a generated value when it is omitted. */
  autoName?: string;
  /** Inputs that default to the provider's setting of the same name. */
  inherits?: string[];
  /** Inputs whose change is a replacement. A change to any other only goes into the state. */
  replaceOn: string[];
  /** Outputs that a preview of the creation does not know. */
  computed?: string[];
  /** Returns `id` and the computed outputs. */
  create(inputs: Props, config: Props): Props | Promise<Props>;
  delete(state: Props, config: Props): unknown;
}

export interface Package {
  resources: Record<string, ResourceType>;
  functions?: Record<string, (args: Props) => Props>;
}

const { DIFF_NONE, DIFF_SOME } = proto.DiffResponse.DiffChanges;
const plain = (struct?: Struct): Props => struct?.toJavaScript() ?? {};
const struct = (props: Props) => Struct.fromJavaScript(JSON.parse(JSON.stringify(props)));

function changedKeys(request: proto.DiffRequest) {
  const [olds, news] = [plain(request.getOldInputs()), plain(request.getNews())];
  return Object.keys({ ...olds, ...news }).filter((key) => !isDeepStrictEqual(olds[key], news[key]));
}

function lookUp<T>(table: Record<string, T> | undefined, token: string) {
  if (!table?.[token]) throw new Error(`The stand-in plugin has no ${token}`);
  return table[token];
}

function methods({ resources, functions }: Package) {
  let config: Props = {};
  const typeOf = (request) => lookUp(resources, request.getUrn().split("::")[2].split("$").at(-1));

  return {
    getPluginInfo: () => new PluginInfo(),
    cancel: () => new Empty(),
    checkConfig: (request) => new proto.CheckResponse().setInputs(request.getNews()),
    diffConfig: (request) => new proto.DiffResponse().setChanges(changedKeys(request).length ? DIFF_SOME : DIFF_NONE),

    configure(request) {
      config = plain(request.getArgs());
      return new proto.ConfigureResponse().setSupportspreview(true);
    },

    invoke(request) {
      const result = lookUp(functions, request.getTok())(plain(request.getArgs()));
      return new proto.InvokeResponse().setReturn(struct(result));
    },

    check(request) {
      const { autoName, inherits = [] } = typeOf(request);
      const [olds, inputs] = [plain(request.getOlds()), plain(request.getNews())];
      for (const key of inherits) inputs[key] ??= config[key];
      if (autoName && !(autoName in inputs)) {
        // The engine's seed keeps the name the same under a saved plan.
        const suffix = Buffer.from(request.getRandomseed_asU8()).toString("hex") || randomBytes(4).toString("hex");
        inputs[autoName] = olds[autoName] ?? `${request.getUrn().split("::").at(-1)}-${suffix.slice(0, 7)}`;
        inputs.__defaults = [autoName];
      }
      return new proto.CheckResponse().setInputs(struct(inputs));
    },

    diff(request) {
      const { autoName, replaceOn } = typeOf(request);
      const changed = changedKeys(request);
      const replaces = changed.filter((key) => replaceOn.includes(key));
      const hasFixedName = autoName !== undefined && !plain(request.getNews()).__defaults;
      return new proto.DiffResponse()
        .setChanges(changed.length ? DIFF_SOME : DIFF_NONE)
        .setDiffsList(changed)
        .setReplacesList(replaces)
        .setDeletebeforereplace(replaces.length > 0 && hasFixedName);
    },

    async create(request) {
      const type = typeOf(request);
      const inputs = plain(request.getProperties());
      const { id = "", ...outputs } = request.getPreview()
        ? Object.fromEntries((type.computed ?? []).map((key) => [key, unknownValue]))
        : await type.create(inputs, config);
      return new proto.CreateResponse().setId(id).setProperties(struct({ ...inputs, ...outputs }));
    },

    read: (request) =>
      new proto.ReadResponse()
        .setId(request.getId())
        .setProperties(request.getProperties())
        .setInputs(request.getInputs()),

    update(request) {
      const olds = plain(request.getOlds());
      const computed = Object.fromEntries((typeOf(request).computed ?? []).map((key) => [key, olds[key]]));
      return new proto.UpdateResponse().setProperties(struct({ ...plain(request.getNews()), ...computed }));
    },

    async delete(request) {
      await typeOf(request).delete({ ...plain(request.getProperties()), id: request.getId() }, config);
      return new Empty();
    },
  };
}

/** Serves one instance of a provider on a free loopback port. */
export async function servePlugin(definition: Package) {
  const handlers = Object.entries(methods(definition)).map(([name, method]) => [
    name,
    async ({ request }, respond) => {
      try {
        respond(null, await method(request));
      } catch (error) {
        respond({ code: grpc.status.UNKNOWN, message: String(error) });
      }
    },
  ]);
  const server = new grpc.Server();
  server.addService(ResourceProviderService, Object.fromEntries(handlers));
  const port = await promisify(server.bindAsync).call(server, "127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  return { port, close: () => server.forceShutdown() };
}
