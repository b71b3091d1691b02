import * as v from "valibot";
import { type Document, isNode, LineCounter, parseDocument } from "yaml";
import { type PdeskError, reasonOf, usageError } from "./error.ts";
import { dotted, isObject } from "./json.ts";
import { explainIssues } from "./schema-mistake.ts";

export type KeyPath = (string | number)[];

export interface YamlKind<Schema extends v.GenericSchema> {
  /** The code of its errors. */
  code: string;
  schema: Schema;
  jsonSchema(): unknown;
  /** The remedy for an empty file. */
  howToStart: string;
}

export interface ParsedYaml<Config> {
  config: Config;
  /** An error that names a key of this file and its line. */
  mistake(key: KeyPath, problem: string, remedy: string): PdeskError;
}

/** A YAML or JSON file that a person wrote. */
export function parseYaml<Schema extends v.GenericSchema>(
  text: string,
  name: string,
  { code, schema, jsonSchema, howToStart }: YamlKind<Schema>,
): ParsedYaml<v.InferOutput<Schema>> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number | undefined): string =>
    offset === undefined ? name : `${name}, line ${lineCounter.linePos(offset).line}`;
  const mistake = (key: KeyPath, problem: string, remedy: string): PdeskError =>
    usageError(code, `${at(offsetOf(document, key))}: ${dotted(key) || "the file"} ${problem}.`, remedy);
  const notYaml = (error: unknown, offset?: number): PdeskError =>
    usageError(
      code,
      `${at(offset)}: not valid YAML: ${reasonOf(error)}.`,
      "Indent with spaces, give each key once, and quote text that holds a colon or starts with a symbol.",
    );

  const [syntax] = document.errors;
  if (syntax) throw notYaml(syntax, syntax.pos[0]);
  let data: unknown;
  try {
    // A key left with nothing after it, as when its entries are commented out, counts as absent.
    data = document.toJS({ reviver: (_key, value) => value ?? undefined });
  } catch (error) {
    throw notYaml(error);
  }
  if (!isObject(data)) throw mistake([], "holds no keys", howToStart);
  if (typeof data.format === "number" && data.format > 1) {
    throw mistake(["format"], `is ${data.format}, which is newer than this pdesk`, "Update pdesk.");
  }

  const result = v.safeParse(schema, data);
  if (!result.success) throw mistake(...explainIssues(result.issues, jsonSchema()));
  return { config: result.output, mistake };
}

function offsetOf(document: Document, key: KeyPath): number | undefined {
  for (let length = key.length; length > 0; length--) {
    const node = document.getIn(key.slice(0, length), true);
    if (isNode(node)) return node.range?.[0];
  }
  return undefined;
}
