import { expect, test } from "bun:test";
import { literal, pageAsMarkdown } from "./markdown.ts";

/** What GitHub's later passes are given. */
const rendered = (markdown: string): string => Bun.markdown.html(markdown, { autolinks: true }).trim();

test.each([
  ["@octocat and @acme/docs", /@\w/],
  ["write to help@acme.test", /@\w/],
  ["#12, acme/docs#12 and gh-12", /#\d|gh-\d/],
  [":tada::+1: :100: :white_check_mark:", /:[\w+]+:/],
])("%s reads the same, and holds no shorthand of GitHub's", (text, shorthand) => {
  const html = rendered(literal(text));
  expect(html).not.toMatch(shorthand);
  expect(html.replaceAll("\u200b", "")).toBe(`<p>${text}</p>`);
});

test("text with no shorthand can be copied as it is", () => {
  const text = "guides/a.md:12: C# at /v1/orders/:id, see https://acme.test:8080/a#top";
  expect(rendered(literal(text))).toBe(`<p>${text}</p>`);
});

test("the verdict and the notes are text too, apart from their code", () => {
  const notes = ["`pdesk review LOG` decides <img src=x> in **a**", "``<b>`", "    1. b"];
  const page = { verdict: ["# [a](b) won"], sections: [{ title: "Rates", notes }], warnings: ["<i>"] };
  expect(rendered(pageAsMarkdown(page)).split("\n")).toEqual([
    "<p># [a](b) won</p>",
    "<h2>Rates</h2>",
    "<p><code>pdesk review LOG</code> decides &lt;img src=x&gt; in **a**</p>",
    "<p>``&lt;b&gt;`</p>",
    "<p>1. b</p>",
    "<h2>Warnings</h2>",
    "<ul>",
    "<li>&lt;i&gt;</li>",
    "</ul>",
  ]);
});
