import { NodeHtmlMarkdown } from "node-html-markdown";
import { HTMLElement, parse } from "node-html-parser";
import { usageError } from "../../../system/error.ts";
import { grouped } from "../../../system/text/plural.ts";
import { oneLine } from "../../../system/text/short-text.ts";
import { asDescription } from "../description.ts";
import { fenced, table } from "../markdown-blocks.ts";

const DEEPEST = 1000;
const CONTENT = ["main article", "[role=main]", "main", "article", "body"];
const FURNITURE =
  "head, script, style, template, nav, svg, select, .headerlink, .hash-link, .header-anchor, .linenos, .lineno, .lnt, .ln, .line-numbers-wrapper";
/** Highlighters wrap each line of code in an element, some with no line break between them. */
const CODE_LINES = ".token-line, .ec-line, .line, .code-line";
/** The labels and the panels of tabs: in ARIA, Material for MkDocs and VitePress. */
const TABS = [
  ["[role=tab]", "[role=tabpanel]"],
  [".tabbed-labels > label", ".tabbed-block"],
  [".vp-code-group .tabs > label", ".blocks > div"],
] as const;
const BLOCK = /(?:^([ \t>]*)|[ \t]*)\uE000(\d+)\uE001[ \t]*/gm;
const converter = new NodeHtmlMarkdown({
  bulletMarker: "-",
  maxConsecutiveNewlines: 2,
  useInlineLinks: false,
  globalEscape: [/[\\`*<[\]]/g, "\\$&"],
});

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
  const document = parse(html, {
    blockTextElements: { script: false, style: false },
    parseNoneClosedTags: true,
  });
  checkDepth(document, page);
  const content = contentOf(document);
  const tabTitle = document.querySelector("title")?.text;
  const description = document.querySelector('meta[name="description"]')?.getAttribute("content") ?? "";
  labelTabs(content);
  for (const element of content.querySelectorAll(FURNITURE)) element.remove();
  // A button that opens a section holds its title. Others say "Copy" and the like.
  for (const button of content.querySelectorAll("button"))
    if (!button.hasAttribute("aria-expanded")) button.remove();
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

/** The narrowest element that holds the page's own text. A lone card or teaser does not hold its heading. */
function contentOf(document: HTMLElement): HTMLElement {
  const candidates = CONTENT.map((selector) => document.querySelectorAll(selector)).flatMap((found) =>
    found.length === 1 ? found : [],
  );
  const whole = (candidate: HTMLElement): boolean =>
    candidate.tagName !== "ARTICLE" ||
    candidate.querySelector("h1") !== null ||
    2 * candidate.text.length > (candidate.closest("main") ?? document).text.length;
  return candidates.find(whole) ?? document;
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
        const heading = `<p><strong>${Bun.escapeHTML(label.text.trim())}</strong></p>`;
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
    if (open.querySelector("p, div, pre, table")) open.tagName = "span";
  for (const pre of content.querySelectorAll("pre")) setAside(pre, codeOf(pre));
  for (const span of content.querySelectorAll("code")) span.set_content(Bun.escapeHTML(span.text));
  for (const element of content.querySelectorAll("table").reverse()) {
    const rows = element.querySelectorAll("tr").map((row) => row.querySelectorAll("th, td").map(translate));
    const caption = element.querySelector("caption")?.text.trim();
    // Highlighters use a table to number lines, and no Markdown table has room for a block of code.
    const holdsCode = rows.flat().some((cell) => cell.includes("```"));
    const parts = holdsCode ? rows.flat() : [table(rows[0] ?? [], rows.slice(1))];
    setAside(element, [caption, ...parts].filter(Boolean).join("\n\n"));
  }
  return translate(content);
}

function codeOf(pre: HTMLElement): string {
  const wrapper = pre.closest("[class*=language-], [class*=highlight-]");
  const classes = [pre.querySelector("code"), pre, wrapper]
    .map((element) => element?.getAttribute("class"))
    .join(" ");
  const language =
    pre.getAttribute("data-language") ?? /\b(?:language|highlight)-([\w+#-]+)/.exec(classes)?.[1] ?? "";
  for (const lineBreak of pre.querySelectorAll("br")) lineBreak.replaceWith("\n");
  const lines = pre.querySelectorAll(CODE_LINES).map((line) => line.text.replace(/\n$/, ""));
  const text = pre.text.trim().split("\n").length < lines.length ? lines.join("\n") : pre.text;
  return fenced(text.replace(/^\n/, ""), language);
}

/** Level by level, since all that follows is recursive. */
function checkDepth(document: HTMLElement, page: string): void {
  let level = [document];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST) {
      const problem = `${page} is nested too deeply, over the limit of ${grouped(DEEPEST)} elements.`;
      throw usageError("docs_too_large", problem, "Look for tags that are not closed.");
    }
    level = level.flatMap((element) => element.childNodes.filter((node) => node instanceof HTMLElement));
  }
}
