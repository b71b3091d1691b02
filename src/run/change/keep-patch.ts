import type { Fix, FixChange, LeftOut } from "../../record/formats/change.ts";
import type { MergedFinding } from "../../record/formats/finding.ts";
import type { FindingPatch } from "../../record/formats/finding-patch.ts";
import { readPatches, writePatches } from "../../record/patch-file.ts";
import type { TrialScore } from "../../score/score-trial.ts";
import { writtenTexts } from "../../serve/docs/written-text.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { reasonOf } from "../../system/error.ts";
import { warn } from "../../system/log.ts";
import { findKnown } from "../../system/secrets/known.ts";
import { maskText } from "../../system/secrets/masker.ts";
import { overlap, type SourceFile } from "./edits.ts";

type FileOf = (source: string | null) => SourceFile | LeftOut;

/**
 * Leaves each change with the trials that have its finding, so that their report shows it. A trial that read any page
 * in another version than the one that was patched gets nothing. Gives whether some trial holds a change.
 */
export function keepWithTrials(
  trials: readonly TrialScore[],
  scenario: LoadedScenario,
  { patch, changes }: Pick<Fix, "patch" | "changes">,
  fileOf: FileOf,
): boolean {
  if (trials.length === 0) return false;
  const today = new Map(
    writtenTexts(scenario.corpus).map(({ source, text }) => [
      source,
      maskText(findKnown, text, { keepsLines: true }),
    ]),
  );
  // Where this fix wrote nothing, an earlier one's change still stands.
  const written = changes.filter(({ verdict }) => verdict !== "not_patched");
  let isKept = false;
  for (const { folder, texts, row } of trials) {
    const own = written.flatMap((change) =>
      change.findings.flatMap((finding) =>
        [...finding.trials, ...finding.onlyRead].includes(row.trial) ? { change, finding } : [],
      ),
    );
    const files = texts.filter(({ source }) => today.has(source) && source !== null);
    const isSame = files.length > 0 && files.every(({ source, text }) => today.get(source) === text);
    if (folder === undefined || own.length === 0 || !isSame) continue;
    const patches = readPatches(folder);
    for (const { change, finding } of own) {
      const edits = change.leftOut ? [] : editsAt(finding, change, fileOf);
      if (edits.length === 0) delete patches[finding.id];
      else
        patches[finding.id] = {
          file: patch,
          proven: change.verdict === "proven",
          rerun: change.rerun ?? null,
          edits,
        };
    }
    try {
      writePatches(folder, patches);
    } catch (error) {
      warn(`The patch could not be kept with ${folder}: ${reasonOf(error)}`);
      return isKept;
    }
    isKept ||= own.some(({ finding }) => finding.id in patches);
  }
  return isKept;
}

/** Those that replace the finding's line, or else all that its change makes in its file. */
function editsAt(
  { source, line }: MergedFinding,
  { edits }: FixChange,
  fileOf: FileOf,
): FindingPatch["edits"] {
  const file = fileOf(source);
  const inFile = edits.filter((edit) => "name" in file && edit.source === file.name);
  const onLine = inFile.filter((edit) => line !== null && overlap(edit, { ...edit, line, removed: [] }));
  return (onLine.length > 0 ? onLine : inFile).map(({ source: _, ...edit }) => edit);
}
