import type { Secret } from "./find.ts";
import { KNOWN } from "./known.ts";
import { type Found, LINE_BREAK, spellingsOf } from "./masker.ts";

/**
 * In a file a mask needs no quoting anywhere, and is at least as long as the value: `MASKED_ACME_KEY_xxxx_`.
 * Where the length must be kept and the name has no room, it is `MSK~` and four characters of the name's hash.
 */
export const FILE_MASK = /MASKED_(\w{1,110}?)_x+_|MSK~([\da-z]{4})~*/g;
/** These, and the nameless masks that older trials hold. */
export const ANY_FILE_MASK = new RegExp(`${FILE_MASK.source}|MASKEDx{2,}`);
const LONGEST_MASK = 2 ** 16;
const BREAKS = new RegExp(`(${LINE_BREAK.source})`);

export interface Change {
  start: number;
  end: number;
  bytes: Buffer;
}

/** What to replace in a file. */
export interface Edit {
  /** No change is longer. */
  reach: number;
  /** In order. In a binary file each keeps its length, so that every offset in the file still holds. */
  changesIn(bytes: Buffer, isBinary: boolean): Change[];
}

/** Masks the known secrets. `nameOf` is asked about each that is found. */
export function masking(nameOf = ({ name }: Secret): string => name): Edit {
  return {
    reach: KNOWN.reach(),
    changesIn: (bytes, isBinary) =>
      KNOWN.find(bytes).map((found) => ({
        ...found,
        bytes: maskFor(bytes, found, labelOf(nameOf(found.secret), found.encoding), isBinary),
      })),
  };
}

/**
 * Puts values back where masks name them, spelt as they were, and tells `onMask` of each mask.
 * The ends of base64 depend on the value, so it is put back only if `isSameValue`.
 */
export function restoring(
  secrets: readonly Secret[],
  isSameValue: boolean,
  onMask?: (name: string, isRestored: boolean) => void,
): Edit {
  const values = new Map<string, Buffer>();
  for (const { name, value } of secrets) {
    for (const { encoding, bytes } of spellingsOf(value)) {
      if (!isSameValue && encoding.startsWith("base64")) continue;
      values.set(labelOf(name, encoding), bytes).set(`~${tagOf(labelOf(name, encoding))}`, bytes);
    }
  }
  return {
    reach: LONGEST_MASK,
    changesIn(bytes, isBinary) {
      const changes = (["latin1", "utf16le"] as const).flatMap((encoding) =>
        masksIn(bytes, encoding).flatMap(({ start, end, label }) => {
          const value = values.get(label);
          const fits = value !== undefined && (!isBinary || value.length === end - start);
          onMask?.(label.startsWith("~") ? "a key" : label, fits);
          return fits ? { start, end, bytes: value } : [];
        }),
      );
      return changes.sort((a, b) => a.start - b.start);
    },
  };
}

function maskOfLength(label: string, length: number): string {
  const head = `MASKED_${label}_x`;
  if (head.length < length) return `${head.padEnd(length - 1, "x")}_`;
  return `MSK~${tagOf(label)}`.padEnd(length, "~").slice(0, length);
}

function maskFor(bytes: Buffer, { start, end, encoding }: Found, label: string, isBinary: boolean): Buffer {
  if (encoding === "utf16") return Buffer.from(maskOfLength(label, (end - start) / 2), "utf16le");
  if (encoding === "broken") {
    // The breaks stay where they are, so that a record of JSON is still one line.
    const parts = bytes.toString("latin1", start, end).split(BREAKS);
    return Buffer.from(parts.map((part, at) => (at % 2 ? part : maskOfLength(label, part.length))).join(""));
  }
  const mayGrow = !isBinary && !/^(hex|base64)/i.test(encoding);
  return Buffer.from(maskOfLength(label, Math.max(end - start, mayGrow ? `MASKED_${label}_x_`.length : 0)));
}

function masksIn(
  bytes: Buffer,
  encoding: "latin1" | "utf16le",
): { start: number; end: number; label: string }[] {
  const width = encoding === "latin1" ? 1 : 2;
  const starts = ["MASKED_", "MSK~"].map((sign) => bytes.indexOf(Buffer.from(sign, encoding)));
  const from = Math.min(...starts.filter((start) => start !== -1));
  if (from === Infinity) return [];
  return Array.from(
    bytes.toString(encoding, from).matchAll(FILE_MASK),
    ({ 0: mask, 1: name, 2: tag, index }) => ({
      start: from + index * width,
      end: from + (index + mask.length) * width,
      label: name ?? `~${tag}`,
    }),
  );
}

function labelOf(name: string, encoding: string): string {
  return encoding === "" ? name : `${name}_as_${encoding}`;
}

function tagOf(label: string): string {
  return Bun.hash.crc32(label).toString(36).padStart(4, "0").slice(-4);
}
