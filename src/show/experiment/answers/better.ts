import type { ComparisonData } from "../../../score/experiment/comparison.ts";
import type { WhyInconclusive } from "../../../score/experiment/comparison-format.ts";
import { type EffortGap, effortGaps } from "../../../score/experiment/effort.ts";
import { comparisonsIn, type ReportData } from "../../../score/experiment/report.ts";
import { andList } from "../../../system/text/name-list.ts";
import { count } from "../../../system/text/plural.ts";
import { decimal, tallyCell } from "../../figure-cells.ts";
import { changeText, rangeText } from "../../shares.ts";
import { armWords } from "./arm-words.ts";
import { type KnownArm, knownArms } from "./can-do.ts";
import { brief, ifRoom, needed, roughly, type Sentence } from "./word-limit.ts";

/** Past this many attempts a task, an estimate is no advice. */
const MOST_ATTEMPTS = 1000;

/** Follows the two pass rates. */
const REASONS: Record<Exclude<WhyInconclusive, "all_passed" | "all_failed">, string> = {
  chance: "which may be chance",
  several_arms: "which may be chance among so many arms",
  unfinished: "which may be chance in an unfinished run",
  review: "but the undecided attempts could change that",
  undetermined: "but the undecided attempts could change that",
  contamination: "but the undecided attempts could change that",
  voids: "but the spoiled attempts could change that",
  runs_disagree: "but the runs disagree",
  test_disagrees: "but the other figures disagree",
};

/** It tells the one comparison that shows most, and counts the others. */
export function betterAnswer(report: ReportData): Sentence[] {
  const arms = knownArms(report);
  const named = (name: string): KnownArm[] => arms.filter((arm) => arm.name === name);
  const all = comparisonsIn(report);
  // That docs beat no docs is told with the passes, and would hide the comparison that the run was made for.
  const ofDocs = all.filter(
    ({ base, candidate }) => ![...named(base), ...named(candidate)].some(({ mode }) => mode === "none"),
  );
  const [lead, ...others] = (ofDocs.length > 0 ? ofDocs : all).toSorted(
    (a, b) => rankOf(b) - rankOf(a) || Math.abs(gapOf(b)) - Math.abs(gapOf(a)),
  );
  if (!lead) return withNoComparison(arms);

  const pair = [...named(lead.base), ...named(lead.candidate)];
  const telling = others.filter((each) => rankOf(each) > 0).length;
  const agent = pair.every(({ inputs }) => inputs?.gridRow) && pair[0]?.inputs?.agent?.label;
  const use = lead.surfaceUse;
  const isUnused = use?.added && use.used === 0 && !use.surfaces.some(({ unknown }) => unknown);
  const described = (isShort: boolean): string | false => {
    const parts = pair.map((arm) => ({ arm, name: brief(arm.name), words: armWords(arm, isShort) }));
    const known = parts.flatMap(({ arm, name, words }) =>
      words ? `${name} ${arm.mode === null ? "runs" : "offers"} ${words}` : [],
    );
    return known.length > 0 && `An arm is one setup: ${known.join("; ")}.`;
  };
  return [
    ...(lead.whyInconclusive === "all_passed" ? byEffort(lead) : byPasses(lead)),
    ifRoom(
      8,
      isUnused &&
        lead.whyInconclusive !== "all_failed" &&
        `No agent used what ${brief(lead.candidate)} adds.`,
    ),
    ifRoom(10, described(false), described(true)),
    ifRoom(7, agent && `Both were run by ${brief(agent)}.`),
    needed(
      others.length > 0 &&
        (telling === 0
          ? `${count(others.length, "other comparison shows", "other comparisons show")} no difference.`
          : `${count(telling, "other comparison also shows", "other comparisons also show")} a difference.`),
    ),
  ];
}

function withNoComparison(arms: readonly KnownArm[]): Sentence[] {
  const rows = new Set(arms.map(({ inputs, name }) => inputs?.gridRow ?? name));
  const [[name], [arm]] = [rows, arms];
  if (name === undefined || !arm) return [needed("Nothing was compared.")];
  if (rows.size > 1) return [needed("Not known: no two arms (setups) have results for the same task.")];
  const words = armWords(arm);
  const opening = "There is nothing to compare: only one arm (setup) was tried";
  return [
    needed(`${opening}${words ? `. That was ${brief(name)}, ${words}` : ""}.`, `${opening}.`),
    ifRoom(6, arms.length > 1 && "The agents were not tested against each other."),
  ];
}

/** Above 0 where a difference is more than chance. */
function rankOf(comparison: ComparisonData): number {
  const { headline, whyInconclusive } = comparison;
  if (whyInconclusive === "all_passed") return toldGaps(comparison).some(({ isShown }) => isShown) ? 1 : -1;
  if (whyInconclusive === "all_failed") return -2;
  return { improved: 4, regressed: 3, mixed: 2, unchanged: 0, inconclusive: 0 }[headline];
}

function gapOf({ rateDifference: { estimate } }: ComparisonData): number {
  return estimate.low + estimate.high;
}

function byPasses(comparison: ComparisonData): Sentence[] {
  const { headline, whyInconclusive: why, meanRate, toSettle } = comparison;
  if (why === "all_failed") return [needed("Neither: no attempt passed in either.")];
  const [ahead, behind] =
    gapOf(comparison) < 0 ? (["base", "candidate"] as const) : (["candidate", "base"] as const);
  const [first, second] = [brief(comparison[ahead]), brief(comparison[behind])];
  // Over several tasks the arms are compared by their mean rates, which counts could contradict.
  const [task, another] = comparison.tasks;
  const isCounted = task && !another;
  const [high, low] = [ahead, behind].map((arm) =>
    isCounted ? tallyCell(task[arm]) : rangeText(meanRate[arm]),
  );
  const passed = `passed ${high} ${isCounted ? (task[ahead].scored > 1 ? "attempts" : "attempt") : "of the time"}`;
  const rates = `${first} ${passed} and ${second} ${low}`;
  if (headline === "unchanged") return [needed(`Neither, by much: ${rates}.`)];
  if (headline === "mixed")
    return [
      needed(`It depends on the task: ${rates}, but ${brief(comparison.candidate)} did worse on some.`),
    ];
  if (why === null || why === "all_passed")
    return [
      needed(`${first} is better than ${second}: it ${passed} against ${low}, which is more than chance.`),
    ];
  const isChance = why === "chance" || why === "several_arms";
  if (isChance && meanRate.base.high === 1 && meanRate.candidate.high === 1)
    return [needed(`Neither is shown to be: no attempt failed in ${first} or ${second}.`)];
  if (meanRate[ahead].high === meanRate[behind].low && (isChance || why === "unfinished"))
    return [
      needed(`No difference showed: ${high === low ? `${first} and ${second} both ${passed}` : rates}.`),
      ifRoom(6, "More attempts could still find one."),
    ];
  return [
    needed(`Not known: ${rates}, ${REASONS[why]}.`),
    isChance ? toTell(comparison, toSettle?.asSeen ? toSettle.attemptsPerTask : null) : needed(),
  ];
}

function toTell({ tasks }: ComparisonData, attempts: number | null): Sentence {
  if (attempts === null) return needed("It would take more attempts to tell.");
  const amount = attempts > MOST_ATTEMPTS ? `Over ${roughly(MOST_ATTEMPTS)}` : `About ${roughly(attempts)}`;
  return needed(`${amount} attempts per ${tasks.length > 1 ? "task and " : ""}arm would tell.`);
}

/** A typical attempt hides runaway ones, so its tokens are told only where the whole bill is known and agrees. */
function toldGaps(comparison: ComparisonData): EffortGap[] {
  const { base, candidate } = comparison.cost;
  const spentLess = (candidate.tokens ?? 0) / candidate.passes < (base.tokens ?? 0) / base.passes;
  return effortGaps(comparison).filter(
    ({ measure, isLess }) => measure !== "tokens" || (base.exact && candidate.exact && isLess === spentLess),
  );
}

/** "20% less time", for an attempt in the candidate. */
export function effortText({ measure, change, isLess }: EffortGap): string {
  const [more, fewer] = isLess ? ["less", "fewer"] : ["more", "more"];
  if (measure === "agentTime" || measure === "tokens") {
    const size = changeText(change).replace(/^[+-]/, "").replace(/^0%/, "<1%");
    return measure === "tokens" ? `${size} ${fewer} tokens` : `${size} ${more} time`;
  }
  return `${decimal(Math.abs(change))} ${fewer} ${measure === "wrongCalls" ? "wrong calls" : "dead ends"}`;
}

function byEffort(comparison: ComparisonData): Sentence[] {
  const [base, candidate] = [brief(comparison.base), brief(comparison.candidate)];
  const gaps = toldGaps(comparison).sort((a, b) => a.pValue - b.pValue);
  const shown = gaps.filter(({ isShown }) => isShown);
  const took = (some: readonly EffortGap[]): string => {
    const parts = some.map((gap) => effortText(gap).replace("dead ends", "missed pages"));
    return `${candidate} took ${andList(parts)} per attempt than ${base}`;
  };
  const [nearest] = gaps;
  if (!nearest) return [needed("Neither is shown to be: both always passed, and no gap in effort showed.")];
  if (shown.length === 0)
    return [
      needed(
        `Neither is shown to be: both always passed. In effort, ${took([nearest])}, which may be chance.`,
        `Both always passed; ${took([nearest])}, perhaps by chance.`,
      ),
      toTell(comparison, nearest.toSettle),
    ];
  const [less, more] = [shown.find(({ isLess }) => isLess), shown.find(({ isLess }) => !isLess)];
  const verdict = less && more ? "Each has its cost" : `${less ? candidate : base} is better on effort`;
  return [
    needed(
      `${verdict}: both always passed, but ${took(shown)}, which is more than chance.`,
      `Both always passed; ${took([less, more].filter((gap) => gap !== undefined))}, beyond chance.`,
    ),
  ];
}
