// Live access of every kind, with text that would break careless code generation.
import type { RunningEmulator } from "../../emulator";

const HOSTILE = '"`${process.exit(7)}` */ \\ \n // \u2028 \u202e </script>';
const NUMBER = "4242";

export const AGENT = `serviceAccount:service-${NUMBER}@compute-system.iam.gserviceaccount.com`;
export const TARGETS = [
  "arn:aws:iam::123456789012:role/app",
  "arn:aws:iam::123456789012:user/ann",
  "arn:aws:iam::123456789012:group/ops",
  "projects/example-prod",
  "gs://example-logs",
  "projects/example-prod/topics/events",
];

const allow = (rest: string) => `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:*",${rest}}]}`;

export function seed({ aws, gcp }: RunningEmulator) {
  aws.putRole("app", {
    managedPolicyArns: ["arn:aws:iam::aws:policy/ReadOnlyAccess"],
    permissionsBoundary: aws.putPolicy("limit"),
    inlinePolicies: {
      "home,dir": allow('"Resource":"arn:aws:s3:::home/${aws:username}/`*"'),
      digits: allow('"Resource":"*","Condition":{"NumericEquals":{"s3:max-keys":12345678901234567890}}'),
      escaped: allow('"Resource":"arn:aws:s3:::\\u65e5\\u2028"'),
      legacy: allow('"Resource":"*","Sid":"not valid today"'),
      ["__proto__"]: allow('"Resource":"*"'),
    },
  });
  aws.putGroup("ops", { members: ["ann"] });
  const condition = { title: HOSTILE, description: HOSTILE, expression: 'resource.name.startsWith("a\\\\b`${x}")' };
  gcp.putProject("example-prod", {
    number: NUMBER,
    bindings: [
      { role: "roles/owner", members: ["user:ann@example.com", "deleted:user:bob@example.com?uid=1"] },
      { role: "roles/storage.admin", members: ["user:o'neil@example.com"], condition },
      { role: "roles/browser", members: ["futureKind:x", "group:ops@example.com"] },
      { role: "roles/compute.serviceAgent", members: [AGENT] },
    ],
    auditConfigs: [
      {
        service: "allServices",
        auditLogConfigs: [{ logType: "DATA_READ", exemptedMembers: ["user:ann@example.com"] }],
      },
    ],
  });
  gcp.putBucket("example-logs", { project: "example-prod" });
  gcp.putResource("projects/example-prod/topics/events");
}
