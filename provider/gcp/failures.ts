// What Google's errors mean, and the way out of each.
import { MissingTarget, Refusal } from "../errors";
import { permissionTo } from "./kinds";
import { labelOf, type Resource } from "./names";

interface Detail {
  readonly reason?: string;
  readonly type?: string;
  readonly member?: string;
  readonly description?: string;
  readonly violations?: readonly Detail[];
}

interface ErrorBody {
  readonly error?: { message?: string; errors?: readonly Detail[]; details?: readonly Detail[] };
}

const MAX_MESSAGE = 1000;
const UNANSWERED = 0;
const DISABLED_API = /SERVICE_DISABLED|accessNotConfigured|has not been used in project/;
/** Failures that come before anything is sent, and that waiting does not mend. */
const NEVER_SENT = /^(ENOTFOUND|ECONNREFUSED|ERR_INVALID_\w+|\w*(CERT|SSL|TLS|VERIFY)\w*)$/;

/** A failed call. It holds only text, with no credential, and is explained before a user sees it. */
export class ApiError extends Error {
  private constructor(
    message: string,
    readonly status: number,
    /** Google's reason codes, or a network error's. */
    readonly reasons: string,
    /** Whether Google's API answered, and not something in front of it. */
    readonly isFromApi = false,
  ) {
    super(
      message
        .replace(/\s+/g, " ")
        .slice(0, MAX_MESSAGE)
        .replace(/[. ]+$/, ""),
    );
  }

  static answered(status: number, body: ErrorBody | undefined): ApiError {
    const { message, errors = [], details = [] } = body?.error ?? {};
    const all = [errors, details].flat().flatMap((detail) => [detail, ...(detail.violations ?? [])]);
    const specifics = all.flatMap(({ member, description }) => member ?? description ?? []);
    const text = (message ?? `HTTP ${status}`) + (specifics.length ? ` (${specifics.join("; ")})` : "");
    return new ApiError(text, status, all.map(({ reason, type }) => reason ?? type).join(" "), message !== undefined);
  }

  static unanswered(host: string, error: unknown): ApiError {
    const { code = "a network error" } = error as { code?: string };
    return new ApiError(`no answer from ${host} (${code === "ABORT_ERR" ? "timed out" : code})`, UNANSWERED, code);
  }

  static unreadable(host: string): ApiError {
    return new ApiError(`the answer from ${host} is not what a Google API sends`, UNANSWERED, "");
  }

  /** Compute says so with a 403. */
  get isThrottled(): boolean {
    return this.status === 429 || (this.status === 403 && /rate_?limit_?exceeded/i.test(this.reasons));
  }

  /** Should pass. A write that failed this way may have landed. */
  get isTransient(): boolean {
    if (this.status === UNANSWERED) return !NEVER_SENT.test(this.reasons);
    return (this.status >= 500 && this.status !== 501 && !this.isConflict) || this.status === 408;
  }

  /** Storage also answers 412 to what it will never accept, and only the message tells the two apart. */
  get isConflict(): boolean {
    if (this.status === 409 || /concurrent policy changes/i.test(this.message)) return true;
    return this.status === 412 && !this.advice && /pre-?condition|etag|fingerprint/i.test(this.message);
  }

  get isDisabledApi(): boolean {
    return DISABLED_API.test(`${this.reasons} ${this.message}`);
  }

  /** Google will not take what the policy holds. */
  get isAboutContent(): boolean {
    return this.isFromApi && (this.status === 400 || this.status === 412) && !this.isConflict;
  }

  /** A service account or custom role that Google may not see yet. */
  get isNotVisibleYet(): boolean {
    const unseen =
      /service ?account \S+ (does not exist|not found)|role \(?(projects|organizations)\/\S+ does not exist/i;
    return this.status === 400 && unseen.test(this.message);
  }

  /** The way out of a refusal that we recognise. */
  get advice(): string | undefined {
    return ADVICE.find(([sign]) => sign.test(`${this.reasons} ${this.message}`))?.[1];
  }
}

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    DISABLED_API,
    "Enable that API with `gcloud services enable`, or use a project that has it, with gcp:billingProject and gcp:userProjectOverride",
  ],
  [
    /USER_PROJECT_DENIED|serviceusage\.services\.use/,
    "Grant the caller serviceusage.services.use on the quota project, or change gcp:billingProject",
  ],
  [/SCOPE_INSUFFICIENT|insufficient authentication scopes/, "Use a token with the cloud-platform scope"],
  [/SECURITY_POLICY_VIOLATED|vpcServiceControls/, "Run from inside the VPC Service Controls perimeter"],
  [/BILLING_DISABLED/, "Link a billing account to the project"],
  [
    /allowedPolicyMember|permitted customer/,
    "Drop that member, or allow its organization in the organization policy constraints/iam.allowedPolicyMemberDomains",
  ],
  [
    /MUST_INVITE/,
    "Google makes this user an owner only by invitation: invite them in the console and let them accept, or grant another role",
  ],
  [/public access prevention/i, "Drop the public member, or set the bucket's publicAccessPrevention to inherited"],
  [/uniform bucket-level access/i, "Change the bucket's uniformBucketLevelAccess, or drop what needs it"],
  [/deleted member/i, "Remove the deleted: member from the policy first, for example with a Binding of its role"],
  [/\b(user|group|account|domain) \S+ does not exist/i, "Check the member's spelling, and that it exists"],
  [/role \S+ (does not exist|is not supported)/i, "Check the role's name, and that it can be granted on this resource"],
];

/** Turns a failure to read or write a policy into a `Refusal`. Other errors pass through. */
export function explained(error: unknown, verb: "get" | "set", resource: Resource, attempted = ""): unknown {
  if (!(error instanceof ApiError)) return error;
  const label = labelOf(resource);
  const problem = `cannot ${verb === "get" ? "read" : "set"} the policy of ${label}: ${error.message}`;
  const general = generalAdvice(error);
  // The run that creates a resource often enables its API too. These services' resources exist without theirs.
  const needsOwnApi = !["cloudresourcemanager", "cloudbilling", "iam", "storage"].includes(resource.kind.service);
  if (verb === "get" && error.isDisabledApi && needsOwnApi)
    return new MissingTarget(`${problem}. ${error.advice}`, false);
  if (error.advice && !error.isThrottled) return new Refusal(`${problem}. ${error.advice}${attempted}`);
  if (general) return new Refusal(`${problem}. ${general}`);
  if (error.status === 404)
    return new MissingTarget(`${label} does not exist. Check its name, or create it first`, true);
  if (error.status !== 403) return new Refusal(`${problem}. Correct the declaration${attempted}`);

  const permission = permissionTo(verb, resource.kind);
  // Storage tells a missing bucket from a forbidden one, and a write follows a read that found the resource.
  if (verb === "set" || resource.kind.service === "storage")
    return new Refusal(`${problem}. Grant the caller ${permission}`);
  return new MissingTarget(`${problem}. Either it does not exist, or the caller lacks ${permission}`, false);
}

/** The way out of a failure that says nothing about the resource. */
export function generalAdvice(error: ApiError): string | undefined {
  if (error.status === 401) return "The credentials are expired or not valid: renew them";
  if (error.isThrottled) return "Google kept limiting the rate of requests: run again, or raise the quota";
  if (error.isConflict) return "Something else kept changing the policy: run again";
  if (!error.isFromApi) return "Check the network, the proxy and any custom endpoint, and run again";
  return error.isTransient
    ? "Google kept failing: run again, and check that each member's identity pool exists"
    : undefined;
}
