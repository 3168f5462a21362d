import { type Fact, fact, oneOf, partsOf, picked, type World } from "./world";

const NUMBER = "111111111111";
const [PROJECT, BUCKET] = ["projects/example-prod", "gs://example-data"];
const AGENT = `serviceAccount:service-${NUMBER}@compute-system.iam.gserviceaccount.com`;
const AGENT_GRANT = fact(PROJECT, "roles/compute.serviceAgent", AGENT, "");
const ROLES = ["roles/storage.objectViewer", "roles/storage.objectCreator"];
const CONDITIONS = {
  march: { title: "expiry", expression: 'request.time < timestamp("2030-03-01T00:00:00Z")' },
  june: { title: "expiry", expression: 'request.time < timestamp("2030-06-01T00:00:00Z")' },
};
const HOLDERS = ["ann|", "bob|", "cy|", "ann|march", "ann|june"].map(
  (one) => `user:${one.replace("|", "@example.com|")}`,
);
const SERVICE = "storage.googleapis.com";
const LOGS = ["DATA_READ", "DATA_WRITE"].map((type) => fact(PROJECT, "audit", type, ""));

const grantsOn = (target: string) => [
  ...ROLES.flatMap((role) => HOLDERS.map((holder) => fact(target, role, holder))),
  ...(target === PROJECT ? [AGENT_GRANT] : []),
];
const auditConfigsOf = (logs: Fact[]) =>
  logs.length ? [{ service: SERVICE, auditLogConfigs: logs.map((one) => ({ logType: partsOf(one)[2] })) }] : [];

export const gcp: World = {
  name: "Google Cloud",
  facts: [...grantsOn(PROJECT), ...grantsOn(BUCKET), ...LOGS],
  defaults: [AGENT_GRANT],
  isOverwritable: () => false,

  setUp({ gcp }) {
    gcp.putOrganization("1", { bindings: [{ role: "roles/owner", members: ["user:root@example.com"] }] });
    gcp.putProject("example-prod", { number: NUMBER, parent: "organizations/1" });
    gcp.putBucket("example-data", { project: "example-prod", defaultBindings: false });
  },

  live({ gcp }) {
    return [PROJECT, BUCKET].flatMap((target) => {
      const { bindings, auditConfigs = [] } = gcp.policy(target);
      const nameOf = (condition) => (condition ? (condition.expression.includes("-03-") ? "march" : "june") : "");
      return [
        ...bindings.flatMap(({ role, members, condition }) =>
          members.map((member) => fact(target, role, member.replace("Ann", "ann"), nameOf(condition))),
        ),
        ...auditConfigs.flatMap((config) =>
          config.auditLogConfigs!.map((log) => fact(target, "audit", log.logType, "")),
        ),
      ];
    });
  },

  set(cloud, one, isLive) {
    const [target, role, member, condition] = partsOf(one);
    if (role !== "audit") return cloud.gcp[isLive ? "grant" : "revoke"](target, role, member, CONDITIONS[condition]);
    const live = gcp.live(cloud);
    const auditConfigs = auditConfigsOf(LOGS.filter((log) => (log === one ? isLive : live.includes(log))));
    cloud.gcp.putResource(PROJECT, { bindings: cloud.gcp.policy(PROJECT).bindings, auditConfigs });
  },

  resource({ shape, target: die, picks, lists, keep, onDelete, respelt }) {
    const target = oneOf([PROJECT, PROJECT, BUCKET], die);
    const type = oneOf(
      ["Policy", "Binding", "Binding", "Member", ...(target === PROJECT ? ["AuditConfig"] : [])],
      shape,
    );
    const grants = grantsOn(target);
    const role = partsOf(oneOf(grants, lists))[1];
    const ownsLogs = type === "AuditConfig" || (type === "Policy" && target === PROJECT && lists % 2 === 1);
    const owned = {
      Policy: [...(ownsLogs ? LOGS : []), ...grants],
      Binding: grants.filter((one) => partsOf(one)[1] === role),
      Member: [oneOf(grants, picks)],
      AuditConfig: LOGS,
    }[type]!;
    const chosen = type === "Member" ? owned : picked(owned, picks);
    const declared = type === "AuditConfig" && !chosen.length ? [LOGS[0]] : chosen;
    const logs = declared.filter((one) => LOGS.includes(one));
    const bindings = declared
      .filter((one) => !LOGS.includes(one))
      .map(partsOf)
      .map(([, role, member, condition]) => ({
        role,
        members: [respelt ? member.replace("ann", "Ann") : member],
        condition: CONDITIONS[condition],
      }));
    const [, keptRole, keptMember] = partsOf(owned.filter((one) => !LOGS.includes(one))[keep ?? -1] ?? "");
    const declaration = {
      Policy: () => ({ bindings, auditConfigs: ownsLogs ? auditConfigsOf(logs) : undefined }),
      Binding: () => ({
        role,
        members: bindings.flatMap(({ members, condition }) => (condition ? [] : members)),
        conditional: bindings.flatMap(({ members, condition }) => (condition ? [{ condition, members }] : [])),
      }),
      Member: () => ({ role: bindings[0].role, member: bindings[0].members[0], condition: bindings[0].condition }),
      AuditConfig: () => auditConfigsOf(logs)[0],
    }[type]!();
    return {
      type: `gcp:${type}` as any,
      args: {
        resource: respelt && target === PROJECT ? `projects/${NUMBER}` : target,
        ...declaration,
        onDelete,
        keep: keptRole && [{ role: keptRole, member: keptMember }],
      },
      identity: fact(type, target, type === "Policy" ? "" : owned[0]),
      declared,
      onDelete: onDelete ?? (type === "Policy" ? "retain" : "revoke"),
      owns: (one) => owned.includes(one),
      keeps: (one) => partsOf(one)[1] === keptRole && partsOf(one)[2] === keptMember,
      grantOf(one) {
        const [, role, member, condition] = partsOf(one);
        if (role === "audit") return { kind: "auditLog", service: SERVICE, logType: member };
        return { kind: "role", role, member, ...(condition && { condition: CONDITIONS[condition] }) };
      },
    };
  },
};
