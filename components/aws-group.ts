import * as pulumi from "@pulumi/pulumi";
import { GroupAccess, type GroupAccessArgs } from "../provider/aws/resources";
import { AwsPrincipal, type AwsPrincipalArgs, PRINCIPAL_ARGUMENTS } from "./aws-policies";
import { pick } from "./component";
import { joined, type List } from "./lists";
import { after } from "./ready";
import { type Group, type GroupArgs, stockClass } from "./stock";
import type { Transform } from "./transform";

export interface AwsGroupArgs extends AwsPrincipalArgs {
  /**
   * The group has exactly these users and those given to `addMembers`, by name.
   * @default The members are left alone.
   */
  readonly members?: List;
  /** Adjusts the children. */
  readonly transform?: { readonly group?: Transform<GroupArgs>; readonly access?: Transform<GroupAccessArgs> };
}

const OF_GROUP = ["name", "path"] as const;

/**
 * An IAM group with exactly the policies that are given here or to `attach`.
 * @example
 * const ops = new AwsGroup("ops", { members: ["ann"], managedPolicyArns: [logs.arn] });
 * ops.addMembers(["bob"]);
 */
export class AwsGroup extends AwsPrincipal {
  /** Resolves once the policies and members are in place. */
  readonly arn: pulumi.Output<string>;
  /** Resolves once the policies and members are in place. */
  readonly name: pulumi.Output<string>;
  /** The children. The outputs of `group` do not wait for the policies. */
  readonly nodes: { readonly group: Group; readonly access: pulumi.Output<GroupAccess> };
  readonly #members: List[] | undefined;

  constructor(name: string, args: AwsGroupArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    super("AwsGroup", name, opts);
    this.assertOnly("its arguments", args, [...OF_GROUP, "members", ...PRINCIPAL_ARGUMENTS]);
    this.assertOnly("the children in transform", args.transform, ["group", "access"]);
    this.collect(args);
    this.#members = args.members === undefined ? undefined : [this.listOf("members", args.members)];

    const Stock = stockClass<GroupArgs, Group>("aws", "iam", "Group");
    const { resource: group, opts: groupOpts } = this.child(Stock, name, pick(args, OF_GROUP), args.transform?.group);
    const access = this.onClosing(args.openUntil, () => {
      const declared: GroupAccessArgs = {
        group: group.name,
        ...(this.#members && { members: joined(this.#members) }),
        // IAM deletes only an empty group, so what was adopted has to go too.
        onDelete: "revoke",
        ...this.accessArgs(args, groupOpts),
      };
      return this.child(GroupAccess, name, declared, args.transform?.access).resource;
    });

    const onceAttached = after(name, this, access);
    this.arn = onceAttached(group.arn);
    this.name = onceAttached(group.name);
    this.nodes = { group, access: pulumi.output(access) };
    this.registerOutputs({ arn: this.arn, name: this.name });
  }

  /** Adds users, by name, to a group that was given `members`. Throws once the component has closed. */
  addMembers(users: List): this {
    this.assertOpen("addMembers");
    // Otherwise dropping the last call would leave its users in the group.
    if (!this.#members) throw this.mistake("addMembers() needs a group that owns its members. Give it members: []");
    this.#members.push(this.listOf("the users for addMembers()", users));
    return this;
  }
}
