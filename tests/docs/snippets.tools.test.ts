// One program for everything, since the stock SDKs' types take seconds to load.
import assert from "node:assert/strict";
import { join } from "node:path";
import type ts from "typescript";

import { compile, entryPoints, errorsIn } from "./compiler";
import { CODE_BLOCK, filesIn, PAGES, read, ROOT } from "./pages";

// The reference's blocks are signatures and fragments. The drift service has its own dependencies and type check.
const pages = PAGES.filter((page) => !page.startsWith("docs/api/"));
const examples = filesIn("examples").filter((path) => /^(?!examples\/drift-service\/).*\.[cm]?ts$/.test(path));

/** Each block as a file beside its page, with the page's line numbers. */
function blocksOf(page: string): [string, string][] {
  const text = read(page);
  return [...text.matchAll(CODE_BLOCK)]
    .filter(([, , language]) => ["ts", "typescript"].includes(language))
    .map(({ 3: code, index }) => {
      const line = text.slice(0, index).split("\n").length;
      return [join(ROOT, `${page}.${line}.ts`), "\n".repeat(line) + code];
    });
}

describe("under strict", () => {
  const virtual = new Map(pages.flatMap(blocksOf));
  const roots = [...virtual.keys(), ...examples.map((path) => join(ROOT, path))];
  let program: ts.Program;

  before(function () {
    this.timeout(900_000);
    const paths = { ...entryPoints("."), "@example/access": [join(ROOT, "examples/company-package/access/index")] };
    program = compile(roots, { paths, allowJs: true }, { virtual });
  });

  it("there are snippets and examples to compile", () => assert.ok(virtual.size > 0 && examples.length > 0));
  for (const path of roots)
    it(`${path.slice(ROOT.length + 1)} compiles`, () => assert.deepEqual(errorsIn(program, path), []));
});
