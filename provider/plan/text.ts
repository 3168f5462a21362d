import { createHash } from "node:crypto";

// Control, invisible and direction-changing characters, unusual spaces, and the start of Pulumi's colour markup.
const UNPRINTABLE = /[\p{C}\p{Default_Ignorable_Code_Point}\u2800]|(?! )\p{Z}|(?<=<)\{(?=%)/gu;

/** Replaces what could move a cursor, hide text or start markup with its JSON escape. */
export function escapeUnprintable(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    character === "\n"
      ? "\\n"
      : character
          .split("")
          .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
          .join(""),
  );
}

/** Anyone's text as one visible line. Long gaps are named, since padding could wrap into a forged row. */
export function printable(text: string): string {
  return escapeUnprintable(text).replace(/ {9,}/g, (gap) => ` (${gap.length} spaces) `);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Long enough that nobody can make two texts with one fingerprint. */
export function fingerprint(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 22);
}

/** How messages name a resource: `gcp:Binding "viewers"`, with its component if it has one. */
export function nameOfUrn(urn: string): string {
  const [, , types = "", ...name] = urn.split("::");
  const [type = "", parent] = types.split("$").reverse();
  return `${type.slice(type.lastIndexOf("/") + 1)} "${name.join("::")}"${parent ? ` (in ${parent})` : ""}`;
}
