import { posix, relative } from "node:path";
import type { Gap } from "../../../record/formats/trace.ts";
import { asArray, asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import { lineAt } from "../../../system/text/text-file.ts";
import { lostText } from "../losses.ts";
import { retargetLinks } from "../markdown-links.ts";
import { originOf } from "./load.ts";
import { namedSchemas } from "./named-schemas.ts";

const PROSE = /^(description|summary|title)$/;
const VALUE = /^(const|default|example|value|dataValue|serializedValue|name|propertyName|source)$/;
/** Maps whose keys a caller must know. */
const NAMES = /^(properties|patternProperties|mapping|scopes|headers|variables)$/;
/** Other maps. Their keys are not keywords either, so a response may be called `default`. */
const MAPS = /^(responses|examples|encoding|content|links|callbacks|dependentSchemas|securitySchemes|paths)$/;
/** Definitions are read where a `$ref` leads to them. Most extensions are for tools. */
const SKIPPED = /^(\$defs|definitions|security|x-(?!code-?samples$|enum-?descriptions$).*)$/i;
/** Stands for the target of a link, which changes as it is pointed at the sandbox. */
const TARGET = "\0";
/** Each search for a line reads the file. */
const MOST_PLACED = 20;

interface Said {
  texts: Set<string>;
  /** Each `$ref` that leads to nothing in the file. */
  unfollowed: Set<string>;
}

/**
 * The descriptions, fields, allowed values and examples below some nodes, short of the named schemas that they use.
 * It goes by keys alone and knows nothing of how pages are written, so it also finds what stands where no page looks.
 */
function saidIn(spec: JsonObject, nodes: readonly unknown[]): Said {
  const said: Said = { texts: new Set(), unfollowed: new Set() };
  const followed = new Set<unknown>();
  const value = (each: unknown): unknown =>
    said.texts.add(typeof each === "string" ? each : JSON.stringify(each));
  const prose = (text: string): unknown => value(retargetLinks(text, () => TARGET));
  const queue = [...nodes];
  for (const node of queue) {
    if (Array.isArray(node)) for (const each of node) queue.push(each);
    if (!isObject(node) || followed.has(node.$ref)) continue;
    if (typeof node.$ref === "string") followed.add(node.$ref);
    const { keywords, unfollowed } = namedSchemas(spec).use(node);
    if (unfollowed !== undefined) said.unfollowed.add(unfollowed);
    for (const [key, child] of Object.entries(keywords)) {
      if (SKIPPED.test(key) || child === undefined || (key === "name" && keywords.in === "body")) continue;
      if (PROSE.test(key) && typeof child === "string") prose(child);
      else if (key === "enum") asArray(child).forEach(value);
      else if (asText(asObject(child).$ref) && VALUE.test(key)) queue.push(child);
      else if (VALUE.test(key) || /^x-enum/i.test(key) || (key === "examples" && Array.isArray(child)))
        value(child);
      else if (isObject(child) && (NAMES.test(key) || MAPS.test(key))) {
        for (const [name, each] of Object.entries(child)) {
          if (NAMES.test(key)) value(name);
          if (key === "scopes") prose(String(each));
          // Swagger 2.0 has an example's bare value under its media type.
          else if (key === "examples" && spec.swagger) value(each);
          else if (NAMES.test(key) || !name.startsWith("x-")) queue.push(each);
        }
      } else queue.push(child);
    }
  }
  return said;
}

/** What these parts of an OpenAPI file say and `served` does not. `name` is the file's. */
export function specLosses(
  { name, spec }: { name: string; spec: JsonObject },
  nodes: readonly unknown[],
  served: string,
): Gap[] {
  const { texts, unfollowed } = saidIn(spec, nodes);
  const lost = [
    ...Array.from(unfollowed, ($ref): Gap => ({ kind: "component", source: $ref, target: `$ref: ${$ref}` })),
    ...absentFrom(served, texts),
  ];
  return placed(lost, name, spec);
}

/** Counting words shows that something is lost, but blames the wrong text where the words are common. Their order tells. */
function absentFrom(served: string, texts: Iterable<string>): Gap[] {
  const written = Array.from(texts, (text) => ({ source: text, text }));
  const counted = lostText(written, served);
  if (counted.length === 0) return [];
  const spaced = (text: string): string => ` ${text} `.replace(/[^\p{L}\p{N}]+/gu, " ");
  const shown = spaced(served);
  const absent = written.filter(({ text }) =>
    text.split(TARGET).some((piece) => !shown.includes(spaced(piece))),
  );
  return absent.length > 0 ? lostText(absent, "") : counted;
}

/** What a Swagger 2.0 file said, and its conversion does not. */
export function conversionLosses({ name, spec }: { name: string; spec: JsonObject }): Gap[] {
  const swagger = originOf(spec)?.swagger;
  if (!swagger) return [];
  const { texts } = saidIn(swagger, [swagger, Object.values(asObject(swagger.definitions))]);
  const converted = JSON.stringify(spec);
  const kept = saidIn(spec, [
    spec,
    [...namedSchemas(spec).byName.keys()].map(namedSchemas(spec).definition),
  ]).texts;
  const lost = [...texts.difference(kept)].filter(
    (text) => !converted.includes(JSON.stringify(text)) && !converted.includes(text),
  );
  return placed(absentFrom("", lost), name, spec);
}

/** Each gap's `source` is the text that it is from. Its line is known where one place of one file alone has that text. */
function placed(gaps: readonly Gap[], name: string, spec: JsonObject): Gap[] {
  const files = originOf(spec)?.files ?? [];
  return gaps.map(({ kind, source: said, target }, index): Gap => {
    const start = said.trim().split(/[\n"'\\\0]/)[0] ?? "";
    const [file, other] =
      index < MOST_PLACED && start ? files.filter(({ text }) => text.includes(start)) : [];
    const at = file?.text.indexOf(start) ?? 0;
    if (!file || other || file.text.includes(start, at + 1)) return { kind, source: name, target };
    const source = posix.join(name, relative(files[0]?.path ?? "", file.path).replaceAll("\\", "/"));
    return { kind, source, line: lineAt(file.text, at), target };
  });
}
