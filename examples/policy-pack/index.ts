import { PolicyPack } from "@pulumi/policy";
import { accessPolicies } from "pulumi-exact-iam/policy";

new PolicyPack("access", {
  policies: accessPolicies({
    maxRemovals: 5,
    neverRemove: [{ member: "group:break-glass@example.com" }, { permissionsBoundary: "*" }],
    neverAdd: [{ managedPolicyArn: "arn:*:iam::aws:policy/AdministratorAccess" }],
    allowedDomains: ["example.com", "example-prod.iam.gserviceaccount.com"],
    allowAdd: [{ target: "gs://example-site", role: "roles/storage.objectViewer", member: "allUsers" }],
  }),
});
