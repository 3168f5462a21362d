// An update is of the whole stack. Code that was merged but never deployed must not go out unseen with a repair.
import type { EngineEvent } from "@pulumi/pulumi/automation";

const HARMLESS = ["same", "read", "refresh"];

export const isAccessResource = (type: string) => type.startsWith("pulumi-nodejs:dynamic/exact-iam/");

/** The step, as one printable line, if it changes a cloud resource that is not this package's. */
export function otherChangeIn({ resourcePreEvent }: EngineEvent): string | undefined {
  if (!resourcePreEvent) return undefined;
  const { op, urn, type, old, new: next } = resourcePreEvent.metadata;
  const isInCloud = (next ?? old)?.custom && !type.startsWith("pulumi:providers:");
  if (!isInCloud || isAccessResource(type) || HARMLESS.includes(op)) return undefined;
  return `${op} ${urn.replace(/[^\P{Z} ]|\p{C}/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`)}`;
}

export function otherChangesAsMarkdown(changes: readonly string[]): string {
  if (changes.length === 0) return "";
  return `\n### Approving also deploys these changes\n\n${changes.map((change) => `    ${change}\n`).join("")}`;
}
