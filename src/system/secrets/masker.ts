import { unicodeEscape } from "../text/printable.ts";
import type { Secret } from "./find.ts";
import { SHORTEST_SECRET } from "./looks.ts";

/** `base64` and `xxd -p` wrap their lines, and inside JSON the break is spelt out. */
export const LINE_BREAK = /\r?\n|(?:\\{1,4}r)?\\{1,4}n/;
const BREAK_AHEAD = new RegExp(`^(?:${LINE_BREAK.source})`);
const BREAK_BEHIND = new RegExp(`(?:${LINE_BREAK.source})$`);
const LONGEST_BREAK = 10;
const NOT_ASCII = /[\u0080-\uffff]/g;

/**
 * The search looks only at every fourth run of four bytes, so that its speed does not depend on the number of
 * secrets. Any seven bytes in a row hold such a run. Two sevens are indexed, as a line break may fall in one.
 */
const RUN = 4;
const INDEXED_OFFSETS = [0, 1, 2, 3, 7, 8, 9, 10];
const FILTER_BITS = 18;

export interface Spelling {
  /** Empty for the value as it is. */
  encoding: string;
  bytes: Buffer;
}

export interface Found {
  start: number;
  end: number;
  secret: Secret;
  /** As in `Spelling`, or `broken` where it is on two lines or overlaps another secret. */
  encoding: string;
}

export interface Masker {
  /** A value keeps the name that it was first added with, unless `rename` is set. */
  add(secrets: readonly Secret[], rename?: boolean): void;
  secrets(): Secret[];
  /** In order, and none overlaps another. */
  find(bytes: Buffer, counts?: (secret: Secret) => boolean): Found[];
  /** Nothing that it finds is longer. */
  reach(): number;
}

/** Finds known secrets as they are, and as JSON, a URL, base64, hex or UTF-16 would spell them. */
export function maskerFor(secrets: readonly Secret[]): Masker {
  const byValue = new Map<string, Secret>();
  const index = new Map<number, (Spelling & { secret: Secret; offset: number })[]>();
  const filter = new Uint8Array(2 ** FILTER_BITS);
  let longest = 0;

  const add: Masker["add"] = (more, rename) => {
    for (const { name, value, isPlain } of more) {
      if (value.length < SHORTEST_SECRET) continue;
      const known = byValue.get(value);
      const secret = known ?? { name, value, isPlain };
      secret.isPlain &&= isPlain;
      if (!known || rename) secret.name = name.replace(/\W/g, "_").slice(0, 80);
      if (known) continue;
      byValue.set(value, secret);
      for (const spelling of spellingsOf(value)) {
        longest = Math.max(longest, spelling.bytes.length);
        for (const offset of INDEXED_OFFSETS.filter((each) => each + RUN <= spelling.bytes.length)) {
          const run = spelling.bytes.readInt32LE(offset);
          filter[slotOf(run)] = 1;
          index.getOrInsert(run, []).push({ ...spelling, secret, offset });
        }
      }
    }
  };
  add(secrets);

  return {
    add,
    secrets: () => [...byValue.values()],
    reach: () => longest * 2,
    find(bytes, counts) {
      const found: Found[] = [];
      if (index.size === 0) return found;
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      for (let at = nextRun(view, filter, 0); at !== -1; at = nextRun(view, filter, at + RUN)) {
        for (const { bytes: form, offset, secret, encoding } of index.get(view.getInt32(at, true)) ?? []) {
          const place = placeOf(bytes, at, form, offset);
          if (!place || counts?.(secret) === false) continue;
          found.push({
            ...place,
            secret,
            encoding: place.end - place.start > form.length ? "broken" : encoding,
          });
        }
      }
      return apart(found);
    },
  };
}

/** Each secret that `find` gives becomes `[masked:NAME]`. With `keepsLines`, the lines below it keep their numbers. */
export function maskText(find: Masker["find"], text: string, { keepsLines = false } = {}): string {
  const bytes = Buffer.from(text);
  const found = find(bytes);
  if (found.length === 0) return text;
  const pieces = found.map(
    ({ start, end, secret }, at) =>
      bytes.toString("utf8", found[at - 1]?.end ?? 0, start) +
      maskNamed(secret.name) +
      (keepsLines ? bytes.toString("utf8", start, end).replace(/[^\n]/g, "") : ""),
  );
  return pieces.join("") + bytes.toString("utf8", found.at(-1)?.end);
}

export function maskNamed(name: string): string {
  return `[masked:${name}]`;
}

/** No two are alike, and the plainest comes first. */
export function spellingsOf(value: string): Spelling[] {
  const bytes = Buffer.from(value);
  const json = inJson(value);
  // PHP, Python and Go each escape more than JSON asks for, and a transcript escapes what they print once more.
  const dialects = Object.entries({
    json,
    php: json.replaceAll("/", "\\/").replace(NOT_ASCII, unicodeEscape),
    python: json.replace(NOT_ASCII, unicodeEscape),
    go: json.replace(/[<>&]/g, unicodeEscape),
  });
  const url = encodeURIComponent(value.toWellFormed());
  const texts = new Map<string, string>();
  const spelt = {
    "": value,
    ...Object.fromEntries([
      ...dialects,
      ...dialects.map(([name, text]) => [`${name}2`, inJson(text)] as const),
    ]),
    url,
    path: url.replaceAll("%2F", "/"),
    form: new URLSearchParams({ "": value }).toString().slice(1),
    html: Bun.escapeHTML(value),
    hex: bytes.toString("hex"),
    HEX: bytes.toString("hex").toUpperCase(),
    ...Object.fromEntries([0, 1, 2].flatMap((offset) => base64At(bytes, offset))),
  };
  for (const [encoding, text] of Object.entries(spelt)) texts.getOrInsert(text, encoding);
  return [
    ...Array.from(texts, ([text, encoding]) => ({ encoding, bytes: Buffer.from(text) })),
    { encoding: "utf16", bytes: Buffer.from(value, "utf16le") },
  ];
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Within a longer text, base64 spells a secret in one of three ways. The ends depend on its neighbours. */
function base64At(bytes: Buffer, offset: number): [encoding: string, text: string][] {
  const padded = Buffer.concat([Buffer.alloc(offset), bytes]);
  const [from, to] = [Math.ceil((offset * 8) / 6), Math.floor((padded.length * 8) / 6)];
  return (["base64", "base64url"] as const).map((kind) => [
    kind + "abc".charAt(offset),
    padded.toString(kind).slice(from, to),
  ]);
}

function slotOf(run: number): number {
  return Math.imul(run, 0x9e3779b1) >>> (32 - FILTER_BITS);
}

/** The next place whose four bytes may be part of a secret, or -1. Nearly all the time of a large file goes here. */
function nextRun(view: DataView, filter: Uint8Array, from: number): number {
  for (let at = from, last = view.byteLength - RUN; at <= last; at += RUN)
    if (filter[slotOf(view.getInt32(at, true))] === 1) return at;
  return -1;
}

/** Where `form` lies, if its byte number `offset` is the one at `at`. Line breaks may fall anywhere in it. */
function placeOf(
  bytes: Buffer,
  at: number,
  form: Buffer,
  offset: number,
): { start: number; end: number } | undefined {
  let [start, end] = [at, at];
  for (let next = offset; next < form.length; next++, end++) {
    if (bytes[end] === form[next]) continue;
    if (!isOneOf(bytes[end], "\r\n\\")) return undefined;
    end += BREAK_AHEAD.exec(bytes.toString("latin1", end, end + LONGEST_BREAK))?.[0].length ?? 0;
    if (bytes[end] !== form[next]) return undefined;
  }
  if (bytes.subarray(Math.max(0, at - offset), at).equals(form.subarray(0, offset)))
    return { start: at - offset, end };
  for (let next = offset - 1; next >= 0; next--, start--) {
    const before = bytes.toString("latin1", Math.max(0, start - LONGEST_BREAK), start);
    start -= BREAK_BEHIND.exec(before)?.[0].length ?? 0;
    if (bytes[start - 1] !== form[next]) return undefined;
  }
  return { start, end };
}

function isOneOf(byte: number | undefined, characters: string): boolean {
  return byte !== undefined && characters.includes(String.fromCharCode(byte));
}

/** Where two begin together the longer wins. Of one that reaches out of another, the rest is kept. */
function apart(found: Found[]): Found[] {
  let reached = 0;
  return found
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .flatMap((each) => {
      if (each.end <= reached) return [];
      const rest = each.start < reached ? { ...each, start: reached, encoding: "broken" } : each;
      reached = each.end;
      return rest;
    });
}
