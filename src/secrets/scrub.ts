import {
  chmodSync,
  closeSync,
  lstatSync,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { deflateSync, gunzipSync, gzipSync, inflateSync } from "node:zlib";
import { orElse } from "../formats/or-else.ts";
import { changedSince } from "./changed-files.ts";
import { type Masker, maskText } from "./masker.ts";

const CHUNK = 4 * 2 ** 20;
const LARGEST_UNPACKED = 64 * 2 ** 20;
const PACKINGS = [
  { names: /\.git\/objects\/[\da-f]{2}\/[\da-f]+$/, unpack: inflateSync, pack: deflateSync },
  { names: /\.t?gz$/, unpack: gunzipSync, pack: gzipSync },
];

/** Masks secrets in all that was written in a folder since then: contents, names and the targets of links. Gives the files whose content changed. */
export function scrubFolder(folder: string, masker: Masker, since = 0): string[] {
  const changed: string[] = [];
  if (masker.reach === 0 || !lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return changed;
  for (const { path, stats } of changedSince(folder, since)) {
    if (stats.isSymbolicLink()) scrubLink(path, masker);
    else if (stats.isFile() && stats.size > 0 && scrubFile(path, stats, masker))
      changed.push(maskText(masker, path));
    const name = maskText(masker, basename(path));
    if (name !== basename(path)) renameSync(path, join(dirname(path), name));
  }
  return changed;
}

function scrubLink(path: string, masker: Masker): void {
  const target = readlinkSync(path);
  if (maskText(masker, target) === target) return;
  rmSync(path);
  symlinkSync(maskText(masker, target), path);
}

function scrubFile(path: string, stats: Stats, masker: Masker): boolean {
  const { mode, size, nlink } = stats;
  if ((mode & 0o400) === 0) chmodSync(path, mode | 0o400);
  const replace = (bytes: Uint8Array): void => {
    rmSync(path);
    writeFileSync(path, bytes, { mode });
  };
  const packing = size < LARGEST_UNPACKED ? PACKINGS.find(({ names }) => names.test(path)) : undefined;
  const unpacked =
    packing &&
    orElse(() => packing.unpack(readFileSync(path), { maxOutputLength: LARGEST_UNPACKED }), undefined);
  // A small file is replaced whole, as is one that has another name: that may be the user's own login file.
  if (unpacked || size <= CHUNK || nlink > 1) {
    const masked = maskedBytes(unpacked ?? readFileSync(path), masker);
    if (masked) replace(packing && unpacked ? packing.pack(masked) : masked);
    return masked !== undefined;
  }
  if ((mode & 0o200) === 0) chmodSync(path, mode | 0o600);
  const file = openSync(path, "r+");
  let changed = false;
  try {
    const buffer = Buffer.allocUnsafe(CHUNK + masker.reach);
    for (let at = 0; at < size; at += CHUNK) {
      const masked = maskedBytes(buffer.subarray(0, readSync(file, buffer, 0, buffer.length, at)), masker);
      if (masked) writeSync(file, masked, 0, masked.length, at);
      changed ||= masked !== undefined;
    }
    return changed;
  } finally {
    closeSync(file);
  }
}

/** Undefined if there is nothing to mask. */
function maskedBytes(bytes: Buffer, { mask }: Masker): Buffer | undefined {
  const text = bytes.toString("latin1");
  const masked = mask(text);
  return masked === text ? undefined : Buffer.from(masked, "latin1");
}
