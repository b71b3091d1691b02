/** The part of a DOM node that is read here. The DOM's own types clash with Bun's. */
interface PageNode {
  nodeType: number;
  nodeName: string;
  nodeValue: string | null;
  childNodes: Iterable<PageNode>;
  parentElement: PageNode | null;
  shadowRoot?: PageNode | null;
  value?: unknown;
  querySelectorAll(selector: string): Iterable<PageNode>;
  contains(node: PageNode): boolean;
  getRootNode(): { elementFromPoint(x: number, y: number): PageNode | null };
  getBoundingClientRect(): { x: number; y: number; width: number; height: number };
  matches(selector: string): boolean;
  assignedNodes?(options: { flatten: boolean }): PageNode[];
  checkVisibility(options?: { visibilityProperty: boolean }): boolean;
}

declare const document: PageNode;
declare function getComputedStyle(element: PageNode): { display: string };

export interface Sight {
  /** How many elements match, displayed or not. */
  found: number;
  /** What a person sees in them. Null where none is displayed. */
  text: string | null;
  /** The same, with its spaces as the page holds them. */
  spaced: string;
  /** Whether the first that is displayed takes input. */
  usable: boolean;
  /** Whether something lies over that one, as a dialog that asks for a name does. */
  covered: boolean;
}

/**
 * Runs in the page, so it uses nothing from outside itself. Unlike `innerText` it reads shadow roots, and never
 * a hidden element. It finds and reads in one go, since a page may replace an element between two calls.
 */
export function lookAt(selector: string): Sight {
  const find = (root: PageNode): PageNode[] =>
    [...root.querySelectorAll("*")].flatMap((element) => [
      ...(element.matches(selector) ? [element] : []),
      ...(element.shadowRoot ? find(element.shadowRoot) : []),
    ]);
  const displayed = (element: PageNode | null): boolean =>
    element !== null &&
    (getComputedStyle(element).display === "contents"
      ? element.parentElement === null || displayed(element.parentElement)
      : element.checkVisibility({ visibilityProperty: true }));
  const textOf = (node: PageNode): string => {
    if (node.nodeType === 3) return node.nodeValue ?? "";
    if (node.nodeType !== 1 || !(displayed(node) || node.nodeName === "OPTION")) return "";
    if (node.nodeName === "TEXTAREA" || node.nodeName === "INPUT") return String(node.value);
    const children = node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes;
    const text = Array.from(children, textOf).join("");
    return getComputedStyle(node).display === "inline" && node.nodeName !== "BR" ? text : ` ${text} `;
  };
  const isCovered = (element: PageNode): boolean => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const topmost = element.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
    return topmost !== null && !element.contains(topmost);
  };
  const found = find(document);
  const shown = found.filter(displayed);
  const spaced = shown.map(textOf).join(" ");
  return {
    spaced: spaced.replaceAll("\u00a0", " ").slice(-100_000),
    found: found.length,
    text: shown.length === 0 ? null : spaced.replace(/\s+/g, " ").trim().slice(-100_000),
    usable: shown[0]?.matches(":not(:disabled, [readonly], [aria-disabled=true])") ?? false,
    covered: shown[0] !== undefined && isCovered(shown[0]),
  };
}
