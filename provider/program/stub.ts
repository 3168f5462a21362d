/**
 * The `__provider` text that Pulumi keeps in state and runs for `refresh` and `destroy`. It only loads this package by
 * name, so an upgrade is no diff and old state runs new code. Released copies must keep working: never rename the entry.
 */
export const PROVIDER_STUB =
  "exports.handler=()=>{const r=require('module').createRequire(process.cwd()+'/'),n='pulumi-exact-iam/provider';" +
  "try{r.resolve(n)}catch{throw Error(n+' does not resolve from the Pulumi project. Install it there; a library must list it as a peer')}" +
  "return r(n).createProvider()}";
