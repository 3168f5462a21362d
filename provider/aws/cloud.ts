import type { Cloud } from "../cloud";
import { connect } from "./connection";
import { declare } from "./declare";
import { idOf, parseArn } from "./principals";

export const cloud: Cloud = {
  declare,
  connect: (settings) => connect(settings),
  mirror(target, grant) {
    const holder = parseArn(target.id);
    if (!holder || (grant.kind !== "group" && grant.kind !== "member")) return undefined;
    const isUser = grant.kind === "group";
    const other = idOf({ kind: isUser ? "group" : "user", name: grant.name });
    return {
      targetId: `arn:${holder.partition}:iam::${holder.account}:${other}`,
      grant: { kind: isUser ? "member" : "group", name: holder.name },
    };
  },
};
