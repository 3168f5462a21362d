import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { AwsRole } from "pulumi-exact-iam/components";

export interface ServiceRoleArgs {
  /** The account to deploy to, through its role `deploy`. */
  readonly account: string;
  readonly team: string;
}

/** A role for a container service, the way the company wants them all. */
export class ServiceRole extends pulumi.ComponentResource {
  readonly role: AwsRole;

  constructor(name: string, { account, team }: ServiceRoleArgs, opts?: pulumi.ComponentResourceOptions) {
    super("example:access:ServiceRole", name, {}, opts);
    const provider = new aws.Provider(
      name,
      { assumeRoles: [{ roleArn: `arn:aws:iam::${account}:role/deploy` }], allowedAccountIds: [account] },
      { parent: this },
    );
    this.role = new AwsRole(
      name,
      {
        name,
        tags: { team },
        assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: "ecs-tasks.amazonaws.com" }),
        permissionsBoundary: `arn:aws:iam::${account}:policy/service-boundary`,
        inlinePolicies: { logs: allow("logs:PutLogEvents", `arn:aws:logs:*:${account}:log-group:/${team}/*`) },
        keep: [{ inlinePolicy: "incident-*" }],
      },
      { parent: this, providers: [provider] },
    );
    this.registerOutputs({ arn: this.role.arn });
  }

  /** Lets the service read the objects of a bucket. */
  readBucket(bucket: string): this {
    this.role.attach({ inlinePolicies: { [`read-${bucket}`]: allow("s3:GetObject", `arn:aws:s3:::${bucket}/*`) } });
    return this;
  }
}

function allow(Action: string, Resource: string) {
  return { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource }] };
}
