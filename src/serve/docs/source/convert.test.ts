import { expect, test } from "bun:test";
import { convertSource } from "./convert.ts";
import { splitFrontMatter } from "./front-matter.ts";
import { pageHeading } from "./page-heading.ts";
import { safeHtml } from "./safe-html.ts";

function convert(body, name = "page.mdx") {
  const lost = [];
  const around = { imported: () => undefined, link: () => undefined, unresolved: (what) => lost.push(what) };
  return { text: convertSource({ name, body }, around).trim(), lost };
}

test.each([
  ["<Note>\n  Amounts are in cents.\n</Note>", "**Note**\n\nAmounts are in cents."],
  [
    '<ParamField query="limit" type="integer" required>\n  At most 100.\n</ParamField>',
    "**limit** (in query, type: integer, required)\n\nAt most 100.",
  ],
  ['<ResponseField name="live" default="true" />', "**live** (default: true)"],
  [
    "<Tabs items={['npm', 'pip']}>\n  <Tabs.Tab>one</Tabs.Tab>\n  <Tabs.Tab>two</Tabs.Tab>\n</Tabs>",
    "**npm**\n\none\n\n**pip**\n\ntwo",
  ],
  ["<Step>\n    ```py\n    if a:\n        b()\n    ```\n</Step>", "```py\nif a:\n    b()\n```"],
  ['| <h3>Plan</h3>| <Card title="Pro"><p>Yearly</p></Card> |\n|-|-|', "| Plan | **Pro** Yearly |\n|-|-|"],
  ['## Streams <Badge text="Beta" />', "## Streams **Beta**"],
  [
    "<table style={{ a: 1 }}>\n  <tr>\n    <th>Code</th>\n  </tr>\n  <tr>\n    <td><code>a|b</code></td>\n  </tr>\n</table>",
    "| Code |\n| --- |\n| `a\\|b` |",
  ],
  ["<ol>\n    <li>Sign</li>\n    <li>Send</li>\n</ol>", "1. Sign\n\n1. Send"],
  ["<pre><code>{`a <b>\nc`}</code></pre>", "```\na <b>\nc\n```"],
  ["export const limit = 25\n\nAt most {limit} of {'{ id }'}.", "At most 25 of { id }."],
  [
    "Send <TOKEN> to /orders/{id}, or `<Note>{x}</Note>`.",
    "Send <TOKEN> to /orders/{id}, or `<Note>{x}</Note>`.",
  ],
  ["a {/* draft */}b<!-- secret -->", "a b"],
  [":::warning Keys\nKeep them safe.\n:::", "**Warning: Keys**\n\nKeep them safe."],
  ['=== "Python"\n\n    ```py\n    a()\n    ```', "**Python**\n\n```py\na()\n```"],
])("keeps the text of %j", (source, text) => {
  expect(convert(source)).toEqual({ text, lost: [] });
});

test.each([
  ["<PricingTable />", "PricingTable"],
  ["<Fields rows={load()}>See above.</Fields>", "Fields"],
  ['{addresses["eu"].join(", ")}', '{addresses["eu"].join(", ")}'],
  ["[summary](docblock://client.ts?token=create)", "[summary](docblock://client.ts?token=create)"],
  ['```py\n--8<-- "examples/pay.py"\n```', '--8<-- "examples/pay.py"'],
  ["```js file=../pay.js\n```", "```js file=../pay.js"],
  ["::: acme.Client", "::: acme.Client"],
  ["<!--@include: ./parts/keys.md-->", "<!--@include: ./parts/keys.md-->"],
  ["[!INCLUDE [keys](keys.md)]", "[!INCLUDE [keys](keys.md)]"],
  ["```{literalinclude} pay.py\n```", "```{literalinclude} pay.py"],
  ['{% hint style="info" %}A{% endhint %} {% partial file="a.md" /%}', '{% partial file="a.md" /%}'],
  ['{% openapi src="a.json" %}\nA\n{% endopenapi %}', '{% openapi src="a.json" %}'],
  ['```yaml\n{{< readfile "a.yaml" >}}\n```', '{{< readfile "a.yaml" >}}'],
  ['{{< code file="a.go" >}}\n\n{{< code >}}b(){{< /code >}}', '{{< code file="a.go" >}}'],
])("reports what only the site's generator can show: %j", (source, what) => {
  expect(convert(source).lost).toEqual([what]);
});

test("plain Markdown comes through as it is", () => {
  const source =
    "# A\n\n<table>\n  <tr><td>{x}</td></tr>\n</table>\n\n    code\n\n> ~~~\n> <Note>a</Note>\n> ~~~";
  expect(convert(source, "page.md")).toEqual({ text: source, lost: [] });
});

test("a front-matter value may run on to the next line", () => {
  const { data } = splitFrontMatter(
    '---\n"og:title": A\ndescription: "One\ntwo"\ntags:\n- a\ndraft: true\n---\n',
  );
  expect(data).toEqual({ "og:title": "A", description: "One two", tags: ["a"], draft: true });
});

test("a stated title is shown unless the page opens with its own", () => {
  expect(pageHeading("a.md", { title: "Pay" }, "Intro.\n\n# Setup\n").lead).toBe("# Pay\n\n");
  expect(pageHeading("a.md", { title: "Pay" }, "# Paying\n\nIntro.\n").lead).toBe("");
});

test.each(['ts title="Edge client"', "ts [Edge client]", "ts Edge client {1,2}"])(
  "HTML shows the title of a block fenced as %s",
  (info) => {
    expect(safeHtml(`\`\`\`${info}\na b\n\`\`\``)).toBe(
      '<p><strong>Edge client</strong></p>\n<pre><code class="language-ts">a b\n</code></pre>\n',
    );
  },
);
