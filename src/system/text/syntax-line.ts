import { type ParseError, parse } from "jsonc-parser";
import { parseDocument } from "yaml";
import { lineAt } from "./text-file.ts";

/** These parsers are many times slower than Bun's, and a refusal has to be quick. */
const LONGEST_SEARCHED = 5_000_000;

/** The line of a file's first syntax error, which Bun's parsers do not give. */
export function syntaxErrorLine(text: string, isJson: boolean): number | undefined {
  if (text.length > LONGEST_SEARCHED) return undefined;
  const errors: ParseError[] = [];
  if (isJson) parse(text, errors, { disallowComments: true });
  const offset = isJson
    ? errors[0]?.offset
    : parseDocument(text, { prettyErrors: false, uniqueKeys: false }).errors[0]?.pos[0];
  return offset === undefined ? undefined : lineAt(text, offset);
}
