import { NodeHtmlMarkdown } from "node-html-markdown";
import { type HTMLElement, parse } from "node-html-parser";
import { shortened } from "../source/page-heading.ts";

const CONTENT = ["main article", "[role=main]", "main", "article", "body"];
const FURNITURE =
  "script, style, template, nav, button, svg, form, .headerlink, .hash-link, .header-anchor, .linenos";
/** Highlighters wrap each line of code in an element, some with no line break between them. */
const CODE_LINES = ".token-line, .ec-line, .line, .code-line";
const converter = new NodeHtmlMarkdown({
  bulletMarker: "-",
  maxConsecutiveNewlines: 2,
  useInlineLinks: false,
  globalEscape: [/[\\`*<[\]]/g, "\\$&"],
});

export interface PageText {
  title: string;
  description: string;
  markdown: string;
}

/** A page's main content as Markdown, for a site that publishes none. `absolute` resolves its links. */
export function htmlToMarkdown(html: string, absolute: (href: string) => string): PageText {
  const document = parse(html, { blockTextElements: { script: false, style: false } });
  const unique = CONTENT.map((selector) => document.querySelectorAll(selector)).find(
    (found) => found.length === 1,
  );
  const content = unique?.[0] ?? document;
  const tabTitle = document.querySelector("title")?.text;
  const description = document.querySelector('meta[name="description"]')?.getAttribute("content") ?? "";
  for (const element of content.querySelectorAll(`head, ${FURNITURE}`)) element.remove();
  for (const pre of content.querySelectorAll("pre")) plainCode(pre);
  for (const [selector, name] of [
    ["a[href]", "href"],
    ["img[src]", "src"],
  ] as const) {
    for (const element of content.querySelectorAll(selector))
      element.setAttribute(name, absolute(element.getAttribute(name) ?? ""));
  }

  const heading = content.querySelector("h1")?.text;
  const title = (heading || tabTitle || "")
    .replace(/\u200B/g, "")
    .replace(/\s+/g, " ")
    .trim();
  const body = converter.translate(content.innerHTML.replace(/^\s*<!doctype[^>]*>/i, "")).trim();
  const markdown = `${heading || !title ? "" : `# ${title}\n\n`}${body}\n`;
  return { title, description: shortened(description.replace(/\s+/g, " ").trim()), markdown };
}

function plainCode(pre: HTMLElement): void {
  const classes = [pre.querySelector("code"), pre, pre.parentNode, pre.parentNode?.parentNode]
    .map((element) => element?.getAttribute("class"))
    .join(" ");
  const language =
    pre.getAttribute("data-language") ?? /\b(?:language|highlight)-([\w+#-]+)/.exec(classes)?.[1] ?? "";
  for (const lineBreak of pre.querySelectorAll("br")) lineBreak.replaceWith("\n");
  const lines = pre.querySelectorAll(CODE_LINES).map((line) => line.text.replace(/\n+$/, ""));
  const text = lines.length > 1 && !pre.text.trim().includes("\n") ? lines.join("\n") : pre.text;
  pre.set_content(
    `<code class="language-${Bun.escapeHTML(language)}">${Bun.escapeHTML(text.trimEnd())}</code>`,
  );
}
