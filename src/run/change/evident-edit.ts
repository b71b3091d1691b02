import { faultsIn } from "../../findings/added.ts";
import type { Edit, LeftOut } from "../../record/formats/change.ts";
import type { MergedFinding } from "../../record/formats/finding.ts";
import { wordPattern } from "../../system/text/whole-word.ts";
import type { SourceFile } from "./edits.ts";

/** One step of a path as a page may spell it: an id, a variable or a placeholder. */
const ANY_STEP = "([^/\\s\"'`?#)]+)";

/** A line with more faults than this takes a writer. */
const MOST_FAULTS = 8;

/**
 * The edits that confirmed findings spell out. A finding has one remedy, so a line with several faults is audited again
 * after each, and has an edit only if all of them are spelled out.
 */
export async function evidentEdits(
  findings: readonly MergedFinding[],
  fileOf: (source: string | null) => SourceFile | LeftOut,
  findingsWith: (edits: readonly Edit[]) => Promise<MergedFinding[] | undefined>,
): Promise<Map<MergedFinding, Edit>> {
  const edits = new Map<MergedFinding, Edit>();
  for (const finding of findings) {
    const [file, line] = [fileOf(finding.source), finding.line];
    if ("code" in file || line === null) continue;
    const old = file.lines[line - 1] ?? "";
    const text = mended(old, finding);
    if (text !== undefined) edits.set(finding, { source: file.name, line, removed: [old], added: [text] });
  }

  let open = [...edits].filter(([finding]) => faultsIn(finding) > 1);
  for (let faults = 1; open.length > 0; faults++) {
    const left = (await findingsWith(open.map(([, edit]) => edit))) ?? [];
    open = open.filter(([finding, edit]) => {
      const next = left.find(
        ({ status, source, line }) =>
          status === "confirmed" && source === finding.source && line === edit.line,
      );
      const text = next && faults < MOST_FAULTS ? mended(edit.added.join(""), next) : undefined;
      if (text !== undefined) edit.added = [text];
      else if (next) edits.delete(finding);
      return text !== undefined;
    });
  }
  return edits;
}

function mended(line: string, finding: MergedFinding): string | undefined {
  const { status, wrong, instead } = finding;
  if (status !== "confirmed") return undefined;
  const text = wrong !== null && instead !== null ? withWord(line, wrong, instead) : withRoute(line, finding);
  return text === line ? undefined : text;
}

/** A word that stands twice on the line may be right in one place, so that takes a writer. */
function withWord(line: string, wrong: string, instead: string): string | undefined {
  const pattern = wordPattern(wrong);
  const places = [...line.matchAll(pattern)].map(({ index }) => index);
  const [at, another] = places.length > 1 ? places.filter((index) => isInCode(line, index)) : places;
  return at === undefined || another !== undefined
    ? undefined
    : line.slice(0, at) + instead + line.slice(at + wrong.length);
}

/** A step of a path or a name in backticks, and not the same word in the sentence around it. */
function isInCode(line: string, index: number): boolean {
  return /[/(=?&]/.test(line[index - 1] ?? "") || line.slice(0, index).split("`").length % 2 === 0;
}

/** With another verb or other ids the call needs another body too, and no shape says which. */
function withRoute(line: string, { evidence }: MergedFinding): string | undefined {
  const pairs = evidence.flatMap((each) =>
    each.by === "traffic" && each.code === "route" && each.worked
      ? `${each.call.route} ${each.worked.route}`
      : [],
  );
  const [verb, failed = "", otherVerb, worked = ""] = pairs[0]?.split(" ") ?? [];
  const isId = (step: string): boolean => step.startsWith("{");
  const [from = [], to = []] = [failed, worked].map((path) => path.split("/").slice(1));
  if (new Set(pairs).size !== 1 || verb !== otherVerb || from.filter(isId).length !== to.filter(isId).length)
    return undefined;
  // A page may leave out the base path.
  for (let skipped = 0; skipped < from.length && from[skipped - 1] === to[skipped - 1]; skipped++) {
    const steps = from.slice(skipped).map((step) => (isId(step) ? ANY_STEP : RegExp.escape(step)));
    const [match, another] = line.matchAll(new RegExp(`/${steps.join("/")}(?![\\w/-])`, "g"));
    if (!match || another) continue;
    const ids = match.slice(1);
    const path = to.slice(skipped).map((step) => (isId(step) ? ids.shift() : step));
    return `${line.slice(0, match.index)}/${path.join("/")}${line.slice(match.index + match[0].length)}`;
  }
  return undefined;
}
