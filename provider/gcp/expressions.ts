// As much of the condition language (CEL) as it takes to see an expression's outline. Google does the evaluating.

const MAX_LOGICAL_OPERATORS = 12;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

const RAW_STRING = String.raw`(?:[bB]?[rR]|[rR][bB])(?:"""[^]*?"""|'''[^]*?'''|"[^"\n\r]*"|'[^'\n\r]*')`;
const LONG_STRING = String.raw`"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''`;
const SHORT_STRING = String.raw`"(?:\\.|[^"\\\n\r])*"|'(?:\\.|[^'\\\n\r])*'`;
const TOKEN = new RegExp(String.raw`//[^\n]*|${RAW_STRING}|${LONG_STRING}|${SHORT_STRING}|\w+|&&|\|\||[<>=!]=|\S`, "g");

/** A token, or the terms between a pair of brackets. */
type Term = string | { readonly opener: string; readonly terms: Term[] };

/** What is plainly wrong with an expression, if anything is. */
export function faultIn(expression: string): string | undefined {
  const tokens = tokensOf(expression);
  const operators = tokens.filter(isLogicalOperator).length;
  const stray = tokens.find((token) => ["=", "&", "|"].includes(token));
  if (!tokens.length) return "is empty";
  if (!outline(tokens)) return "has a quote or a bracket that is not closed";
  if (stray) return `has a single ${stray}. Write ${stray}${stray}`;
  if (isLogicalOperator(tokens[0]) || /^(&&|\|\||[<>=!]=?|\.)$/.test(tokens.at(-1) ?? ""))
    return "has an operator with nothing on one side";
  if (operators > MAX_LOGICAL_OPERATORS)
    return `has ${operators} logical operators, and Google allows ${MAX_LOGICAL_OPERATORS}`;
  return undefined;
}

/** The time (epoch milliseconds) after which the expression cannot be true, or `Infinity` if none is certain. */
export function forcedExpiry(expression: string): number {
  return expiryOf(outline(tokensOf(expression)) ?? []);
}

function expiryOf(terms: readonly Term[]): number {
  // Both bind less tightly than `&&`, so either could make the whole true after the deadline.
  if (terms.includes("||") || terms.includes("?")) return Infinity;
  const conjuncts: Term[][] = [[]];
  for (const term of terms) {
    if (term === "&&") conjuncts.push([]);
    else conjuncts.at(-1)?.push(term);
  }
  return Math.min(...conjuncts.map(deadlineOf));
}

const DEADLINE =
  /^request \. time <=? timestamp \((["'])(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))\1\)$/;

function deadlineOf(terms: readonly Term[]): number {
  const [first] = terms;
  if (terms.length === 1 && typeof first === "object" && first.opener === "(") return expiryOf(first.terms);
  const time = Date.parse(DEADLINE.exec(textOf(terms))?.[2] ?? "");
  return Number.isNaN(time) ? Infinity : time;
}

function textOf(terms: readonly Term[]): string {
  return terms
    .map((term) => (typeof term === "string" ? term : term.opener + textOf(term.terms) + CLOSERS[term.opener]))
    .join(" ");
}

const MAX_DEPTH = 100;

/** Undefined unless every quote and bracket is closed. */
function outline(tokens: readonly string[]): Term[] | undefined {
  const open = [{ opener: "", terms: [] as Term[] }];
  for (const token of tokens) {
    const inner = open.at(-1);
    if (!inner || token === '"' || token === "'" || open.length > MAX_DEPTH) return undefined;
    if ("([{".includes(token)) {
      const group = { opener: token, terms: [] };
      inner.terms.push(group);
      open.push(group);
    } else if (!")]}".includes(token)) inner.terms.push(token);
    else if (CLOSERS[inner.opener] === token) open.pop();
    else return undefined;
  }
  return open.length === 1 ? open[0]?.terms : undefined;
}

function tokensOf(expression: string): string[] {
  return (expression.match(TOKEN) ?? []).filter((token) => !token.startsWith("//"));
}

function isLogicalOperator(token: string | undefined): boolean {
  return token === "&&" || token === "||";
}
