import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(__dirname, "../..");
const SKIPPED = /^(node_modules|dist|\..*)$/;

/** The files under a folder of the checkout, by their path from its root. */
export function filesIn(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { withFileTypes: true })
    .filter(({ name }) => !SKIPPED.test(name))
    .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name)));
}

export const PAGES = filesIn(".").filter((path) => path.endsWith(".md"));

/** A byte order mark and Windows line ends, as a checkout may have them, make no difference. */
export function read(path: string) {
  return new TextDecoder().decode(readFileSync(join(ROOT, path))).replaceAll("\r\n", "\n");
}

export const CODE_BLOCK = /^ *(`{3,})(\w*).*\n([^]*?)^ *\1$/gm;
