import type * as pulumi from "@pulumi/pulumi";
import type { AwsKeepPattern, InlineDocument, PolicyListArgs } from "../provider/aws/resources";
import type { AccessOptions } from "../provider/program/options";
import { ACCESS_OPTIONS, AccessComponent, type ComponentArgs, pick } from "./component";
import { joined, type List } from "./lists";

/** Policies for a role or a group. */
export interface AwsAttachment {
  /** @example ["arn:aws:iam::aws:policy/ReadOnlyAccess", logs.arn] */
  readonly managedPolicyArns?: List;
  /** Inline policies by name. A name can be used once. */
  readonly inlinePolicies?: Readonly<Record<string, InlineDocument>>;
}

/** What `AwsRole` and `AwsGroup` both take. Both kinds of policy are exact, also when they are omitted. */
export interface AwsPrincipalArgs
  extends AwsAttachment, ComponentArgs, Omit<AccessOptions<AwsKeepPattern>, "blockChanges"> {
  /**
   * The name in IAM.
   * @default The component's name with a random suffix.
   */
  readonly name?: pulumi.Input<string>;
  /** @default "/" */
  readonly path?: pulumi.Input<string>;
}

const LISTS = ["managedPolicyArns", "inlinePolicies"] as const;
export const PRINCIPAL_ARGUMENTS = [...LISTS, ...ACCESS_OPTIONS, "openUntil", "transform"];

/** What `AwsRole` and `AwsGroup` share. */
export abstract class AwsPrincipal extends AccessComponent {
  readonly #managed: List[] = [];
  /** By name in lower case, as IAM compares them. */
  readonly #inline = new Map<string, [string, InlineDocument]>();

  /**
   * Adds policies to the one exact declaration. Throws once the component has closed.
   * @example role.attach({ managedPolicyArns: [logs.arn], inlinePolicies: { queue: queueDocument } });
   */
  attach(policies: AwsAttachment): this {
    this.assertOpen("attach");
    this.assertOnly("the arguments of attach()", policies, LISTS);
    return this.collect(policies);
  }

  /** @internal */
  protected collect({ managedPolicyArns = [], inlinePolicies }: AwsAttachment): this {
    for (const [name, document] of this.entriesOf("inlinePolicies", inlinePolicies)) {
      const key = name.trim().toLowerCase();
      if (this.#inline.has(key)) throw this.mistake(`two inline policies are named ${name}. Rename one`);
      // Pulumi drops such an entry, and the live policy would go with it.
      if (document === undefined) throw this.mistake(`the inline policy ${name} is undefined`);
      this.#inline.set(key, [name, document]);
    }
    this.#managed.push(this.listOf("managedPolicyArns", managedPolicyArns));
    return this;
  }

  /** @internal */
  protected accessArgs(args: AwsPrincipalArgs, principal: pulumi.CustomResourceOptions): PolicyListArgs {
    return {
      managedPolicyArns: joined(this.#managed),
      inlinePolicies: Object.fromEntries(this.#inline.values()),
      // A principal that outlives the stack is still in use.
      ...(principal.retainOnDelete && { onDelete: "retain" }),
      ...pick(args, ACCESS_OPTIONS),
    };
  }
}
