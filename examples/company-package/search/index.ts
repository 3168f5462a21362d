import { ServiceRole } from "@example/access";

const api = new ServiceRole("api", { account: "222222222222", team: "search" });
api.role.attach({ managedPolicyArns: ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"] });

export const roleArn = api.role.arn;
