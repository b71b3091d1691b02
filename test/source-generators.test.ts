import { expect, test } from "bun:test";
import { initialised, textAt } from "./support/own-docs.ts";
import { folder, pdesk } from "./support/pdesk.ts";

const under = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`docs/${name}`, text]));
const paths = ({ pages }) => pages.map(({ path }) => path).sort();
const gaps = ({ gaps }) =>
  gaps.map(({ kind, source, line = "", target }) => `${kind} ${source}:${line} ${target}`);
const spec = (operation) =>
  JSON.stringify({
    openapi: "3.1.0",
    servers: [{ url: "https://api.acme.test" }],
    paths: { "/crates/{id}": { get: { parameters: [{ name: "depth_cm", in: "query" }], ...operation } } },
  });
async function audited(files, ...flags) {
  const run = await pdesk(["audit", "--docs", "docs", ...flags, "--json"], { cwd: folder(under(files)) });
  return run.json().findings.map(({ status, source, line, wrong }) => `${status} ${source}:${line} ${wrong}`);
}

const FERN = `
instances: [{ url: acme.docs.example.test, custom-domain: acme.test/learn }]
redirects: [{ source: /learn/old, destination: /learn/keys }]
tabs:
  home: { display-name: Home, skip-slug: true }
  ref: { display-name: Our APIs }
  news: { display-name: News, changelog: ./news }
navigation:
  - tab: home
    layout:
      - section: OAuth2 guides
        path: pages/overview.mdx
        contents:
          - { page: What's first?, path: ./pages/a.mdx }
          - { page: Keys, path: pages/b.mdx }
          - { page: Secret, slug: quiet, hidden: true, path: pages/c.mdx }
          - { page: Gone, path: ../above.mdx }
      - folder: pages/more
  - tab: ref
    layout: [{ api: Reference, skip-slug: true }]
  - tab: news
`;

test.concurrent("Fern's docs.yml places the pages, and its snippets and code are inlined", async () => {
  const { result, serve } = await initialised(
    under({
      "docs.yml": FERN,
      "generators.yml": "api: { specs: [{ openapi: api.json }] }",
      "api.json": spec({ operationId: "crates_fetchOne", tags: ["Crates"], summary: "Look" }),
      "pages/overview.mdx":
        "[a](/learn/o-auth-2-guides/whats-first) [b](/old) [c](https://acme.test/learn/news/2031/2/3) [d](/our-ap-is/crates/fetch-one) [e](./c.mdx) [f](/more/deep-dive)",
      "pages/a.mdx":
        '---\nsubtitle: Read this first.\n---\n<Markdown src="/parts/key.mdx" kind="test" />\n\n<Code src="../code/pay.py" lines="2" />\n\n<ParamField path="size" type="int">Big.</ParamField>',
      "pages/b.mdx": "---\nslug: keys\n---\nKeys.",
      "pages/c.mdx": 'Quiet.\n\n<Markdown src="/parts/none.mdx" />',
      "pages/more/deep_dive.mdx": "Deep.",
      "pages/unused.mdx": "Unused.",
      "parts/key.mdx": "Send `{{kind}}_key`.",
      "code/pay.py": "import acme\nacme.pay()\n",
      "news/2031-02-03.mdx": "New.",
    }),
  );
  expect(result.links).toEqual({ total: 6, resolved: 6 });
  expect(gaps(result)).toEqual([
    "file docs.yml: ../above.mdx",
    "file pages/unused.mdx: page",
    "component pages/c.mdx:3 Markdown",
  ]);
  await using server = await serve();
  expect(await textAt(server, "/docs/o-auth-2-guides/whats-first.md")).toBe(
    "# What's first?\n\nRead this first.\n\nSend `test_key`.\n\n**pay.py**\n\n```py\nacme.pay()\n```\n\n**size** (type: int)\n\nBig.\n",
  );
  expect(await textAt(server, "/docs/o-auth-2-guides/quiet.md")).toContain("Quiet.");
  expect(await textAt(server, "/llms.txt")).not.toMatch(/quiet|unused/i);
});

test.concurrent("Fern's products and versions have files of their own, and the first version needs no slug", async () => {
  const version = (name) => `navigation: [{ page: Start, path: ../../guides/${name}.md }]`;
  const { result } = await initialised(
    under({
      "fern/docs.yml": `instances: [{ url: acme.test }]
products:
  - display-name: Crates
    versions: [{ display-name: v2, slug: v2, path: versions/2.yml }, { display-name: Old, path: versions/1.yml }]`,
      "fern/versions/2.yml": version("new"),
      "fern/versions/1.yml": version("old"),
      "guides/new.md": "[a](/crates/old/start) [b](/crates/v2/start)",
      "guides/old.md": "[a](/crates/start)",
    }),
  );
  expect(paths(result)).toEqual(["/docs/crates/old/start", "/docs/crates/start"]);
  expect(result.links).toEqual({ total: 3, resolved: 3 });
});

test.concurrent("ReadMe's slugs, excerpts, operations and blocks", async () => {
  const page = (id) =>
    `---\ntitle: Crate\nexcerpt: Closed at noon.\napi:\n  file: crates.json\n  operationId: ${id}\n---\n`;
  const table = { data: { "h-0": "Field", "0-0": "`size`" }, cols: 1, rows: 1 };
  const code = { codes: [{ code: "a()\nb()", language: "js" }] };
  const { result, serve } = await initialised(
    under({
      "docs/_order.yaml": "- Basics",
      "docs/Basics/start.md": `[a](doc:keys#scopes) [b](ref:keys) [c](/reference/keys) [d](page:about) [e](doc:none)\n\n<Careful />\n\n[block:parameters]\n${JSON.stringify(table)}\n[/block]\n[block:code]\n${JSON.stringify(code)}\n[/block]`,
      "docs/Basics/keys/index.md": "Keys.",
      "reference/crates.json": spec({}),
      "reference/Crates/keys.md": page("get_crates-id"),
      "reference/Crates/gone.md": page("dropCrate"),
      "custom_pages/about.md": "About.",
      "custom_blocks/care.md": "---\nname: Careful\n---\nMind the gap.",
    }),
  );
  expect(gaps(result)).toEqual([
    "link docs/Basics/start.md: doc:none",
    "component reference/Crates/gone.md:4 api: crates.json dropCrate",
  ]);
  await using server = await serve();
  const start = await textAt(server, "/docs/docs/Basics/start.md");
  for (const phrase of [
    "[a](/docs/docs/Basics/keys#scopes) [b](/docs/reference/Crates/keys) [c](/docs/reference/Crates/keys) [d](/docs/custom_pages/about)",
    "Mind the gap.",
    "| Field |\n| --- |\n| `size` |",
    "```js\na()\nb()\n```",
  ])
    expect(start).toContain(phrase);
  expect(await textAt(server, "/docs/reference/Crates/keys.md")).toMatch(/Closed at noon[\s\S]*depth_cm/);
});

const SLATE = {
  "index.html.md":
    '---\nincludes:\n  - v1/crates\n  - errors\n  - lost\n---\n# Acme\n\n<%= partial "includes/auth" %>\n',
  "includes/v1/_crates.md": "# Crates\n\n```shell\ncurl https://api.acme.test/crate/7\n```\n",
  "includes/errors.md": "# Errors\n",
  "includes/_auth.md.erb": "Sign in at\n<%= config[:host] %>.\n",
  "api.json": spec({}),
};

test.concurrent("Slate's includes follow the page in order, and are no pages of their own", async () => {
  const { result, serve } = await initialised(under(SLATE));
  expect(result.pages.map(({ source }) => source)).toEqual(["index.html.md"]);
  expect(gaps(result)).toEqual([
    "component includes/_auth.md.erb:2 <%= config[:host] %>",
    "component index.html.md:5 includes: lost",
  ]);
  await using server = await serve();
  expect(await textAt(server, "/llms-full.txt")).toMatch(/# Acme\s+Sign in[\s\S]*# Crates[\s\S]*# Errors/);
});

test.concurrent("a finding in an included file stands on that file's line", async () => {
  expect(await audited(SLATE, "--openapi", "docs/api.json")).toEqual([
    expect.stringContaining("includes/v1/_crates.md:4 "),
  ]);
});

const HUGO = {
  "en/_index.md": `[a]({{< relref "api/crates" >}}) [b]({{% ref path="/api/crates.md#sizes" %}}) [c]({{<ref keys>}})
[d][def] [e]({{< ref "#top" >}}) [f](/short)

{{% alert title="Mind this" color="red" %}}
Use \`{{</* ref "x" */>}}\`.
{{% /alert %}}

{{< highlight go >}}
a := <b>1</b>
{{< /highlight >}}

{{< prices >}}

[def]: {{< relref "api" >}}
[g]({{< relref "api/crates#weights" >}})`,
  "en/api/_index.md": '{{% include "note.md" %}}',
  "includes/index.md": "---\nheadless: true\n---\n",
  "includes/note.md": "Keep keys safe.",
  "en/api/crates.md": "---\nurl: /short\n---\n## Sizes",
  "en/api/keys/index.md": "Keys.",
  "de/api/keys/index.md": "Schlüssel.",
};

test.concurrent("Hugo's refs lead to pages, and other shortcodes keep their text or are listed", async () => {
  const { result, serve } = await initialised(under(HUGO));
  expect(result.links).toEqual({ total: 6, resolved: 6 });
  expect(gaps(result)).toEqual(["component en/_index.md:12 {{< prices >}}"]);
  await using server = await serve();
  const page = await textAt(server, "/docs/en.md");
  for (const phrase of [
    "[a](/docs/en/api/crates) [b](/docs/en/api/crates#sizes) [c](/docs/en/api/keys)",
    "[e](#top) [f](/docs/en/api/crates)",
    '**alert: Mind this** \nUse `{{< ref "x" >}}`.',
    "```go\na := <b>1</b>\n```",
    "[def]: /docs/en/api",
  ])
    expect(page).toContain(phrase);
  expect(await textAt(server, "/docs/en/api.md")).toContain("Keep keys safe.");
  expect(paths(result)).not.toContain("/docs/includes/note");
  expect(await audited(HUGO)).toEqual(["confirmed en/_index.md:15 api/crates#weights"]);
});

test.concurrent("front matter with tabs is read, and no mistake in it publishes a draft", async () => {
  const { result, serve } = await initialised(
    under({
      "index.md": '---\r\ntitle: Home\r\naliases: [\r\n\t"/old",\r\n]\r\nmenu:\r\n\tmain: a\r\n---\r\nText.',
      "half.md": "---\ntitle: Half\ntags: [a, {\nweight: 2\n---\nText.",
      "a.md": "---\ntags:\n\t- a\ndraft:\ttrue\n---\nSECRET",
      "b.md": '---\ntitle: "Open\ndraft: true\n---\nSECRET',
      "c.md": "+++\ntitle = Bare\ndraft = true\n+++\nSECRET",
      "d.md": '{\n\t"draft": true\n}\nSECRET',
      "e.md": "---\n# A note\ntitle: a: b\npublished: no\n---\nSECRET",
      "_drafts/f.md": "SECRET",
      "next/_index.md": "---\ndraft: true\ncascade:\n\tdraft: true\n---\nSECRET",
      "next/g.md": "SECRET",
    }),
  );
  expect(paths(result)).toEqual(["/docs/half", "/docs/index"]);
  expect(gaps(result)).toEqual(["file half.md:3 front matter"]);
  await using server = await serve();
  expect(await textAt(server, "/docs/old")).toContain("<title>Home");
  expect(await textAt(server, "/docs/half.md")).toStartWith("# Half\n");
});

test.concurrent("whatever the conversion drops is listed with its file and line", async () => {
  const files = under({
    "index.mdx": `---\ntitle: Home\nhero:\n  tagline: Ships in a day\n---\nimport Part from "./_part.mdx"\n\n\`<Rates />\`\n\n<Part />\n\n<Rates />`,
    "_part.mdx":
      "One.\n\n<table><tr>\nstray words\n<td>a</td></tr></table>\n\n<!-- never closed\n\n```sh\npay now\n```",
    "about.rst": "About",
  });
  const { cwd, result } = await initialised(files);
  expect(gaps(result)).toEqual([
    "file about.rst: reStructuredText",
    "component index.mdx:12 Rates",
    "text index.mdx:4 Ships in a day",
    "text _part.mdx:4 stray words",
    "text _part.mdx:7 never closed",
    "text _part.mdx:9 sh pay now",
  ]);
  expect((await pdesk(["init", "other", "--docs", "docs"], { cwd })).stdout).toContain(
    "stray words  in _part.mdx:4",
  );
});

test.concurrent.each([
  ["reStructuredText", { "index.rst": "A", "_templates/page.html": "<p>{{ body }}</p>", "README.md": "B" }],
  ["reStructuredText", { "conf.py": "", "index.txt": "A", "_build/html/index.html": "<p>A</p>" }],
  ["AsciiDoc", { "pages/a.adoc": "= A", "pages/b.adoc": "= B", "notes.md": "C" }],
])("a folder of %s is refused", async (format, files) => {
  const cwd = folder({
    ...under(files),
    "api/scenario.yaml": "name: a\nprompt: b\ndocs: { folder: ../docs }",
  });
  for (const command of [
    ["init", "new", "--docs", "docs"],
    ["audit", "--docs", "docs"],
    ["trace", "./api"],
  ]) {
    const { code, stderr } = await pdesk(command, { cwd });
    expect([code, stderr]).toEqual([2, expect.stringMatching(`${format}.*built site`)]);
  }
});

test.concurrent("Hugo's unrendered, expired and scheduled pages are kept back, and params and includes are found above", async () => {
  const { result, serve } = await initialised(
    under({
      "_index.md": "---\ncascade: { params: { Sdk: { go: 4.2.1 } } }\n---\nHome.",
      "_includes/limit.md": "Ten a second.",
      "go/start.md": [
        "---\nexpiryDate: 2999-01-01\npublishDate: 2001-01-01\ncSpell:ignore: acme crate pallet\ncreatedAt: Mon Jan 01 2001\n---",
        "{{% include limit.md %}}\n\n```sh\ngo get acme@v{{% param sdk.go %}}\n```\n\n{{% param absent %}}",
        "\n> See [home].\n>\n> [home]: ../_index.md",
      ].join("\n"),
      "link.md": "---\nbuild: { render: link }\n---\nA",
      "inner/_index.md": "---\ncascade: { _build: { render: never } }\n---\nB",
      "inner/page.md": "C",
      "over.md": "+++\nexpiryDate = 2001-02-03\n+++\nD",
      "soon.md": "---\npublishDate: 2999-01-01T09:00:00Z\n---\nE",
    }),
  );
  expect(paths(result)).toEqual(["/docs/go/start", "/docs/index"]);
  expect(gaps(result)).toEqual(["component go/start.md:13 {{% param absent %}}"]);
  await using server = await serve();
  const page = await textAt(server, "/docs/go/start.md");
  for (const part of ["Ten a second.", "go get acme@v4.2.1", "> [home]: /docs/index"])
    expect(page).toContain(part);
});

test.concurrent("Mintlify's ignored files are kept back, a page that is a link shows it, and indented text is no code", async () => {
  const { result, serve } = await initialised(
    under({
      "docs.json": JSON.stringify({ navigation: { pages: ["index", "away"] } }),
      ".mintignore": "\uFEFFplans/\r\n*.wip.mdx\r\n!kept.wip.mdx\r\n",
      "index.mdx": "---\ntitle: Start\n---\n# Install\n\n    Read [this](/away).",
      "away.mdx": "---\nurl: https://status.acme.test/now\n---",
      "plans/price.mdx": "A",
      "deep/new.wip.mdx": "B",
      "kept.wip.mdx": "C",
    }),
  );
  expect(paths(result)).toEqual(["/docs/away", "/docs/index", "/docs/kept.wip"]);
  await using server = await serve();
  expect(await textAt(server, "/docs/away.md")).toContain("(<https://status.acme.test/now>)");
  expect(await textAt(server, "/docs/index.md")).toStartWith("# Start\n\n# Install");
  expect(await textAt(server, "/docs/index")).toContain('<p>Read <a href="/docs/away">this</a>.</p>');
});

test.concurrent("ReadMe's tables, blocks of HTML, next steps and deprecation are shown", async () => {
  const { result, serve } = await initialised(
    under({
      "docs/_order.yaml": "- old",
      "docs/new.md": "New.",
      "docs/old.md": [
        "---\ndeprecated: true\nexcerpt: Use [the new one](doc:new).",
        "next: { description: Now move over., pages: [{ type: basic, slug: new, title: Moving }] }\n---",
        "<Table>\n  <tr>\n    <th>Code</th>\n  </tr>\n\n  <tr>\n    <td>\n      402\n    </td>\n  </tr>\n</Table>\n",
        "<HTMLBlock>{`\n<p>One</p>\n\n<p>Two</p>\n`}</HTMLBlock>",
      ].join("\n"),
    }),
  );
  expect(gaps(result)).toEqual([]);
  await using server = await serve();
  expect((await textAt(server, "/docs/docs/old.md")).trim().split(/\n\n+/)).toEqual([
    ...["# Old", "Use [the new one](/docs/docs/new).", "**Deprecated**", "| Code |\n| --- |\n| 402 |"],
    ...["One", "Two", "## What's next", "Now move over.", "- [Moving](/docs/docs/new)"],
  ]);
});

test.concurrent("a slug of Fern's may spell out its version", async () => {
  const { result } = await initialised(
    under({
      "docs.yml": "instances: []\nversions: [{ slug: v3, path: v3.yml }, { slug: v2, path: v2.yml }]",
      "v3.yml": "navigation: [{ page: A, path: a.mdx }]",
      "v2.yml": "navigation: [{ page: B, path: b.mdx }]",
      "a.mdx": "---\nslug: v3/pay\n---\n[a](/pay) [b](/v3/pay) [c](/v2/pay)",
      "b.mdx": "---\nslug: /v2/pay\n---\nOld.",
    }),
  );
  expect(paths(result)).toEqual(["/docs/pay", "/docs/v2/pay"]);
  expect(result.links).toEqual({ total: 3, resolved: 3 });
});
