// These change the emulator directly, so they need no permission and are not in its log.
import type { GoogleCloud } from "../../../emulator";
import type { Props, ResourceType } from "./plugin";

/** The domain and role of the agent that enabling an API adds. */
const AGENTS: Record<string, [string, string]> = {
  "compute.googleapis.com": ["compute-system", "roles/compute.serviceAgent"],
  "container.googleapis.com": ["container-engine-robot", "roles/container.serviceAgent"],
  "pubsub.googleapis.com": ["gcp-sa-pubsub", "roles/pubsub.serviceAgent"],
  "run.googleapis.com": ["serverless-robot-prod", "roles/run.serviceAgent"],
};

export function gcpResources(gcp: GoogleCloud): Record<string, ResourceType> {
  const remove = (name: string) => gcp.has(name) && gcp.delete(name);
  const projectOf = ({ project }: Props) => `projects/${project.replace(/^projects\//, "")}`;

  function setMembers(inputs: Props, members: string[]) {
    const { role, condition } = inputs;
    const project = projectOf(inputs);
    for (const member of gcp.members(project, role, condition)) gcp.revoke(project, role, member, condition);
    for (const member of members) gcp.grant(project, role, member, condition);
  }

  return {
    "gcp:organizations/project:Project": {
      autoName: "projectId",
      replaceOn: ["projectId"],
      computed: ["number"],
      create({ projectId, folderId, orgId }) {
        const parent = folderId ? `folders/${folderId.replace(/^folders\//, "")}` : orgId && `organizations/${orgId}`;
        // Google makes the creator an owner.
        gcp.putProject(projectId, { parent, bindings: [{ role: "roles/owner", members: [gcp.defaultCaller] }] });
        return { id: `projects/${projectId}`, number: gcp.projectNumber(projectId) };
      },
      delete: ({ id }) => remove(id),
    },
    "gcp:projects/service:Service": {
      inherits: ["project"],
      replaceOn: ["project", "service"],
      create(inputs) {
        const project = projectOf(inputs);
        const [api] = inputs.service.split(".");
        const [domain, role] = AGENTS[inputs.service] ?? [`gcp-sa-${api}`, `roles/${api}.serviceAgent`];
        const agent = `service-${gcp.projectNumber(project)}@${domain}.iam.gserviceaccount.com`;
        gcp.grant(project, role, `serviceAccount:${agent}`);
        return { id: `${inputs.project}/${inputs.service}` };
      },
      // Disabling an API leaves its agent's grant.
      delete: () => undefined,
    },
    "gcp:serviceaccount/account:Account": {
      autoName: "accountId",
      inherits: ["project"],
      replaceOn: ["project", "accountId"],
      computed: ["email", "member", "name"],
      create({ project, accountId }) {
        const email = `${accountId}@${project}.iam.gserviceaccount.com`;
        const name = `projects/${project}/serviceAccounts/${email}`;
        gcp.putServiceAccount(email);
        return { id: name, name, email, member: `serviceAccount:${email}` };
      },
      delete: ({ id }) => remove(id),
    },
    "gcp:storage/bucket:Bucket": {
      autoName: "name",
      inherits: ["project"],
      replaceOn: ["project", "name", "location"],
      computed: ["url"],
      create({ name, project }) {
        gcp.putBucket(name, { project });
        return { id: name, url: `gs://${name}` };
      },
      delete: ({ url }) => remove(url),
    },
    "gcp:projects/iAMMember:IAMMember": {
      replaceOn: ["project", "role", "member", "condition"],
      create(inputs) {
        gcp.grant(projectOf(inputs), inputs.role, inputs.member, inputs.condition);
        return { id: `${inputs.project}/${inputs.role}/${inputs.member}` };
      },
      delete: (state) => gcp.revoke(projectOf(state), state.role, state.member, state.condition),
    },
    "gcp:projects/iAMBinding:IAMBinding": {
      replaceOn: ["project", "role", "condition"],
      create(inputs) {
        setMembers(inputs, inputs.members);
        return { id: `${inputs.project}/${inputs.role}` };
      },
      delete: (state) => setMembers(state, []),
    },
  };
}
