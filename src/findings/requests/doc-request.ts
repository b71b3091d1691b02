import { decodePath } from "../../serve/docs/paths.ts";
import { parseJson } from "../../system/json.ts";
import { lineAt, type PlacedText, sliced, split } from "./placed-text.ts";
import { hasGap, isPlaceholder } from "./placeholders.ts";
import { readJson, type SampleObject, type SampleValue } from "./sample-value.ts";

/** A request that a page shows or names. A variable whose value is not on the page reads `${NAME}` in it. */
export interface DocRequest {
  /** `script` is JavaScript or Python. `name` is a bare name such as `orders.create`, which is then the `url`. */
  written: "curl" | "http" | "script" | "prose" | "name";
  /** Its first and last line. */
  line: number;
  lastLine: number;
  /** Upper case. Null where the page does not say. */
  verb: string | null;
  /** Null where the verb is only implied, as by curl's `-d`. */
  verbLine: number | null;
  /** As written, with its query. It may be only a path, or begin with a variable or a placeholder. */
  url: string;
  /** The URL up to its query. */
  address: PlacedText;
  query: Parameter[];
  headers: Parameter[];
  body?: RequestBody;
  /** It is code that shows every parameter and header, so what is not there is not sent. */
  complete: boolean;
  /** It can be sent: nothing is left to fill in but the start of its URL and the values of its headers. */
  whole: boolean;
}

export interface Parameter {
  name: string;
  value: string;
  line: number;
}

export interface RequestBody {
  format: "json" | "form" | "multipart" | "other";
  /** What is sent. Null where some of it is unknown, and for multipart. */
  text: string | null;
  value: SampleValue;
}

type RequestParts = Pick<DocRequest, "written" | "line" | "lastLine" | "verb" | "verbLine"> &
  Partial<Pick<DocRequest, "query" | "headers" | "body" | "complete">> & { url: PlacedText };

export const VERBS = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|QUERY";
const DEEPEST_FORM = 10;

/** `query` holds the parameters that are given apart from the URL. */
export function docRequest({ url, query: added = [], headers = [], ...parts }: RequestParts): DocRequest {
  const [written = ""] = url.text.split(/#(?!\{)/);
  const mark = written.indexOf("?");
  const address = sliced(url, 0, mark === -1 ? written.length : mark);
  const given = [...(mark === -1 ? [] : parametersOf(sliced(url, mark + 1, written.length))), ...added];
  const isNamed = ({ name }: Parameter): boolean => !hasGap(name);
  const [query, known] = [given.filter(isNamed), headers.filter(isNamed)];
  const complete = parts.complete === true && query.length + known.length === given.length + headers.length;
  const path = address.text.replace(/^(?:[^/]*\/\/)?[^/]*/, "");
  const more =
    added.length > 0 &&
    new URLSearchParams(added.map(({ name, value }): [string, string] => [name, value])).toString();
  return {
    ...{ ...parts, address, query, headers: known, complete },
    url: more ? `${written}${mark === -1 ? "?" : "&"}${more}` : written,
    whole:
      complete &&
      parts.verb !== null &&
      path !== "" &&
      parts.body?.text !== null &&
      ![...path.split("/"), ...query.map(({ value }) => value)].some(isPlaceholder),
  };
}

/** `name=value`, or with another separator a header. */
export function parameterOf(source: PlacedText, separator = "="): Parameter {
  const { text } = source;
  const at = text.includes(separator) ? text.indexOf(separator) : text.length;
  const line = lineAt(source, Math.max(0, text.search(/\S/)));
  return { name: text.slice(0, at).trim(), value: text.slice(at + 1).trim(), line };
}

export function parametersOf(query: PlacedText): Parameter[] {
  return split(query, "&")
    .map((pair) => parameterOf(pair))
    .filter(({ name }) => name !== "")
    .map(({ name, value, line }) => ({ name: decodePath(name), value: decodePath(value), line }));
}

/** A body that is written out. What it looks like decides its format, as samples often leave out the header. */
export function bodyOf(source: PlacedText): RequestBody {
  const { text } = source;
  const line = lineAt(source);
  if (/^\s*[{[]/.test(text)) {
    const value = readJson(source);
    return { format: "json", text: !isFilledIn(value) || parseJson(text) === undefined ? null : text, value };
  }
  if (/^[\w.[\]%-]+=/.test(text)) {
    const fields = parametersOf(source);
    const isKnown = !fields.some(({ value }) => isPlaceholder(value));
    return { format: "form", text: isKnown ? text : null, value: formValue(fields, line) };
  }
  return { format: "other", text: hasGap(text) ? null : text, value: { kind: "unknown", line, text: "" } };
}

export function unknownBody(line: number): RequestBody {
  return { format: "other", text: null, value: { kind: "unknown", line, text: "" } };
}

/** Whether a value has nothing left for the reader to fill in. */
export function isFilledIn(value: SampleValue): boolean {
  if (value.kind === "object")
    return !value.partial && value.fields.every((field) => isFilledIn(field.value));
  if (value.kind === "array") return value.items.every(isFilledIn);
  return value.kind !== "unknown" && !isPlaceholder(value.text);
}

/** The fields of a form as an object, with `items[0][price]` as a nested one. */
export function formValue(fields: readonly Parameter[], line: number): SampleObject {
  const within = (entries: readonly (Parameter & { steps: string[] })[]): SampleValue[] =>
    [...Map.groupBy(entries, ({ steps }) => steps[0]).values()].map((group) =>
      build(group.map((entry) => ({ ...entry, steps: entry.steps.slice(1) }))),
    );
  const object = (entries: readonly (Parameter & { steps: string[] })[], at: number): SampleObject => {
    const named = entries.filter(({ steps }) => !isPlaceholder(steps[0] ?? "…"));
    const names = [...new Set(named.map(({ steps }) => steps[0] ?? ""))];
    const made = within(named).map((value, index) => ({ name: names[index] ?? "", line: value.line, value }));
    return { kind: "object", line: at, fields: made, partial: named.length < entries.length };
  };
  const build = (entries: readonly (Parameter & { steps: string[] })[]): SampleValue => {
    const { steps: [step] = [], value: text = "", line: at = line } = entries[0] ?? {};
    if (step === undefined) return { kind: "string", line: at, text, marks: [{ at: 0, line: at }] };
    return /^\d*$/.test(step) ? { kind: "array", line: at, items: within(entries) } : object(entries, at);
  };
  const stepsOf = (name: string): string[] => name.replaceAll("]", "").split("[", DEEPEST_FORM);
  return object(
    fields.map((field) => ({ ...field, steps: stepsOf(field.name) })),
    line,
  );
}
