import assert from "node:assert/strict";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { ReportError, toMarkdown } from "../../automation";
import { inline, own, reportFor, ROLE, viewer } from "./previews";

const parser = new MarkdownIt({ html: true, linkify: true });

/** The rendered page without the content of its code, which is all that foreign text may change. */
const skeletonOf = (markdown: string) => parser.render(markdown).replace(/(<code[^>]*>)[^<]*/g, "$1");

describe("toMarkdown", () => {
  it("shows totals, rows, notes and statements", () => {
    const owner = { ...viewer("ann"), role: "roles/owner" };
    const text = toMarkdown(
      reportFor(
        own("create", "people", { remove: [owner], add: [viewer("bob")] }),
        own("update", "app", { target: ROLE, remove: [inline("*", "Deny")], add: [inline("*")] }),
        own("same", "quiet", { target: "folders/1" }),
      ),
    );
    assert.match(text, /^### Access in `test\/dev`: removes 1, changes 1, adds 1, widens access in 1$/m);
    assert.match(text, /^- roles\/owner {2}user:ann@example.com {2}\(administrator\)$/m);
    assert.match(
      text,
      /^~ inline policy {2}logs {2}\(WIDENS ACCESS: drops a Deny\)\n- +Deny s3:GetObject on \*\n\+ +Allow/m,
    );
    assert.doesNotMatch(text, /folders\/1/);
  });

  it("says no change, a new target and a refusal in its first line", () => {
    const firstLine = (...steps) => toMarkdown(reportFor(...steps)).split("\n")[0];
    assert.match(firstLine(own("same", "a")), /no change$/);
    assert.match(firstLine(own("create", "a", { status: "new" })), /1 target whose removals cannot be listed$/);
    assert.match(firstLine(own("create", "a", { refusals: ["no"] })), /refused$/);
  });

  it("keeps any text as text", () => {
    const withText = (text: string) => {
      const grant = { kind: "role", role: text, member: text, condition: { expression: text, title: text } } as const;
      const plan = { target: text, remove: [grant], pending: [text], remarks: [text], refusals: [text] };
      const report = reportFor(own("create", "a", plan));
      const resources = report.resources.map((resource) => ({ ...resource, urn: resource.urn + text }));
      return toMarkdown({ ...report, stack: text, resources });
    };
    const pieces = [
      "`",
      "```",
      "\n",
      "\r",
      "\n```\n",
      "<img src=x>",
      "<!--",
      "[a](http://example.com)",
      "@ops",
      "|",
      "\\",
      " ",
      "# ",
      "\u202e",
      "*",
    ];
    const expected = skeletonOf(withText("plain"));
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...pieces) }), (text) => {
        assert.equal(skeletonOf(withText(text)), expected);
        assert.doesNotMatch(withText(text), /[\r\u202e]/);
      }),
      { seed: 8, numRuns: 200 },
    );
  });

  describe("over the size limit", () => {
    const many = (prefix: string, length: number) => Array.from({ length }, (_, index) => viewer(`${prefix}é${index}`));
    const report = reportFor(
      own("create", "a", { add: many("new", 3000) }),
      own("create", "z", { remove: many("old", 100) }),
    );
    const count = (text: string, sign: string) => text.split("\n").filter((line) => line.startsWith(sign)).length;

    it("keeps the removals and says how many other rows it leaves out", () => {
      const text = toMarkdown(report);
      assert.ok(Buffer.byteLength(text) <= 65_000);
      assert.match(text, /removes 100, adds 3000/);
      assert.equal(count(text, "- "), 100);
      assert.match(text, new RegExp(`leaves out ${3000 - count(text, "+ ")} other changes\\.`));
    });

    it("says so when even removals are left out", () => {
      const text = toMarkdown(report, { maxBytes: 2000 });
      assert.ok(Buffer.byteLength(text) <= 2000);
      assert.match(text, new RegExp(`leaves out ${100 - count(text, "- ")} removals`));
    });

    it("leaves nothing out with no limit", () => {
      assert.equal(count(toMarkdown(report, { maxBytes: Infinity }), "+ "), 3000);
    });
  });

  it("refuses what is not a report", () => {
    assert.throws(() => toMarkdown({ ...reportFor(), format: 2 } as any), ReportError);
    assert.throws(() => toMarkdown(reportFor(), { maxBytes: NaN }), RangeError);
  });
});
