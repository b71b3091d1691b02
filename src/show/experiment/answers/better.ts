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
import { agentName } from "./subject.ts";
import { brief, ifRoom, needed, roughly, type Sentence } from "./word-limit.ts";

/** Past this many attempts a task, an estimate is no advice. */
const MOST_ATTEMPTS = 1000;
/** Times that differ by no more than this share, and perhaps by chance, are about the same. */
const SAME_TIME = 0.1;
const NOT_CHANCE = "a gap too large to be chance";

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
  // In a grid an arm's name holds its agent's label. The answer tells the two apart.
  const rowOf = (name: string): string => named(name)[0]?.inputs?.gridRow ?? name;
  const agentOf = ({ candidate }: ComparisonData): string | undefined => {
    const { gridRow, agent } = named(candidate)[0]?.inputs ?? {};
    const among = arms.flatMap(({ inputs }) => inputs ?? []);
    return gridRow !== undefined && agent ? brief(agentName(agent, among)) : undefined;
  };
  const told = { ...lead, base: rowOf(lead.base), candidate: rowOf(lead.candidate) };
  const [verdict = needed(), ...more] =
    lead.whyInconclusive === "all_passed" ? byEffort(told) : byPasses(told);
  const agent = agentOf(lead);
  const [other, another] = others;
  const otherAgent = other && !another && rowOf(other.candidate) === told.candidate && agentOf(other);
  const use = lead.surfaceUse;
  const isUnused = use?.added && use.used === 0 && !use.surfaces.some(({ unknown }) => unknown);
  const described = (isShort: boolean): string | false => {
    const parts = pair.map((arm) => ({ arm, name: brief(rowOf(arm.name)), words: armWords(arm, isShort) }));
    const known = parts.flatMap(({ arm, name, words }) =>
      words ? `${name} ${arm.mode === null ? "runs" : "offers"} ${words}` : [],
    );
    return known.length > 0 && `An arm is one setup: ${known.join("; ")}.`;
  };
  return [
    needed(agent && `With ${agent} as the agent:`, agent && `With ${agent}:`),
    verdict,
    ...more,
    ifRoom(
      8,
      isUnused &&
        lead.whyInconclusive !== "all_failed" &&
        `No agent used what ${brief(told.candidate)} adds.`,
    ),
    needed(
      otherAgent && `With ${otherAgent}, it ${othersText(others)[0]}.`,
      others.length > 0 && countedOthers(others),
    ),
    ifRoom(10, described(false), described(true)),
  ];
}

/** What is true of each of them, or of each that shows a difference, said of one and of several. */
function othersText(others: readonly ComparisonData[]): [one: string, several: string] {
  const allAre = (...reasons: (WhyInconclusive | null)[]): boolean =>
    others.every(({ whyInconclusive }) => reasons.includes(whyInconclusive));
  if (others.some((each) => rankOf(each) > 0)) return ["also shows a difference", "also show a difference"];
  if (others.every(({ headline }) => headline === "unchanged"))
    return ["shows little difference", "show little difference"];
  if (allAre("all_failed")) return ["had no pass", "had no pass"];
  if (allAre("chance", "several_arms", "all_passed"))
    return ["is too close to tell", "are too close to tell"];
  return ["names no winner", "name no winner"];
}

function countedOthers(others: readonly ComparisonData[]): string {
  const [one, several] = othersText(others);
  const amount = others.filter((each) => rankOf(each) > 0).length || others.length;
  return `${count(amount, `other comparison ${one}`, `other comparisons ${several}`)}.`;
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
    return [needed(`${first} is better than ${second}: it ${passed} against ${low}, ${NOT_CHANCE}.`)];
  const isChance = why === "chance" || why === "several_arms";
  if (isChance && meanRate.base.high === 1 && meanRate.candidate.high === 1)
    return [needed(`Too close to tell: no attempt failed in ${first} or ${second}.`)];
  if (meanRate[ahead].high === meanRate[behind].low && (isChance || why === "unfinished"))
    return [
      needed(`Too close to tell: ${high === low ? `${first} and ${second} both ${passed}` : rates}.`),
      ifRoom(6, "More attempts could still find a gap."),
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
  const size = decimal(Math.abs(change));
  return `${size} ${fewer} ${measure === "wrongCalls" ? "wrong call" : "dead end"}${size === "1" ? "" : "s"}`;
}

function byEffort(comparison: ComparisonData): Sentence[] {
  const [base, candidate] = [brief(comparison.base), brief(comparison.candidate)];
  const gaps = toldGaps(comparison).sort((a, b) => a.pValue - b.pValue);
  const shown = gaps.filter(({ isShown }) => isShown);
  const isSpent = ({ measure }: EffortGap): boolean => measure === "agentTime" || measure === "tokens";
  const took = (some: readonly EffortGap[]): string =>
    `${candidate} ${some.some(isSpent) ? "took" : "had"} ${andList(some.map(effortText))} per attempt than ${base}`;
  const explained = (some: readonly EffortGap[]): Sentence =>
    some.some(({ measure }) => measure === "deadEnds")
      ? ifRoom(9, "A dead end is a request for a docs page that is not there (404).", "Dead ends are 404s.")
      : needed();
  const [nearest] = gaps;
  if (!nearest) return [needed("Too close to tell: both always passed, and no gap in effort showed.")];
  if (shown.length === 0)
    return [
      needed(
        `Too close to tell: both always passed. In effort, ${took([nearest])}, which may be chance.`,
        `Both always passed; ${took([nearest])}, perhaps by chance.`,
      ),
      toTell(comparison, nearest.toSettle),
      explained([nearest]),
    ];
  const [less, more] = [shown.find(({ isLess }) => isLess), shown.find(({ isLess }) => !isLess)];
  const verdict = less && more ? "Each has its cost" : `${less ? candidate : base} is better on effort`;
  return [
    needed(
      // Fewer wrong calls or dead ends are no saving by themselves.
      shown.some(isSpent)
        ? `${verdict}: both always passed, but ${took(shown)}, ${NOT_CHANCE}.`
        : `Both always passed${timeClause(comparison)}. But the arm ${took(shown)}, ${NOT_CHANCE}.`,
      `Both always passed; ${took([less, more].filter((gap) => gap !== undefined))}, beyond chance.`,
    ),
    explained(shown),
  ];
}

/** For arms whose times are not shown to differ. */
function timeClause({ agentTime }: ComparisonData): string {
  if (!agentTime) return "";
  const { low, high } = agentTime.estimate;
  const isClose = low >= 1 - SAME_TIME && high <= 1 + SAME_TIME;
  return isClose ? ", in about the same time" : ", and the gap in time may be chance";
}
