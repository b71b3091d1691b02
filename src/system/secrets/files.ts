import { Database } from "bun:sqlite";
import { isUtf8 } from "node:buffer";
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  fstatSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import { isDiskFault } from "../error.ts";
import { orElse } from "../or-else.ts";
import { type Change, type Edit, masking } from "./file-masks.ts";

/** The most that is masked of one folder. */
export const MOST_MASKED_GIB = 4;

const CHUNK = 2 ** 20;
const ZEROS = Buffer.alloc(CHUNK);
const LARGEST_UNPACKED = 64 * 2 ** 20;
/** SQLite cannot give way in the middle of its work. */
const LARGEST_DATABASE = 256 * 2 ** 20;
const LONGEST_TURN_MS = 20;
const SQLITE_HEADER = Buffer.from("SQLite format 3\0");
const SQLITE_LOGS = ["-wal", "-journal"];

/** As bytes, where a name in it may not be UTF-8. */
export type Path = string | Buffer;

export interface Entry {
  /** From the folder that was listed. */
  path: Buffer;
  stats: Stats;
}

let turnBegan = 0;

/** Lets a signal, and the servers of other trials, have their turn in the middle of long work on files. */
export async function giveWay(signal?: AbortSignal): Promise<void> {
  if (performance.now() - turnBegan > LONGEST_TURN_MS) {
    await setImmediate();
    turnBegan = performance.now();
  }
  signal?.throwIfAborted();
}

/** All below a folder, each folder before what it holds. No link is followed. */
export function* entriesBelow(
  root: Path,
  isSkipped: (path: Buffer, stats: Stats) => boolean = () => false,
  under?: Buffer,
): Generator<Entry> {
  const names = orElse(() => readdirSync(under ? joinPath(root, under) : root, "buffer"), []);
  for (const name of names.map((each) => Buffer.from(each)).sort(Buffer.compare)) {
    const path = under ? joinPath(under, name) : name;
    const stats = orElse(() => lstatSync(joinPath(root, path)), undefined);
    if (!stats || isSkipped(path, stats)) continue;
    yield { path, stats };
    if (stats.isDirectory()) yield* entriesBelow(root, isSkipped, path);
  }
}

/** A folder's entries, less the largest files where it is over the limit. */
function entriesWithinLimit(
  root: string,
  isSkipped?: (path: Buffer) => boolean,
): [kept: Entry[], left: Entry[]] {
  const all = [...entriesBelow(root, isSkipped)];
  let room = MOST_MASKED_GIB * 2 ** 30;
  const left = new Set<Entry>();
  for (const file of all.filter(({ stats }) => stats.isFile()).sort((a, b) => a.stats.size - b.stats.size)) {
    room -= file.stats.size;
    if (room < 0) left.add(file);
  }
  return [all.filter((entry) => !left.has(entry)), [...left]];
}

/** The paths of those of a folder's files that `editFolder` would read. */
export function filesToEdit(root: string, isSkipped?: (path: Buffer) => boolean): Buffer[] {
  const [entries] = entriesWithinLimit(root, isSkipped);
  return entries.flatMap(({ path, stats }) =>
    stats.isFile() && isReadable(joinPath(root, path)) ? [joinPath(root, path)] : [],
  );
}

/** As `join`, for names that may not be UTF-8. */
export function joinPath(folder: Path, name: Path): Buffer {
  return joined(folder, "/", name);
}

/** Nothing reaches `to` before it has been edited, so a kill at any moment leaves no secret there. */
export async function copyEdited(from: Path, to: Path, edit: Edit, signal?: AbortSignal): Promise<void> {
  const database = Buffer.from(bytewise(from).replace(/-(wal|journal)$/, ""), "latin1");
  if (isDatabase(database) && (await wouldChange(database, edit, signal)))
    return database.equals(joined(from)) ? copyDatabase(from, to, edit, signal) : writeFileSync(to, "");
  const unpacked = unpack(from);
  const changed = unpacked && edited(unpacked, edit);
  if (changed && changed !== unpacked) return writeFileSync(to, gzipSync(changed));
  await copyPieces(from, to, edit, signal);
}

/** Copies the files of a folder, and no links. */
export async function copyFolderMasked(from: string, to: string, signal?: AbortSignal): Promise<void> {
  const edit = masking();
  mkdirSync(to, { recursive: true });
  for (const { path, stats } of entriesBelow(from)) {
    const copy = joinPath(to, editedName(path, edit));
    if (stats.isDirectory()) mkdirSync(copy, { recursive: true });
    else if (stats.isFile()) await copyEdited(joinPath(from, path), copy, edit, signal);
  }
}

/** A path or a link's target. It keeps its length, which a file system limits. */
export function editedName(name: Path, edit: Edit): Buffer {
  return edited(joined(name), edit, true);
}

/**
 * Edits the content, name and target of all below a folder, in place. Gives the paths that it had to leave: the
 * largest files past the limit, and what it may not read or replace, as when a container wrote it as another user.
 */
export async function editFolder(
  root: string,
  edit: Edit,
  { signal, isSkipped }: { signal?: AbortSignal; isSkipped?(path: Buffer): boolean } = {},
): Promise<string[]> {
  const [entries, left] = entriesWithinLimit(root, isSkipped);
  const attempt = async (entry: Entry, work: (path: Buffer) => void | Promise<void>): Promise<void> => {
    try {
      await work(joinPath(root, entry.path));
    } catch (error) {
      signal?.throwIfAborted();
      if (isDiskFault(error)) throw error;
      left.push(entry);
    }
  };
  for (const entry of entries) await attempt(entry, (path) => editEntry(path, edit, signal));
  for (const entry of entries.toReversed()) {
    const at = entry.path.lastIndexOf("/") + 1;
    const renamed = joined(entry.path.subarray(0, at), editedName(entry.path.subarray(at), edit));
    if (renamed.equals(entry.path)) continue;
    await attempt(entry, (path) => (kindOf(path) ? renameSync(path, joinPath(root, renamed)) : undefined));
  }
  return [...new Set(left.map(({ path }) => `${path}`))];
}

/** A file in pieces, each of which runs on into the next by `overlap`. A piece is valid until the next is asked for. */
export async function* overlappingPieces(
  path: Path,
  overlap: number,
  signal?: AbortSignal,
): AsyncGenerator<Buffer> {
  using file = opened(path, "r");
  const buffer = Buffer.allocUnsafe(Math.min(file.size, CHUNK + overlap));
  for (let at = 0; at < file.size; at += CHUNK) {
    yield buffer.subarray(0, readSync(file.descriptor, buffer, 0, buffer.length, at));
    await giveWay(signal);
  }
}

/** A changed file is replaced, so that no link leads the change to a file elsewhere. */
async function editEntry(path: Buffer, edit: Edit, signal?: AbortSignal): Promise<void> {
  const stats = kindOf(path);
  if (stats?.isDirectory()) accessSync(path, constants.R_OK | constants.X_OK);
  if (stats?.isSymbolicLink()) {
    const target = Buffer.from(readlinkSync(path, "buffer"));
    if (editedName(target, edit).equals(target)) return;
    rmSync(path);
    symlinkSync(editedName(target, edit), path);
  }
  if (!stats?.isFile() || !(await wouldChange(path, edit, signal))) return;
  const draft = joinPath(Buffer.from(dirname(bytewise(path)), "latin1"), `.${crypto.randomUUID()}`);
  using _draft = { [Symbol.dispose]: () => rmSync(draft, { force: true }) };
  await copyEdited(path, draft, edit, signal);
  chmodSync(draft, stats.mode);
  if (isDatabase(path)) for (const log of SQLITE_LOGS) rmSync(joined(path, log), { force: true });
  renameSync(draft, path);
}

async function copyPieces(from: Path, to: Path, edit: Edit, signal?: AbortSignal): Promise<void> {
  using file = opened(to, "w");
  let at = 0;
  for (const { bytes } of editedPieces(from, edit)) {
    // A file that is one large hole takes no room, and nor should its copy.
    for (let done = bytes.equals(ZEROS) ? bytes.length : 0; done < bytes.length; )
      done += writeSync(file.descriptor, bytes, done, bytes.length - done, at + done);
    at += bytes.length;
    await giveWay(signal);
  }
  ftruncateSync(file.descriptor, at);
}

/**
 * SQLite drops a log whose checksums fail, and an index is in the order of its values. So the log is folded into
 * a private copy before that is edited, and the indexes are made again afterwards.
 */
async function copyDatabase(from: Path, to: Path, edit: Edit, signal?: AbortSignal): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "pdesk-"));
  using _folder = { [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
  const [folded, done] = [join(folder, "folded"), join(folder, "done")];
  for (const ending of ["", ...SQLITE_LOGS]) {
    if (!kindOf(joined(from, ending))?.isFile()) continue;
    copyFileSync(joined(from, ending), folded + ending);
    chmodSync(folded + ending, 0o600);
  }
  runSql(folded, "SELECT count(*) FROM sqlite_schema");
  await copyPieces(folded, done, edit, signal);
  runSql(done, "REINDEX");
  copyFileSync(done, to);
}

/** A database that is damaged, or needs its app's own extensions, is masked all the same. */
function runSql(path: string, sql: string): void {
  try {
    using database = new Database(path);
    database.run(sql);
    database.run("PRAGMA wal_checkpoint(TRUNCATE)");
  } catch (error) {
    if (isDiskFault(error)) throw error;
  }
}

async function wouldChange(path: Path, edit: Edit, signal?: AbortSignal): Promise<boolean> {
  const unpacked = unpack(path);
  if (unpacked) return edit.changesIn(unpacked, isBinary(unpacked)).length > 0;
  const logs = isDatabase(path) ? SQLITE_LOGS.map((log) => joined(path, log)) : [];
  for (const file of [path, ...logs.filter((log) => kindOf(log)?.isFile())]) {
    for (const { isChanged } of editedPieces(file, edit)) {
      if (isChanged) return true;
      await giveWay(signal);
    }
  }
  return false;
}

/** A file as the edit leaves it. A piece is valid until the next is asked for. */
function* editedPieces(path: Path, edit: Edit): Generator<{ bytes: Buffer; isChanged: boolean }> {
  using file = opened(path, "r");
  const { size } = file;
  const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK + edit.reach));
  let binary: boolean | undefined;
  for (let at = 0; at < size; ) {
    const bytes = buffer.subarray(0, readSync(file.descriptor, buffer, 0, buffer.length, at));
    if (bytes.length === 0) return;
    // A piece may end in the middle of a character, and a line does not.
    binary ??= isBinary(
      bytes.length < size ? bytes.subarray(0, bytes.lastIndexOf("\n") + 1 || CHUNK) : bytes,
    );
    const limit = at + bytes.length >= size ? bytes.length : Math.min(CHUNK, bytes.length);
    const changes = edit.changesIn(bytes, binary).filter(({ start }) => start < limit);
    const end = Math.max(limit, changes.at(-1)?.end ?? 0);
    yield { bytes: applied(bytes.subarray(0, end), changes), isChanged: changes.length > 0 };
    at += end;
  }
}

/** The same buffer where there is no change. */
export function edited(bytes: Buffer, edit: Edit, binary = isBinary(bytes)): Buffer {
  return applied(bytes, edit.changesIn(bytes, binary));
}

function applied(bytes: Buffer, changes: readonly Change[]): Buffer {
  if (changes.length === 0) return bytes;
  const pieces = changes.flatMap((change, at) => [
    bytes.subarray(changes[at - 1]?.end ?? 0, change.start),
    change.bytes,
  ]);
  return Buffer.concat([...pieces, bytes.subarray(changes.at(-1)?.end)]);
}

function isBinary(bytes: Buffer): boolean {
  return bytes.includes(0) || !isUtf8(bytes);
}

function isDatabase(path: Path): boolean {
  if (!kindOf(path)?.isFile()) return false;
  using file = opened(path, "r");
  const header = Buffer.alloc(SQLITE_HEADER.length);
  readSync(file.descriptor, header, 0, header.length, 0);
  return header.equals(SQLITE_HEADER) && file.size <= LARGEST_DATABASE;
}

function unpack(path: Path): Buffer | undefined {
  if (!/\.t?gz$/.test(path.toString()) || statSync(path).size > LARGEST_UNPACKED) return undefined;
  return orElse(() => gunzipSync(readFileSync(path), { maxOutputLength: LARGEST_UNPACKED }), undefined);
}

function opened(path: Path, flags: "r" | "w"): Disposable & { descriptor: number; size: number } {
  const descriptor = openSync(path, flags);
  return { descriptor, size: fstatSync(descriptor).size, [Symbol.dispose]: () => closeSync(descriptor) };
}

function isReadable(path: Path): boolean {
  return orElse(() => {
    accessSync(path, constants.R_OK);
    return true;
  }, false);
}

function kindOf(path: Path): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}

function joined(...parts: Path[]): Buffer {
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

/** One character for each byte. */
function bytewise(path: Path): string {
  return joined(path).toString("latin1");
}
