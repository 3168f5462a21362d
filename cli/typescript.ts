// Writes the program. The cloud's text goes only into string literals, never into a comment or a name.
import { counted, escapeUnprintable } from "../provider/plan/text";
import type { ResourceType } from "../provider/resource-types";
import type { Arguments } from "./adopt-arguments";

export interface Adopted {
  readonly type: ResourceType;
  readonly name: string;
  readonly args: Arguments;
  /** How many grants are not declared because Google put them there. */
  readonly leftOut: number;
}

const WIDEST_LIST_ON_ONE_LINE = 70;

export function programOf(resources: readonly Adopted[]): string {
  return ['import * as iam from "pulumi-exact-iam";', ...resources.map(statementOf)].join("\n\n") + "\n";
}

function statementOf({ type, name, args, leftOut }: Adopted): string {
  return [
    ...(leftOut
      ? [`// Leaves out ${counted(leftOut, "grant")} that Google put there, which keepGoogleDefaults keeps.`]
      : []),
    ...(args.keep
      ? ["// keep names live grants that are not valid in a declaration. Drop an entry to remove its grant."]
      : []),
    `new iam.${type.replace(":", ".")}(${literal(name, "")}, ${literal(args, "")});`,
  ].join("\n");
}

function literal(value: unknown, indent: string): string {
  if (typeof value !== "object" || value === null) return escapeUnprintable(JSON.stringify(value));
  const inner = `${indent}  `;
  const isList = Array.isArray(value);
  const items = Object.entries(value).map(([key, item]) => {
    const label = /^[A-Za-z_]\w*$/.test(key) ? key : literal(key, inner);
    return (isList ? "" : `${label}: `) + literal(item, inner);
  });
  const [open, close] = isList ? ["[", "]"] : ["{", "}"];
  const flat = items.join(", ");
  if (!flat || (isList && flat.length <= WIDEST_LIST_ON_ONE_LINE && !flat.includes("\n"))) return open + flat + close;
  return `${open}\n${items.map((item) => `${inner}${item},\n`).join("")}${indent}${close}`;
}
