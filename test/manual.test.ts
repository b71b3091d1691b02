import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { generatedDocs } from "../bin/docs/generated.ts";
import { linkTo, prose } from "../bin/docs/markdown.ts";

const PROJECT = join(import.meta.dir, "..");
const read = (path) => readFileSync(join(PROJECT, path), "utf8");
const withoutCode = (path) => read(path).replace(/^```[\s\S]*?^```/gm, "");

test("the generated pages and schemas are as `make docs` would write them", async () => {
  const stale = [...(await generatedDocs())].filter(([path, text]) => read(path) !== text);
  expect(stale.map(([path]) => path)).toEqual([]);
});

test("a description stays text on its page", () => {
  expect(prose('With --k, "a/**" or {url}; <b> *x* `a*b`')).toBe(
    'With `--k`, `"a/**"` or `{url}`; \\<b> \\*x\\* `a*b`',
  );
});

test("the index lists every page of the reference", () => {
  const index = read("docs/reference/README.md");
  const pages = readdirSync(join(PROJECT, "docs/reference")).filter((page) => page !== "README.md");
  expect(pages.filter((page) => !index.includes(`](${page})`))).toEqual([]);
});

test("every link in the manual leads to a file and a heading", () => {
  const pages = ["README.md", "CHANGELOG.md", ...new Bun.Glob("docs/**/*.md").scanSync(PROJECT)];
  const broken = pages.flatMap((page) =>
    [
      ...withoutCode(page)
        .replace(/`[^`\n]*`/g, "")
        .matchAll(/\]\((?!\w+:)([^)#\s]*)(#[^)\s]*)?\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const anchors = () => (withoutCode(target).match(/(?<=^#+ ).*/gm) ?? []).map(linkTo);
      return existsSync(join(PROJECT, target)) && (!anchor || anchors().includes(anchor)) ? [] : page + link;
    }),
  );
  expect(broken).toEqual([]);
});
