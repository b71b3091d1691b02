import { expect, test } from "bun:test";
import { htmlToMarkdown } from "./html-to-markdown.ts";
import { pageLosses } from "./page-losses.ts";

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
  [
    "what buttons say, apart from controls",
    "<button><span>put</span> /seats</button><button>410</button><button>Copy</button><button>Expand all</button>",
    "put /seats 410",
  ],
  [
    "labels that only style holds apart",
    '<span class="name">seat</span><span class="type">string</span> and <span>Web</span>hooks',
    "seat string and Webhooks",
  ],
  ["options", "<select><option>eu</option><option>us</option></select>", "eu us"],
  ["the words of a diagram", "<svg><title>Icon</title><text>held</text><text>sold</text></svg>", "held sold"],
  ["a command in a field", 'Run<input readonly value="npm i seats">', "Run `npm i seats`"],
  [
    "a summary apart from its details",
    "<details><summary>Limits</summary>Ten a day</details>",
    "Limits\n\nTen a day",
  ],
  [
    "spaces at line ends and inside marks",
    '<p>\r\n<code>a</code>\r\nb<a href="/c">\nc </a>d<b> </b>e <em>f </em>g\n</p>',
    "`a` b [c](/c) d e _f_ g",
  ],
  ["marks within emphasis", "<em>per_page</em> <b>**opts <b>x</b></b>", "_per_page_ **\\*\\*opts x**"],
  [
    "cells that span rows and columns",
    '<table><thead><tr><th rowspan="9">Plan</th><th colspan="2">Calls</th></tr></thead><tbody><tr><td colspan="99">Paid</td></tr><tr><td>A</td><td rowspan="0">5</td><td>6</td></tr><tr><td>B</td><td>7</td></tr></tbody></table>',
    "| Plan | Calls | Calls |\n| --- | --- | --- |\n| Paid |  |  |\n| A | 5 | 6 |\n| B | 5 | 7 |",
  ],
  [
    "a table without end tags",
    "<table><tr><th>a<th>b<tr><td>c<td>d</table>",
    "| a | b |\n| --- | --- |\n| c | d |",
  ],
  [
    "code with a plain block a line",
    "<pre><div>a()</div><div></div><div>b()</div>c()</pre>",
    "```\na()\n\nb()\nc()\n```",
  ],
  ["a block of code that has no pre", '<code class="language-js">a()<br>b()</code>', "```js\na()\nb()\n```"],
  [
    "samples beside the article",
    "<article><h1>Pay</h1></article><aside><pre>pay()</pre></aside>",
    "# Pay\n\n```\npay()\n```",
  ],
  ["the words of a card apart", '<a href="/s"><h3>Seats</h3><p>By row</p></a>', "[Seats By row](/s)"],
  ["a verb apart from its path", '<span class="verb">PUT</span><span>/seats</span>', "PUT /seats"],
  [
    "a head with no row",
    "<table><thead><th>a</th></thead><tr><td>b</td></tr></table>",
    "| a |\n| --- |\n| b |",
  ],
  [
    "one empty line where a break ends each line",
    '<pre><span class="token-line">a<br></span><span class="token-line">\n<br></span><span class="token-line">b<br></span></pre>',
    "```\na\n\nb\n```",
  ],
])("keeps %s", (_name, html, markdown) => {
  expect(markdownOf(html)).toBe(markdown);
  expect(pageLosses("a.html", `<main>${html}</main>`, markdown)).toEqual([]);
});

test.each([
  ['<pre class="highlight elm tab-elm">x</pre>', "elm"],
  ['<pre><code class="hljs go">x</code></pre>', "go"],
  ['<pre class="sourceCode python">x</pre>', "python"],
  ['<pre><code data-lang="nix">x</code></pre>', "nix"],
  ['<pre lang="ruby">x</pre>', "ruby"],
  ['<pre class="brush: php; gutter: false">x</pre>', "php"],
  ['<div class="highlight highlight-source-shell"><pre>x</pre></div>', "shell"],
  ['<div class="lang-en" lang="cs"><div class="highlight-default"><pre class="wide">x</pre></div></div>', ""],
])("reads the language of %s", (html, language) => {
  expect(markdownOf(html)).toBe(`\`\`\`${language}\nx\n\`\`\``);
});

test("words that the Markdown lacks, or runs together, are listed at their line", () => {
  const html =
    "<nav>Menu</nav>\n<main><p>Hold a seat\nfirst.</p>\n\n\n<button\n>Gone after noon</button></main>";
  expect(pageLosses("a.html", html, "Hold a seatfirst.").map(({ line, target }) => [line, target])).toEqual([
    [2, "seat first"],
    [7, "Gone after noon"],
  ]);
});

test("a page is read to 1,000 elements deep, and refused past that", () => {
  const nested = (levels) => markdownOf(`${"<div>".repeat(levels - 1)}text`);
  expect(nested(1000)).toBe("text");
  expect(() => nested(1001)).toThrow("over the limit of 1,000 elements");
});
