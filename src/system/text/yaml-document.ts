import { type Document, isAlias, isCollection, isNode, isPair, isScalar, parseDocument } from "yaml";
import { type PdeskError, reasonOf } from "../error.ts";
import { DEEPEST, type KeyPath } from "../json.ts";
import { type Reading, type Refuse, tooDeep } from "./placed-data.ts";
import { grouped } from "./plural.ts";

const MOST_ALIASES = 10_000;
const MOST_VALUES = 1_000_000;
const MOST_CHARACTERS = 64_000_000;

/** What a node comes to once its aliases are written out. */
interface Extent {
  values: number;
  characters: number;
  levels: number;
}

export function readYaml(
  text: string,
  refuse: Refuse,
  reviver?: (key: unknown, value: unknown) => unknown,
): Reading {
  // The library's own test for repeated keys takes quadratic time, and its limit on aliases is met by honest files.
  const options = { prettyErrors: false, merge: true, uniqueKeys: false, logLevel: "error" } as const;
  const document = parseDocument(text, options);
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
