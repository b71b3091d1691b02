import { type ChangedFile, type Changes, readChanges } from "../../../record/changed-files.ts";
import { shortened } from "../../../system/text/short-text.ts";

export const DIFF_LIMITS = { files: 200, linesOfFile: 500, lines: 3000, line: 400, characters: 200_000 };
/** A longer line is not read for keys, so none of it is shown. */
const LONGEST_MASKED = 20_000;

export interface Diff extends Changes {
  /** Of all the files, listed or not. */
  totals: { files: number; added: number; removed: number; uncounted: number };
  /** `unshown` counts the lines past a limit. */
  files: (ChangedFile & { unshown: number })[];
}

/** An attempt's changes, cut to whole lines. They are not yet masked. */
export function readDiff(trial: string): Diff | undefined {
  const changes = readChanges(trial);
  if (!changes) return undefined;
  const sum = (key: "added" | "removed"): number => changes.files.reduce((all, file) => all + file[key], 0);
  const room = { lines: DIFF_LIMITS.lines, characters: DIFF_LIMITS.characters };
  const files = changes.files.slice(0, DIFF_LIMITS.files).map((file) => {
    let [shown, unshown] = [0, 0];
    const fits = (line: string): boolean => {
      const isShown = shown < DIFF_LIMITS.linesOfFile && room.lines > 0 && room.characters > 0;
      if (!isShown) unshown++;
      else {
        shown++;
        room.lines--;
        room.characters -= line.length;
      }
      return isShown;
    };
    const hunks = file.hunks
      .map((hunk) => ({
        ...hunk,
        lines: hunk.lines.map((line) => (line.length > LONGEST_MASKED ? `${line[0]}…` : line)).filter(fits),
      }))
      .filter(({ lines }) => lines.length > 0);
    return { ...file, hunks, unshown };
  });
  return {
    ...{ ...changes, files, packages: changes.packages.slice(0, 10) },
    totals: {
      files: changes.files.length,
      added: sum("added"),
      removed: sum("removed"),
      uncounted: changes.files.filter(({ without }) => without && without !== "keys").length,
    },
  };
}

export function textsOf(diff: Diff | undefined): string[] {
  return diff?.files.flatMap(({ path, hunks }) => [path, ...hunks.flatMap(({ lines }) => lines)]) ?? [];
}

/** A hunk is masked as one text. If that joins its lines, it held a secret of several, and the file is not shown. */
export function cleanDiff(diff: Diff, clean: (text: string) => string): Diff {
  const files = diff.files.map((file): Diff["files"][number] => {
    const hunks = file.hunks.map((hunk) => {
      const texts = clean(hunk.lines.map((line) => line.slice(1).replace(/\r$/, "")).join("\n")).split("\n");
      return {
        ...hunk,
        lines: texts.map((text, at) => hunk.lines[at]?.[0] + shortened(text, DIFF_LIMITS.line)),
      };
    });
    const isWhole = hunks.every(({ lines }, at) => lines.length === file.hunks[at]?.lines.length);
    const path = clean(file.path);
    return isWhole ? { ...file, path, hunks } : { ...file, path, hunks: [], unshown: 0, without: "keys" };
  });
  return { ...diff, files, packages: diff.packages.map(clean) };
}
