import * as pulumi from "@pulumi/pulumi";
import { RoleAccess, type RoleAccessArgs } from "../provider/aws/resources";
import { AwsPrincipal, type AwsPrincipalArgs, PRINCIPAL_ARGUMENTS } from "./aws-policies";
import { pick } from "./component";
import { after } from "./ready";
import { type Role, type RoleArgs, stockClass } from "./stock";
import type { Transform } from "./transform";

export interface AwsRoleArgs extends AwsPrincipalArgs {
  /** Who may assume the role: a trust policy as an object or as JSON text. */
  readonly assumeRolePolicy: RoleArgs["assumeRolePolicy"];
  /** The start of a generated name. */
  readonly namePrefix?: pulumi.Input<string>;
  readonly description?: pulumi.Input<string>;
  /**
   * The longest session, in seconds.
   * @default 3600
   */
  readonly maxSessionDuration?: pulumi.Input<number>;
  readonly tags?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * The ARN of the permissions boundary, which the role has from its creation on. `false` means none.
   * @default The boundary is left alone.
   */
  readonly permissionsBoundary?: pulumi.Input<string | false>;
  /** Adjusts the children. */
  readonly transform?: { readonly role?: Transform<RoleArgs>; readonly access?: Transform<RoleAccessArgs> };
}

const OF_ROLE = [
  "assumeRolePolicy",
  "name",
  "namePrefix",
  "path",
  "description",
  "maxSessionDuration",
  "tags",
] as const;

/**
 * An IAM role with exactly the policies that are given here or to `attach`. A policy that someone else attached does
 * not block its deletion.
 * @example
 * const role = new AwsRole("app", { assumeRolePolicy, managedPolicyArns: [logs.arn] });
 * role.attach({ inlinePolicies: { queue: queueDocument } });
 */
export class AwsRole extends AwsPrincipal {
  /** Resolves once the policies are attached. For use in what those policies mention, take `nodes.role.arn`. */
  readonly arn: pulumi.Output<string>;
  /** Resolves once the policies are attached. */
  readonly name: pulumi.Output<string>;
  /** The children. The outputs of `role` do not wait for the policies. */
  readonly nodes: { readonly role: Role; readonly access: pulumi.Output<RoleAccess> };

  constructor(name: string, args: AwsRoleArgs, opts?: pulumi.ComponentResourceOptions) {
    super("AwsRole", name, opts);
    this.assertOnly("its arguments", args, [...OF_ROLE, "permissionsBoundary", ...PRINCIPAL_ARGUMENTS]);
    this.assertOnly("the children in transform", args.transform, ["role", "access"]);
    this.collect(args);

    // Many accounts refuse to create a role without its boundary. Later changes are the access resource's to show.
    const permissionsBoundary = pulumi.output(args.permissionsBoundary).apply((arn) => arn || undefined);
    const { resource: role, opts: roleOpts } = this.child(
      stockClass<RoleArgs, Role>("aws", "iam", "Role"),
      name,
      { ...pick(args, OF_ROLE), permissionsBoundary, forceDetachPolicies: true },
      args.transform?.role,
      { ignoreChanges: ["permissionsBoundary"] },
    );
    const access = this.onClosing(args.openUntil, () => {
      const declared = { role: role.name, ...pick(args, ["permissionsBoundary"]), ...this.accessArgs(args, roleOpts) };
      return this.child(RoleAccess, name, declared, args.transform?.access).resource;
    });

    const onceAttached = after(name, this, access);
    this.arn = onceAttached(role.arn);
    this.name = onceAttached(role.name);
    this.nodes = { role, access: pulumi.output(access) };
    this.registerOutputs({ arn: this.arn, name: this.name });
  }
}
