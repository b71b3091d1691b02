import type { TextSpan } from "../view.ts";

/** What one reading leaves in the page for the next call. */
export interface PageReading {
  text: string;
  blocks: TextSpan[];
  /** Every rendered element, in document order. */
  spans: Map<Element, TextSpan>;
}

/** Runs in the page, so it can use nothing from outside its own body. Gives the text that is rendered. */
export function readPage(): PageReading {
  let text = "";
  const blocks: TextSpan[] = [];
  const spans = new Map<Element, TextSpan>();
  let [lastMark, pendingMark] = ["\n", ""];
  const STRENGTH = ["", " ", " | ", "\n"];
  const separate = (mark: string): void => {
    if (STRENGTH.indexOf(mark) > STRENGTH.indexOf(pendingMark)) pendingMark = mark;
  };
  const write = (words: string): void => {
    if (/^\s/.test(words)) separate(" ");
    const trimmed = words.trim().replace(/\s+/g, " ");
    if (trimmed === "") return;
    text += (lastMark === "\n" ? "" : pendingMark) + trimmed;
    [lastMark, pendingMark] = ["", /\s$/.test(words) ? " " : ""];
  };
  const generated = (element: Element, side: string): string =>
    /^"(.*)"$/.exec(getComputedStyle(element, side).content)?.[1] ?? "";

  function ownText(element: Element): string | undefined {
    if (element instanceof HTMLSelectElement)
      return [...element.options].map(({ label }) => label).join(" / ");
    if (element instanceof HTMLTextAreaElement) return element.value;
    if (element instanceof HTMLInputElement)
      return /^(checkbox|radio|password)$/.test(element.type) ? "" : element.value;
    const label = element.getAttribute("aria-label") ?? element.getAttribute("title") ?? "";
    if (element instanceof HTMLImageElement) return element.alt || label || "\ufffc";
    if (element instanceof SVGElement) return label || element.textContent?.trim() || "\ufffc";
    if (element.matches("i[class]:empty") && generated(element, "::before") === "") return label || "\ufffc";
    const content = element.textContent?.trim() ?? "";
    const isIcon = element.childElementCount === 0 && !/[\p{L}\d]/u.test(content);
    return isIcon && label !== "" ? `${content} ${label}` : undefined;
  }

  /** A row may keep its buttons transparent until the pointer is over it. A closed menu takes no clicks. */
  function awaitsHover(element: Element, { pointerEvents }: CSSStyleDeclaration): boolean {
    const isControl = (node: Node): boolean => node instanceof Element && node.matches("button, a[href]");
    const content = [...element.childNodes].filter(
      (node) => node instanceof Element || node.textContent?.trim(),
    );
    return (
      pointerEvents !== "none" && (isControl(element) || (content.length > 0 && content.every(isControl)))
    );
  }

  function walk(element: Element, inRow: boolean): void {
    const style = getComputedStyle(element);
    const { display } = style;
    if (display !== "contents" && !element.checkVisibility()) return;
    // What is fading in is about to be seen.
    const isClear =
      style.opacity === "0" && !element.matches("input") && element.getAnimations().length === 0;
    if (isClear && !awaitsHover(element, style)) return;
    const isBlock = !display.startsWith("inline") && display !== "contents";
    const edge = display === "table-cell" ? " | " : (isBlock || element.matches("br")) && !inRow ? "\n" : " ";
    const shown = style.visibility === "visible";
    separate(edge);
    const start = text.length;
    if (shown) spans.set(element, [start, start]);
    const own = ownText(element);
    if (shown) write(`${generated(element, "::before")} ${own ?? ""}`);
    const slotted = element instanceof HTMLSlotElement ? element.assignedNodes({ flatten: true }) : undefined;
    const closed = element.matches("details:not([open])");
    const holdsRow = display === "table-row" && !element.querySelector("tr");
    for (const child of own === undefined ? (slotted ?? (element.shadowRoot ?? element).childNodes) : []) {
      if (child instanceof Element) walk(child, inRow || holdsRow);
      else if (child instanceof Text && shown && !closed) {
        for (const [index, line] of child.data.split("\n").entries()) {
          if (index > 0) separate(style.whiteSpace.startsWith("pre") && !inRow ? "\n" : " ");
          write(line);
        }
      }
    }
    if (shown) write(` ${generated(element, "::after")}`);
    separate(edge);
    if (shown) spans.set(element, [start, text.length]);
    if (isBlock && text.length > start) blocks.push([start, text.length]);
  }

  if (document.body) walk(document.body, false);
  return { text, blocks, spans };
}
