import * as iam from "pulumi-exact-iam";

new iam.gcp.Policy("prod", {
  resource: "projects/example-prod",
  bindings: [
    { role: "roles/owner", members: ["serviceAccount:deployer@example-prod.iam.gserviceaccount.com"] },
    { role: "roles/viewer", members: ["group:ops@example.com"] },
  ],
});

new iam.aws.RoleAccess("app", {
  role: "example-app",
  managedPolicyArns: ["arn:aws:iam::aws:policy/ReadOnlyAccess"],
  inlinePolicies: {},
});
