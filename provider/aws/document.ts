// Turns a declared inline policy into the text that IAM is sent.
import { getNodePath, printParseErrorCode, visit, type Node } from "jsonc-parser";
import { z } from "zod";
import { compactJson, parseJson } from "../plan/statements";
import { holdsUnknown, UNKNOWN } from "../unknown";
import { policyGrammar } from "./grammar";

const MAX_LENGTH = 131_072;
const MAX_DEPTH = 16;
const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep, which no policy needs`;
const BEYOND_LATIN_1 = /[\u0100-\uffff]/g;

interface Problem {
  readonly message: string;
  readonly path?: PropertyKey[];
}

/** Gives compact JSON with `Version` first, which IAM's legacy parser needs, or `UNKNOWN`. */
export const inlineDocument = z.unknown().transform((given, context): string => {
  const result = compile(isLookupResult(given) ? given.json : given);
  if (typeof result === "string") return result;
  for (const { message, path = [] } of result) context.issues.push({ code: "custom", input: given, message, path });
  return z.NEVER;
});

export function hasVersion(compiled: string): boolean {
  return compiled.startsWith('{"Version"');
}

/** The whole result of `aws.iam.getPolicyDocument`. */
function isLookupResult(value: unknown): value is { json: unknown } {
  return typeof value === "object" && value !== null && "json" in value && !("Statement" in value);
}

function compile(given: unknown): string | Problem[] {
  if (given === undefined || given === null) return [{ message: "is required" }];
  if (typeof given !== "string" && typeof given !== "object")
    return [{ message: "must be a policy document, as an object or as JSON text" }];
  if (deeperThan(MAX_DEPTH, given)) return [{ message: TOO_DEEP }];
  if (holdsUnknown(given)) return UNKNOWN;

  const isText = typeof given === "string";
  const source = isText ? given.replace(/^\uFEFF/, "") : JSON.stringify(given);
  if (source.length > MAX_LENGTH) return [{ message: `is longer than IAM's limit of ${MAX_LENGTH} characters` }];
  const fault = syntaxFault(source);
  if (fault) return [{ message: fault }];
  const { root } = parseJson(source);
  if (root?.type !== "object") return [{ message: "must be one JSON object, with Version and Statement" }];

  const problems = [
    ...spellingProblems(root, source, isText),
    ...(policyGrammar.safeParse(JSON.parse(source)).error?.issues ?? []),
  ];
  if (problems.length) return problems;
  const fields = (root.children ?? []).map((field) => compactJson(field, source));
  const versionFirst = fields[0]?.startsWith('"Version"') ? fields : fields.toReversed();
  // Such characters got this far only as escapes, and IAM takes them only as escapes.
  return `{${versionFirst.join(",")}}`.replace(
    BEYOND_LATIN_1,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function deeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => deeperThan(levels - 1, child));
}

/** The first reason why the text cannot be parsed. */
function syntaxFault(source: string): string | undefined {
  let depth = 0;
  const enter = (): void => {
    if (++depth > MAX_DEPTH) throw new SyntaxError(TOO_DEEP);
  };
  const leave = (): void => void depth--;
  try {
    visit(
      source,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectEnd: leave,
        onArrayEnd: leave,
        onError(code, offset, _length, line, column) {
          const trailingComma = /[}\]]/.test(source.charAt(offset)) && source.slice(0, offset).trimEnd().endsWith(",");
          const reason = trailingComma
            ? "a trailing comma comes before the closing bracket"
            : printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
          throw new SyntaxError(`is not valid JSON at line ${line + 1}, column ${column + 1}: ${reason.toLowerCase()}`);
        },
      },
      { disallowComments: true },
    );
    return undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return error.message;
    throw error;
  }
}

/** What parsing would hide: repeated keys, characters that IAM refuses, and numbers that have lost digits. */
function* spellingProblems(node: Node, source: string, isText: boolean): Generator<Problem> {
  if (node.type === "string" && source.slice(node.offset, node.offset + node.length).search(BEYOND_LATIN_1) >= 0) {
    const message = "holds a character above U+00FF, such as a curly quote or a long dash, which IAM refuses";
    yield { message, path: getNodePath(node) };
  }
  if (node.type === "number" && !isText && Math.abs(Number(node.value)) > Number.MAX_SAFE_INTEGER)
    yield { message: "is too large for a JavaScript number to hold exactly; quote it", path: getNodePath(node) };
  const keys = new Set<unknown>();
  for (const child of node.children ?? []) {
    const key = child.type === "property" ? child.children?.[0] : undefined;
    if (key && keys.has(key.value)) yield { message: "is given twice; merge the two", path: getNodePath(key) };
    keys.add(key?.value);
    yield* spellingProblems(child, source, isText);
  }
}
