import type { DocsText } from "../record/formats/docs-text.ts";
import type { MergedFinding } from "../record/formats/finding.ts";
import { wordPattern } from "../system/text/whole-word.ts";
import { linesOf } from "./place.ts";

/** One piece of evidence, apart from its place. */
interface Sign {
  finding: MergedFinding;
  what: string;
}

/** The nearest match is made first, so that a fault that was copied is new at the copy. */
const NEARNESS: ((finding: MergedFinding) => string)[] = [
  ({ id }) => id,
  ({ source, page }) => source ?? page ?? "",
  () => "",
];

/**
 * The findings of one audit that another lacks. A fault is the same while the evidence against it is, so it stays old
 * when its line is reworded or its file is renamed. One that was only a lead is new once it is confirmed.
 */
export function addedFindings(
  before: readonly MergedFinding[],
  after: readonly MergedFinding[],
): MergedFinding[] {
  let [old, open] = [signsOf(before), signsOf(after)];
  for (const placeOf of NEARNESS) {
    const keyOf = ({ finding, what }: Sign): string => `${placeOf(finding)}\0${what}`;
    const unused = Map.groupBy(old, keyOf);
    open = open.filter((sign) => {
      const alike = unused.get(keyOf(sign)) ?? [];
      const at = alike.findLastIndex(
        ({ finding }) => finding.status === "confirmed" || sign.finding.status === "lead",
      );
      return at === -1 || alike.splice(at, 1).length === 0;
    });
    old = [...unused.values()].flat();
  }
  return [...new Set(open.map(({ finding }) => finding))];
}

/** A server's own words may hold a time or an id, and a doubt depends on the prose around a sample. */
function signsOf(findings: readonly MergedFinding[]): Sign[] {
  return findings.flatMap((finding) =>
    finding.evidence.map((evidence) => ({
      finding,
      what: JSON.stringify({ ...evidence, message: undefined, doubt: undefined }),
    })),
  );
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
