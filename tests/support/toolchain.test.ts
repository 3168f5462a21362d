import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { root } from "../../scripts/toolchain/run.mjs";
import { scratchFolder } from "./stack";

// Each case replaces fetch, so nothing leaves the machine.
const OFFLINE = `async () => { throw new Error("offline"); }`;
const SILENT = `(url, { signal }) => new Promise((_, reject) => {
  const socket = setInterval(() => {}, 1000);
  signal.onabort = () => { clearInterval(socket); reject(signal.reason); };
})`;
const INSTALLER = `/bin/mkdir "$3/bin"; printf '#!/bin/sh\\necho v3.999.0' > "$3/bin/pulumi"; /bin/chmod +x "$3/bin/pulumi"`;
const ONLINE = `async () => new Response(${JSON.stringify(INSTALLER)})`;

/** A machine with an empty cache and only these programs, each of which does nothing. */
function machineWith(...programs: string[]) {
  const [bin, cache] = [join(scratchFolder(), "bin"), scratchFolder()];
  mkdirSync(bin);
  for (const name of programs) writeFileSync(join(bin, name), "#!/bin/sh\n", { mode: 0o755 });

  async function getPulumi(fetch: string, env = {}) {
    const script = `globalThis.fetch = ${fetch};
      import("./scripts/toolchain/pulumi.mjs").then((m) => m.getPulumi()).then(console.log, (e) => console.log(e.message));`;
    const options = { cwd: root, env: { PATH: bin, XDG_CACHE_HOME: cache, ...env } };
    return (await promisify(execFile)(process.execPath, ["-e", script], options)).stdout.trim();
  }
  return { bin, cache, getPulumi };
}

describe("getting Pulumi", () => {
  it("prefers the one on PATH", async () => {
    const machine = machineWith("pulumi", "micromamba");
    assert.equal(await machine.getPulumi(ONLINE), machine.bin);
  });

  it("then the official build", async () => {
    assert.match(await machineWith("micromamba").getPulumi(ONLINE), /pulumi-official\/bin$/);
  });

  it("then conda-forge, even if the download never answers, and keeps to it", async () => {
    const machine = machineWith("micromamba");
    assert.match(await machine.getPulumi(SILENT), /pulumi-conda-forge\/env\/bin$/);
    assert.match(await machine.getPulumi(ONLINE), /pulumi-conda-forge\/env\/bin$/);
  });

  it("takes the source that is asked for", async () => {
    const machine = machineWith("pulumi", "micromamba");
    assert.match(await machine.getPulumi(ONLINE, { EXACT_IAM_PULUMI: "conda-forge" }), /pulumi-conda-forge/);
    assert.match(await machine.getPulumi(ONLINE, { EXACT_IAM_PULUMI: "brew" }), /Use one of: path, official/);
  });

  it("says how to install it when every source fails", async () => {
    assert.match(await machineWith().getPulumi(OFFLINE), /official: offline.*micromamba.*Install it \(https:/s);
  });

  it("leaves one copy when several set-ups race", async () => {
    const machine = machineWith("micromamba");
    const folders = await Promise.all([1, 2, 3, 4].map(() => machine.getPulumi(OFFLINE)));
    assert.deepEqual(new Set(folders), new Set([join(machine.cache, "pulumi-exact-iam/pulumi-conda-forge/env/bin")]));
    assert.equal(readdirSync(join(machine.cache, "pulumi-exact-iam/store")).length, 1);
  });
});
