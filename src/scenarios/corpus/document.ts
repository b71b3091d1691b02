import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { isNode, parseDocument } from "yaml";
import { type PdeskError, reasonOf, usageError } from "../../formats/error.ts";

export type KeyPath = (string | number)[];

/** A corpus file as data, which still knows where each value was written. */
export interface CorpusDocument {
  data: unknown;
  /** The file's name, with the line of the value, or of the nearest one around it that is there. */
  placeOf(key: KeyPath): string;
}

interface Reading {
  data: unknown;
  offsetOf(key: KeyPath): number | undefined;
}

type Refuse = (problem: string, offset?: number) => PdeskError;

export function readDocument(text: string, file: string): CorpusDocument {
  const yaml = /\.ya?ml$/i.test(file);
  const at = (offset?: number): string =>
    offset === undefined ? file : `${file}, line ${text.slice(0, offset).split("\n").length}`;
  const refuse: Refuse = (problem, offset) =>
    usageError(
      "bad_corpus",
      `${at(offset)}: not valid ${yaml ? "YAML" : "JSON"}: ${problem}.`,
      yaml
        ? "Indent with spaces, give each key once, and quote text that holds a colon."
        : 'Write one JSON object, with plain "double quotes", each key once, and \\n for a line break in text.',
    );
  // Decoding puts this mark for bytes that it cannot read, and no agent's file would then match the text.
  if (text.includes("\ufffd")) {
    const problem = `${at(text.indexOf("\ufffd"))}: the text is not UTF-8.`;
    throw usageError("bad_corpus", problem, "Save the file as UTF-8.");
  }
  const { data, offsetOf } = (yaml ? readYaml : readJson)(text, refuse);
  const nearest = (key: KeyPath): number | undefined =>
    key.length === 0 ? undefined : (offsetOf(key) ?? nearest(key.slice(0, -1)));
  return { data, placeOf: (key) => at(nearest(key)) };
}

function readJson(text: string, refuse: Refuse): Reading {
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (error) {
      const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
      throw refuse(text.trim() === "" ? "the file is empty" : words.toLowerCase(), error.offset);
    }
    if (!tree) throw refuse("the file is empty");
    refuseRepeatedKeys(tree, refuse);
    return { data: getNodeValue(tree), offsetOf: (key) => findNodeAtLocation(tree, key)?.offset };
  } catch (error) {
    throw error instanceof RangeError ? refuse("it is nested too deeply") : error;
  }
}

/** JSON keeps the last of two, so a second `checks` would quietly take the place of the first. */
function refuseRepeatedKeys(node: Node, refuse: Refuse): void {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    if (child.type === "property") {
      const key: unknown = child.children?.[0]?.value;
      if (seen.has(key)) throw refuse(`the key ${JSON.stringify(key)} is given twice`, child.offset);
      seen.add(key);
    }
    refuseRepeatedKeys(child, refuse);
  }
}

function readYaml(text: string, refuse: Refuse): Reading {
  const document = parseDocument(text, { prettyErrors: false, merge: true, logLevel: "error" });
  const [syntax] = document.errors;
  if (syntax) throw refuse(reasonOf(syntax), syntax.pos[0]);
  const offsetOf = (key: KeyPath): number | undefined => {
    const node = document.getIn(key, true);
    return isNode(node) ? node.range?.[0] : undefined;
  };
  try {
    return { data: document.toJS(), offsetOf };
  } catch (error) {
    throw refuse(reasonOf(error));
  }
}
