import { asObject, isObject, type JsonObject } from "../../../system/json.ts";
import { issuedKeysIn } from "../../../system/secrets/find.ts";
import { dereference } from "../../docs/openapi/spec.ts";

/** Stands for a key that is itself a value. */
export const ANY_KEY = "*";

const LONGEST_NAME = 64;
const LONGEST_WORD = 20;
const DEEPEST_FIELD = 6;
/** An object with more keys than this is a map. */
const MOST_KEYS = 200;

const SPELLING = /^[$@_]{0,2}[A-Za-z][\w.:-]*$/;
const WORDS = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
/** As in `line1`, `address_line_2`, `oauth2` and `sha256`, and not as in `ord_1` or `abc123`. */
const NUMBER_OF_A_NAME = /(?<=[A-Za-z])(?:\d|32|64|256|512)(?!\d)|(?<=[a-z]_[a-z]{1,20}_)\d$/;
const DOMAIN = /\.(com|org|net|edu|gov|io|ai|co|uk|de|dev|example|test|local)$/i;

/** Whether a programmer may have chosen this as a name. An id, a number, an address, a key or a phrase is a value. */
export function readsAsName(text: string): boolean {
  if (text.length > LONGEST_NAME || !SPELLING.test(text) || DOMAIN.test(text)) return false;
  if (/\d/.test(text.replace(NUMBER_OF_A_NAME, "")) || issuedKeysIn(text).length > 0) return false;
  return text.split(/[^A-Za-z\d]+/).every((run) => {
    const words: string[] = run.match(WORDS) ?? [];
    const isScrambled = run.length >= 10 && run.length < 3 * words.length;
    return !isScrambled && words.every(({ length }) => length <= LONGEST_WORD);
  });
}

/** What an OpenAPI file tells of keys, where their looks do not. */
export interface Vocabulary {
  /** Its properties and parameters. */
  names: ReadonlySet<string>;
  /** Those of them whose keys the caller chooses, such as `metadata`. */
  maps: ReadonlySet<string>;
}

export function vocabularyOf(spec: JsonObject): Vocabulary {
  const resolve = (node: unknown): JsonObject => dereference(spec, node);
  const [names, maps] = [new Set<string>(), new Set<string>()];
  const isMap = (schema: JsonObject): boolean =>
    !schema.properties && Boolean(schema.additionalProperties ?? schema.patternProperties);
  const add = (name: string, node: unknown): void => {
    const schema = resolve(node);
    names.add(name);
    if ([schema, schema.anyOf, schema.oneOf, schema.allOf].flat().some((each) => isMap(resolve(each))))
      maps.add(name);
  };
  const visit = (node: unknown): void => {
    if (typeof node !== "object" || node === null) return;
    const { properties, name, in: place, schema } = asObject(node);
    for (const [key, property] of Object.entries(asObject(properties))) add(key, property);
    if (typeof name === "string" && typeof place === "string") add(name, schema);
    for (const [key, inner] of Object.entries(node)) if (!/^examples?$/.test(key)) visit(inner);
  };
  visit(spec);
  return { names, maps };
}

/** A key as it may be logged, given the key of the object that it is in. */
export type KeyNamer = (key: string, within?: string) => string;

export function keyNamer(vocabulary: () => Vocabulary): KeyNamer {
  return (key, within) => {
    const isName = readsAsName(key) && (within === undefined || !vocabulary().maps.has(within));
    return isName || (key.length <= LONGEST_NAME && vocabulary().names.has(key)) ? key : ANY_KEY;
  };
}

interface Field {
  key: string | undefined;
  dotted: string;
  depth: number;
  inner: Map<string, Field>;
  /** The number of the last document that had it. */
  lastIn: number;
}

export interface FieldsRead {
  /** Dotted, with no index for a list, and each object before its own fields. */
  names: string[];
  /** Whether any was in no earlier document. */
  hasNew: boolean;
}

export interface FieldReader {
  /** Past `most` fields, the deepest are left out. */
  read(document: unknown, most: number): FieldsRead;
  /** How many fields it remembers. */
  size(): number;
}

/** Lists the fields of JSON documents. It remembers each field, so that a document like the last one costs next to nothing. */
export function fieldReader(nameOf: KeyNamer): FieldReader {
  const root: Field = { key: undefined, dotted: "", depth: 0, inner: new Map(), lastIn: 0 };
  let [size, documents] = [0, 0];
  let found: Field[] = [];

  function fieldIn(parent: Field, written: string): Field {
    const key = parent.inner.size < MOST_KEYS ? nameOf(written, parent.key) : ANY_KEY;
    return parent.inner.getOrInsertComputed(key, () => {
      size++;
      const dotted = parent === root ? key : `${parent.dotted}.${key}`;
      return { key, dotted, depth: parent.depth + 1, inner: new Map(), lastIn: 0 };
    });
  }

  function visit(value: unknown, parent: Field, lists: number): void {
    if (Array.isArray(value)) {
      if (lists < DEEPEST_FIELD) for (const item of value) visit(item, parent, lists + 1);
    } else if (isObject(value) && parent.depth < DEEPEST_FIELD) {
      for (const key in value) {
        const field = parent.inner.get(key) ?? fieldIn(parent, key);
        if (field.lastIn !== documents) found.push(field);
        field.lastIn = documents;
        visit(value[key], field, 0);
      }
    }
  }

  return {
    size: () => size,
    read(document, most) {
      const before = size;
      documents++;
      found = [];
      visit(document, root, 0);
      const kept = found.length > most ? found.sort((a, b) => a.depth - b.depth).slice(0, most) : found;
      return { names: kept.map(({ dotted }) => dotted), hasNew: size > before };
    },
  };
}
