import type { DocsText } from "../record/formats/docs-text.ts";
import type { Excerpt, MergedFinding } from "../record/formats/finding.ts";
import type { FindingPatch } from "../record/formats/finding-patch.ts";
import { readPatches } from "../record/patch-file.ts";
import type { TrialScore } from "../score/score-trial.ts";
import { maskKeys } from "../system/secrets/mask.ts";
import { shortened } from "../system/text/short-text.ts";
import { linesOf, placeAt } from "./place.ts";

const LINES_AROUND = 3;
const LONGEST_LINE = 300;

/** Adds to each finding its lines and its patch, from the first of its trials that kept them. */
export function withPassages(
  findings: readonly MergedFinding[],
  scores: readonly TrialScore[],
): MergedFinding[] {
  const byName = Map.groupBy(scores, ({ row }) => row.trial);
  const stored = new Map<string, Record<string, FindingPatch>>();
  return findings.map((finding) => {
    const trials = [...finding.trials, ...finding.onlyRead].flatMap((name) => byName.get(name) ?? []);
    let excerpt: Excerpt | undefined;
    for (const { texts, folder } of trials) {
      const text = texts.find((each) => holds(each, finding));
      excerpt ??= text && excerptOf(text, finding);
      const patch = folder && stored.getOrInsertComputed(folder, readPatches)[finding.id];
      // Another arm may have had another version of the file, so the lines are those that the patch was made for.
      if (patch && (!text || lineIn(text, finding) !== 0))
        return { ...finding, excerpt: text && excerptOf(text, finding), patch: withKeysMasked(patch) };
    }
    return excerpt ? { ...finding, excerpt } : finding;
  });
}

function holds({ source, pages }: DocsText, finding: MergedFinding): boolean {
  return source === finding.source && (source !== null || pages[0] === finding.page);
}

/** From 1. It is 0 where the text has the line elsewhere or not at all, and null for a finding on the whole page. */
function lineIn(text: DocsText, { id, line, quote }: MergedFinding): number | null {
  if (quote === null) return null;
  if (line !== null) return placeAt(text, line).id === id ? line : 0;
  const start = quote.slice(0, 20);
  return linesOf(text).findIndex((each, at) => each.includes(start) && placeAt(text, at + 1).id === id) + 1;
}

function excerptOf(text: DocsText, finding: MergedFinding): Excerpt | undefined {
  const line = lineIn(text, finding);
  if (!line) return undefined;
  const all = linesOf(text);
  let [first, last] = [Math.max(1, line - LINES_AROUND), Math.min(all.length, line + LINES_AROUND)];
  while (first < line && !all[first - 1]?.trim()) first++;
  while (last > line && !all[last - 1]?.trim()) last--;
  const lines = all.slice(first - 1, last).map((each, at) => {
    // Of a long line, the quote is the part that holds the fault.
    const shown = first + at === line && each.length > LONGEST_LINE ? (finding.quote ?? each) : each;
    return shortened(maskKeys(shown.trimEnd()), LONGEST_LINE);
  });
  return { firstLine: text.source === null ? null : first, lines, at: line - first };
}

function withKeysMasked(patch: FindingPatch): FindingPatch {
  const masked = (lines: readonly string[]): string[] => lines.map((line) => maskKeys(line));
  const edits = patch.edits.map((edit) => ({
    ...edit,
    removed: masked(edit.removed),
    added: masked(edit.added),
  }));
  return { ...patch, edits };
}
