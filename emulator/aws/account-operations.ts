import { LABELS } from "./context";
import type { Context, Operation } from "./context";
import { checkDocument, documentSize } from "./documents";
import { awsError } from "./errors";
import { attachment, fullPrincipal, inlinePolicy, policyDescriber, policyVersion } from "./shapes";
import { byName } from "./store";
import type { ManagedPolicy, Principal } from "./store";
import type { XmlFields } from "./xml";

const MANAGED_POLICY_SIZE = 6144;

function existingPolicy(context: Context): ManagedPolicy {
  return context.policy("PolicyArn", "was not found");
}

function principalDetail(principal: Principal): XmlFields {
  return {
    ...fullPrincipal(principal),
    [`${LABELS[principal.kind]}PolicyList`]: byName(principal.inline).map(inlinePolicy),
    AttachedManagedPolicies: [...principal.managed].map(attachment),
    GroupList: principal.kind === "user" ? byName(principal.peers).map((group) => group.name) : undefined,
  };
}

function authorizationDetails(context: Context): XmlFields {
  const { store } = context.account;
  const filter = Object.entries(context.params).flatMap(([key, value]) => (key.startsWith("Filter.") ? [value] : []));
  const wanted = (kind: string): boolean => filter.length === 0 || filter.includes(kind);
  const principals = store.everyPrincipal();
  const local = new Set(store.customerPolicies());
  const inUse = new Set(wanted("AWSManagedPolicy") ? principals.flatMap(({ managed }) => [...managed]) : []);
  const [page, next] = context.slice<Principal | ManagedPolicy>([
    ...principals.filter(({ kind }) => wanted(LABELS[kind])),
    ...(wanted("LocalManagedPolicy") ? local : []),
    ...[...inUse].filter((policy) => !local.has(policy)),
  ]);
  const details = (kind: string): XmlFields[] =>
    page.flatMap((item) => ("kind" in item && item.kind === kind ? [principalDetail(item)] : []));
  const policies = page.filter((item) => "document" in item);
  const describe = policies.length > 0 ? policyDescriber(store) : undefined;
  return {
    UserDetailList: details("user"),
    GroupDetailList: details("group"),
    RoleDetailList: details("role"),
    Policies: policies.map((policy) => ({ ...describe?.(policy), PolicyVersionList: [policyVersion(policy)] })),
    ...next,
  };
}

function accountSummary({ account: { store, quotas } }: Context): XmlFields {
  const summary: Record<string, number> = {
    Policies: store.customerPolicies().length,
    PolicySizeQuota: MANAGED_POLICY_SIZE,
    GroupsPerUserQuota: quotas.groupsPerUser,
  };
  for (const kind of ["role", "user", "group"] as const) {
    summary[`${LABELS[kind]}s`] = store.principals[kind].size;
    summary[`AttachedPoliciesPer${LABELS[kind]}Quota`] = quotas.managedPolicies[kind];
    summary[`${LABELS[kind]}PolicySizeQuota`] = quotas.inlineSize[kind];
  }
  return { SummaryMap: new Map(Object.entries(summary)) };
}

/** The operations on managed policies and on the account as a whole. */
export const accountOperations: Record<string, Operation> = {
  GetAccountSummary: accountSummary,
  GetAccountAuthorizationDetails: authorizationDetails,
  GetPolicy: (context) => ({ Policy: policyDescriber(context.account.store)(existingPolicy(context)) }),
  GetPolicyVersion: (context) => {
    const policy = existingPolicy(context);
    const version = context.required("VersionId");
    if (version !== "v1") throw awsError("NoSuchEntity", `Policy ${policy.arn} version ${version} does not exist.`);
    return { PolicyVersion: policyVersion(policy) };
  },
  ListPolicyVersions: (context) =>
    context.page("Versions", [existingPolicy(context)], (policy) => ({
      ...policyVersion(policy),
      Document: undefined,
    })),
  CreatePolicy: (context) => {
    const { store } = context.account;
    const name = context.name("PolicyName");
    const document = context.required("PolicyDocument");
    checkDocument(document, { managed: true });
    if (documentSize(document) > MANAGED_POLICY_SIZE) {
      throw awsError("LimitExceeded", `Cannot exceed quota for PolicySize: ${MANAGED_POLICY_SIZE}`);
    }
    if (store.customerPolicies().some((policy) => policy.name.toLowerCase() === name.toLowerCase())) {
      throw awsError("EntityAlreadyExists", `A policy called ${name} already exists. Duplicate names are not allowed.`);
    }
    return { Policy: policyDescriber(store)(store.putPolicy(store.arn(`policy${context.path()}${name}`), document)) };
  },
  DeletePolicy: (context) => {
    const { store } = context.account;
    const policy = existingPolicy(context);
    if (!store.customerPolicies().includes(policy)) {
      throw awsError("AccessDenied", "Cannot delete policies outside your own account.");
    }
    if (store.everyPrincipal().some(({ managed, boundary }) => managed.has(policy) || boundary === policy)) {
      throw awsError("DeleteConflict", "Cannot delete a policy attached to entities.");
    }
    context.account.deletePolicy(policy.arn);
  },
};
