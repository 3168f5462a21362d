/**
 * The `__provider` text that Pulumi keeps in state and runs for `refresh` and `destroy`. It only loads this package by
 * name, so an upgrade is no diff and old state runs new code. Released copies must keep working: never rename the entry.
 */
export const PROVIDER_STUB = `exports.handler = () => {
const load = require("module").createRequire(process.cwd() + "/"), entry = "pulumi-exact-iam/provider";
try { load.resolve(entry); } catch { throw new Error("pulumi-exact-iam does not resolve from " + process.cwd() + ". Install it in the Pulumi project; a library that uses it must list it as a peer dependency."); }
return load(entry).createProvider();
};`;
