// These call the emulator as the real provider calls IAM, so its rules apply and the calls are in its log.
import { IAM, NoSuchEntityException } from "@aws-sdk/client-iam";

import type { RunningEmulator } from "../../../emulator";
import type { Package, Props, ResourceType } from "./plugin";

interface Calls extends Omit<ResourceType, "create" | "delete"> {
  create(iam: IAM, inputs: Props): Promise<Props>;
  delete(iam: IAM, state: Props): Promise<unknown>;
}

const principal = { autoName: "name", replaceOn: ["name", "path"], computed: ["arn", "uniqueId"] };

async function stripRole(iam: IAM, RoleName: string) {
  const { AttachedPolicies = [] } = await iam.listAttachedRolePolicies({ RoleName });
  for (const { PolicyArn } of AttachedPolicies) await iam.detachRolePolicy({ RoleName, PolicyArn });
  const { PolicyNames = [] } = await iam.listRolePolicies({ RoleName });
  for (const PolicyName of PolicyNames) await iam.deleteRolePolicy({ RoleName, PolicyName });
}

const TYPES: Record<string, Calls> = {
  "aws:iam/role:Role": {
    ...principal,
    async create(iam, { name, path, assumeRolePolicy, permissionsBoundary }) {
      const { Role } = await iam.createRole({
        RoleName: name,
        Path: path,
        AssumeRolePolicyDocument: asText(assumeRolePolicy),
        PermissionsBoundary: permissionsBoundary,
      });
      return { id: name, arn: Role!.Arn, uniqueId: Role!.RoleId };
    },
    async delete(iam, { name, forceDetachPolicies }) {
      if (forceDetachPolicies) await stripRole(iam, name);
      await iam.deleteRole({ RoleName: name });
    },
  },
  "aws:iam/group:Group": {
    ...principal,
    async create(iam, { name, path }) {
      const { Group } = await iam.createGroup({ GroupName: name, Path: path });
      return { id: name, arn: Group!.Arn, uniqueId: Group!.GroupId };
    },
    delete: (iam, { name }) => iam.deleteGroup({ GroupName: name }),
  },
  "aws:iam/user:User": {
    ...principal,
    async create(iam, { name, path }) {
      const { User } = await iam.createUser({ UserName: name, Path: path });
      return { id: name, arn: User!.Arn, uniqueId: User!.UserId };
    },
    delete: (iam, { name }) => iam.deleteUser({ UserName: name }),
  },
  "aws:iam/policy:Policy": {
    autoName: "name",
    replaceOn: ["name", "path", "description"],
    computed: ["arn"],
    async create(iam, { name, path, policy }) {
      const { Policy } = await iam.createPolicy({ PolicyName: name, Path: path, PolicyDocument: asText(policy) });
      return { id: Policy!.Arn, arn: Policy!.Arn };
    },
    delete: (iam, { arn }) => iam.deletePolicy({ PolicyArn: arn }),
  },
  "aws:iam/rolePolicyAttachment:RolePolicyAttachment": {
    replaceOn: ["role", "policyArn"],
    async create(iam, { role, policyArn }) {
      await iam.attachRolePolicy({ RoleName: role, PolicyArn: policyArn });
      return { id: `${role}/${policyArn}` };
    },
    delete: (iam, { role, policyArn }) => iam.detachRolePolicy({ RoleName: role, PolicyArn: policyArn }),
  },
  "aws:iam/rolePolicy:RolePolicy": {
    autoName: "name",
    replaceOn: ["role", "name"],
    async create(iam, { role, name, policy }) {
      await iam.putRolePolicy({ RoleName: role, PolicyName: name, PolicyDocument: asText(policy) });
      return { id: `${role}:${name}` };
    },
    delete: (iam, { role, name }) => iam.deleteRolePolicy({ RoleName: role, PolicyName: name }),
  },
};

function asText(document: unknown) {
  return typeof document === "string" ? document : JSON.stringify(document);
}

/** Acts as the provider's assumed role, else with its keys, else with the keys in the environment. */
export function awsPackage(emulator: RunningEmulator, env: Record<string, string>): Package {
  function client(config: Props) {
    const roles = typeof config.assumeRoles === "string" ? JSON.parse(config.assumeRoles) : config.assumeRoles;
    const [, account, role] = /::(\d+):role\/(?:.*\/)?(.+)/.exec(roles?.at(-1)?.roleArn ?? "") ?? [];
    const credentials = account
      ? emulator.awsAccount(account).credentialsFor(`role/${role}`)
      : {
          accessKeyId: config.accessKey ?? env.AWS_ACCESS_KEY_ID,
          secretAccessKey: config.secretKey ?? env.AWS_SECRET_ACCESS_KEY,
        };
    return new IAM({ endpoint: emulator.url, region: "us-east-1", credentials });
  }

  const resources = Object.entries(TYPES).map(([token, calls]): [string, ResourceType] => [
    token,
    {
      ...calls,
      create: (inputs, config) => calls.create(client(config), inputs),
      delete: (state, config) =>
        calls.delete(client(config), state).catch((error) => {
          if (!(error instanceof NoSuchEntityException)) throw error;
        }),
    },
  ]);
  return { resources: Object.fromEntries(resources) };
}
