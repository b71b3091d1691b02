import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { audited } from "./support/audit.ts";
import { expectRefusal } from "./support/own-docs.ts";
import { folder, pdesk } from "./support/pdesk.ts";

const lines = (...each) => each.join("\n");
const html = (body) =>
  `<html><body><main><h1>A page of the docs</h1><p>It has words enough.</p>${body}</main>`;
const scenario = (rest) => `name: acme\nprompt: Build\n${rest}`;

test.concurrent("a link to a Markdown file that is not there is confirmed on each line that has it", async () => {
  const { rows, code, findings, counts } = await audited({
    "docs/index.md": lines(
      "---\r\ntitle: Acme\r\n---\r",
      "Write `[it](refunds.md)` so:",
      "```md\n[it](refunds.md)\n```",
      "See [refunds](refunds.md), [all](refunds.md.txt) and [orders](guides/orders.md).",
      "",
      "[again]: refunds.md",
      "[pay](./guides/paymnets.md#cards) or [elsewhere](https://example.com)",
      "[gone](guides/vouchers.md)",
    ),
    "docs/guides/refunds.md": "# Refunds",
    "docs/guides/orders.md": "# Orders",
    "docs/guides/payments.mdx": "# Payments",
  });
  expect(rows.toSorted()).toEqual(
    [
      "confirmed wrong index.md:8 refunds.md > guides/refunds.md",
      "confirmed wrong index.md:11 ./guides/paymnets.md#cards > ./guides/payments.mdx#cards",
      "confirmed wrong index.md:12 guides/vouchers.md",
      "confirmed wrong index.md:10 refunds.md > guides/refunds.md",
    ].sort(),
  );
  expect(code).toBe(1);
  expect(findings[0]).toMatchObject({ page: "/docs/index", evidence: [{ by: "link" }, { by: "link" }] });
  expect(counts("links")).toEqual({ checked: 6, external: 1 });
});

test.concurrent("a link that a generator may resolve is a lead or is unchecked, and fails nothing", async () => {
  const { rows, code, counts } = await audited({
    "docs/index.md": lines(
      "[old](/docs/old/orders) [status](/status)",
      "[a](api/A.md) [b](api/B.md) [c](api/classes/C.md)",
      "[up](../CONTRIBUTING.md) [partial](_note.md) [made]({{ site.url }}/a)",
    ),
    "docs/guides/orders.md": "# Orders",
    "docs/_note.md": "A note",
  });
  expect(rows).toEqual(["lead wrong index.md:1 /docs/old/orders > /docs/guides/orders"]);
  expect(code).toBe(0);
  expect(counts("links")).toEqual({ checked: 2, absent_section: 3, unseen: 3 });
  expect(counts("pages")).toEqual({ checked: 0, unknown_navigation: 2 });
});

const MINTLIFY = {
  "docs/docs.json": JSON.stringify({
    navigation: { $ref: "./config/navigation.json" },
    redirects: { $ref: "config/redirects.json" },
    footer: { links: [{ items: [{ href: "/terms" }] }] },
  }),
  "docs/config/navigation.json": JSON.stringify({ groups: [{ $ref: "./start.json", root: "start" }] }),
  "docs/config/start.json": JSON.stringify({ group: "Start", root: "overridden", pages: ["index"] }),
  "docs/config/redirects.json": JSON.stringify([{ source: "/old", destination: "/linked" }]),
  "docs/index.mdx": 'import Note from "/snippets/note.mdx";\n\n[moved](/old)\n\n<Note />',
  "docs/start.mdx": 'import Note from "/snippets/note.mdx";\n\n<Note />\n\n[feed](/changelog/rss.xml)',
  "docs/snippets/note.mdx": 'Read on.\n<Card title="Keys" href="/keys" />',
  "docs/linked.mdx": 'import Part from "./part.mdx";\n\n<Part />\n\nOnly a link leads here, and [on](/far).',
  "docs/part.mdx": "Another page includes this.",
  "docs/far.mdx": "Two links lead here.",
  "docs/terms.mdx": "Only the footer leads here.",
  "docs/orphan.mdx": "[Nothing](/orphan) leads here.",
  "docs/secret.mdx": "---\nhidden: true\n---\nOn purpose.",
};

test.concurrent("a Mintlify site is read through $ref, and a snippet's fault is one finding", async () => {
  const { rows, findings } = await audited(MINTLIFY);
  expect(rows).toEqual([
    "confirmed wrong snippets/note.mdx:2 /keys",
    "lead wrong start.mdx:5 /changelog/rss.xml",
    "lead unreachable orphan.mdx",
  ]);
  expect(findings[0]).toMatchObject({ page: "/docs/index", alsoOn: ["/docs/start"] });
});

test.concurrent.each([
  ["has a $ref to ./start.json, which is no file of the docs", "{}", true],
  ["which leads back to it", '{"$ref": "navigation.json"}', false],
  ["start.json is not valid JSON", "{", false],
])("a $ref that cannot be followed is named: %s", async (message, start, isGone) => {
  const files = { ...MINTLIFY, "docs/config/start.json": start };
  if (isGone) delete files["docs/config/start.json"];
  expectRefusal(await pdesk(["audit", "--docs", "docs"], { cwd: folder(files) }), message);
});

test.concurrent("an anchor is wrong only if no generator could make it", async () => {
  const held = [
    "config-json",
    "configjson",
    "fees-and-billing",
    "own",
    "uber",
    "setup-2",
    "first-step",
    "top",
  ];
  const { rows, counts } = await audited({
    "docs/index.mdx": lines(
      held.map((anchor) => `[a](guide#${anchor})`).join(" "),
      "[slip](guide#rate-limit) [gone](guide#quotas)",
      "[here](#nowhere)",
      "[drawn](drawn#anything)",
    ),
    "docs/guide.mdx": lines(
      "## `config.json`\n## Fees & billing\n## Named {#own}\n## Über\n## Setup <Badge>new</Badge>\n## Rate limits",
      '<Step title="First step">\nDo it.\n</Step>',
    ),
    "docs/drawn.mdx": "<Reference />",
  });
  expect(rows).toEqual([
    "confirmed wrong index.mdx:2 guide#rate-limit > guide#rate-limits",
    "confirmed wrong index.mdx:3 #nowhere",
  ]);
  expect(counts("anchors")).toEqual({ checked: 10, unknown_headings: 1 });
});

test.concurrent("a scenario's own word confirms a link, a lost page and a missing fact", async () => {
  const { rows } = await audited(
    {
      "scenario.yaml": scenario(`docs: { folder: docs, nav: index, strict: true }
outcomes:
  - { title: Lends, pages: [loans.md], facts: [21 days, X-Total-Count, "A loan"] }`),
      "docs/index.md": "[status](/status)",
      "docs/loans.md": "# Loans\n\nA loan lasts 14 days.",
    },
    ["."],
  );
  expect(rows).toEqual([
    "confirmed wrong loans.md:3 14 days > 21 days",
    "confirmed missing loans.md > X-Total-Count",
    "confirmed wrong index.md:1 /status",
    "confirmed unreachable loans.md",
  ]);
});

test.concurrent("links in llms.txt and in the OpenAPI file are placed there", async () => {
  const { rows } = await audited({
    "docs/index.md": "# Acme",
    "docs/llms.txt": "# Acme\n\n- [Keys](/keys)",
    "docs/openapi.yaml": "openapi: 3.1.0\npaths: {}\ninfo:\n  description: See [limits](/limits).",
  });
  expect(rows).toEqual(["lead wrong llms.txt:3 /keys", "lead wrong openapi.yaml:4 /limits"]);
});

test.concurrent("a built folder's link is one finding however many pages have it, and nothing is written", async () => {
  const footer = '<a href="/guides/refund/">Refunds</a> <a href="/pricing">Pricing</a>';
  const files = {
    "scenario.yaml": scenario("docs: { site: docs }"),
    "docs/index.html": html(
      `<a href="guides/refunds/#full">a</a> <a href="guides/refunds/#part">b</a>${footer}`,
    ),
    "docs/guides/refunds/index.html": html(`<h2 id="full">Full</h2>${footer}`),
    "docs/lost.html": html(""),
  };
  for (const args of [["--docs", "docs"], ["."]]) {
    const { rows, findings, cwd } = await audited(files, args);
    expect(rows).toEqual([
      "confirmed wrong / /guides/refund/ > /guides/refunds/",
      "confirmed wrong / guides/refunds/#part",
      "lead wrong / /pricing",
      "lead unreachable /lost.html",
    ]);
    expect(findings[0]).toMatchObject({ source: null, line: null, alsoOn: ["/guides/refunds/"] });
    expect(readdirSync(cwd).sort()).toEqual(["docs", "scenario.yaml"]);
  }
});

test.concurrent("a site's own 404 confirms a link, and its 500 does not", async () => {
  const answers = {
    "/docs/": html('<a href="gone">a</a> <a href="down">b</a> <a href="/blog">c</a> <a href="next">d</a>'),
    "/docs/next": html(""),
  };
  await using site = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      const { pathname } = new URL(url);
      const status = answers[pathname] ? 200 : pathname.endsWith("down") ? 500 : 404;
      return new Response(answers[pathname], { status, headers: { "content-type": "text/html" } });
    },
  });
  const { rows, counts } = await audited({}, ["--docs", `${site.url}docs/`]);
  expect(rows).toEqual(["confirmed wrong /docs/ gone"]);
  expect(counts("links")).toEqual({ checked: 2, unseen: 2 });
});

test.concurrent("Docusaurus's paths from the site's folder and its live blocks are no finding", async () => {
  const { rows, counts } = await audited({
    "docs/guides/start.md": "[a](docs/api.mdx) [b](../api.mdx#create-order)",
    "docs/api.mdx": '```mdx-code-block\nimport Api from "@theme/Api";\n\n<Api url="/api.json" />\n```',
  });
  expect([rows, counts("anchors")]).toEqual([[], { checked: 0, unknown_headings: 1 }]);
});

test.concurrent("a route group and a bundler's alias are no finding, and another word is no slip", async () => {
  const { rows } = await audited({
    "docs/index.md":
      "[a](/chat/slack) ![b](@assets/b.png)\n[c](#ranking-parameters)\n\n## Caching parameters",
    "docs/chat/(providers)/slack.mdx": "# Slack",
  });
  expect(rows).toEqual(["confirmed wrong index.md:2 #ranking-parameters"]);
});
