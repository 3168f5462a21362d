// Work on Google Cloud. Every piece of work has the fields that `workloads.mjs` describes.
import assert from "node:assert/strict";
import { numbered } from "./names.mjs";

const PROJECT_ID = "example-prod";
const PROJECT = `projects/${PROJECT_ID}`;
const WANTED = "user:wanted@example.com";
const STRAY = "user:stray@example.com";
const OWNER = { role: "roles/owner", members: ["serviceAccount:ci@example-ci.iam.gserviceaccount.com"] };

const grantsIn = (bindings) => new Set(bindings.flatMap(({ role, members }) => members.map((one) => `${role} ${one}`)));
const assertPolicy = ({ gcp }, name, bindings) =>
  assert.deepEqual(grantsIn(gcp.policy(name).bindings), grantsIn(bindings));

/** Roles on one project. Each has a stray member and lacks the wanted one. */
export function bindings(count) {
  const roles = numbered("roles/service", count, ".viewer");
  const policyWith = (members) => [OWNER, ...roles.map((role) => ({ role, members }))];
  return {
    strays: count,
    seed: ({ gcp }) => gcp.putProject(PROJECT_ID, { bindings: policyWith([STRAY]) }),
    checkApplied: (cloud) => assertPolicy(cloud, PROJECT, policyWith([WANTED])),
    checkDestroyed: (cloud) => assertPolicy(cloud, PROJECT, [OWNER]),
    resources: roles.map((role) => ["gcp.Binding", { resource: PROJECT, role, members: [WANTED] }]),
    peer: {
      provider: "google",
      names: roles,
      resources: {
        google_project_iam_binding: {
          id: PROJECT_ID + " ${each.key}",
          project: PROJECT_ID,
          role: "${each.key}",
          members: [WANTED],
        },
      },
    },
  };
}

/** The same binding on each of many topics, so that no read or write can be shared. */
export function topics(count) {
  const names = numbered(`${PROJECT}/topics/topic-`, count);
  const role = "roles/pubsub.subscriber";
  const check = (members) => (cloud) => names.forEach((name) => assertPolicy(cloud, name, [{ role, members }]));
  return {
    strays: count,
    seed({ gcp }) {
      gcp.putProject(PROJECT_ID, { bindings: [OWNER] });
      for (const name of names) gcp.putResource(name, { bindings: [{ role, members: [STRAY] }] });
    },
    checkApplied: check([WANTED]),
    checkDestroyed: check([]),
    resources: names.map((resource) => ["gcp.Binding", { resource, role, members: [WANTED] }]),
    peer: {
      provider: "google",
      names,
      resources: {
        google_pubsub_topic_iam_binding: {
          id: "${each.key} " + role,
          project: PROJECT_ID,
          topic: "${each.key}",
          role,
          members: [WANTED],
        },
      },
    },
  };
}

/** A whole project policy with so many members in all, ten to a role. One in ten is a stray. */
export function policy(size) {
  const users = numbered("user:user-", size - OWNER.members.length, "@example.com");
  const bind = (member, i) => ({ role: `roles/service${Math.floor(i / 10)}.viewer`, members: [member] });
  const live = users.map((user, i) => (i % 10 === 0 ? STRAY : user));
  const declared = [OWNER, ...users.map(bind)];
  const check = (cloud) => assertPolicy(cloud, PROJECT, declared);
  return {
    strays: live.filter((member) => member === STRAY).length,
    seed: ({ gcp }) => gcp.putProject(PROJECT_ID, { bindings: [OWNER, ...live.map(bind)] }),
    checkApplied: check,
    checkDestroyed: check,
    resources: [["gcp.Policy", { resource: PROJECT, bindings: declared }]],
  };
}
