import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { type Document, isAlias, isCollection, isNode, isPair, isScalar, parseDocument } from "yaml";
import { type PdeskError, reasonOf, usageError } from "../error.ts";
import { DEEPEST, type KeyPath, TOO_DEEP } from "../json.ts";
import { grouped } from "./plural.ts";
import { lineAt, requireUtf8 } from "./text-file.ts";

/** These parsers are many times slower than Bun's, and a refusal has to be quick. */
const LONGEST_SEARCHED = 5_000_000;
const MOST_ALIASES = 10_000;
const MOST_VALUES = 1_000_000;
const MOST_CHARACTERS = 64_000_000;

/** What a node comes to once its aliases are written out. */
interface Extent {
  values: number;
  characters: number;
  levels: number;
}

/** A document as data, which still knows where each value was written. */
export interface PlacedData {
  data: unknown;
  /** The file's name, with the line of the value, or of the nearest one around it that is there. */
  placeOf(key: KeyPath): string;
}

interface Reading {
  data: unknown;
  offsetOf(key: KeyPath): number | undefined;
}

type Reviver = (key: unknown, value: unknown) => unknown;
type Refuse = (problem: string, remedy: string, offset?: number) => PdeskError;

/** Reads a file that a person wrote, so that each error, of this `code`, has its line. */
export function readPlaced(
  text: string,
  file: string,
  code: string,
  { syntax, reviver }: { syntax: "json" | "yaml"; reviver?: Reviver },
): PlacedData {
  requireUtf8(text, file, code);
  const at = (offset?: number): string =>
    offset === undefined ? file : `${file}, line ${lineAt(text, offset)}`;
  const refuse: Refuse = (problem, remedy, offset) => usageError(code, `${at(offset)}: ${problem}.`, remedy);
  const { data, offsetOf } = syntax === "json" ? readJson(text, refuse) : readYaml(text, refuse, reviver);
  const nearest = (key: KeyPath): number | undefined =>
    key.length === 0 ? undefined : (offsetOf(key) ?? nearest(key.slice(0, -1)));
  return { data, placeOf: (key) => at(nearest(key)) };
}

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

function tooDeep(refuse: Refuse, offset?: number): PdeskError {
  return refuse(TOO_DEEP, "Look for a bracket that is not closed.", offset);
}

/** Each node knows its range in the text, for a caller that edits a file and keeps the rest as it was written. */
export function yamlNodes(text: string): Document {
  // The library's own test for repeated keys takes quadratic time, and its limit on aliases is met by honest files.
  return parseDocument(text, { prettyErrors: false, merge: true, uniqueKeys: false, logLevel: "error" });
}

function readYaml(text: string, refuse: Refuse, reviver?: Reviver): Reading {
  const document = yamlNodes(text);
  const [syntax] = document.errors;
  if (syntax?.code === "RESOURCE_EXHAUSTION") throw tooDeep(refuse, syntax.pos[0]);
  if (syntax) throw notYaml(refuse, reasonOf(syntax), syntax.pos[0]);
  checkExtent(document, refuse);
  const offsetOf = (key: KeyPath): number | undefined => offsetOfNode(document.getIn(key, true));
  try {
    return { data: document.toJS({ maxAliasCount: -1, reviver }), offsetOf };
  } catch (error) {
    throw notYaml(refuse, reasonOf(error));
  }
}

function checkExtent(document: Document, refuse: Refuse): void {
  // An anchor's extent is endless until its node has been measured.
  const endless: Extent = { values: Infinity, characters: 0, levels: 0 };
  const anchored = new Map<string, Extent>();
  let aliases = 0;
  const tooLarge = (limit: string, node: unknown): PdeskError =>
    refuse(`it is over the limit of ${limit}`, "Use fewer aliases, or split the file.", offsetOfNode(node));

  const measure = (node: unknown, depth: number): Extent => {
    if (depth > DEEPEST) throw tooDeep(refuse, offsetOfNode(node));
    if (isAlias(node)) {
      if (++aliases > MOST_ALIASES) throw tooLarge(`${grouped(MOST_ALIASES)} aliases`, node);
      const extent = anchored.get(node.source);
      if (!extent) throw notYaml(refuse, `no anchor comes before the alias *${node.source}`, node.range?.[0]);
      if (extent === endless) {
        const problem = `the alias *${node.source} is inside its own anchor`;
        throw refuse(problem, "Remove it.", offsetOfNode(node));
      }
      if (depth + extent.levels > DEEPEST) throw tooDeep(refuse, offsetOfNode(node));
      return extent;
    }
    const anchor = isNode(node) ? node.anchor : undefined;
    if (anchor) anchored.set(anchor, endless);
    const extent = { values: 1, characters: isScalar(node) ? String(node.source).length : 0, levels: 0 };
    const keys = new Set<string>();
    for (const item of isCollection(node) ? node.items : []) {
      if (isPair(item) && isScalar(item.key) && typeof item.key.value !== "symbol") {
        const key = String(item.key.value);
        if (keys.has(key))
          throw notYaml(refuse, `the key ${JSON.stringify(key)} is given twice`, offsetOfNode(item.key));
        keys.add(key);
      }
      for (const child of isPair(item) ? [item.key, item.value] : [item]) {
        const { values, characters, levels } = measure(child, depth + 1);
        extent.values += values;
        extent.characters += characters;
        extent.levels = Math.max(extent.levels, levels + 1);
        if (extent.values > MOST_VALUES || extent.characters > MOST_CHARACTERS) {
          const limit = `${grouped(MOST_VALUES)} values or ${grouped(MOST_CHARACTERS)} characters`;
          throw tooLarge(`${limit}, with its aliases written out`, child);
        }
      }
    }
    if (anchor && anchored.get(anchor) === endless) anchored.set(anchor, extent);
    return extent;
  };
  measure(document.contents, 0);
}

function offsetOfNode(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

function notYaml(refuse: Refuse, reason: string, offset?: number): PdeskError {
  const remedy =
    "Indent with spaces, give each key once, and quote text that holds a colon or starts with a symbol.";
  return refuse(`not valid YAML: ${reason}`, remedy, offset);
}

function readJson(text: string, refuse: Refuse): Reading {
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (error) {
      const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
      throw notJson(refuse, text.trim() === "" ? "the file is empty" : words.toLowerCase(), error.offset);
    }
    if (!tree) throw notJson(refuse, "the file is empty");
    checkKeysAndDepth(tree, refuse, 0);
    return { data: getNodeValue(tree), offsetOf: (key) => findNodeAtLocation(tree, key)?.offset };
  } catch (error) {
    throw error instanceof RangeError ? tooDeep(refuse) : error;
  }
}

/** JSON keeps the last of two keys, so a second `checks` would quietly take the place of the first. */
function checkKeysAndDepth(node: Node, refuse: Refuse, depth: number): void {
  if (depth > DEEPEST) throw tooDeep(refuse, node.offset);
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    if (child.type === "property") {
      const key: unknown = child.children?.[0]?.value;
      if (seen.has(key)) throw notJson(refuse, `the key ${JSON.stringify(key)} is given twice`, child.offset);
      seen.add(key);
    }
    checkKeysAndDepth(child, refuse, node.type === "property" ? depth : depth + 1);
  }
}

function notJson(refuse: Refuse, reason: string, offset?: number): PdeskError {
  const remedy =
    'Write one JSON object, with plain "double quotes", each key once, and \\n for a line break in text.';
  return refuse(`not valid JSON: ${reason}`, remedy, offset);
}
