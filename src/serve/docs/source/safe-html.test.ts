import { expect, test } from "bun:test";
import { safeHtml } from "./safe-html.ts";

test.each([
  '<a href="/a" onclick="run()">a</a>',
  '<a href="/a"onclick="run()">a</a>',
  '<div>\n<a href="/a" title="<b>" onclick="run()">a</a>\n</div>',
  "<img src=x onerror=run()>",
  '<a href="java&#115;cript:run()">a</a>',
  '<div title="a"\nonclick="run()">a</div>',
  "[a](javascript:run())",
])("one tag among plain ones is enough to have a page cleaned: %s", (doubtful) => {
  const html = safeHtml(`# Title\n\n[plain](/docs/plain)\n\n${doubtful}\n`);
  expect(html).toContain('<a href="/docs/plain">plain</a>');
  expect(html).not.toMatch(/<[a-z]+\b[^>]*run\(|<b>" onclick/);
});
