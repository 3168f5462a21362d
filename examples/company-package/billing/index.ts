import { ServiceRole } from "@example/access";

const api = new ServiceRole("api", { account: "111111111111", team: "billing" });
api.readBucket("example-invoices");

export const roleArn = api.role.arn;
