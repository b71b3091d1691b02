import { NodeHtmlMarkdown, type TranslatorConfig } from "node-html-markdown";
import { HTMLElement, type Node, TextNode } from "node-html-parser";
import { oneLine } from "../../../system/text/short-text.ts";
import { asDescription } from "../description.ts";
import { table } from "../markdown-blocks.ts";
import { codeSample } from "./code-sample.ts";
import { around, BLOCKS, contentOf, parsePage, standApart } from "./page-content.ts";
import { gridOf } from "./table-grid.ts";

/** The labels and the panels of tabs: in ARIA, Material for MkDocs and VitePress. */
const TABS = [
  ["[role=tab]", "[role=tabpanel]"],
  [".tabbed-labels > label", ".tabbed-block"],
  [".vp-code-group .tabs > label", ".blocks > div"],
] as const;
const BLOCK = /(?:^([ \t>]*)|[ \t]*)\uE000(\d+)\uE001[ \t]*/gm;
const converter = new NodeHtmlMarkdown(
  {
    blockElements: ["DETAILS", "DIALOG", "LEGEND", "SUMMARY"],
    bulletMarker: "-",
    maxConsecutiveNewlines: 2,
    useInlineLinks: false,
    globalEscape: [/[\\`*<[\]]/g, "\\$&"],
  },
  { "em,i": marked("_"), "strong,b": marked("**"), "del,s,strike": marked("~~") },
);

/** The converter's own rule takes the mark out of the text within, which makes `per_page` into `perpage`. */
function marked(mark: string): TranslatorConfig {
  return {
    spaceIfRepeatingChar: true,
    postprocess: ({ content }) => content.replace(/\S(?:.*\S)?/g, (line) => mark + line + mark),
  };
}

export interface ConvertedPage {
  title: string;
  description: string;
  markdown: string;
}

/** A page's main content as Markdown, for a site that publishes none. `absolute` resolves its links. */
export function htmlToMarkdown(
  html: string,
  absolute: (href: string) => string,
  page = "A page",
): ConvertedPage {
  const document = parsePage(html, page);
  const tabTitle = document.querySelectorAll("title").find((title) => !around(title, "SVG"))?.text;
  const description = document.querySelector('meta[name="description"]')?.getAttribute("content") ?? "";
  const content = contentOf(document);
  labelTabs(content);
  // A command to copy may stand in a field.
  for (const field of content.querySelectorAll("input[readonly][value]"))
    field.replaceWith(` <code>${Bun.escapeHTML(field.getAttribute("value") ?? "")}</code> `);
  for (const [selector, name] of [
    ["a[href]", "href"],
    ["img[src]", "src"],
  ] as const) {
    for (const element of content.querySelectorAll(selector))
      element.setAttribute(name, absolute(element.getAttribute(name) ?? ""));
  }

  const heading = content.querySelector("h1")?.text;
  const title = oneLine((heading || tabTitle || "").replace(/\u200B/g, ""));
  const body = markdownOf(content);
  const markdown = `${heading || !title ? "" : `# ${title}\n\n`}${body}\n`;
  return { title, description: asDescription(oneLine(description)), markdown };
}

/** Puts each label above its panel. Where a site ships only the open panel, the labels stay as a list. */
function labelTabs(content: HTMLElement): void {
  for (const [labelSelector, panelSelector] of TABS) {
    const groups = Map.groupBy(content.querySelectorAll(labelSelector), (label) => {
      let group = label.parentNode;
      while (group.parentNode && group !== content && !group.querySelector(panelSelector))
        group = group.parentNode;
      return group;
    });
    for (const [group, labels] of groups) {
      const all = group.querySelectorAll(panelSelector);
      const panels = all.filter((panel) => !all.some((outer) => isInside(panel, outer)));
      for (const [at, label] of labels.entries()) {
        const heading = `<p><strong>${label.innerHTML.replace(/<[^>]*>/g, " ")}</strong></p>`;
        const panel = panels.length === labels.length ? panels[at] : undefined;
        panel?.insertAdjacentHTML("afterbegin", heading);
        label.replaceWith(panel ? "" : heading);
      }
    }
  }
}

function isInside(element: HTMLElement, outer: HTMLElement): boolean {
  for (let parent = element.parentNode; parent; parent = parent.parentNode) if (parent === outer) return true;
  return false;
}

/** The converter reflows code inside lists and tables, and drops markup from cells, so those are made apart. */
function markdownOf(content: HTMLElement): string {
  const blocks: string[] = [];
  const setAside = (element: HTMLElement, markdown: string): void => {
    element.set_content(`\uE000${blocks.push(markdown) - 1}\uE001`);
    element.tagName = "p";
  };
  const translate = (element: HTMLElement): string =>
    converter
      .translate(element.innerHTML.replace(/^\s*<!doctype[^>]*>/i, ""))
      .replace(BLOCK, (_marker, prefix: string | undefined, index: string) => {
        const block = blocks[Number(index)] ?? "";
        return prefix === undefined ? `\n\n${block}\n` : block.replace(/^/gm, prefix);
      })
      .trim();

  // Emphasis that was never closed takes in the blocks after it, and its marks would land around their fences.
  for (const open of content.querySelectorAll("em, i, strong, b"))
    if (open.querySelector("p, div, pre, table") || around(open, open.tagName)) open.tagName = "span";
  for (const link of content.querySelectorAll("a[href]")) intoOneLine(link);
  // The converter leaves out such a picture, and its text with it.
  for (const picture of content.querySelectorAll('img[src^="data:"]'))
    picture.replaceWith(` ${Bun.escapeHTML(picture.getAttribute("alt") ?? "")} `);
  for (const block of content.querySelectorAll("pre, textarea")) setAside(block, codeSample(block));
  for (const span of content.querySelectorAll("code")) {
    // Some sites make a block of code by style alone.
    const isBlock =
      span.querySelector("br, div, li, .line") ??
      (span.hasAttribute("class") &&
        /\n\s/.test(span.text.trim()) &&
        span.parentNode.childNodes.length === 1);
    if (isBlock && !span.text.includes("\uE000")) setAside(span, codeSample(span));
    else if (span.text.includes("\uE000")) span.tagName = "div";
    else if (span.text.trim() === "") span.tagName = "span";
    else span.set_content(Bun.escapeHTML(span.text));
  }
  settleSpaces(content);
  for (const element of content.querySelectorAll("table").reverse()) {
    // From the end, and emptied once read: a row that is never closed holds those after it.
    const rows = element
      .querySelectorAll("tr, thead")
      .filter((row) => row.tagName === "TR" || !row.querySelector("tr"))
      .reverse()
      .map((row) => {
        const cells = row
          .querySelectorAll("th, td")
          .reverse()
          .map((cell) => {
            const text = translate(cell);
            cell.childNodes = [];
            return { element: cell, text };
          });
        row.childNodes = [];
        return { row, cells: cells.reverse() };
      })
      .reverse();
    // What is left is its caption, and whatever stood outside a cell.
    const caption = translate(element);
    const texts = rows.flatMap(({ cells }) => cells.map(({ text }) => text));
    // Highlighters use a table to number lines, and no Markdown table has room for a block of code or another table.
    const [head = [], ...body] = gridOf(rows);
    const parts = texts.some((text) => /```|\n\| ---/.test(text)) ? texts : [table(head, body)];
    setAside(element, [caption, ...parts].filter(Boolean).join("\n\n"));
  }
  return translate(content);
}

/** A card is a link around blocks, whose words would run together. No link has room for code or a table. */
function intoOneLine(link: HTMLElement): void {
  if (link.querySelector("pre, table")) {
    const href = Bun.escapeHTML(link.getAttribute("href") ?? "");
    link.tagName = "div";
    link.insertAdjacentHTML("beforeend", `<p><a href="${href}">${href}</a></p>`);
    return;
  }
  for (const block of link.querySelectorAll("*").filter(({ tagName }) => BLOCKS.has(tagName))) {
    block.tagName = "span";
    block.childNodes = [new TextNode(" ", block), ...block.childNodes, new TextNode(" ", block)];
  }
}

/**
 * Leaves one plain space wherever a browser shows a gap, outside any link or emphasis. The converter drops a space that
 * is a line end, or that stands at the inner edge of such an element.
 */
function settleSpaces(parent: HTMLElement): void {
  const settled: (HTMLElement | string)[] = [];
  const write = (text: string): void => {
    const last = settled.at(-1);
    if (typeof last === "string") settled[settled.length - 1] = last + text;
    else settled.push(text);
  };
  for (const [at, node] of parent.childNodes.entries()) {
    if (standApart(parent.childNodes[at - 1], node)) write(" ");
    if (!(node instanceof HTMLElement)) {
      write(node.rawText);
      continue;
    }
    settleSpaces(node);
    if (takeSpace(node.childNodes[0], /^ /)) write(" ");
    settled.push(node);
    if (takeSpace(node.childNodes.at(-1), / $/)) write(" ");
  }
  const endsLine = (node: HTMLElement | string | undefined): boolean =>
    typeof node !== "string" && BLOCKS.has((node ?? parent).tagName);
  parent.childNodes = settled.map((node, at) => {
    if (typeof node !== "string") return node;
    let text = node.replace(/[ \t\r\n\f]+/g, " ");
    if (endsLine(settled[at - 1])) text = text.replace(/^ /, "");
    if (endsLine(settled[at + 1])) text = text.replace(/ $/, "");
    return new TextNode(text, parent);
  });
}

function takeSpace(node: Node | undefined, edge: RegExp): boolean {
  if (!(node instanceof TextNode) || !edge.test(node.rawText)) return false;
  node.rawText = node.rawText.replace(edge, "");
  return true;
}
