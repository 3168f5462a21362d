// Hands the provider's real checked inputs to the policies, as the policy SDK would, with no engine.
import * as sdk from "@pulumi/policy";

import { accessPolicies, type AccessPolicyOptions } from "../../policy";
import type { Run } from "../../provider/lifecycle/run";
import { secret } from "../../provider/lifecycle/sealing";
import { tokenOf } from "../../provider/resource-types";
import { type InProcessStack, type Program, urnOf } from "../support/in-process";

export interface Seen {
  type: string;
  urn: string;
  props: object;
  ignoreChanges?: string[];
  provider?: object;
}

const [SECRET_MARK] = Object.keys(secret(undefined) as object);
const proxy = (props: object) =>
  (sdk as any).unknownCheckingProxy(
    JSON.parse(JSON.stringify(props), (_, item) => (item?.[SECRET_MARK] === undefined ? item : item.value)),
  );

export async function checked(stack: InProcessStack, program: Program): Promise<Seen[]> {
  let run!: Run;
  stack.onRun = (started) => (run = started);
  const { errors } = await stack.preview(program);
  if (errors.length) throw new Error(errors.join("\n"));
  return Object.entries(program).map(([name, { type }]) => {
    const urn = urnOf(name, type);
    const props = Object.entries(run.verdicts.get(urn)!.inputs).filter(([key]) => !key.startsWith("__"));
    return { type: tokenOf(type), urn, props: Object.fromEntries(props) };
  });
}

export function stock(type: string, props: object, more: Partial<Seen> = {}): Seen {
  return { type, urn: `urn:pulumi:dev::test::${type}::stock`, props, ...more };
}

/** `refused` holds `rule resource` for each mandatory violation, and `text` and `doubts` the messages. */
export function judge(options: AccessPolicyOptions, resources: Seen[]) {
  const policies = accessPolicies(options);
  const result = { refused: [] as string[], text: "", doubts: "" };
  for (const { type, urn, props, ignoreChanges = [], provider } of resources)
    for (const { name, enforcementLevel, validateResource } of policies) {
      const args = {
        type,
        urn,
        props: proxy(props),
        opts: { ignoreChanges },
        provider: provider && { props: proxy(provider) },
      };
      (validateResource as any)(args, (message: string) => {
        if (enforcementLevel === "mandatory") result.refused.push(`${name} ${urn.split("::").at(-1)}`);
        result[enforcementLevel === "mandatory" ? "text" : "doubts"] += `${message}\n`;
      });
    }
  return result;
}
