import { DEEPEST } from "../../system/json.ts";
import { joined, lineAt, type PlacedText, sliced } from "./placed-text.ts";
import { isPlaceholder, unknownText } from "./placeholders.ts";

/** A value of a sample, with its line. What cannot be read, such as a call or `...`, is `unknown`. */
export type SampleValue = { line: number } & (
  | SampleObject
  | { kind: "array"; items: SampleValue[] }
  | ({ kind: "string" } & PlacedText)
  | { kind: "number" | "boolean" | "null"; text: string }
  /** `text` is the variable's name, where it is one. */
  | { kind: "unknown"; text: string }
);

export interface SampleObject {
  kind: "object";
  line: number;
  fields: SampleField[];
  /** It may have more fields than it shows. */
  partial: boolean;
}

export interface SampleField {
  name: string;
  line: number;
  value: SampleValue;
}

export interface Dialect {
  isPython?: boolean;
  /** The value of a variable that is used at an offset. */
  lookUp?(name: string, at: number): SampleValue | undefined;
}

export interface ValueReader {
  /** The expression at an offset. */
  value(from: number): SampleValue;
  /** The arguments of a call, from after its bracket. Python's named ones are the fields of `named`. */
  call(from: number): { positional: SampleValue[]; named: SampleObject };
  /** The offset after what was read last. */
  end(): number;
}

/** Variables can double a text at each step. */
export const LONGEST_VALUE = 200_000;

const SPACE = 0x20;
const COMMENT = /(?:\/\/|#).*|\/\*[\s\S]*?(?:\*\/|$)/y;
const QUOTE = /[fbr]{0,2}("""|'''|["'`])/y;
const NUMBER = /-?\d[\d_]*(?:\.\d+)?(?:e[+-]?\d+)?(?![\w.])/iy;
const NAME = /[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*/y;
const KEY = /[A-Za-z_][\w-]*/y;
const NAMED_ARGUMENT = /(\w+)\s*=(?!=)/y;
const ANGLED = /<[^<>\n]{1,80}>/y;
const OPERATOR = /[.?|&](?!\.)/y;
/** Calls that give their argument back, as far as a request is concerned. */
const WRAPPER = /(?:JSON\.stringify|json\.dumps|new (?:URLSearchParams|Headers))\(/y;
const WORDS = new Map<string, "boolean" | "null">([
  ...["true", "false", "True", "False"].map((word) => [word, "boolean"] as const),
  ...["null", "None"].map((word) => [word, "null"] as const),
]);

/** JSON as docs write it: with comments, gaps, and commas or brackets left out. */
export function readJson(source: PlacedText): SampleValue {
  return valueReader(source).value(0);
}

export function fieldOf(value: SampleValue | undefined, name: string): SampleValue | undefined {
  return value?.kind === "object" ? value.fields.findLast((field) => field.name === name)?.value : undefined;
}

/** A value as it reads within a string. */
export function textOf(value: SampleValue): PlacedText {
  if (value.kind === "string") return value;
  if (value.kind === "number" || value.kind === "boolean")
    return { text: value.text, marks: [{ at: 0, line: value.line }] };
  return unknownText(value.kind === "unknown" ? value.text : "", value.line);
}

/**
 * Reads the literals of JSON, JavaScript, Python and jq, which are nearly one grammar. The parsers of those
 * languages refuse the fragments that docs are made of.
 */
export function valueReader(source: PlacedText, { isPython, lookUp }: Dialect = {}): ValueReader {
  const { text } = source;
  let at = 0;
  let comments = 0;

  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  const skipBlanks = (): void => {
    while (text.charCodeAt(at) <= SPACE || text[at] === "\u00a0") at++;
  };
  const skipSpace = (): void => {
    for (skipBlanks(); (text[at] === "/" || text[at] === "#") && take(COMMENT); skipBlanks()) comments++;
  };
  const unknown = (line: number, name = ""): SampleValue => ({ kind: "unknown", line, text: name });
  const variable = (name: string, from: number): SampleValue => {
    const after = at;
    const value = lookUp?.(name, from);
    at = after;
    return value ?? unknown(lineAt(source, from), name);
  };

  /** Passes the rest of an expression. */
  function skip(): void {
    for (let depth = 0; at < text.length; ) {
      const char = text.charAt(at);
      if (depth === 0 && ",;\n)]}".includes(char)) return;
      if ("([{".includes(char)) depth++;
      if (")]}".includes(char)) depth--;
      at++;
      if ("\"'`".includes(char)) at = endOfString(char) + 1;
    }
  }

  /** A string that is never closed ends with its line. */
  function endOfString(quote: string): number {
    const isLong = quote === "`" || quote.length === 3;
    let end = at;
    while (end < text.length && !text.startsWith(quote, end) && (isLong || text[end] !== "\n"))
      end += text[end] === "\\" ? 2 : 1;
    return end;
  }

  function string([opening, quote = ""]: RegExpExecArray, line: number): SampleValue {
    const [from, to] = [at, endOfString(quote)];
    at = to + quote.length;
    const whole = sliced(source, from, to);
    const isTemplate = quote === "`" || opening.includes("f");
    if (!isTemplate && !whole.text.includes("\\"))
      return { kind: "string", line, text: whole.text, marks: whole.marks };

    const special = !isTemplate
      ? /\\["'/\\]/g
      : quote === "`"
        ? /\$\{([^{}]*)\}/g
        : /\{\{|\}\}|\{([^{}]*)\}/g;
    const parts: PlacedText[] = [];
    let [done, length] = [0, 0];
    for (const { 0: match, 1: name, index } of whole.text.matchAll(special)) {
      parts.push(sliced(whole, done, index));
      done = index + (name === undefined ? 1 : match.length);
      if (name === undefined) continue;
      const filled = textOf(variable(name, from + index));
      length += filled.text.length;
      if (length > LONGEST_VALUE) return unknown(line);
      parts.push(filled);
    }
    return { kind: "string", line, ...joined([...parts, sliced(whole, done)]) };
  }

  /** Calls `each` for every item up to the closing bracket. Gives whether that was found. */
  function list(closing: string, each: () => void): boolean {
    for (skipSpace(); at < text.length && !")]}".includes(text.charAt(at)); skipSpace()) {
      const before = at;
      if (text[at] !== ",") each();
      if (at === before) at++;
    }
    return text[at++] === closing;
  }

  function object(line: number, depth: number): SampleValue {
    const made: SampleObject = { kind: "object", line, fields: [], partial: false };
    const commentsBefore = comments;
    const isClosed = list("}", () => {
      const [from, keyLine] = [at, lineAt(source, at)];
      const quote = take(QUOTE);
      const name = quote ? textOf(string(quote, keyLine)).text : isPython ? undefined : take(KEY)?.[0];
      const hasValue = name !== undefined && take(/[ \t]*\??:/y) !== null;
      const isShorthand = name !== undefined && !hasValue && !quote && take(/(?=\s*[,}])/y) !== null;
      const value = hasValue ? expression(depth + 1) : isShorthand ? variable(name, from) : skip();
      if (name !== undefined && value && !isPlaceholder(name))
        made.fields.push({ name, line: keyLine, value });
      else made.partial = true;
    });
    made.partial ||= !isClosed || comments > commentsBefore;
    return made;
  }

  function operand(depth: number): SampleValue {
    skipSpace();
    const [from, line] = [at, lineAt(source, at)];
    if (depth > DEEPEST) return unknown(line);
    if (text[at] === "{" && text[at + 1] !== "{") {
      at++;
      return object(line, depth);
    }
    if (text[at] === "[") {
      at++;
      const items: SampleValue[] = [];
      list("]", () => items.push(expression(depth + 1)));
      return { kind: "array", line, items };
    }
    const quote = take(QUOTE);
    if (quote) return string(quote, line);
    const number = take(NUMBER);
    if (number) return { kind: "number", line, text: number[0] };
    if (take(WRAPPER)) return call(depth + 1).positional[0] ?? unknown(line);
    const name = take(ANGLED) ? undefined : take(NAME)?.[0];
    if (name === undefined) return unknown(line);
    const kind = WORDS.get(name);
    return kind ? { kind, line, text: name.toLowerCase() } : variable(name, from);
  }

  function expression(depth: number): SampleValue {
    const operands = [operand(depth)];
    while (take(/\s*\+/y)) operands.push(operand(depth));
    const [first = unknown(1)] = operands;
    const after = at;
    skipBlanks();
    const isOnNextLine = text.slice(after, at).includes("\n");
    const isOver =
      at >= text.length || /[,;)\]}#/]/.test(text.charAt(at)) || (isOnNextLine && !take(OPERATOR));
    if (!isOver) {
      skip();
      return unknown(first.line);
    }
    at = after;
    if (operands.length === 1) return first;
    const parts = operands.map(textOf);
    const isText = operands.some(({ kind }) => kind === "string");
    return isText && parts.reduce((sum, part) => sum + part.text.length, 0) <= LONGEST_VALUE
      ? { kind: "string", line: first.line, ...joined(parts) }
      : unknown(first.line);
  }

  function call(depth: number): ReturnType<ValueReader["call"]> {
    const positional: SampleValue[] = [];
    const named: SampleObject = { kind: "object", line: lineAt(source, at), fields: [], partial: false };
    list(")", () => {
      const line = lineAt(source, at);
      named.partial ||= /[*.…]/.test(text.charAt(at));
      const name = isPython ? take(NAMED_ARGUMENT)?.[1] : undefined;
      const value = expression(depth);
      if (name) named.fields.push({ name, line, value });
      else positional.push(value);
    });
    return { positional, named };
  }

  const startingAt =
    <T>(read: (depth: number) => T) =>
    (from: number): T => {
      at = from;
      return read(0);
    };
  return { value: startingAt(expression), call: startingAt(call), end: () => at };
}
