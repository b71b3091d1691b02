import { HTMLElement, type Node } from "node-html-parser";
import { fenced } from "../markdown-blocks.ts";
import { isLine } from "./page-content.ts";

/** How far above a block a highlighter may name its language. */
const WRAPPERS = 4;
const STATED = /(?:^|\s)(?:language-|highlight-(?:source-|text-)?|brush: ?)([\w+#-]+)/;
const NO_LANGUAGE = /^(default|none|undefined|wrapper|container)$/;
/** Other highlighters give the name alone, or after a prefix that has other uses, as in `lang-en`. */
const LANGUAGE =
  /^(?:lang-|tab-|src-)?(bash|sh|shell|zsh|console|curl|powershell|http|json|jsonc|ya?ml|toml|ini|xml|html|css|sql|graphql|protobuf|diff|js|jsx|javascript|ts|tsx|typescript|node|py|python|rb|ruby|php|perl|go|golang|rust|java|kotlin|scala|groovy|clojure|swift|objc|objective_?c|dart|elixir|erlang|haskell|lua|cpp|c\+\+|cs|csharp|fsharp|hcl|dockerfile)$/i;

/** A block of code, fenced and marked with its language. */
export function codeSample(block: HTMLElement): string {
  return fenced(linesOf(block).replace(/^\n/, ""), languageOf(block));
}

function languageOf(block: HTMLElement): string {
  const own = [block.querySelector("code") ?? block, block];
  const wrappers: HTMLElement[] = [];
  for (let parent = block.parentNode; parent && wrappers.length < WRAPPERS; parent = parent.parentNode)
    wrappers.push(parent);
  const stated = (element: HTMLElement): (string | undefined)[] => [
    element.getAttribute("data-language"),
    element.getAttribute("language"),
    STATED.exec(element.getAttribute("class") ?? "")?.[1],
    own.includes(element) ? element.getAttribute("data-lang") : undefined,
  ];
  const bare = (element: HTMLElement): (string | undefined)[] =>
    ["class", "data-lang", ...(own.includes(element) ? ["lang"] : [])]
      .flatMap((name) => element.getAttribute(name)?.split(/\s+/) ?? [])
      .map((word) => LANGUAGE.exec(word)?.[1]);
  // Slate's `tab-NAME` stands beside the name itself, whatever that is.
  const slate = /\bhighlight ([\w+#-]+) tab-/.exec(block.getAttribute("class") ?? "")?.[1];
  const names = [
    ...own.flatMap(stated),
    slate,
    ...own.flatMap(bare),
    ...wrappers.flatMap(stated),
    ...wrappers.slice(0, 2).flatMap(bare),
  ];
  return names.find((name) => name && !NO_LANGUAGE.test(name)) ?? "";
}

function linesOf(block: HTMLElement): string {
  const pieces: string[] = [];
  let isBreakOwed = false;
  const write = (text: string): void => {
    if (text === "") return;
    pieces.push(isBreakOwed && !/^\r?\n/.test(text) ? `\n${text}` : text);
    isBreakOwed = false;
  };
  const visit = (node: Node): void => {
    if (!(node instanceof HTMLElement)) write(node.text);
    else if (node.tagName === "BR") write("\n");
    else if (!isLine(node)) node.childNodes.forEach(visit);
    else {
      if (isBreakOwed || (node.tagName !== "SPAN" && pieces.at(-1)?.endsWith("\n") === false)) write("\n");
      const before = pieces.length;
      // A break at the end of a line is that line's own.
      const last = node.childNodes.at(-1);
      (last instanceof HTMLElement && last.tagName === "BR"
        ? node.childNodes.slice(0, -1)
        : node.childNodes
      ).forEach(visit);
      isBreakOwed ||= pieces.length === before || !pieces.at(-1)?.endsWith("\n");
    }
  };
  block.childNodes.forEach(visit);
  return pieces.join("").replaceAll("\r\n", "\n");
}
