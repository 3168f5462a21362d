import * as pulumi from "@pulumi/pulumi";
import { isBasicRole } from "../provider/gcp/policy";
import { AuditConfig, Binding, Policy } from "../provider/gcp/resources";
import type * as gcp from "../provider/gcp/resources";
import { AccessComponent, pick } from "./component";
import { GCP_OPTIONS, type GcpComponentArgs, type GcpRoleGrant, GRANT_FIELDS } from "./gcp-grants";
import { joined, type List } from "./lists";
import type { Transform } from "./transform";

export interface GcpProjectAccessArgs extends GcpComponentArgs {
  /** The project's ID, `projects/ID`, or the `@pulumi/gcp` project itself. */
  readonly project: gcp.ResourceReference;
  /**
   * Members by role. Every role that is named here, in `byMember` or in `grant` has exactly the members given.
   * @example { "roles/logging.viewer": ["group:ops@example.com"], "roles/storage.admin": [] }
   */
  readonly byRole?: Readonly<Record<string, List>>;
  /**
   * Roles by member. It does not take the member's other roles away; `wholePolicy` does.
   * @example { "group:dev@example.com": ["roles/run.developer", "roles/logging.viewer"] }
   */
  readonly byMember?: Readonly<Record<string, readonly string[]>>;
  /**
   * Exactly these audit logs are on for each service that is named.
   * @example { allServices: ["ADMIN_READ"], "storage.googleapis.com": [{ logType: "DATA_READ", exemptedMembers }] }
   */
  readonly auditLogs?: Readonly<Record<string, readonly (string | gcp.AuditLogConfig)[]>>;
  /**
   * Keeps `roles/owner`, `roles/editor` and `roles/viewer` empty, but for Google's own agents. Granting one is an error.
   * @default false
   */
  readonly noBasicRoles?: boolean;
  /**
   * Also empties every role that is not named and, if `auditLogs` is given, turns off every other service's logs.
   * @default false
   */
  readonly wholePolicy?: boolean;
  /** Adjusts the children. `binding` and `auditConfig` are called for each role and each service. */
  readonly transform?: {
    readonly binding?: Transform<gcp.BindingArgs>;
    readonly auditConfig?: Transform<gcp.AuditConfigArgs>;
    readonly policy?: Transform<gcp.PolicyArgs>;
  };
}

/** The children of a `GcpProjectAccess`: either `policy` or the others. */
export interface GcpProjectNodes {
  /** By role, or by the `key` that `grant` was given. */
  readonly bindings: Readonly<Record<string, Binding>>;
  /** By service. */
  readonly auditConfigs: Readonly<Record<string, AuditConfig>>;
  /** With `wholePolicy`. */
  readonly policy?: Policy;
}

type Audit = gcp.ServiceAuditConfig & { readonly service: string };

const OWN_ARGUMENTS = ["project", "byRole", "byMember", "auditLogs", "noBasicRoles", "wholePolicy"];
const BASIC_ROLES = ["roles/owner", "roles/editor", "roles/viewer"];

/**
 * Exact access to a Google Cloud project, by role or by member.
 * @example
 * const prod = new GcpProjectAccess("prod", { project: "example-prod", noBasicRoles: true });
 * prod.grant({ role: "roles/logging.viewer", members: ["group:ops@example.com"] });
 */
export class GcpProjectAccess extends AccessComponent {
  /** The children, which exist once the component has closed. */
  readonly nodes: pulumi.Output<GcpProjectNodes>;
  readonly #roles = new Map<string, { role: pulumi.Input<string>; grants: GcpRoleGrant[] }>();
  readonly #args: GcpProjectAccessArgs;

  constructor(name: string, args: GcpProjectAccessArgs, opts?: pulumi.ComponentResourceOptions) {
    super("GcpProjectAccess", name, opts);
    this.#args = args;
    this.assertOnly("its arguments", args, [...OWN_ARGUMENTS, ...GCP_OPTIONS, "openUntil", "transform"]);
    this.assertOnly(
      "the children in transform",
      args.transform,
      args.wholePolicy ? ["policy"] : ["binding", "auditConfig"],
    );
    if (!args.project) throw this.mistake("project is required");
    for (const flag of ["noBasicRoles", "wholePolicy"] as const)
      if (typeof (args[flag] ?? false) !== "boolean") throw this.mistake(`${flag} must be a plain true or false`);

    for (const [role, members] of this.entriesOf("byRole", args.byRole)) this.grant({ role, members });
    for (const [member, roles] of this.entriesOf("byMember", args.byMember))
      for (const role of this.#plainList(`the roles of ${member}`, roles)) this.grant({ role, members: [member] });
    const audits = this.entriesOf("auditLogs", args.auditLogs).map(([service, logs]) => ({
      service: service.trim(),
      auditLogConfigs: this.#plainList(`the logs of ${service}`, logs).map((log) =>
        typeof log === "string" ? { logType: log } : log,
      ),
    }));

    const common = { resource: resourceOf(args.project), ...pick(args, GCP_OPTIONS) };
    const nodes = this.onClosing(args.openUntil, () =>
      args.wholePolicy ? this.#declarePolicy(name, common, audits) : this.#declareEach(name, common, audits),
    );
    this.nodes = pulumi.output(nodes);
    this.registerOutputs({ roles: nodes.then(() => [...this.#roles.keys()].sort()) });
  }

  /**
   * Adds members to the one exact declaration of a role. Throws once the component has closed.
   * @param grant - Where `role` is an output, such as a custom role's name, `key` names it in the stack.
   * @example prod.grant({ role: "roles/pubsub.publisher", members: [account.member] });
   */
  grant(grant: GcpRoleGrant & { readonly key?: string }): this {
    this.assertOpen("grant");
    this.assertOnly("the arguments of grant()", grant, [...GRANT_FIELDS, "key"]);
    const role = typeof grant.role === "string" ? grant.role.trim() : grant.role;
    const [earlierKey] = [...this.#roles].find(([, entry]) => entry.role === role) ?? [];
    const key = typeof role === "string" ? role : (earlierKey ?? grant.key);
    if (!role || !key) throw this.mistake("a grant needs a role, and a key as well if the role is an output");
    const entry = this.#roles.get(key) ?? { role, grants: [] };
    if (entry.role !== role) throw this.mistake(`the key ${key} names two different roles. Pass the same output`);

    const members = this.listOf(`the members of ${key}`, grant.members);
    const isEmpty = Array.isArray(members) && members.length === 0;
    entry.grants.push({ ...pick(grant, GRANT_FIELDS), role: isEmpty ? role : this.#allowed(role), members });
    this.#roles.set(key, entry);
    return this;
  }

  #allowed(role: pulumi.Input<string>): pulumi.Input<string> {
    if (!this.#args.noBasicRoles) return role;
    const check = (name: string): string => {
      if (!isBasicRole(name.trim())) return name;
      throw this.mistake(`noBasicRoles keeps ${name} empty. Grant a predefined or custom role`);
    };
    return typeof role === "string" ? check(role) : pulumi.output(role).apply(check);
  }

  #plainList<T>(what: string, list: readonly T[]): readonly T[] {
    if (!Array.isArray(list)) throw this.mistake(`${what} must be a plain list`);
    return list as readonly T[];
  }

  #declarePolicy(name: string, common: gcp.GcpAccessArgs, audits: Audit[]): GcpProjectNodes {
    const bindings = [...this.#roles.values()].flatMap(({ grants }) => grants);
    const declared = { ...common, bindings, ...(this.#args.auditLogs && { auditConfigs: audits }) };
    const policy = this.child(Policy, name, declared, this.#args.transform?.policy).resource;
    return { bindings: {}, auditConfigs: {}, policy };
  }

  #declareEach(name: string, common: gcp.GcpAccessArgs, audits: Audit[]): GcpProjectNodes {
    const { noBasicRoles, transform } = this.#args;
    const emptied = noBasicRoles ? BASIC_ROLES : [];
    const bind = (key: string, given: Omit<gcp.BindingArgs, "resource">, dependsOn: Binding[] = []) => {
      const declared = { ...common, ...given };
      return [
        key,
        this.child(Binding, `${name}-${key}`, declared, transform?.binding, { dependsOn }).resource,
      ] as const;
    };
    const granted = [...this.#roles]
      .filter(([key]) => !emptied.includes(key))
      .map(([key, { role, grants }]) => bind(key, { role, ...holdersOf(grants) }));
    // People get their narrower roles before they lose the basic ones.
    const narrower = granted.map(([, binding]) => binding);
    const basic = emptied.map((role) => bind(role, { role, members: [] }, narrower));
    const auditConfigs = audits.map((audit) => {
      const child = this.child(
        AuditConfig,
        `${name}-${audit.service}`,
        { ...common, ...audit },
        transform?.auditConfig,
      );
      return [audit.service, child.resource] as const;
    });
    return { bindings: Object.fromEntries([...granted, ...basic]), auditConfigs: Object.fromEntries(auditConfigs) };
  }
}

function holdersOf(grants: readonly GcpRoleGrant[]): Pick<gcp.BindingArgs, "members" | "conditional"> {
  const conditional = grants.flatMap(({ condition, members }) => (condition ? [{ condition, members }] : []));
  const members = joined(grants.filter(({ condition }) => !condition).map((grant) => grant.members));
  return { members, ...(conditional.length > 0 && { conditional }) };
}

function resourceOf(project: gcp.ResourceReference): gcp.ResourceReference {
  const named = (value: string): string =>
    typeof value === "string" && !value.includes("/") ? `projects/${value.trim()}` : value;
  // An object passes through, and the resource names it.
  return typeof project === "string" ? named(project) : pulumi.output(project as pulumi.Input<string>).apply(named);
}
