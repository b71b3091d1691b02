import { markdownTable } from "markdown-table";

/** What a description writes bare and the manual sets as code: a flag, a placeholder, a variable or a pattern. */
const CODE =
  /(`[^`]*`)|((?<![\w-])--[a-z][\w-]*|\{[^{}]*\}|\$[A-Z_]+|'\$\w+'|"[^"\s]*[*|][^"]*"|"[A-Z]+ \/[^"]*")/;

/** Text from a help line or a schema, as Markdown that shows just that text. */
export function prose(text: string): string {
  const [before = "", quoted, bare] = text.split(CODE, 3);
  const escaped = before.replace(/[*<[\\]/g, "\\$&");
  const match = quoted ?? bare;
  if (match === undefined) return escaped;
  return escaped + (quoted ?? code(match)) + prose(text.slice(before.length + match.length));
}

export function code(text: unknown): string {
  return `\`${text}\``;
}

/** Leaves out a column that is empty in every row. */
export function table(head: string[], rows: string[][]): string {
  const isUsed = (_: string, column: number): boolean => rows.some((row) => row[column]);
  const cells = [head, ...rows].map((row) => row.filter(isUsed).map((cell) => cell.replaceAll("|", "\\|")));
  return markdownTable(cells, { alignDelimiters: false });
}

/** Takes the sentence that names a default out of a description, for a column of its own. */
export function splitDefault(description: string): [meaning: string, byDefault: string] {
  const [sentence = "", byDefault = ""] = /Default: (.*?)(?:\.? ?$|\. )/.exec(description) ?? [];
  return [prose(description.replace(sentence, "").trim()), prose(byDefault)];
}

export function linkTo(heading: string): string {
  return `#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-")}`;
}
