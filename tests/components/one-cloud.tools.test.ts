import assert from "node:assert/strict";
import { join } from "node:path";

import { compile, entryPoints, errorsIn } from "../docs/compiler";
import { ROOT } from "../docs/pages";

const OUT = ".cache/declarations";
const PROGRAMS = {
  aws: `new components.AwsRole("app", { assumeRolePolicy: "{}" }).nodes.role.noSuchOutput;`,
  gcp: `new components.GcpServiceAccount("app").nodes.account.noSuchOutput;`,
};

describe("the components' declarations", () => {
  const declarations = new Map<string, string>();
  before(() => {
    const options = {
      declaration: true,
      emitDeclarationOnly: true,
      noCheck: true,
      rootDir: ROOT,
      outDir: join(ROOT, OUT),
    };
    compile([join(ROOT, "components/index.ts")], options).emit(undefined, (path, text) => declarations.set(path, text));
  });

  for (const [cloud, other] of [
    ["aws", "gcp"],
    ["gcp", "aws"],
  ])
    it(`check a program for ${cloud} without @pulumi/${other}, and without skipLibCheck`, () => {
      const main = join(ROOT, OUT, "main.ts");
      const code = `import * as components from "pulumi-exact-iam/components"; ${PROGRAMS[cloud]}`;
      const virtual = new Map([...declarations, [main, code]]);
      const program = compile(
        [main],
        { paths: entryPoints(OUT) },
        { virtual, hidden: new RegExp(`@pulumi/${other}/`) },
      );

      const errors = [...virtual.keys()]
        .filter((path) => program.getSourceFile(path))
        .flatMap((path) => errorsIn(program, path));
      assert.equal(errors.length, 1, errors.join("\n"));
      assert.match(errors[0], /'noSuchOutput' does not exist on type '(Role|Account)'/);
    });
});
