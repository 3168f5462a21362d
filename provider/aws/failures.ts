// What a failed call means, and how to tell the user without quoting a credential or a secret document.
import { Refusal } from "../errors";

/** What the SDK and Node put on their errors. */
interface SdkError extends Error {
  readonly Code?: string;
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean };
}

export class CallFailure extends Refusal {
  constructor(
    problem: string,
    readonly code: string,
    /** Some attempt got no clear answer. */
    readonly mayHaveLanded: boolean,
  ) {
    super(problem);
  }
}

const THROTTLING = ["Throttling", "ThrottlingException", "RequestLimitExceeded", "TooManyRequestsException"];
const INTERRUPTED = ["AbortError", "TimeoutError", "ECONNRESET", "EPIPE", "ETIMEDOUT", "EAI_AGAIN"];
const UNREACHABLE = ["ECONNREFUSED", "ENOTFOUND", "EHOSTUNREACH", "ENETUNREACH"];
// The messages that come with these can quote the signed request, and so the session token.
const BAD_CREDENTIALS = /^(ExpiredToken|InvalidClientTokenId|SignatureDoesNotMatch|IncompleteSignature|RequestExpired)/;
const AGAIN = "Run again later, or raise stack config exact-iam:retrySeconds.";

const waysOut: Readonly<Record<string, string>> = {
  NoSuchEntity: "Check the name, and for a policy the whole ARN with its path.",
  LimitExceeded: "Declare less, or ask AWS for a higher quota.",
  UnmodifiableEntity: "Only AWS can change this role, so remove the resource from the program.",
  PolicyNotAttachable: "That policy is reserved for a service-linked role, so declare another.",
  MalformedPolicyDocument: "Correct the document.",
  InvalidInput: "Correct the declared value.",
  ValidationError: "Correct the declared value.",
  ConcurrentModification: `Something else keeps changing it. ${AGAIN}`,
};

export function codeOf(error: unknown): string {
  const { Code, code, name } = error as SdkError;
  return Code ?? code ?? name;
}

export function failedWith(code: string): (error: unknown) => boolean {
  return (error) => error instanceof CallFailure && error.code === code;
}

function statusOf(error: unknown): number {
  return (error as SdkError).$metadata?.httpStatusCode ?? 0;
}

export function isThrottling(error: unknown): boolean {
  return THROTTLING.includes(codeOf(error)) || statusOf(error) === 429;
}

export function isUnreachable(error: unknown): boolean {
  return UNREACHABLE.includes(codeOf(error));
}

/** The request may have been carried out although it failed. A failure with status 200 is an unreadable answer. */
export function isInconclusive(error: unknown): boolean {
  return statusOf(error) >= 500 || statusOf(error) === 200 || INTERRUPTED.includes(codeOf(error));
}

export function shouldPass(error: unknown): boolean {
  const skewed = (error as SdkError).$metadata?.clockSkewCorrected ?? false;
  return isInconclusive(error) || skewed || codeOf(error) === "ConcurrentModification";
}

/** The cause of a failure and the way out, for a caller that has said what it was doing. */
export function explain(error: unknown, permission: string, redact: (text: string) => string): string {
  const code = codeOf(error);
  if (BAD_CREDENTIALS.test(code))
    return `${code}. AWS does not accept the credentials. Renew them, and check the region's partition and the clock.`;
  if (code === "AbortError") return `a timeout. Check the endpoint, the proxy and the network. ${AGAIN}`;
  const cause = `${code}: ${redact(firstLine(error))}`.replace(/[.:\s]*$/, ".");
  if (code.startsWith("AccessDenied")) return `${cause} Allow ${permission} for the identity that runs Pulumi.`;
  if (/CERT|^UNABLE_TO_VERIFY/.test(code)) return `${cause} To trust a private authority, set aws:customCaBundle.`;
  if (isThrottling(error) || isInconclusive(error)) return `${cause} ${AGAIN}`;
  return `${cause} ${waysOut[code] ?? "Check the credentials, the endpoint, the proxy and the network."}`;
}

export function firstLine(error: unknown): string {
  const [line = ""] = (error as SdkError).message.split("\n");
  // A credential process's command line may hold a secret.
  return line.startsWith("Command failed") ? "the credential_process failed" : line.slice(0, 1_000);
}

/** Drops from IAM's message every word that comes from the document's values. */
export function withoutValuesOf(document: string, message: string): string {
  const values = (document.match(/"(?:[^"\\]|\\.)*":?|[\d.]+/g) ?? [])
    .filter((token) => !token.endsWith(":"))
    .map((token) => token.replace(/^"|"$/g, "").toLowerCase());
  return message.replace(/[^\s"',;()[\]]*[^\s"',;()[\].]/g, (word) => {
    const folded = word.toLowerCase();
    const quoted = values.some((value) =>
      folded.length > 3 ? value.includes(folded) || (value.length > 3 && folded.includes(value)) : value === folded,
    );
    return quoted ? "[value]" : word;
  });
}
