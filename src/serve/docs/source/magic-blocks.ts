import { asArray, asObject, asText, isObject, type JsonObject, parseJson } from "../../../system/json.ts";
import { fenced, table } from "../markdown-blocks.ts";
import { linkText } from "../markdown-links.ts";

const MAGIC_BLOCK = /^\[block:([a-z-]+)\]((?:(?!\[\/?block[:\]])[\s\S])*)\[\/block\]/gm;
const HTML_BLOCK = /^<HTMLBlock>\{`((?:[^`\\]|\\[\s\S])*)`\}<\/HTMLBlock>/gm;
const MOST_CELLS = 10_000;

const text = (value: unknown): string => asText(value) ?? "";

const MARKDOWN_OF: Record<string, (data: JsonObject) => string[]> = {
  "api-header": ({ title }) => [`## ${text(title)}`],
  callout: ({ type, title, body }) => [
    `**${[type, title].map(text).filter(Boolean).join(": ")}**`,
    text(body),
  ],
  code: ({ codes }) =>
    asArray(codes)
      .map(asObject)
      .flatMap(({ name, language, code }) => [
        text(name) && `**${name}**`,
        fenced(text(code), text(language)),
      ]),
  embed: ({ title, url }) => [`[${linkText(text(title) || text(url))}](<${text(url)}>)`],
  html: ({ html }) => [text(html)],
  image: ({ images }) =>
    asArray(images)
      .map(asObject)
      .flatMap(({ image, caption }) => [`![](<${text(asArray(image)[0])}>)`, text(caption)]),
  parameters: ({ data }) => {
    const rows: string[][] = [[]];
    for (const [key, cell] of Object.entries(asObject(data))) {
      const [row = 0, column = 0] = key.split("-").map((part) => (part === "h" ? -1 : Number(part)));
      if (!((row + 2) * (column + 1) <= MOST_CELLS)) return [];
      rows[row + 1] = Object.assign(rows[row + 1] ?? [], { [column]: text(cell) });
    }
    const [head = [], ...body] = Array.from(rows, (row = []) => Array.from(row, text));
    return [table(head, body)];
  },
};

/**
 * ReadMe's older editor keeps code, tables and notes as JSON, and its newer one HTML as a string. A block that is not
 * understood stays as written.
 */
export function replaceMagicBlocks(
  source: string,
  replace: (markdown: string, block: string) => string,
): string {
  if (!source.includes("[/block]") && !source.includes("</HTMLBlock>")) return source;
  const unquoted = source.replace(HTML_BLOCK, (block, html: string) =>
    replace(html.replace(/\\([`\\$])/g, "$1"), block),
  );
  return unquoted.replace(MAGIC_BLOCK, (block, kind: string, json: string) => {
    const data = parseJson(json);
    const parts = isObject(data) && Object.hasOwn(MARKDOWN_OF, kind) ? MARKDOWN_OF[kind]?.(data) : undefined;
    return parts?.length ? replace(`\n${parts.filter(Boolean).join("\n\n")}\n`, block) : block;
  });
}
