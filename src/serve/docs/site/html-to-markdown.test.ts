import { expect, test } from "bun:test";
import { htmlToMarkdown } from "./html-to-markdown.ts";

const markdownOf = (html) =>
  htmlToMarkdown(`<nav>Menu</nav><main>${html}</main>`, (href) => href).markdown.trim();

test.each([
  [
    "code in a table of line numbers",
    '<div class="language-py"><table><tr><td class="linenos"><pre>1\n2</pre></td><td><pre><code>if a &lt; 2:\n\n\n    b()\n</code></pre></td></tr></table></div>',
    "```py\nif a < 2:\n\n\n    b()\n```",
  ],
  [
    "code in a list",
    "<ol><li>Run<pre><code>curl \\\n  -d x</code></pre></li></ol>",
    "1. Run  \n```\ncurl \\\n  -d x\n```",
  ],
  [
    "code with an element a line",
    '<pre data-language="js"><div class="ec-line">a()</div><div class="ec-line">b()</div><button>Copy</button></pre>',
    "```js\na()\nb()\n```",
  ],
  ["inline code free of markup", "<code>acme.<b>pay</b></code>", "`acme.pay`"],
  ["to the content when a tag is left open", "<div><p>One<div>Two</div>", "One\n\nTwo"],
  ["blocks plain after unclosed emphasis", "<em><p>Run</p><pre>x</pre>", "Run\n\n```\nx\n```"],
  ["a fence inside code", "<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"],
  [
    "markup in cells",
    '<table><tr><th>Name</th></tr><tr><td><code>a|b</code> <a href="/c">c</a></td></tr></table>',
    "| Name |\n| --- |\n| `a\\|b` [c](/c) |",
  ],
  [
    "ARIA tabs",
    '<div><div role="tablist"><button role="tab">Go</button><button role="tab">C</button></div><div role="tabpanel">one</div><div role="tabpanel" hidden>two</div></div>',
    "**Go**\n\none\n\n**C**\n\ntwo",
  ],
  [
    "MkDocs tabs",
    '<div><div class="tabbed-labels"><label>Go</label><label>C</label></div><div><div class="tabbed-block">one</div><div class="tabbed-block">two</div></div></div>',
    "**Go**\n\none\n\n**C**\n\ntwo",
  ],
  [
    "the title of an accordion",
    '<button aria-expanded="false">Refunds</button><p>Later.</p>',
    "Refunds\n\nLater.",
  ],
  [
    "text around a lone card",
    "<h1>Pay</h1><p>Send the amount.</p><article>Next</article>",
    "# Pay\n\nSend the amount.\n\nNext",
  ],
])("keeps %s", (_name, html, markdown) => {
  expect(markdownOf(html)).toBe(markdown);
});

test("a page is read to 1,000 elements deep, and refused past that", () => {
  const nested = (levels) => markdownOf(`${"<div>".repeat(levels - 1)}text`);
  expect(nested(1000)).toBe("text");
  expect(() => nested(1001)).toThrow("over the limit of 1,000 elements");
});
