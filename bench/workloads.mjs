// What the benchmark runs. `work(size)` gives:
//   seed(cloud), strays             the cloud beforehand, and how many grants a first preview must list
//   checkApplied, checkDestroyed    throw unless the cloud is in the right end state, whichever tool ran
//   resources                       our program, as [type, arguments] pairs
//   peer                            the same for OpenTofu: each resource type once for each name, with its import ID
import { group, roles } from "./aws-work.mjs";
import { bindings, policy, topics } from "./gcp-work.mjs";

const COMPARED = ["ours", "opentofu", "floor", "bare"];
const DEPLOY = ["first preview", "up", "no-change preview"];
const WHOLE_LIFE = [...DEPLOY, "refresh", "destroy"];

const compared = (title, work, size, more) => ({ title, work, size, tools: COMPARED, steps: WHOLE_LIFE, ...more });
const alone = (title, work, size, more) => ({ title, work, size, tools: ["ours"], steps: DEPLOY, ...more });

export const workloads = {
  "roles-1": compared("1 role", roles, 1),
  "roles-100": compared("100 roles", roles, 100),
  "roles-1000": compared("1,000 roles", roles, 1000),
  "bindings-1": compared("1 binding", bindings, 1),
  "bindings-100": compared("100 bindings on one project", bindings, 100),
  "topics-100": compared("100 separate Google resources", topics, 100),
  "bindings-1000": alone("1,000 bindings on one project", bindings, 1000),
  "policy-1500": alone("A policy of 1,500 members", policy, 1500, { steps: WHOLE_LIFE }),
  "group-5000": alone("A group of 5,000 users", group, 5000, { steps: WHOLE_LIFE }),
  "large-account": alone("5 roles in an account of 5,000", (n) => roles(n, { bystanders: 5000 - n }), 5),
  "distinct-strays": alone(
    "100 roles, each with a stray policy of its own",
    (n) => roles(n, { strayPolicies: n }),
    100,
  ),
  "no-bulk-read": alone("100 roles without the bulk read", roles, 100, { config: { "exact-iam:bulkRead": "false" } }),
  throttled: alone("1,000 roles at 10 requests a second", roles, 1000, { rateLimit: 10 }),
  "no-checkpoints": alone("1,000 roles, with the state saved only at the end", roles, 1000, {
    env: { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" },
  }),
  automation: alone("100 roles through the Automation API", roles, 100, { steps: ["previewAccess", "applyAccess"] }),
};
