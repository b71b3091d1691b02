import { once } from "../../system/once.ts";
import type { CodeBlock } from "../code-blocks.ts";
import {
  bodyOf,
  type DocRequest,
  docRequest,
  isFilledIn,
  type Parameter,
  type RequestBody,
  unknownBody,
} from "./doc-request.ts";
import { lineAt, placed } from "./placed-text.ts";
import { fieldOf, type SampleValue, textOf, valueReader } from "./sample-value.ts";

const CALL =
  /(?<![\w.])(?:fetch|axios|(?:axios|requests|httpx|session|client)\.(get|post|put|patch|delete|head|request))(?:<[\w[\] ]*>)?\(/g;
const ASSIGNMENT = /(?:^[ \t]*|\b(?:const|let|var) +)([A-Za-z_]\w*)(?:: *[\w<>[\], ]{1,60})? *=(?![=>])/gm;
const CHANGE = /(?<![\w.])(\w+)(?:(?:\[[^\]\n]{1,80}\]|\.\w+) *=(?!=)| *\+=|\.(?:append|set|update|push)\()/g;
/** Variables that are made of each other can multiply a value at each step. */
const MOST_VARIABLES_IN_A_CALL = 50;

/** The calls of fetch and axios in JavaScript, and of requests and httpx in Python. */
export function scriptRequests({ code, line }: CodeBlock, isPython: boolean): DocRequest[] {
  const calls = [...code.matchAll(CALL)];
  if (calls.length === 0) return [];
  const source = placed(code, line);
  const assignments = once(() => Map.groupBy(code.matchAll(ASSIGNMENT), (match) => match[1]));
  const changed = once(() => new Set(Array.from(code.matchAll(CHANGE), (match) => match[1])));
  let variablesLeft = 0;

  const reader = valueReader(source, {
    isPython,
    lookUp(name, usedAt) {
      const assignment = assignments()
        .get(name)
        ?.findLast(({ index }) => index < usedAt);
      if (!assignment || variablesLeft-- <= 0) return undefined;
      const value = reader.value(assignment.index + assignment[0].length);
      if (value.kind === "unknown") return undefined;
      if (!changed().has(name)) return value;
      return value.kind === "object" ? { ...value, partial: true } : undefined;
    },
  });

  let read = 0;
  return calls.flatMap(({ 0: opening, 1: method, index }) => {
    if (index < read) return [];
    variablesLeft = MOST_VARIABLES_IN_A_CALL;
    const { positional, named } = reader.call(index + opening.length);
    read = reader.end();
    const [first, last] = [lineAt(source, index), lineAt(source, read - 1)];
    const call = isPython ? pythonCall(method, positional, named) : javaScriptCall(method, positional);
    return requestOf(call, method, first, last) ?? [];
  });
}

interface Call {
  url: SampleValue | undefined;
  verb: SampleValue | undefined;
  json: SampleValue | undefined;
  /** A text, or in Python the fields of a form. */
  data: SampleValue | undefined;
  options: SampleValue | undefined;
}

function pythonCall(method: string | undefined, positional: SampleValue[], options: SampleValue): Call {
  const [verb, url, data] = method === "request" ? positional : [undefined, ...positional];
  return {
    url: url ?? fieldOf(options, "url"),
    verb: verb ?? fieldOf(options, "method"),
    json: fieldOf(options, "json"),
    data: fieldOf(options, "data") ?? fieldOf(options, "content") ?? (method === "get" ? undefined : data),
    options,
  };
}

function javaScriptCall(method: string | undefined, [first, second, third]: SampleValue[]): Call {
  const sendsSecond = /^(post|put|patch)$/.test(method ?? "");
  const options = first?.kind === "object" ? first : sendsSecond ? third : second;
  const body = sendsSecond ? second : (fieldOf(options, "body") ?? fieldOf(options, "data"));
  const isText = body?.kind === "string";
  return {
    url: fieldOf(first, "url") ?? first,
    verb: fieldOf(options, "method"),
    json: isText ? undefined : body,
    data: isText ? body : undefined,
    options,
  };
}

function requestOf(
  call: Call,
  method: string | undefined,
  line: number,
  lastLine: number,
): DocRequest | undefined {
  const { url, verb, options } = call;
  if (url?.kind !== "string" || !url.text.includes("/")) return undefined;
  const [headers, params] = [fieldOf(options, "headers"), fieldOf(options, "params")];
  const isShown = (value: SampleValue | undefined): boolean =>
    value === undefined || (value.kind === "object" && !value.partial);
  const named = method !== undefined && method !== "request" ? method : undefined;
  const stated = named ?? (verb?.kind === "string" && /^[a-z]+$/i.test(verb.text) ? verb.text : undefined);
  return docRequest({
    ...{ written: "script", line, lastLine, url },
    verb: stated?.toUpperCase() ?? (!verb && isShown(options) ? "GET" : null),
    verbLine: named ? line : (verb?.line ?? null),
    query: parametersIn(params),
    headers: parametersIn(headers),
    body: bodyIn(call, parametersIn(headers)),
    complete: [options, headers, params].every(isShown) && !fieldOf(options, "auth"),
  });
}

function parametersIn(value: SampleValue | undefined): Parameter[] {
  const fields = value?.kind === "object" ? value.fields : [];
  return fields.map(({ name, line, value }) => ({ name, line, value: textOf(value).text }));
}

function bodyIn({ json, data, options }: Call, headers: readonly Parameter[]): RequestBody | undefined {
  const files = fieldOf(options, "files");
  const value = json ?? data;
  if (files) return unknownBody(files.line);
  if (!value) return undefined;
  if (value.kind === "string") return bodyOf(value);
  if (value.kind !== "object" && value.kind !== "array") return unknownBody(value.line);
  const type = headers.find(({ name }) => name.toLowerCase() === "content-type")?.value;
  const isJson = type === undefined ? json !== undefined : type.includes("json");
  return {
    format: isJson ? "json" : "form",
    text: isJson && isFilledIn(value) ? jsonText(value) : null,
    value,
  };
}

function jsonText(value: SampleValue): string {
  if (value.kind === "array") return `[${value.items.map(jsonText).join(",")}]`;
  if (value.kind === "object")
    return `{${value.fields.map((field) => `${JSON.stringify(field.name)}:${jsonText(field.value)}`).join(",")}}`;
  if (value.kind === "string") return JSON.stringify(value.text);
  return value.kind === "null" ? "null" : value.text.replaceAll("_", "");
}
