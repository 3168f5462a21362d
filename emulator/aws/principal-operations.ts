import { isObject, parseJson } from "../call";
import { LABELS } from "./context";
import type { Context, Operation } from "./context";
import { checkDocument, documentSize } from "./documents";
import { awsError } from "./errors";
import { attachment, fullPrincipal, inlinePolicy, listedPrincipal } from "./shapes";
import { byName } from "./store";
import type { InlinePolicy, Principal } from "./store";
import type { PrincipalKind } from "./types";

function existingInline(context: Context, principal: Principal): InlinePolicy {
  const name = context.required("PolicyName");
  const policy = context.account.findInline(principal, name);
  if (!policy) throw awsError("NoSuchEntity", `The ${principal.kind} policy with name ${name} cannot be found.`);
  return policy;
}

function lifecycleOperations(kind: PrincipalKind): Record<string, Operation> {
  const label = LABELS[kind];
  return {
    [`Get${label}`]: (context) => {
      const principal = context.principal(kind);
      const members = kind === "group" && context.page("Users", byName(principal.peers), listedPrincipal);
      return { [label]: fullPrincipal(principal), ...members };
    },
    [`List${label}s`]: (context) => {
      const principals = context.withPathPrefix(context.account.store.principals[kind].values());
      return context.page(`${label}s`, byName(principals), listedPrincipal);
    },
    [`Create${label}`]: (context) => {
      const { store } = context.account;
      const name = context.name(`${label}Name`, kind === "group" ? 128 : 64);
      if (store.find(kind, name)) throw awsError("EntityAlreadyExists", `${label} with name ${name} already exists.`);
      const trust = kind === "role" ? context.required("AssumeRolePolicyDocument") : undefined;
      if (trust && !isObject(parseJson(trust)))
        throw awsError("MalformedPolicyDocument", "This policy contains invalid Json");
      const boundary = context.params.PermissionsBoundary ? context.policy("PermissionsBoundary") : undefined;
      const principal = store.create(kind, name, context.path(), trust);
      principal.boundary = boundary;
      return { [label]: fullPrincipal(principal) };
    },
    [`Delete${label}`]: (context) => {
      const principal = context.modifiable(kind);
      const obstacle =
        (principal.managed.size > 0 && "detach all policies") ||
        (principal.inline.size > 0 && "delete policies") ||
        (principal.peers.size > 0 && "remove users from group");
      if (obstacle) throw awsError("DeleteConflict", `Cannot delete entity, must ${obstacle} first.`);
      context.account.store.remove(principal);
    },
  };
}

function attachmentOperations(kind: PrincipalKind): Record<string, Operation> {
  const label = LABELS[kind];
  return {
    [`ListAttached${label}Policies`]: (context) =>
      context.page("AttachedPolicies", context.withPathPrefix(context.principal(kind).managed), attachment),
    [`Attach${label}Policy`]: (context) => {
      const principal = context.modifiable(kind);
      const policy = context.policy();
      if (policy.path.startsWith("/aws-service-role/")) {
        throw awsError("PolicyNotAttachable", `Cannot attach AWS reserved policy to an IAM ${kind}.`);
      }
      const quota = context.account.quotas.managedPolicies[kind];
      if (!principal.managed.has(policy) && principal.managed.size >= quota) {
        throw awsError("LimitExceeded", `Cannot exceed quota for PoliciesPer${label}: ${quota}`);
      }
      context.account.store.setAttached(principal, policy, true);
    },
    [`Detach${label}Policy`]: (context) => {
      const principal = context.modifiable(kind);
      const policy = context.policy("PolicyArn", "was not found");
      if (!principal.managed.has(policy)) throw awsError("NoSuchEntity", `Policy ${policy.arn} was not found.`);
      context.account.store.setAttached(principal, policy, false);
    },
  };
}

function inlineOperations(kind: PrincipalKind): Record<string, Operation> {
  const label = LABELS[kind];
  return {
    [`List${label}Policies`]: (context) =>
      context.page("PolicyNames", byName(context.principal(kind).inline), (policy) => policy.name),
    [`Get${label}Policy`]: (context) => {
      const principal = context.principal(kind);
      return { [`${label}Name`]: principal.name, ...inlinePolicy(existingInline(context, principal)) };
    },
    [`Put${label}Policy`]: (context) => {
      const { account } = context;
      const principal = context.modifiable(kind);
      const name = context.name("PolicyName");
      const document = context.required("PolicyDocument");
      checkDocument(document, { managed: false });
      const before = account.findInline(principal, name);
      const others = [...principal.inline].filter((policy) => policy !== before);
      const quota = account.quotas.inlineSize[kind];
      if (others.reduce((size, policy) => size + documentSize(policy.document), documentSize(document)) > quota) {
        throw awsError("LimitExceeded", `Maximum policy size of ${quota} bytes exceeded for ${kind} ${principal.name}`);
      }
      account.putInlinePolicy(`${kind}/${principal.name}`, name, document);
    },
    [`Delete${label}Policy`]: (context) => {
      const principal = context.modifiable(kind);
      context.account.store.replaceInline(principal, existingInline(context, principal), undefined);
    },
  };
}

function boundaryOperations(kind: PrincipalKind): Record<string, Operation> {
  return {
    [`Put${LABELS[kind]}PermissionsBoundary`]: (context) =>
      context.account.store.setBoundary(context.modifiable(kind), context.policy("PermissionsBoundary")),
    [`Delete${LABELS[kind]}PermissionsBoundary`]: (context) => {
      const principal = context.modifiable(kind);
      if (!principal.boundary)
        throw awsError("NoSuchEntity", `The ${kind} ${principal.name} has no permissions boundary.`);
      context.account.store.setBoundary(principal, undefined);
    },
  };
}

const membershipOperations: Record<string, Operation> = {
  ListGroupsForUser: (context) => context.page("Groups", byName(context.principal("user").peers), listedPrincipal),
  AddUserToGroup: (context) => {
    const [group, user] = [context.principal("group"), context.principal("user")];
    const quota = context.account.quotas.groupsPerUser;
    if (!user.peers.has(group) && user.peers.size >= quota) {
      throw awsError("LimitExceeded", `Cannot exceed quota for GroupsPerUser: ${quota}`);
    }
    context.account.store.setMembership(group, user, true);
  },
  RemoveUserFromGroup: (context) => {
    const [group, user] = [context.principal("group"), context.principal("user")];
    if (!user.peers.has(group)) throw awsError("NoSuchEntity", `User ${user.name} is not in group ${group.name}.`);
    context.account.store.setMembership(group, user, false);
  },
};

/** The operations on one role, user or group. */
export const principalOperations: Record<string, Operation>[] = [
  ...(["role", "user", "group"] as const).flatMap((kind) => [
    lifecycleOperations(kind),
    attachmentOperations(kind),
    inlineOperations(kind),
  ]),
  boundaryOperations("role"),
  boundaryOperations("user"),
  membershipOperations,
  {
    // Stock providers ask for these before they delete a role.
    ListInstanceProfilesForRole: (context) => {
      context.principal("role");
      return { InstanceProfiles: [], IsTruncated: false };
    },
  },
];
