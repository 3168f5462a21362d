// What an AWS policy document means. Live documents may hold anything, so nothing here throws.
import { parseTree, type Node, type ParseError } from "jsonc-parser";

export interface Statement {
  /** Equal for two statements that mean the same. */
  readonly key: string;
  /** Also true for an unreadable statement that mentions denying. */
  readonly deny: boolean;
  /** A complete reading, on one line. */
  readonly text: string;
  /** The effect and the actions alone, since the rest may be secret. */
  readonly summary: string;
}

/** What a statement reaches. A list that is undefined stands for `NotAction` or `NotResource`, which are then in `terms`. */
export interface Reach {
  readonly actions: readonly string[] | undefined;
  readonly resources: readonly string[] | undefined;
  /** The language version, the effect and any exceptions. */
  readonly terms: string;
  readonly conditions: readonly string[];
}

/** A statement, and its canonical parts if it follows the grammar. */
export interface Reading extends Statement {
  readonly reach?: Reach;
}

interface Clause {
  readonly negated: boolean;
  readonly values: string[];
}

interface Test {
  readonly operator: string;
  readonly key: string;
  readonly values: string[];
}

const CURRENT_VERSION = "2012-10-17";
const DEFAULT_VERSION = "2008-10-17";
const ELEMENTS = ["Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Condition"];

/** Equal for documents that differ only in layout, order, repetition, one-item lists, or case that IAM ignores. */
export function canonicalDocument(text: string): string {
  return JSON.stringify(sortedSet(read(text).map(({ key }) => key)));
}

/** A document's statements in their order, each once. */
export function statementsOf(text: string): Reading[] {
  return [...new Map(read(text).map((statement) => [statement.key, statement])).values()];
}

/** Parses strict JSON. Unlike `JSON.parse`, it keeps repeated keys and the position of every value. */
export function parseJson(text: string): { root: Node | undefined; errors: ParseError[] } {
  const errors: ParseError[] = [];
  return { root: parseTree(text, errors, { disallowComments: true }), errors };
}

/** JSON without spaces, with every key in its place and every digit of every number. */
export function compactJson(node: Node, source: string): string {
  const parts = (node.children ?? []).map((child) => compactJson(child, source));
  if (node.type === "object") return `{${parts.join(",")}}`;
  if (node.type === "array") return `[${parts.join(",")}]`;
  if (node.type === "property") return parts.join(":");
  return node.type === "string" ? JSON.stringify(node.value) : source.slice(node.offset, node.offset + node.length);
}

function read(text: string): Reading[] {
  try {
    const { root, errors } = parseJson(text);
    if (!root || errors.length) return [unreadable(text)];
    return readDocument(root, text) ?? [unreadable(compactJson(root, text))];
  } catch {
    // Nested deeper than the stack allows.
    return [unreadable(text)];
  }
}

function readDocument(root: Node, source: string): Reading[] | undefined {
  const fields = fieldsOf(root);
  const statements = itemsOf(fields?.get("Statement"));
  const version: unknown = fields?.has("Version") ? fields.get("Version")?.value : DEFAULT_VERSION;
  if (!fields || !statements.length || typeof version !== "string") return undefined;
  const extras = [...fields].filter(([name]) => name !== "Version" && name !== "Statement");
  return [
    ...statements.map((node) => readStatement(node, source, version) ?? unreadable(compactJson(node, source), version)),
    ...extras.map(([name, node]) => unreadable(`${JSON.stringify(name)}:${compactJson(node, source)}`, version)),
  ];
}

function readStatement(node: Node, source: string, version: string): Reading | undefined {
  const fields = fieldsOf(node);
  if (!fields || [...fields.keys()].some((name) => !ELEMENTS.includes(name))) return undefined;
  const effect: unknown = fields.get("Effect")?.value;
  const sid: unknown = fields.has("Sid") ? fields.get("Sid")?.value : "";
  const action = clauseOf(fields, "Action");
  const resource = clauseOf(fields, "Resource");
  const tests = testsOf(fields.get("Condition"), source);
  if ((effect !== "Allow" && effect !== "Deny") || typeof sid !== "string" || !action || !resource || !tests)
    return undefined;

  const conditions = tests.map((test) => JSON.stringify([test.operator, foldCase(test.key), sortedSet(test.values)]));
  const [actions, resources] = [sortedSet(action.values.map(foldCase)), sortedSet(resource.values)];
  const reach = {
    actions: action.negated ? undefined : actions,
    resources: resource.negated ? undefined : resources,
    terms: JSON.stringify([version, effect, action.negated && actions, resource.negated && resources]),
    conditions: conditions.sort(),
  };
  const summary = `${effect} ${action.negated ? "every action except " : ""}${listed(action.values)}`;
  const provisos = tests.map((test) => `${shown(test.operator)} ${shown(test.key)} = ${listed(test.values)}`);
  const text = [
    `${summary} on ${resource.negated ? "every resource except " : ""}${listed(resource.values)}`,
    provisos.length ? ` if ${provisos.join(" and ")}` : "",
    sid ? ` (Sid ${shown(sid)})` : "",
    versionNote(version),
  ].join("");
  const key = JSON.stringify([reach, sid]);
  return { key, deny: effect === "Deny", text, summary, reach };
}

function clauseOf(fields: Map<string, Node>, name: string): Clause | undefined {
  const negated = fields.has(`Not${name}`);
  const items = itemsOf(fields.get(negated ? `Not${name}` : name));
  if (negated === fields.has(name) || !items.length || items.some(({ type }) => type !== "string")) return undefined;
  return { negated, values: items.map(({ value }) => String(value)) };
}

function testsOf(condition: Node | undefined, source: string): Test[] | undefined {
  if (!condition) return [];
  const operators = fieldsOf(condition);
  if (!operators) return undefined;
  const tests: Test[] = [];
  for (const [operator, block] of operators) {
    const keys = fieldsOf(block);
    if (!keys?.size || new Set([...keys.keys()].map(foldCase)).size < keys.size) return undefined;
    for (const [key, node] of keys) {
      const items = itemsOf(node);
      if (items.some(({ type }) => !["string", "number", "boolean"].includes(type))) return undefined;
      const values = items.map((item) => (item.type === "string" ? String(item.value) : compactJson(item, source)));
      tests.push({ operator, key, values });
    }
  }
  return tests;
}

function unreadable(text: string, version = CURRENT_VERSION): Reading {
  return {
    key: JSON.stringify({ version, text }),
    deny: /deny/i.test(text),
    text: text + versionNote(version),
    summary: "text outside the policy grammar",
  };
}

function versionNote(version: string): string {
  return version === CURRENT_VERSION ? "" : ` (Version ${shown(version)})`;
}

/** Undefined for anything but an object whose keys all differ. */
function fieldsOf(node: Node): Map<string, Node> | undefined {
  if (node.type !== "object") return undefined;
  const fields = new Map<string, Node>();
  for (const { children: [key, value] = [] } of node.children ?? []) {
    if (!key || !value || fields.has(String(key.value))) return undefined;
    fields.set(String(key.value), value);
  }
  return fields;
}

function itemsOf(node: Node | undefined): Node[] {
  if (!node) return [];
  return node.type === "array" ? (node.children ?? []) : [node];
}

function listed(values: readonly string[]): string {
  return values.length ? values.map(shown).join(", ") : "[]";
}

/** Quotes a value that could pass for several, for none, or for part of the sentence. */
function shown(value: string): string {
  return /^[^\s,"[]+$/.test(value) ? value : JSON.stringify(value);
}

function foldCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function sortedSet(values: readonly string[]): string[] {
  return [...new Set(values)].sort();
}
