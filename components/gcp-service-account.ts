import * as pulumi from "@pulumi/pulumi";
import { Member, Policy } from "../provider/gcp/resources";
import type * as gcp from "../provider/gcp/resources";
import { AccessComponent, pick } from "./component";
import { GCP_OPTIONS, type GcpComponentArgs, type GcpRoleGrant, GRANT_FIELDS } from "./gcp-grants";
import { GcpProjectAccess } from "./gcp-project-access";
import type { List } from "./lists";
import { type Account, type AccountArgs, stockClass } from "./stock";
import type { Transform } from "./transform";

/** A role that a service account holds on something. */
export interface GcpAccountGrant {
  /** What the access is to. Given a `GcpProjectAccess`, the grant joins that component's exact declaration. */
  readonly resource: gcp.ResourceReference | GcpProjectAccess;
  /** @example "roles/storage.objectViewer" */
  readonly role: pulumi.Input<string>;
  /** @default The account holds the role at all times. */
  readonly condition?: pulumi.Input<gcp.Condition>;
}

/** The options, such as `keep`, apply to the account's own policy. */
export interface GcpServiceAccountArgs extends GcpComponentArgs {
  /**
   * The part of the address before the `@`.
   * @default The component's name with a random suffix.
   */
  readonly accountId?: pulumi.Input<string>;
  /** @default The provider's project. */
  readonly project?: pulumi.Input<string>;
  readonly displayName?: pulumi.Input<string>;
  readonly description?: pulumi.Input<string>;
  /** @default false */
  readonly disabled?: pulumi.Input<boolean>;
  /** Who may run things as the account: `roles/iam.serviceAccountUser`. */
  readonly users?: List;
  /** Who may get its tokens and sign as it: `roles/iam.serviceAccountTokenCreator`. */
  readonly tokenCreators?: List;
  /** The Kubernetes and federated identities that may act as it: `roles/iam.workloadIdentityUser`. */
  readonly workloadIdentityUsers?: List;
  /**
   * What the account may do. Each key names a grant in the stack.
   * @example { uploads: { resource: bucket, role: "roles/storage.objectCreator" } }
   */
  readonly grants?: Readonly<Record<string, GcpAccountGrant>>;
  /** Adjusts the children. `grant` is called for each grant that is a child. */
  readonly transform?: {
    readonly account?: Transform<AccountArgs>;
    readonly policy?: Transform<gcp.PolicyArgs>;
    readonly grant?: Transform<gcp.MemberArgs>;
  };
}

const OF_ACCOUNT = ["accountId", "project", "displayName", "description", "disabled"] as const;
const ACTING_ROLES = {
  users: "roles/iam.serviceAccountUser",
  tokenCreators: "roles/iam.serviceAccountTokenCreator",
  workloadIdentityUsers: "roles/iam.workloadIdentityUser",
} as const;
const ACTORS = Object.keys(ACTING_ROLES) as (keyof typeof ACTING_ROLES)[];

/**
 * A service account, exactly who holds a role on it, and its grants. Roles on its project or above still reach it.
 * @example
 * const app = new GcpServiceAccount("app", { accountId: "example-app", users: ["group:dev@example.com"] });
 * app.grant("uploads", { resource: bucket, role: "roles/storage.objectCreator" });
 */
export class GcpServiceAccount extends AccessComponent {
  /** Known as soon as the account exists. To wait for its access too, put the component in `dependsOn`. */
  readonly email: pulumi.Output<string>;
  /** `serviceAccount:EMAIL`. */
  readonly member: pulumi.Output<string>;
  /** `projects/PROJECT/serviceAccounts/EMAIL`. */
  readonly name: pulumi.Output<string>;
  /** The children. `grants` lacks those that joined a `GcpProjectAccess`. */
  readonly nodes: {
    readonly account: Account;
    readonly policy: pulumi.Output<Policy>;
    readonly grants: pulumi.Output<Readonly<Record<string, Member>>>;
  };
  readonly #bindings: GcpRoleGrant[] = [];
  readonly #keys = new Set<string>();
  readonly #members = new Map<string, gcp.MemberArgs>();

  constructor(name: string, args: GcpServiceAccountArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    super("GcpServiceAccount", name, opts);
    const accepted = [...OF_ACCOUNT, ...ACTORS, "grants", ...GCP_OPTIONS, "openUntil", "transform"];
    this.assertOnly("its arguments", args, accepted);
    this.assertOnly("the children in transform", args.transform, ["account", "policy", "grant"]);
    for (const actors of ACTORS)
      if (args[actors] !== undefined) this.allow({ role: ACTING_ROLES[actors], members: args[actors] });

    const { transform } = args;
    const Stock = stockClass<AccountArgs, Account>("gcp", "serviceaccount", "Account");
    const { resource: account, opts: accountOpts } = this.child(
      Stock,
      name,
      pick(args, OF_ACCOUNT),
      transform?.account,
    );
    this.email = account.email;
    this.member = account.member;
    this.name = account.name;
    for (const [key, grant] of this.entriesOf("grants", args.grants)) this.grant(key, grant);

    const children = this.onClosing(args.openUntil, () => {
      const declared = { resource: account, bindings: this.#bindings, ...pick(args, GCP_OPTIONS) };
      // An account that outlives the stack is still in use.
      const tenure = accountOpts.retainOnDelete ? { onDelete: "retain" as const } : {};
      const grants = [...this.#members].map(
        ([key, grant]) =>
          [key, this.child(Member, `${name}-${key}`, { ...grant, ...tenure }, transform?.grant).resource] as const,
      );
      return {
        policy: this.child(Policy, name, declared, transform?.policy).resource,
        grants: Object.fromEntries(grants),
      };
    });
    const { policy, grants } = pulumi.output(children);
    this.nodes = { account, policy, grants };
    this.registerOutputs({ email: children.then(() => this.email), member: this.member, name: this.name });
  }

  /**
   * Adds to the account's own exact policy. Throws once the component has closed.
   * @example app.allow({ role: "roles/iam.serviceAccountTokenCreator", members: [app.member] });
   */
  allow(grant: GcpRoleGrant): this {
    this.assertOpen("allow");
    this.assertOnly("the arguments of allow()", grant, GRANT_FIELDS);
    this.#bindings.push({ ...grant, members: this.listOf("who may act as it", grant.members) });
    return this;
  }

  /**
   * Gives the account a role on something. Throws once the component has closed.
   * @param key - Names the grant in the stack. A key can be used once.
   */
  grant(key: string, grant: GcpAccountGrant): this {
    this.assertOpen("grant");
    if (typeof key !== "string") throw this.mistake("grant() takes a key first, which names the grant in the stack");
    this.assertOnly(`the arguments of the grant ${key}`, grant, ["resource", "role", "condition"]);
    if (this.#keys.has(key)) throw this.mistake(`two grants have the key ${key}. Rename one`);
    this.#keys.add(key);

    const { resource, ...rest } = grant;
    if (resource instanceof GcpProjectAccess) resource.grant({ ...rest, members: [this.member], key });
    else this.#members.set(key, { ...rest, resource, member: this.member });
    return this;
  }
}
