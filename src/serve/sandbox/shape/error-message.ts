import { decodeHTML } from "entities/decode";
import { isObject } from "../../../system/json.ts";
import { maskKeys } from "../../../system/secrets/mask.ts";
import { oneLine, shortened } from "../../../system/text/short-text.ts";
import { readsAsName } from "./names.ts";

const LONGEST_MESSAGE = 300;
/** Far more is masked than is kept, so that no key is cut in two before it is recognised. */
const LONGEST_MASKED = 8000;
const DEEPEST_DETAIL = 8;
const MOST_DETAILS = 20;
const VALUE = "…";

/** The keys of an error, without their case and underscores, by what they hold. */
const EXPLAINS = /^(error)?(messages?|msg|description|details?|title|reason|hint|code|summary|errors?)$/;
const NAMES_A_FIELD =
  /^(fields?|fieldname|param(eter)?s?|loc|(instance|data)?path|pointer|(missing|additional)?property|attribute|header|keys?|name)$/;
const LISTS_FIELDS = /(errors|details?|fields|violations|issues|messages?|error)$/;
const ECHOES =
  /^(input|value|rejectedvalue|received|data|body|ctx|stack(trace)?|trace(back)?|url|link|type|status|id|requestid)$/;

/** Scripts that put no space between words are compared a letter at a time. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|[[\p{L}\p{M}\p{N}_]--[${UNSPACED}]]+`, "gv");
const MASK_OR_WORD = new RegExp(String.raw`\[masked:\w+\]|${WORD.source}`, "gv");
const ADDRESS = /[\w.+-]{1,64}@[\w-]{1,64}(\.[\w-]{1,64})+/g;
/** A request that holds a sentence holds these too. They tell nothing of it, and an error cannot be read without them. */
const FILLER = new Set(
  "a an and are as at be by for from has have in is it must no not null of on or than that the this to was with".split(
    " ",
  ),
);

export interface SentWords {
  /** Each part of the request that holds values, in every spelling. */
  texts: readonly string[];
  /** The names that it used. */
  names: readonly string[];
  /** Whether the API has a field or parameter of this name. */
  isKnown(name: string): boolean;
}

/** What the body of an error says, with no secret and none of the request's values. */
export function errorMessage(body: unknown, sent: SentWords): string | undefined {
  const { said, named } = wordsOfError(typeof body === "string" ? pageText(body) : body);
  const names = [...sent.names, ...named.flatMap(wordsIn).filter(sent.isKnown)];
  const masked = maskKeys(oneLine(said.slice(0, LONGEST_MASKED))).replace(ADDRESS, VALUE);
  return shortened(withoutValues(masked, sent.texts, names), LONGEST_MESSAGE) || undefined;
}

function pageText(body: string): string {
  // JSON that was cut off may hold anything, and bytes that are no text say nothing.
  if (/^\s*[{[]|[\0\uFFFD]/.test(body.slice(0, LONGEST_MASKED))) return "";
  if (!/^\s*</.test(body)) return body;
  return decodeHTML(body.replace(/<(script|style)\b[\s\S]*?(<\/\1>|$)|<[^<>]*>/gi, " "));
}

/** Only the keys that explain an error or name a field are read. The others may hold a whole record. */
function wordsOfError(error: unknown): { said: string; named: string[] } {
  const parts = new Set<string>();
  const named: string[] = [];

  /** `label` is the field that texts here are about. `listsFields` says that keys here may be fields. */
  function visit(value: unknown, label: string, listsFields: boolean, depth: number): void {
    if (depth > DEEPEST_DETAIL || parts.size >= MOST_DETAILS) return;
    if (typeof value === "string" && value.trim() !== "")
      parts.add(value.includes(label) ? value : `${label}: ${value}`);
    if (Array.isArray(value)) for (const item of value) visit(item, label, listsFields, depth + 1);
    if (!isObject(value)) return;
    const entries = Object.entries(value).map(([key, inner]) => {
      const kind = key.toLowerCase().replace(/[_-]/g, "");
      return { key, kind, inner, field: NAMES_A_FIELD.test(kind) ? fieldNamedBy(inner) : undefined };
    });
    const explains = entries.some(({ kind, inner }) => EXPLAINS.test(kind) && typeof inner === "string");
    const fields = entries.flatMap(({ field }) => field ?? []).join(", ");
    const before = parts.size;
    named.push(fields);
    for (const { key, kind, inner, field } of entries) {
      const isAboutAField = listsFields || (depth === 0 && Array.isArray(inner));
      if (field !== undefined || (explains && ECHOES.test(kind))) continue;
      if (EXPLAINS.test(kind) || LISTS_FIELDS.test(kind) || kind === "source")
        visit(inner, typeof inner === "string" ? fields || label : label, LISTS_FIELDS.test(kind), depth + 1);
      else if (isAboutAField && readsAsName(key) && (!explains || Array.isArray(inner))) {
        named.push(key);
        visit(inner, label ? `${label}.${key}` : key, true, depth + 1);
      }
    }
    if (fields && ![...parts].slice(before).some((part) => part.includes(fields))) parts.add(fields);
  }

  visit(error, "", false, 0);
  return { said: [...parts].join("; "), named };
}

/** A name, a pointer, or a list of steps such as `["body", "parts", 0, "quantity"]`. A sentence is none. */
function fieldNamedBy(value: unknown): string | undefined {
  const steps = [value].flat().filter((step) => typeof step !== "number");
  const isName = (step: unknown): boolean => typeof step === "string" && /^\S+$/.test(step);
  return steps.length > 0 && steps.every(isName) ? steps.join(".") : undefined;
}

function wordsIn(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** Works by words, because an API may quote a value in another case or encoding, or only a part of it. */
function withoutValues(message: string, texts: readonly string[], names: readonly string[]): string {
  const all = texts.join("\n").toLowerCase();
  const sent = new Set(wordsIn(all));
  const kept = new Set(wordsIn(names.join(" ").toLowerCase()));

  function isValue(written: string, at: number): boolean {
    const word = written.toLowerCase();
    if (kept.has(word) || written.startsWith("[")) return false;
    if (sent.has(word)) return !FILLER.has(written.charAt(0).toLowerCase() + written.slice(1));
    const isCut =
      /(\.\.|[…*])$/.test(message.slice(Math.max(0, at - 2), at)) ||
      /^(\.\.|[…*])/.test(message.slice(at + written.length, at + written.length + 2));
    if (readsAsName(written) && !isCut) return false;
    return (
      word.split("_").some((part) => sent.has(part)) || ((isCut || word.length > 3) && all.includes(word))
    );
  }

  const hidden = message.replace(MASK_OR_WORD, (word, at: number) => (isValue(word, at) ? VALUE : word));
  // The words of one value become one mark.
  return hidden.replace(/…(?:[-.:/@+%=*]{0,20}| (?:[a-z]{1,4} ){0,2})(?=…)/g, (gap) =>
    wordsIn(gap).every((word) => sent.has(word) && FILLER.has(word)) ? "" : gap,
  );
}
