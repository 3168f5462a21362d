import { join, relative } from "node:path";
import ts from "typescript";

import { read, ROOT } from "./pages";

/** Maps each entry point of the package to its file under a folder, without the extension. */
export function entryPoints(folder: string): Record<string, string[]> {
  const { name, exports } = JSON.parse(read("package.json"));
  return Object.fromEntries(
    Object.entries<{ types?: string }>(exports).flatMap(([entry, { types }]) =>
      types ? [[name + entry.slice(1), [join(ROOT, folder, types.replace(/^\.\/dist\/|\.d\.ts$/g, ""))]]] : [],
    ),
  );
}

interface Sources {
  /** Files that are not on disk, by their absolute path. */
  virtual?: Map<string, string>;
  /** Paths to treat as missing. */
  hidden?: RegExp;
}

export function compile(roots: string[], more: ts.CompilerOptions, { virtual = new Map(), hidden }: Sources = {}) {
  const options: ts.CompilerOptions = {
    strict: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.Preserve,
    moduleDetection: ts.ModuleDetectionKind.Force,
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
    ...more,
  };
  const host = ts.createCompilerHost(options);
  host.fileExists = (path) => virtual.has(path) || (!hidden?.test(path) && ts.sys.fileExists(path));
  host.readFile = (path) => virtual.get(path) ?? ts.sys.readFile(path);
  host.directoryExists = undefined;
  return ts.createProgram(roots, options, host);
}

/** The errors in one file, each as `path:line: message`. */
export function errorsIn(program: ts.Program, path: string) {
  const file = program.getSourceFile(path)!;
  return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
    ({ start = 0, messageText }) => {
      const { line } = file.getLineAndCharacterOfPosition(start);
      return `${relative(ROOT, path)}:${line + 1}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
    },
  );
}
