// A grant as one line that people can read and programs can parse: the keys of `toRemove` and `toAdd`.
import type { Grant } from "./grant";
import { escapeUnprintable } from "./text";

export function labelOf(grant: Grant): string {
  return wordsOf(grant).map(quoted).join(" ");
}

function wordsOf(grant: Grant): string[] {
  switch (grant.kind) {
    case "role": {
      const { role, member, condition } = grant;
      if (!condition) return [role, member];
      return [role, member, "if", condition.expression, condition.title ?? "", condition.description ?? ""].filter(
        (word, index) => index < 5 || word !== "",
      );
    }
    case "auditLog":
      return [
        grant.kind,
        grant.service,
        grant.logType,
        ...(grant.exemptedMember ? ["exempts", grant.exemptedMember] : []),
      ];
    case "inlinePolicy":
      return [grant.kind, grant.name, grant.document];
    case "managedPolicy":
    case "boundary":
      return [grant.kind, grant.arn];
    default:
      return [grant.kind, grant.name];
  }
}

function quoted(word: string): string {
  return /^[\w@:/.,+=*#?[\]-]+$/.test(word) ? word : escapeUnprintable(JSON.stringify(word));
}

/** The grant that a label stands for. Ignores the ` (2)` that tells equal secret labels apart. */
export function grantOf(label: string): Grant {
  const words = label.replace(/ \(\d+\)$/, "").match(/"(?:[^"\\]|\\.)*"|[^ ]+/g) ?? [];
  const [kind = "", first = "", second, third, fourth, fifth] = words.map((word) =>
    word.startsWith('"') ? (JSON.parse(word) as string) : word,
  );
  switch (kind) {
    case "auditLog":
      return { kind, service: first, logType: second ?? "", ...(fourth && { exemptedMember: fourth }) };
    case "inlinePolicy":
      return { kind, name: first, document: second ?? "" };
    case "managedPolicy":
    case "boundary":
      return { kind, arn: first };
    case "group":
    case "member":
      return { kind, name: first };
    default: {
      const grant = { kind: "role", role: kind, member: first } as const;
      if (third === undefined) return grant;
      return {
        ...grant,
        condition: { expression: third, ...(fourth && { title: fourth }), ...(fifth && { description: fifth }) },
      };
    }
  }
}
