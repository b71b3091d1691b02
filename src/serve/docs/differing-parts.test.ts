import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NO_DOCS } from "../../record/formats/scenario.ts";
import { differingParts } from "./differing-parts.ts";
import { loadCorpus } from "./load-corpus.ts";

const root = mkdtempSync(join(tmpdir(), "pdesk-parts-"));
afterAll(() => rmSync(root, { recursive: true }));

async function load(key, files) {
  const scenarioFolder = mkdtempSync(join(root, "version-"));
  const folder = join(scenarioFolder, "docs");
  for (const [name, text] of Object.entries(files)) await Bun.write(join(folder, name), text);
  const docs = { ...NO_DOCS, [key]: folder };
  return loadCorpus({ docs, scenarioFolder, siteFolder: () => folder, title: "Acme" });
}

const namesOf = (versions) => differingParts(versions).map(Object.keys);

test("versions that differ only in the navigation of docs.json are told apart", async () => {
  const listing = (...pages) =>
    load("folder", {
      "index.md": "# Home",
      "refunds.md": "# Refunds",
      "docs.json": JSON.stringify({ navigation: { pages } }),
    });
  const base = await listing("index");
  expect(namesOf([base, await listing("index")])).toEqual([[], []]);
  expect(namesOf([base, await listing("index", "refunds")])).toEqual([["navigation"], ["navigation"]]);
});

test("sites that differ only in a page's own Markdown are told apart", async () => {
  const saying = (text) => load("site", { "index.html": "<h1>Home</h1>", "index.md": `# Home\n\n${text}` });
  const [base, same, changed] = [await saying("14 days"), await saying("14 days"), await saying("21 days")];
  expect(same.corpus.digest).toBe(base.corpus.digest);
  expect(changed.corpus.digest).not.toBe(base.corpus.digest);
  expect(namesOf([base, changed])).toEqual([["/"], ["/"]]);
});

test("versions that differ only in a redirect are told apart", async () => {
  const moving = (rules) => load("folder", { "index.md": "# Home", _redirects: rules });
  expect(namesOf([await moving(""), await moving("/old /index")])).toEqual([[], ["redirects"]]);
});

test.each(["sample.py", "my sample.py", "código/Makefile"])(
  "versions that differ only in the linked %s are told apart",
  async (name) => {
    const version = (files) =>
      load("folder", { "index.md": `# Home\n\n[Code](${encodeURI(name)})`, [name]: "a\nb\n", ...files });
    const base = await version({});
    expect(namesOf([base, await version({ [name]: "a\nc\n" })])).toEqual([
      [`/docs/${name}`],
      [`/docs/${name}`],
    ]);
    for (const harmless of [{ [name]: "a\r\nb\r\n" }, { "html-only.log": "{}" }])
      expect((await version(harmless)).corpus.digest).toBe(base.corpus.digest);
  },
);
