import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { PdeskError } from "../../system/error.ts";
import { DEEPEST } from "../../system/json.ts";
import {
  type PlacedData,
  type Reading,
  type Refuse,
  readPlaced,
  tooDeep,
} from "../../system/text/placed-data.ts";
import { readYaml } from "../../system/text/yaml-document.ts";

export function readDocument(text: string, file: string): PlacedData {
  return readPlaced(text, file, "bad_corpus", /\.ya?ml$/i.test(file) ? readYaml : readJson);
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
