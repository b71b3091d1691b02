import { oneLine } from "../../../system/text/short-text.ts";
import { fenced, table } from "../markdown-blocks.ts";
import { indent } from "./indentation.ts";

/** They stand between a table's parts until the table is whole. */
const [ROW, CELL] = ["\uE004", "\uE005"];
const EMPHASIS = new Map(Object.entries({ strong: "**", b: "**", em: "*", i: "*", del: "~~" }));
const KEPT = new Set(["sup", "sub", "kbd"]);

export const VOID_ELEMENTS = new Set(["img", "br", "hr"]);
/** HTML that MDX reads as JSX, with Markdown inside. Left as it is, its indentation would turn it into code. */
export const ELEMENTS = new Set([
  ...EMPHASIS.keys(),
  ...KEPT,
  ...VOID_ELEMENTS,
  ...`a div section article aside span p center figure figcaption details summary iframe video source picture
  table thead tbody tfoot tr th td ul ol li dl dt dd pre code blockquote h1 h2 h3 h4 h5 h6 small u`.split(
    /\s+/,
  ),
]);

/** Markdown for an HTML element, given its children as Markdown. The text is masked, so code goes through `code`. */
export function elementText(name: string, children: string, code: CodeMask): string {
  const line = oneLine(children);
  const mark = EMPHASIS.get(name);
  if (mark) return line && mark + line + mark;
  if (KEPT.has(name)) return `<${name}>${line}</${name}>`;
  if (/^h[1-6]$/.test(name)) return `${"#".repeat(Number(name[1]))} ${line}\n\n`;
  switch (name) {
    case "summary":
    case "dt":
      return `**${line}**\n\n`;
    case "br":
      return "<br>";
    case "hr":
      return "---\n\n";
    case "blockquote":
      return `${children.replace(/^/gm, "> ")}\n\n`;
    case "li":
      return `- ${indent(children, "   ").trimStart()}\n\n`;
    case "ol":
      return children.replace(/^- /gm, "1. ");
    case "code":
      return code.hide(`\`${code.show(children).replace(/^\{?`|`\}?$/g, "")}\``);
    case "pre":
      return `${code.hide(fenced(code.show(children).replace(/^\{?`|`\}?$/g, ""), ""))}\n\n`;
    case "th":
    case "td":
      return CELL + children;
    case "tr":
      return ROW + children;
    case "table":
      return tableText(children, code);
    default:
      return children;
  }
}

export interface CodeMask {
  hide(code: string): string;
  show(text: string): string;
}

/** A Markdown table has no room for a block of code, so a table that holds one is set out cell by cell. */
function tableText(children: string, code: CodeMask): string {
  const [before = "", ...parts] = children.split(ROW);
  const rows = parts.map((row) =>
    row
      .split(CELL)
      .slice(1)
      .map((cell) => cell.trim()),
  );
  const flat = rows.flat().every((cell) => !code.show(cell).includes("```"));
  const escaped = (cell: string): string =>
    cell.replace(/\uE000\d+\uE001/g, (marker) => code.hide(code.show(marker).replaceAll("|", "\\|")));
  const [head = [], ...body] = rows.map((row) => row.map(escaped));
  return `${before.trim()}\n\n${flat ? table(head, body) : rows.flat().join("\n\n")}\n\n`;
}

/** Whether some rows still wait for their table. */
export function hasLooseRows(text: string): boolean {
  return text.includes(ROW);
}

/** Takes out what is left of cells that stood in no table. */
export function withoutStrayCells(text: string): string {
  return text.replace(/[\uE004\uE005]/g, " ");
}
