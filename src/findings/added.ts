import type { DocsText } from "../record/formats/docs-text.ts";
import type { MergedFinding } from "../record/formats/finding.ts";
import { wordPattern } from "../system/text/whole-word.ts";
import { linesOf } from "./place.ts";

type Evidence = MergedFinding["evidence"][number];

/** One fault of a line, apart from its place. A line may have several. */
interface Sign {
  finding: MergedFinding;
  evidence: Evidence;
  what: string;
  isConfirmed: boolean;
}

/** The nearest match is made first, so that a fault that was copied is new at the copy. */
const NEARNESS: ((sign: Sign) => string)[] = [
  ({ finding }) => finding.id,
  ({ finding }) => finding.source ?? finding.page ?? "",
  // A refusal names no fault, so in another file only its line shows that it is the same.
  ({ finding, evidence }) => (evidence.by === "sample" ? (finding.quote ?? "") : ""),
];

/** These keys of evidence say what would be right, or how sure it is. They change while the fault stays. */
const BESIDE_THE_FAULT = new Set([
  "message",
  "doubt",
  "hint",
  "nearest",
  "verbs",
  "allowed",
  "types",
  "similar",
]);

/**
 * The findings of one audit that another lacks, each with only the evidence that is new. A fault is the same while the
 * evidence against it is, so it stays old when its line is reworded or its file is renamed. One that was only a lead is
 * new once it is confirmed.
 */
export function addedFindings(
  before: readonly MergedFinding[],
  after: readonly MergedFinding[],
): MergedFinding[] {
  let [old, open] = [before.flatMap(signsOf), after.flatMap(signsOf)];
  for (const placeOf of NEARNESS) {
    const keyOf = (sign: Sign): string => `${placeOf(sign)}\0${sign.what}`;
    const unused = Map.groupBy(old, keyOf);
    open = open.filter((sign) => {
      const alike = unused.get(keyOf(sign)) ?? [];
      const at = alike.findLastIndex(({ isConfirmed }) => isConfirmed || !sign.isConfirmed);
      return at === -1 || alike.splice(at, 1).length === 0;
    });
    old = [...unused.values()].flat();
  }
  return Array.from(
    Map.groupBy(open, ({ finding }) => finding),
    ([finding, signs]) => narrowed(finding, signs),
  );
}

/** How many confirmed faults a finding's line has. */
export function faultsIn(finding: MergedFinding): number {
  return signsOf(finding).filter(({ isConfirmed }) => isConfirmed).length;
}

function narrowed(finding: MergedFinding, signs: readonly Sign[]): MergedFinding {
  if (signs.length === signsOf(finding).length) return finding;
  const { wrong } = finding;
  const isRemedyNew = wrong !== null && signs.some(({ what }) => what.search(wordPattern(wrong)) !== -1);
  return {
    ...finding,
    ...(!isRemedyNew && { wrong: null, instead: null }),
    status: signs.some(({ isConfirmed }) => isConfirmed) ? "confirmed" : "lead",
    evidence: signs.map(({ evidence }) => evidence),
  };
}

/** A server that only agrees or disagrees with the OpenAPI file shows no further fault. */
function signsOf(finding: MergedFinding): Sign[] {
  const own = finding.evidence.filter(
    (each) => each.by !== "sample" || (each.code === "refused" && each.meaning !== "confirms"),
  );
  const faults = own.length > 0 ? own : finding.evidence;
  const hasFirm = !faults.every(isGuess);
  return faults.map((evidence) => ({
    ...{ finding, evidence },
    what: JSON.stringify(evidence, (key, value: unknown) => {
      if (BESIDE_THE_FAULT.has(key)) return undefined;
      // A link that moves with its file climbs another number of folders.
      return key === "target" ? String(value).replace(/^(\.\.?\/)+/, "") : value;
    }),
    isConfirmed: finding.status === "confirmed" && !(hasFirm && isGuess(evidence)),
  }));
}

function isGuess(evidence: Evidence): boolean {
  if (evidence.by === "link") return evidence.code === "unresolved";
  if (evidence.by === "sample") return evidence.code === "refused" && evidence.meaning === "may_be_state";
  return "doubt" in evidence && evidence.doubt !== undefined;
}

/**
 * Of the findings of trials, the confirmed ones that a change wrote. Their line is new, and no line that the change took
 * away had the same fault.
 */
export function onWrittenLines(
  findings: readonly MergedFinding[],
  before: readonly DocsText[],
  after: readonly DocsText[],
): MergedFinding[] {
  const linesIn = (texts: readonly DocsText[]): Set<string> =>
    new Set(texts.flatMap((text) => linesOf(text).map((line) => line.trim())));
  const [then, now] = [linesIn(before), linesIn(after)];
  const [written, removed] = [[...now.difference(then)], [...then.difference(now)]];
  return findings.filter(({ status, kind, quote, wrong, evidence }) => {
    if (status !== "confirmed" || kind !== "wrong" || quote === null) return false;
    const routes = evidence.flatMap((each) =>
      each.by === "traffic" && each.code === "route" ? each.call.route : [],
    );
    const faults = routes.length > 0 ? routes.map(lastNamedStep) : wrong === null ? [] : [wrong];
    const isOld = faults.some((word) => removed.some((line) => line.search(wordPattern(word)) !== -1));
    return faults.length > 0 && !isOld && written.some((line) => line.includes(quote.replace(/…$/, "")));
  });
}

/** A line that spells the route holds this, however it writes the base path and the ids. */
function lastNamedStep(route: string): string {
  return route.split("/").findLast((step) => !step.startsWith("{")) ?? route;
}
