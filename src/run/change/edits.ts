import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { diffArrays } from "diff";
import type { Edit, LeftOut } from "../../record/formats/change.ts";
import { isInside } from "../../system/disk-paths.ts";
import { diffFolders } from "../../system/process/git.ts";
import { decodeText } from "../../system/text/decode.ts";

const LINE_END = /\r?\n/;

/** A file of the docs as it is saved. */
export interface SourceFile {
  /** Its real path, and the same from the docs folder. They differ from a finding's `source` where that is a link. */
  path: string;
  name: string;
  /** Without their line ends. After a last line end comes an empty one. */
  lines: string[];
  saved: string;
}

/** `folder` is a real path. */
export function sourceFile(folder: string, source: string | null): SourceFile | LeftOut {
  // A finding spells its accents composed, and the disk may not.
  const found = (source === null ? [] : [source, source.normalize("NFD")])
    .map((name) => join(folder, name))
    .find((each) => statSync(each, { throwIfNoEntry: false })?.isFile());
  if (found === undefined) return { code: "no_source" };
  const path = realpathSync(found);
  if (!isInside(folder, path)) return { code: "outside_docs" };
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || /\r(?!\n)/.test(bytes.toString())) return { code: "not_text" };
  return { path, name: relative(folder, path), lines: linesIn(bytes), saved: bytes.toString() };
}

export function linesIn(bytes: Uint8Array): string[] {
  return decodeText(bytes).split(LINE_END);
}

/** The fewest lines that make a file into another. Whether it ends with a line end is left as it was. */
export function editsBetween(file: SourceFile, lines: readonly string[]): Edit[] {
  const [before, after] = [file.lines, lines].map((all) => (all.at(-1) === "" ? all.slice(0, -1) : [...all]));
  const edits: Edit[] = [];
  let [line, open]: [number, Edit | undefined] = [1, undefined];
  for (const { added, removed, value } of diffArrays(before ?? [], after ?? [])) {
    if (!added && !removed) open = undefined;
    else {
      open ??= edits[edits.push({ source: file.name, line, removed: [], added: [] }) - 1] as Edit;
      open[added ? "added" : "removed"] = value;
    }
    if (!added) line += value.length;
  }
  return edits;
}

export function overlap(one: Edit, other: Edit): boolean {
  const end = ({ line, removed }: Edit): number => line + Math.max(1, removed.length);
  return one.source === other.source && one.line < end(other) && other.line < end(one);
}

/** Where a line stands once the edits are made. One that they replace is at the start of what replaces it. */
export function lineAfter(edits: readonly Edit[], source: string, line: number): number {
  const own = edits.filter((edit) => edit.source === source && edit.line <= line);
  return own.reduce(
    (at, { line: first, removed, added }) =>
      line < first + removed.length ? at - (line - first) : at + added.length - removed.length,
    line,
  );
}

/** The file with its edits made. Every other byte stays, and new lines end as its first does. */
export function editedText({ name, saved }: SourceFile, edits: readonly Edit[]): string {
  const [mark = ""] = /^\ufeff/.exec(saved) ?? [];
  const [end = "\n"] = LINE_END.exec(saved) ?? [];
  const isEnded = saved.endsWith("\n");
  const lines = (saved.slice(mark.length) + (isEnded ? "" : end)).split(/(?<=\n)/);
  for (const { line, removed, added } of edits
    .filter(({ source }) => source === name)
    .sort((a, b) => b.line - a.line))
    lines.splice(line - 1, removed.length, ...added.map((each) => each + end));
  const text = mark + lines.join("");
  return isEnded ? text : text.replace(/\r?\n$/, "");
}

/** Writes the files that the edits change below a folder, and gives their copies by the real paths of the originals. */
export function writeEdited(
  files: Iterable<SourceFile>,
  edits: readonly Edit[],
  folder: string,
  isEdited = true,
): Map<string, string> {
  const changed = [...files].filter(({ name }) => edits.some(({ source }) => source === name));
  mkdirSync(folder, { recursive: true });
  return new Map(
    changed.map((file) => {
      const copy = join(folder, file.name);
      mkdirSync(dirname(copy), { recursive: true });
      writeFileSync(copy, isEdited ? editedText(file, edits) : file.saved);
      return [file.path, copy];
    }),
  );
}

/** For `patch -p1` in the docs folder. `scratch` is a new folder. */
export async function writePatch(
  files: readonly SourceFile[],
  edits: readonly Edit[],
  scratch: string,
  patch: string,
): Promise<void> {
  writeEdited(files, edits, join(scratch, "a"), false);
  writeEdited(files, edits, join(scratch, "b"));
  await diffFolders(scratch, patch);
}
