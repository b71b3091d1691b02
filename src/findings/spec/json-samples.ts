import type { DocsText } from "../../record/formats/docs-text.ts";
import type { RequestPart } from "../../record/formats/spec-evidence.ts";
import { codeBlocksOf } from "../code-blocks.ts";
import { placed } from "../requests/placed-text.ts";
import { proseLinesOf } from "../requests/prose.ts";
import { isTooLong } from "../requests/requests.ts";
import { readJson, type SampleField, type SampleValue } from "../requests/sample-value.ts";
import type { Subject } from "./known-names.ts";
import { doubted, type Mismatch } from "./mismatch.ts";
import { nearName, SLIP } from "./near-name.ts";
import { introductionOf } from "./on-purpose.ts";
import { mentionsBefore, type Page } from "./page.ts";
import { operationName } from "./routes.ts";
import { fieldNamesOf } from "./shapes.ts";
import { valueMismatches } from "./values.ts";

/** JSON that stands apart from any request. */
export interface JsonSample {
  value: SampleValue;
  /** What the words before it call it. */
  part: RequestPart | undefined;
  isInline: boolean;
}

const LANGUAGE = /^(?:|json[c5]?|js|javascript|text|http)$/;
const PREAMBLE = /^(?:HTTP\/\d.*\n(?:[\w-]+:.*\n){0,50})?(?:[ \t]*(?:(?:\/\/|#).*)?\n){0,20}[ \t]*(?=[{[])/;
const INLINE = /`(\{\s*"[^`]{1,500}\})`/g;
const SAYS_RESPONSE = /respon|answer|return|result|output|repl(?:y|ies)|\b[245]\d\d\b/i;
const SAYS_BODY = /request|body|payload|\bsend|\bwith $/i;
/** The share of a sample's fields that a schema must have for the sample to be taken for it, and to be sure. */
const [LIKELY, CERTAIN] = [0.5, 0.65];
const MOST_RIVALS = 200;
const MOST_SLIPS = 10;

export function jsonSamplesIn(docs: DocsText): JsonSample[] {
  const partOf = (words: readonly string[]): RequestPart | undefined =>
    words
      .map((text) => (SAYS_RESPONSE.test(text) ? "response" : SAYS_BODY.test(text) ? "body" : undefined))
      .find(Boolean);
  const blocks = codeBlocksOf(docs).flatMap((block) => {
    const preamble =
      LANGUAGE.test(block.language) && !isTooLong(block) ? PREAMBLE.exec(block.code)?.[0] : undefined;
    if (preamble === undefined) return [];
    const part = partOf([preamble, block.label, ...introductionOf(docs, block.line - 1)]);
    const line = block.line + preamble.split("\n").length - 1;
    return { value: readJson(placed(block.code.slice(preamble.length), line)), part, isInline: false };
  });
  const inline = (docs.text.includes("`{") ? proseLinesOf(docs) : []).flatMap((text, at) =>
    Array.from(text.matchAll(INLINE), ({ 1: json = "", index }) => ({
      value: readJson(placed(json, at + 1)),
      part: partOf([text.slice(Math.max(0, index - 40), index).replace(/.*[`.]/, "")]),
      isInline: true,
    })),
  );
  return [...blocks, ...inline].filter(({ value }) => fieldsOf(value).length > 0);
}

function fieldsOf(value: SampleValue): SampleField[] {
  const first = value.kind === "array" ? value.items[0] : value;
  return first?.kind === "object" ? first.fields : [];
}

/**
 * Holds JSON against the body or an answer of the operations named just before it. Its fields decide which, as the
 * words around it often do not. What fits another schema of the file better is not theirs.
 */
export function jsonMismatches(sample: JsonSample, page: Page): Mismatch[] | "no_request" {
  const { spec, names } = page;
  const { value, part, isInline } = sample;
  const outer = fieldsOf(value);
  // Every answer may have the same envelope, such as `data`, so what is in it must tell.
  const envelope = outer.length === 1 ? outer[0] : undefined;
  const keys = [...outer, ...(envelope ? fieldsOf(envelope.value) : [])].map(({ name }) => name);
  const namesIn = (schema: unknown): ReadonlySet<string> => fieldNamesOf(spec, schema, envelope?.name);
  const hitsOf = ({ schema }: Subject): number => {
    const known = namesIn(schema);
    return keys.filter((key) => known.has(key)).length;
  };
  const held = ({ operation, part: of, schema, at }: Subject): Mismatch[] =>
    valueMismatches(value, schema, { spec, operation: operationName(operation), part: of }, at).filter(
      // It may show one item of a list, or only the fields that the text is about.
      ({ disagreement: found }) =>
        found.code !== "missing" && !(found.code === "wrong_type" && found.name === at),
    );
  const fewest = <T extends { subject: Subject }>(
    tied: readonly T[],
  ): (T & { found: Mismatch[] }) | undefined => {
    let least: (T & { found: Mismatch[] }) | undefined;
    for (const each of tied) {
      const found = held(each.subject);
      if (!least || found.length < least.found.length) least = { ...each, found };
      if (found.length === 0) break;
    }
    return least;
  };
  const best = <T extends { hits: number }>(all: readonly T[]): T[] => {
    const most = Math.max(...all.map(({ hits }) => hits));
    return all.filter(({ hits }) => hits === most);
  };

  const mentions = mentionsBefore(page, value.line);
  const candidates = mentions.flatMap(({ operation, isNear }, rank) =>
    names.subjectsOf(operation).flatMap((subject) => {
      const known = namesIn(subject.schema);
      const strangers = keys.filter((key) => !known.has(key));
      const slips = strangers.slice(0, MOST_SLIPS).filter((key) => nearName(key, known, SLIP)).length;
      const isSaid = isNear && rank === 0 && subject.part === part;
      return known.size === 0
        ? []
        : { subject, isNear, isSaid, hits: keys.length - strangers.length + slips / 2, slips };
    }),
  );
  const own = fewest(best(candidates.sort((a, b) => Number(b.isSaid) - Number(a.isSaid))));
  const share = own ? (own.hits + own.slips / 2) / keys.length : 0;
  const isBodyOfName = own?.isSaid === true && isInline && part === "body";
  const fits = own !== undefined && (share >= LIKELY || isBodyOfName);
  if (fits && own.found.length === 0) return [];

  const holders = outer.map(({ name }) => names.holders().get(name) ?? []).filter(({ length }) => length > 0);
  const rarest = holders.sort((a, b) => a.length - b.length).slice(0, 3);
  const rivals = new Set(rarest.flatMap((subjects) => subjects.slice(0, MOST_RIVALS)));
  const rival = fewest(best([...rivals].map((subject) => ({ subject, hits: hitsOf(subject) }))).slice(0, 10));
  const isBetter =
    rival && own && (rival.hits > own.hits || (rival.hits === own.hits && rival.found.length === 0));
  if (fits && !isBetter) {
    const isSure =
      own.isNear &&
      (own.isSaid
        ? share >= CERTAIN || own.slips > 0 || keys.length === 2
        : share >= CERTAIN && own.hits >= 2);
    return doubted(own.found, isSure ? undefined : "guessed_operation");
  }
  if (!rival || rival.hits < 3 || rival.hits / keys.length < CERTAIN) return "no_request";
  return doubted(
    rival.found.filter(({ instead }) => instead !== null),
    "guessed_operation",
  );
}
