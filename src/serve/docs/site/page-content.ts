// Which part of a built page is its content. The conversion to Markdown and the check for lost words both start here.
import { HTMLElement, parse } from "node-html-parser";
import { usageError } from "../../../system/error.ts";
import { grouped } from "../../../system/text/plural.ts";
import { oneLine } from "../../../system/text/short-text.ts";

const DEEPEST = 1000;
const CONTENT = ["main article", "[role=main]", "main", "article", "body"];
const FURNITURE =
  "script, style, template, noscript, nav, svg title, svg desc, .headerlink, .hash-link, .header-anchor, .linenos, .lineno, .lnt, .ln, .line-numbers-wrapper";
/** What a button says that works the page, and tells nothing of the API. */
const CONTROL =
  /^(copy( (code|page|link|to clipboard|as markdown|item path))?|copied!?|(expand|collapse) all|toggle [\w ]{1,30}|on this page|back to top|ask ai)$/i;
/** Less than this beside an article is a date or a question such as "Was this helpful?". */
const MOST_PROSE_BESIDE = 200;

/** The elements that stand on lines of their own. */
export const BLOCKS = new Set(
  `ADDRESS ARTICLE ASIDE BLOCKQUOTE BODY BR CAPTION CENTER DD DETAILS DIALOG DIV DL DT FIELDSET FIGCAPTION FIGURE FOOTER
  FORM H1 H2 H3 H4 H5 H6 HEADER HGROUP HR LEGEND LI MAIN MENU OL P PRE SECTION SUMMARY TABLE TBODY TD TEXTAREA TFOOT TH
  THEAD TR UL`.split(/\s+/),
);

/** Highlighters wrap each line of code in an element, some with no line break between them. */
export function isLine(element: HTMLElement): boolean {
  return (
    BLOCKS.has(element.tagName) ||
    /(^|\s)(token-|ec-|code-)?line(\s|$)/.test(element.getAttribute("class") ?? "")
  );
}

/** The nearest element around this one that has one of these tags. The parser's `closest` compiles a selector each time. */
export function around(element: HTMLElement, ...tags: string[]): HTMLElement | undefined {
  for (let parent = element.parentNode; parent; parent = parent.parentNode)
    if (tags.includes(parent.tagName)) return parent;
  return undefined;
}

/** `page` is its name, for a refusal. */
export function parsePage(html: string, page: string): HTMLElement {
  const document = parse(html, {
    blockTextElements: { script: false, style: false },
    parseNoneClosedTags: true,
  });
  // Level by level, since all that follows is recursive.
  let level = [document];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST) {
      const problem = `${page} is nested too deeply, over the limit of ${grouped(DEEPEST)} elements.`;
      throw usageError("docs_too_large", problem, "Look for tags that are not closed.");
    }
    level = level.flatMap((element) => element.childNodes.filter((node) => node instanceof HTMLElement));
  }
  return document;
}

/** The narrowest element that holds the page's own text, once navigation and controls are taken out of `document`. */
export function contentOf(document: HTMLElement): HTMLElement {
  // A `nav` may hold the labels of tabs. A `head` that is never closed holds the body.
  const isKept = (element: HTMLElement): boolean => element.querySelector("[role=tab], body, main") !== null;
  for (const element of document.querySelectorAll(`head, title, ${FURNITURE}`))
    if (!isKept(element)) element.remove();
  for (const picture of document.querySelectorAll("svg")) if (picture.text.trim() === "") picture.remove();
  for (const button of document.querySelectorAll("button")) {
    const block = around(button, "PRE", "CODE");
    const isOverCode =
      block?.tagName === "PRE" &&
      block.querySelector("code, div, span") !== null &&
      !button.querySelector("code");
    if (isOverCode || CONTROL.test(oneLine(button.text))) button.remove();
  }

  const candidates = CONTENT.map((selector) => document.querySelectorAll(selector)).flatMap((found) =>
    found.length === 1 ? found : [],
  );
  const samples = (within: HTMLElement): number => within.querySelectorAll("pre").length;
  const prose = (within: HTMLElement): number =>
    within.querySelectorAll("p, table").reduce((sum, { text }) => sum + text.trim().length, 0);
  const isWhole = (candidate: HTMLElement): boolean => {
    // Samples often stand in a column of their own.
    if (samples(candidate) < samples(document)) return false;
    if (candidate.tagName !== "ARTICLE") return true;
    const main = around(candidate, "MAIN");
    if (main && prose(main) - prose(candidate) > MOST_PROSE_BESIDE) return false;
    // A lone card or teaser does not hold the heading.
    return (
      candidate.querySelector("h1") !== null || 2 * candidate.text.length > (main ?? document).text.length
    );
  };
  return candidates.find(isWhole) ?? document;
}

/**
 * Whether a reader sees a gap between two neighbours that have no space between them. Buttons and options are boxes,
 * and two styled elements that meet in the midst of letters are labels, such as a field's name and its type.
 */
export function standApart(left: unknown, right: unknown): boolean {
  const isBox = (node: unknown): boolean =>
    node instanceof HTMLElement && /^(BUTTON|SELECT|OPTION|LABEL|INPUT|SVG|TEXT|TSPAN)$/.test(node.tagName);
  if (isBox(left) || isBox(right)) return true;
  if (!(left instanceof HTMLElement && right instanceof HTMLElement)) return false;
  const isStyled = left.hasAttribute("class") || right.hasAttribute("class");
  if (!isStyled || BLOCKS.has(left.tagName) || BLOCKS.has(right.tagName)) return false;
  if (right.text.startsWith("/")) return /^(get|post|put|patch|del(ete)?|head|query)$/i.test(left.text);
  return /^[\p{L}\p{N}]{2}$/u.test(left.text.slice(-1) + right.text.charAt(0));
}
