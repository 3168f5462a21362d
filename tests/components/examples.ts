import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

/** A file of `examples/`, with TypeScript turned into JavaScript. The docs test checks the types. */
export function exampleFile(path: string) {
  const text = readFileSync(join(__dirname, "../../examples", path), "utf8");
  return path.endsWith(".ts")
    ? ts.transpile(text, { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 })
    : text;
}
