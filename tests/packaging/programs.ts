// One program, as the files of each kind of project.
export const PROJECT = "projects/example-prod";
export const READ_ONLY = "arn:aws:iam::aws:policy/ReadOnlyAccess";
export const OPS = "group:ops@example.com";

const body = (role: string) => `
new iam.aws.RoleAccess("app", { role: "${role}", managedPolicyArns: ["${READ_ONLY}"], inlinePolicies: {} });
new iam.gcp.Binding("viewers", { resource: "${PROJECT}", role: "roles/viewer", members: ["${OPS}"] });
`;
const IMPORT = `import * as iam from "pulumi-exact-iam";`;

/** As `pulumi new typescript` writes them. This module resolution does not read a package's `exports`. */
export const TEMPLATE_OPTIONS = { strict: true, target: "es2020", module: "commonjs", moduleResolution: "node" };

export const programs = {
  CommonJS: (role: string) => ({ "index.js": `const iam = require("pulumi-exact-iam");${body(role)}` }),
  "ES module": (role: string) => ({
    "package.json": { private: true, type: "module", main: "index.js" },
    "index.js": IMPORT + body(role),
  }),
  TypeScript: (role: string) => ({
    "tsconfig.json": { compilerOptions: TEMPLATE_OPTIONS, files: ["index.ts"] },
    "index.ts": IMPORT + body(role),
  }),
};

/** Compiles only if each entry point has real types. */
export const USES_EVERY_ENTRY_POINT = `${IMPORT}
import { previewAccess } from "pulumi-exact-iam/automation";
import { AwsRole } from "pulumi-exact-iam/components";
import { startEmulator } from "pulumi-exact-iam/emulator";
import { accessPolicies } from "pulumi-exact-iam/policy";

export const used = [previewAccess, AwsRole, startEmulator, accessPolicies];
// @ts-expect-error
new iam.aws.RoleAccess("app", { role: "app", managedPolicyArn: [] });
`;
