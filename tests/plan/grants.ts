import fc from "fast-check";
import type { Grant } from "../../provider/plan/grant";

export const role = (name: string, who: string, expression?: string): Grant => ({
  kind: "role",
  role: `roles/${name}`,
  member: who.includes(":") || who.startsWith("all") ? who : `user:${who}@example.com`,
  ...(expression && { condition: { title: "when", expression } }),
});
export const managed = (name: string): Grant => ({ kind: "managedPolicy", arn: `arn:aws:iam::1:policy/${name}` });
export const boundary = (name: string): Grant => ({ kind: "boundary", arn: `arn:aws:iam::1:policy/${name}` });
/** Each statement is written `Allow s3:Get*`. */
export const inline = (name: string, ...statements: string[]): Grant => ({
  kind: "inlinePolicy",
  name,
  document: JSON.stringify({
    Version: "2012-10-17",
    Statement: statements.map((text) => ({ Effect: text.split(" ")[0], Action: text.split(" ")[1], Resource: "*" })),
  }),
});

export const SEEDED = { seed: 1, numRuns: 500 };

/** Text that tries to end a line, move the cursor, start markup or pass for a label's own punctuation. */
export const hostileText = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        "\n",
        "\r",
        "\u001b[2K",
        "\u009b",
        "\u2028",
        "\u202e",
        "\u200b",
        "<{%reset%}>",
        "<{%",
        " ".repeat(200),
      ),
      fc.constantFrom('"', "\\", " ", " (2)", "  + roles/owner", "if"),
      fc.string({ unit: "binary", maxLength: 3 }),
    ),
    { minLength: 1, maxLength: 6 },
  )
  .map((parts) => `x${parts.join("")}`);
