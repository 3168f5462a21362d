// Usage: node sdk-command.cjs NAME [ARGS]. Runs a command of the Pulumi SDK that is installed for the current folder.
const [name] = process.argv.splice(2, 1);
process.argv[1] = require.resolve(`@pulumi/pulumi/cmd/${name}`, { paths: [process.cwd()] });
// Some of the commands start only as the main module.
require("node:module").runMain();
