import assert from "node:assert/strict";
import fc from "fast-check";
import type { Grant } from "../../provider/plan/grant";
import { grantOf, labelOf } from "../../provider/plan/label";
import { Mask, NO_SECRETS } from "../../provider/plan/mask";
import type { Plan } from "../../provider/plan/plan";
import { renderPlan, severityOf } from "../../provider/plan/render";
import { rowsOf } from "../../provider/plan/rows";
import { boundary, hostileText, inline, role, SEEDED } from "./grants";

function planOf(remove: Grant[], add: Grant[] = [], secrets = {}): Plan {
  const rows = rowsOf({ add, remove }, { mask: new Mask({ ...NO_SECRETS, ...secrets }) });
  return { target: "the target", status: "existing", rows, pending: [], kept: [], remarks: [], refusals: [] };
}
const OUR_MARKUP = /<\{%(fg [123]|bold|reset)%\}>/g;
const linesOf = (plan: Plan) => renderPlan(plan).replace(OUR_MARKUP, "").split("\n");

describe("a plan in the terminal", () => {
  it("lists removals first, in columns, with what is easy to miss", () => {
    const plan = planOf(
      [role("viewer", "bob", "request.time < t"), role("owner", "ann")],
      [role("viewer", "allUsers"), role("browser", "group:ops@example.com")],
    );
    assert.deepEqual(linesOf(plan), [
      "the target: removes 2, adds 2, widens access in 1",
      "  - roles/owner    user:ann@example.com  administrator",
      "  - roles/viewer   user:bob@example.com",
      "      if request.time < t (when)",
      "  + roles/browser  group:ops@example.com",
      "  + roles/viewer   allUsers              WIDENS ACCESS: public",
    ]);
  });

  it("shows only the statements that differ, and marks a lost Deny or boundary", () => {
    const before = [inline("logs", "Allow logs:*", "Deny s3:*"), boundary("limit")];
    const text = linesOf(planOf(before, [inline("logs", "Allow logs:*", "Allow sqs:*")])).join("\n");
    assert.match(text, /- permissions boundary +\S+limit +WIDENS ACCESS: lifts the boundary/);
    assert.match(text, /~ inline policy +logs +WIDENS ACCESS: drops a Deny\n +- Deny s3:\*.*\n +\+ Allow sqs:\*/);
    assert.doesNotMatch(text, /logs:\*/);
  });

  it("is a warning only when it takes away, widens or cannot tell", () => {
    const addition = planOf([], [role("viewer", "ann")]);
    const others = [
      planOf([role("viewer", "ann")]),
      planOf([], [role("viewer", "allUsers")]),
      { ...addition, status: "new" },
    ];
    assert.deepEqual([addition, ...others].map(severityOf), ["info", "warning", "warning", "warning"]);
  });

  it("cuts no row of a long plan, and repeats its heading at the end", () => {
    const lines = linesOf(
      planOf([role("owner", "ann"), ...Array.from({ length: 199 }, (_, n) => role("viewer", `u${n}`))]),
    );
    assert.equal(lines.length, 202);
    assert.equal(lines.at(-1), "  in all, the target: removes 200 (administrators among the removals: 1)");
  });

  it("hides a secret in any case, and a secret document's statements", () => {
    const secrets = { values: ["user:ann@example.com"], documents: ["logs"] };
    const text = linesOf(planOf([role("viewer", "ANN"), inline("logs", "Allow hidden:*")], [], secrets)).join("\n");
    assert.doesNotMatch(text, /ann|hidden/i);
    assert.match(text, /roles\/viewer +\[secret\]/);
  });

  it("lets no text hide or forge a row", () => {
    const property = fc.property(hostileText, hostileText, (member, expression) => {
      const lines = linesOf(
        planOf([role("viewer", `user:${member}`, expression), inline(member, `Allow ${expression}`)]),
      );
      assert.deepEqual(
        lines.slice(1).map((line) => /^ +(-|if)/.exec(line)?.[0]),
        ["  -", "      -", "  -", "      if"],
      );
      assert.doesNotMatch(lines.join(""), /\p{C}|[\u2028\u2029]|<\{%| {60}/u);
      assert.equal(renderPlan(planOf([role("viewer", `user:${member}`)])).match(OUR_MARKUP)?.length, 2);
    });
    fc.assert(property, SEEDED);
  });
});

describe("a label", () => {
  it("is one printable line that gives the grant back", () => {
    const grant = fc.oneof(
      fc.record({ kind: fc.constantFrom("group", "member"), name: hostileText }),
      fc.record({ kind: fc.constantFrom("managedPolicy", "boundary"), arn: hostileText }),
      fc.record({
        kind: fc.constant("auditLog"),
        service: hostileText,
        logType: hostileText,
        exemptedMember: hostileText,
      }),
      fc.record({
        kind: fc.constant("role"),
        role: hostileText,
        member: hostileText,
        condition: fc.record(
          { expression: hostileText, title: hostileText, description: hostileText },
          { requiredKeys: ["expression"] },
        ),
      }),
    );
    const property = fc.property(grant, (original) => {
      assert.doesNotMatch(labelOf(original as Grant), /\p{C}|<\{%/u);
      assert.deepEqual(grantOf(labelOf(original as Grant)), JSON.parse(JSON.stringify(original)));
    });
    fc.assert(property, SEEDED);
  });
});
