import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

import { CODE_BLOCK, PAGES, read, ROOT } from "./pages";

const proseOf = (page: string) => read(page).replace(CODE_BLOCK, "");

/** As GitHub names them: a repeated heading gets a number. */
function anchorsOf(page: string) {
  const prose = proseOf(page);
  const slugs = [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  const numbered = slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
  return new Set([...numbered, ...[...prose.matchAll(/<a id="(.+?)"/g)].map(([, id]) => id)]);
}

describe("relative links", () => {
  for (const page of PAGES)
    it(`lead somewhere in ${page}`, () => {
      const links = [
        ...proseOf(page)
          .replace(/`.*?`/g, "")
          .matchAll(/\]\((?!\w+:)([^)\s]+)\)/g),
      ].map(([, link]) => link);
      const broken = [...new Set(links)].filter((link) => {
        const [path, anchor] = decodeURIComponent(link).split("#");
        const target = path ? join(dirname(page), path) : page;
        if (!existsSync(join(ROOT, target))) return true;
        return anchor !== undefined && target.endsWith(".md") && !anchorsOf(target).has(anchor);
      });
      assert.deepEqual(broken, []);
    });
});
