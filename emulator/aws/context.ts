import type { AwsAccount } from "./account";
import { awsError, invalidParameter, noSuchPrincipal } from "./errors";
import type { ManagedPolicy, Principal } from "./store";
import type { PrincipalKind } from "./types";
import type { Xml, XmlFields } from "./xml";

export type Operation = (context: Context) => XmlFields | void;

/** Each kind of principal as the API spells it. */
export const LABELS = { role: "Role", user: "User", group: "Group" } as const;

/** The parameters of one IAM request, checked and looked up in the caller's account. */
export class Context {
  constructor(
    readonly account: AwsAccount,
    readonly params: Record<string, string>,
    private readonly stale: boolean,
  ) {}

  required(parameter: string): string {
    const value = this.params[parameter];
    if (!value) throw invalidParameter(parameter, "not be null");
    return value;
  }

  name(parameter: string, maxLength = 128): string {
    const name = this.required(parameter);
    if (!/^[\w+=,.@-]+$/.test(name))
      throw invalidParameter(parameter, "satisfy regular expression pattern: [\\w+=,.@-]+");
    if (name.length > maxLength) throw invalidParameter(parameter, `have length less than or equal to ${maxLength}`);
    return name;
  }

  path(): string {
    const path = this.params.Path ?? "/";
    if (!/^\/([!-~]{1,510}\/)?$/.test(path)) throw invalidParameter("Path", "begin and end with /");
    return path;
  }

  principal(kind: PrincipalKind): Principal {
    const name = this.name(`${LABELS[kind]}Name`, kind === "role" ? 64 : 128);
    const principal = this.account.store.find(kind, name);
    if (!principal) throw noSuchPrincipal(kind, name);
    return this.stale ? this.account.store.previous(principal) : principal;
  }

  /** A principal that is about to be changed. */
  modifiable(kind: PrincipalKind): Principal {
    const principal = this.principal(kind);
    if (kind === "role" && /^\/aws-(service-role|reserved)\//.test(principal.path)) {
      throw awsError(
        "UnmodifiableEntity",
        `Cannot perform the operation on the protected role '${principal.name}' - this role is only modifiable by AWS`,
      );
    }
    return principal;
  }

  policy(parameter = "PolicyArn", whenMissing = "does not exist or is not attachable"): ManagedPolicy {
    const arn = this.required(parameter);
    if (arn.length < 20) throw invalidParameter(parameter, "have length greater than or equal to 20");
    if (!/^arn:[\w-]+:iam::\w+:policy\/\S+$/i.test(arn)) throw awsError("InvalidInput", `ARN ${arn} is not valid.`);
    const policy = this.account.store.findPolicy(arn);
    if (!policy) throw awsError("NoSuchEntity", `Policy ${arn} ${whenMissing}.`);
    return policy;
  }

  withPathPrefix<T extends { path: string }>(items: Iterable<T>): T[] {
    return [...items].filter((item) => item.path.startsWith(this.params.PathPrefix ?? "/"));
  }

  /** The requested page of `items`, and the fields that lead to the next. */
  slice<T>(items: T[]): [T[], XmlFields] {
    const { Marker, MaxItems = "100" } = this.params;
    const { pageSize, emptyPages } = this.account.settings;
    if (!(Number(MaxItems) >= 1 && Number(MaxItems) <= 1000))
      throw invalidParameter("MaxItems", "be between 1 and 1000");
    const [, previous, offset] = /^(full|empty)\+(\d+)=$/.exec(Marker ?? "full+0=") ?? [];
    if (!offset) throw awsError("ValidationError", "Invalid Marker.");
    if (emptyPages && previous === "full") return [[], { IsTruncated: true, Marker: `empty+${offset}=` }];
    const end = Number(offset) + Math.min(Number(MaxItems), pageSize);
    const more = end < items.length;
    return [items.slice(Number(offset), end), { IsTruncated: more, Marker: more ? `full+${end}=` : undefined }];
  }

  page<T>(element: string, items: T[], describe: (item: T) => Xml): XmlFields {
    const [page, next] = this.slice(items);
    return { [element]: page.map(describe), ...next };
  }
}
