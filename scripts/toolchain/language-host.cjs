// Stands in for pulumi-language-nodejs, which only the official download includes. It runs programs and policy packs.
const { spawn } = require("node:child_process");
const { createRequire } = require("node:module");

const fromSdk = createRequire(require.resolve("@pulumi/pulumi/package.json"));
const grpc = fromSdk("@grpc/grpc-js");
const { LanguageRuntimeService } = fromSdk("./proto/language_grpc_pb");
const { GetRequiredPluginsResponse, RunPluginResponse, RunResponse } = fromSdk("./proto/language_pb");
const { PluginInfo } = fromSdk("./proto/plugin_pb");

const SDK_COMMAND = require.resolve("./sdk-command.cjs");
const EXIT_ALREADY_REPORTED = 32;
const engineAddress = process.argv.at(-1);

function run({ request }, respond) {
  const info = request.getInfo();
  const { typescript = true, tsconfig, nodeargs = "" } = info.getOptions()?.toJavaScript() ?? {};
  const flags = Object.entries({
    monitor: request.getMonitorAddress(),
    engine: engineAddress,
    organization: request.getOrganization(),
    project: request.getProject(),
    "root-directory": info.getRootDirectory(),
    stack: request.getStack(),
    pwd: request.getPwd(),
    "dry-run": request.getDryrun(),
    parallel: request.getParallel(),
  }).map(([name, value]) => `--${name}=${value}`);
  const env = {
    ...process.env,
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
    PULUMI_NODEJS_TYPESCRIPT: String(typescript),
    PULUMI_NODEJS_TSCONFIG_PATH: tsconfig,
  };
  const nodeFlags = nodeargs.split(" ").filter(Boolean);
  const args = [...nodeFlags, SDK_COMMAND, "run", ...flags, info.getEntryPoint(), ...request.getArgsList()];

  spawn(process.execPath, args, { cwd: info.getProgramDirectory(), env, stdio: "inherit" }).on("close", (code) => {
    const response = new RunResponse();
    if (code === EXIT_ALREADY_REPORTED) response.setBail(true);
    else if (code !== 0) response.setError(`Program exited with non-zero exit code: ${code}`);
    respond(null, response);
  });
}

function runPlugin(call) {
  const { request } = call;
  const cwd = request.getInfo().getProgramDirectory();
  const variables = request.getEnvList().map((entry) => entry.split(/=(.*)/s));
  const env = { ...process.env, ...Object.fromEntries(variables) };
  const pack = spawn(process.execPath, [SDK_COMMAND, "run-policy-pack", request.getArgsList().at(-1), cwd], {
    cwd,
    env,
  });

  pack.stdout.on("data", (bytes) => call.write(new RunPluginResponse().setStdout(bytes)));
  pack.stderr.on("data", (bytes) => call.write(new RunPluginResponse().setStderr(bytes)));
  pack.on("close", (code) => {
    call.write(new RunPluginResponse().setExitcode(code ?? 1));
    call.end();
  });
  call.on("cancelled", () => pack.kill());
}

const server = new grpc.Server({ "grpc.max_receive_message_length": -1 });
server.addService(LanguageRuntimeService, {
  getPluginInfo: (_, respond) => respond(null, new PluginInfo()),
  getRequiredPlugins: (_, respond) => respond(null, new GetRequiredPluginsResponse()),
  run,
  runPlugin,
});
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  process.stdout.write(`${port}\n`);
});
