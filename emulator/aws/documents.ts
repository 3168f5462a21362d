import { isObject, parseJson } from "../call";
import { awsError, invalidParameter } from "./errors";

const SYNTAX = "Syntax errors in policy.";
const LEGACY = "The policy failed legacy parsing";
const STATEMENT_KEYS = new Set(["Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Condition"]);
const OPERATOR = new RegExp(
  "^(ForAllValues:|ForAnyValue:)?(Null|(" +
    "String(Not)?(Equals(IgnoreCase)?|Like)|(Numeric|Date)((Not)?Equals|(Less|Greater)Than(Equals)?)|" +
    "Arn(Not)?(Equals|Like)|Bool|BinaryEquals|(Not)?IpAddress)(IfExists)?)$",
);

function refuse(message: string): never {
  throw awsError("MalformedPolicyDocument", message);
}

/** `JSON.parse` hides repeated keys, so they are looked for in the text. */
function hasDuplicateKey(json: string): boolean {
  const open: Set<string>[] = [];
  for (const [token, key, colon] of json.matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (key && colon) {
      if (open.at(-1)?.has(key)) return true;
      open.at(-1)?.add(key);
    }
  }
  return false;
}

function valuesOf(statement: Record<string, unknown>, key: "Action" | "Resource"): string[] {
  if (key in statement && `Not${key}` in statement) refuse(SYNTAX);
  const values = [statement[key] ?? statement[`Not${key}`] ?? []].flat();
  if (values.length === 0) refuse(`Policy statement must contain ${key.toLowerCase()}s.`);
  return values.every((value) => typeof value === "string") ? values : refuse(SYNTAX);
}

function checkCondition(condition: unknown): void {
  if (!isObject(condition)) refuse(SYNTAX);
  for (const [operator, tests] of Object.entries(condition)) {
    if (!OPERATOR.test(operator) || !isObject(tests)) refuse(SYNTAX);
    if (Object.values(tests).some((values) => [values].flat().some((value) => typeof value === "object")))
      refuse(SYNTAX);
  }
}

function checkStatement(statement: unknown, sids: Set<string>): void {
  if (!isObject(statement)) refuse(SYNTAX);
  if ("Principal" in statement || "NotPrincipal" in statement)
    refuse("Policy document should not specify a principal.");
  if (Object.keys(statement).some((key) => !STATEMENT_KEYS.has(key))) refuse(SYNTAX);
  const { Sid = "", Effect, Condition = {} } = statement;
  if (Effect !== "Allow" && Effect !== "Deny") refuse(/^(allow|deny)$/i.test(String(Effect)) ? LEGACY : SYNTAX);
  if (typeof Sid !== "string" || !/^[A-Za-z0-9]*$/.test(Sid)) {
    refuse(
      "Statement IDs (SID) must be alpha-numeric. Check that your input satisfies the regular expression [0-9A-Za-z]*",
    );
  }
  if (Sid && sids.has(Sid)) refuse("Statement IDs (SID) in a single policy must be unique.");
  sids.add(Sid);
  if (valuesOf(statement, "Action").some((action) => !/^(\*|[\w-]+:[^:]+)$/.test(action))) {
    refuse("Actions/Conditions must be prefaced by a vendor, e.g., iam, sdb, ec2, etc.");
  }
  for (const resource of valuesOf(statement, "Resource")) {
    if (resource !== "*" && !resource.startsWith("arn:")) refuse(`Resource ${resource} must be in ARN format or "*".`);
  }
  checkCondition(Condition);
}

/** Refuses an identity policy where IAM would. */
export function checkDocument(text: string, { managed }: { managed: boolean }): void {
  if (text.length > 131_072) throw invalidParameter("PolicyDocument", "have length less than or equal to 131072");
  if (/[^\t\n\r -\u00ff]/.test(text)) {
    throw awsError(
      "ValidationError",
      "The specified value for policyDocument is invalid. It must contain only printable ASCII characters.",
    );
  }
  const document = parseJson(text);
  if (!isObject(document) || hasDuplicateKey(text)) refuse(SYNTAX);
  const keys = Object.keys(document);
  if (keys.some((key) => key !== "Version" && key !== "Statement")) refuse(SYNTAX);
  const { Version = "2008-10-17", Statement = [] } = document;
  if (Version !== "2012-10-17" && Version !== "2008-10-17") refuse(SYNTAX);
  if (managed && Version !== "2012-10-17") refuse("Policy document must be version 2012-10-17 or greater.");
  if (!text.startsWith("{") || (isObject(Statement) && keys[1] === "Version")) refuse(LEGACY);
  const statements = [Statement].flat();
  if (statements.length === 0) refuse(SYNTAX);
  const sids = new Set<string>();
  for (const statement of statements) checkStatement(statement, sids);
}

/** The size that counts against a quota. */
export function documentSize(text: string): number {
  return text.replace(/\s/g, "").length;
}
