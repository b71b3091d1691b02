import { pointOf } from "../../record/formats/figures.ts";
import type { ArmData } from "../../score/experiment/arm-report.ts";
import type { Caveat } from "../../score/experiment/caveats.ts";
import type { ComparisonData } from "../../score/experiment/comparison.ts";
import type {
  Comparison,
  Settling,
  Spending,
  SurfaceUse,
  WhyInconclusive,
} from "../../score/experiment/comparison-format.ts";
import { effortGaps } from "../../score/experiment/effort.ts";
import type { Conclusion } from "../../score/experiment/report.ts";
import type { Uptake, WithoutDocs } from "../../score/experiment/report-format.ts";
import type { WithoutDocsData } from "../../score/experiment/without-docs.ts";
import { isSignificant, ROUNDING } from "../../score/statistics/level.ts";
import { BAND, isWithinBand } from "../../score/statistics/verdict.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { changeText, percent, pointsIntervalText, pText, rangeText, shareText } from "../shares.ts";
import { effortText } from "./answers/better.ts";
import { roughly } from "./answers/word-limit.ts";
import { loadedText } from "./helped.ts";

/** Past this, "no difference larger than" would sound like a finding where next to nothing was ruled out. */
const WIDEST_BOUND = 20;

export function conclusionSentence(conclusion: Conclusion): string {
  switch (conclusion.code) {
    case "comparison":
      return comparisonSentence(conclusion.comparison);
    case "no_shared_task": {
      const { base, candidate, caveats } = conclusion;
      return sentenceOf(
        [`${candidate} against ${base}: inconclusive, as no task has a scored attempt in both`],
        caveats,
      );
    }
    case "lone_arm":
      return loneSentence(conclusion.arm, conclusion.caveats);
    case "without_docs":
      return withoutDocsSentence(conclusion);
  }
}

function sentenceOf(
  clauses: readonly (string | false | null | undefined)[],
  caveats: readonly Caveat[],
): string {
  return `${[...clauses.filter(Boolean), ...caveats.map(caveatClause)].join("; ")}.`;
}

function caveatClause(caveat: Caveat): string {
  switch (caveat.code) {
    case "voids":
      return `${count(caveat.count, "more attempt was", "more attempts were")} void, and not scored`;
    case "voids_by_arm": {
      const { base, candidate } = caveat;
      return `${candidate.name} had ${count(candidate.voids, "void")} and ${base.name} had ${grouped(base.voids)} (voids are not scored)`;
    }
    case "undetermined":
      return `${count(caveat.count, "attempt is", "attempts are")} undetermined`;
    case "contaminated":
      return `${count(caveat.count, "attempt is contaminated, and counts", "attempts are contaminated, and count")} as undetermined`;
    case "unpaired_tasks":
      return `${count(caveat.count, "task is", "tasks are")} left out for want of attempts in one arm`;
    case "repaired":
      return `${count(caveat.count, "pass", "passes")} came only after repair`;
    case "flagged":
      return `${count(caveat.count, "pass is", "passes are")} flagged`;
    case "other_agent":
      return "the two arms had different agents or models, so this is no measure of the docs";
    case "unconfined":
      return "the run was unconfined";
    case "partly_unconfined":
      return "some attempts ran unconfined";
    case "confined_by_harbor":
      return "the run was unconfined except by Harbor";
    case "open_network":
      return "the attempts could reach the whole network";
    case "shared_upstream":
      return "the attempts shared one upstream, so later ones could see earlier ones' records";
    case "unfinished":
      return "the experiment is unfinished";
  }
}

/** The headline with its evidence, what a success cost, how often the surface was used, and what puts it in doubt. */
export function comparisonSentence(found: ComparisonData): string {
  const { base, candidate, headline } = found;
  const clauses = [
    [`${candidate} against ${base}: ${headline} (${evidenceText(found)})`, ...meaningOf(found)].join(", "),
    found.tasksThatFell.length > 0 &&
      `the rate fell by more than chance on ${nameList(found.tasksThatFell, 3)}`,
    // Where next to no difference was seen, nothing suggests that more attempts would find one.
    found.toSettle?.asSeen && settlingText(found.toSettle),
    costClause(found),
    found.whyInconclusive === "all_passed" && effortClause(found),
    found.surfaceUse && useClause(candidate, found.surfaceUse),
  ];
  return sentenceOf(clauses, found.caveats);
}

function evidenceText({ meanRate, scored, tasks, repeats, rateDifference, pValue }: ComparisonData): string {
  const attempts =
    scored.base === scored.candidate
      ? `${count(scored.base, "attempt")} each`
      : `${grouped(scored.candidate)} and ${count(scored.base, "attempt")}`;
  const rates = `${rangeText(meanRate.candidate)} passed against ${rangeText(meanRate.base)} in ${attempts}${tasks.length > 1 ? ` at ${count(tasks.length, "task")}` : ""}`;
  const test = `95% interval for the difference ${pointsIntervalText(rateDifference.interval)} points, ${pText(pValue)}`;
  return repeats.length > 0
    ? `${rates} in the first run; over ${repeats.length + 1} runs, ${test}`
    : `${rates}; ${test}`;
}

function meaningOf(found: ComparisonData): string[] {
  const { headline, whyInconclusive, rateDifference, significant, lostReliability, meanRate, repeats } =
    found;
  const { low, high } = rateDifference.interval;
  const bound = Math.ceil(100 * Math.max(-low, high) - ROUNDING);
  const bounded = `no difference larger than ${count(bound, "point")} in the ${found.tasks.length > 1 ? "mean " : ""}pass rate`;
  if (whyInconclusive) {
    const holds = bound <= WIDEST_BOUND && ["chance", "all_passed", "all_failed"].includes(whyInconclusive);
    return [reasonText(whyInconclusive, found), ...(holds ? [`though there is ${bounded}`] : [])];
  }
  if (headline === "mixed")
    return [
      `as at face value reliability fell on ${lostReliability.length > 0 ? nameList(lostReliability, 3) : "some task"}`,
    ];
  if (headline !== "unchanged") return [];
  const nonePassed = [meanRate, ...repeats.map((run) => run.meanRate)].every(
    ({ base, candidate }) => base.high + candidate.high === 0,
  );
  return isWithinBand(rateDifference.interval)
    ? [
        `with ${bounded}${significant ? ", though the gap is more than chance" : ""}`,
        ...(nonePassed ? ["though no attempt passed in either arm"] : []),
      ]
    : [`in that the gap seen is at most ${100 * BAND} points, though it is more than chance`];
}

/** Follows the word "inconclusive". */
export function reasonText(
  why: WhyInconclusive,
  { armsTested, adjustedPValue }: Pick<Comparison, "armsTested" | "adjustedPValue">,
): string {
  const reasons: Record<WhyInconclusive, string> = {
    review: "pending a review of the undetermined attempts",
    undetermined: "as a finding would rest on undetermined attempts",
    contamination: "as a finding would rest on contaminated attempts",
    voids: "as there would be no finding if the voids were failures",
    runs_disagree: "as the runs disagree",
    test_disagrees: "as the test and the other figures do not agree",
    several_arms: `as it may be chance with ${armsTested} arms tested (adjusted ${pText(adjustedPValue)})`,
    unfinished: "on the attempts made so far",
    all_passed: "as every attempt passed in both arms",
    all_failed: "as no attempt passed in either arm",
    chance: "as these attempts cannot tell the pass rates apart",
  };
  return reasons[why];
}

function settlingText({ attemptsPerTask, difference }: Settling): string {
  return `finding a true difference of ${Math.round(100 * difference)} points would take a new run of roughly ${roughly(attemptsPerTask)} attempts a task in each arm`;
}

/** All the tokens over the passes: "1,200", "900 to 1,200" or "at least 900". Null with no count, or no pass. */
export function perSuccessText({ tokens, exact, passes, undetermined }: Spending): string | null {
  if (tokens === null || passes === 0) return null;
  const range = { low: tokens / (passes + undetermined), high: tokens / passes };
  return exact
    ? rangeText(range, (amount) => grouped(Math.round(amount)))
    : `at least ${grouped(Math.floor(range.low))}`;
}

function spentText(spending: Spending): string {
  const { tokens, exact, undetermined } = spending;
  const each = perSuccessText(spending);
  if (each) return `${each} tokens for each success`;
  const none = undetermined > 0 ? "no confirmed success" : "no success";
  return `${exact ? "" : "at least "}${count(tokens ?? 0, "token")} with ${none}`;
}

function costClause({ base, candidate, cost, tokens: typical }: ComparisonData): string {
  if (cost.base.tokens === null && cost.candidate.tokens === null) return "tokens were not counted";
  if (cost.base.tokens === null)
    return `${candidate} spent ${spentText(cost.candidate)}, and ${base} has no count`;
  if (cost.candidate.tokens === null)
    return `${base} spent ${spentText(cost.base)}, and ${candidate} has no count`;
  const spent = `${candidate} spent ${spentText(cost.candidate)}, and ${base} ${spentText(cost.base)}`;
  const each = ({ tokens, passes }: Spending): number => (tokens ?? 0) / passes;
  const ratio = each(cost.candidate) / each(cost.base);
  const compared =
    cost.pValue === null || !Number.isFinite(ratio) || changeText(ratio) === "0%"
      ? ""
      : ` (${changeText(ratio)}, ${isSignificant(cost.pValue) ? pText(cost.pValue) : "which may be chance"})`;
  // A typical attempt hides runaway ones, so it comes only after the whole bill, and only where that is known.
  const change = typical?.significant && typical.missing === 0 ? pointOf(typical.estimate) : null;
  if (change === null || changeText(change) === "0%") return spent + compared;
  const link = cost.pValue !== null && change > 1 !== ratio > 1 ? "though" : "and";
  return `${spent}${compared}, ${link} a typical attempt in ${candidate} took ${changeText(change).slice(1)} ${change > 1 ? "more" : "fewer"} tokens`;
}

/** Where all passed: the differences in effort, besides tokens, that are more than chance. */
function effortClause(found: ComparisonData): string | null {
  const parts = effortGaps(found).filter(({ isShown, measure }) => isShown && measure !== "tokens");
  return parts.length > 0 ? `an attempt in ${found.candidate} took ${nameList(parts.map(effortText))}` : null;
}

/** That an arm read the same docs as its base is no news, unless it did not. */
function useClause(arm: string, { trials, used, added, surfaces }: SurfaceUse): string | null {
  const share = `${grouped(used)} of ${count(trials, "attempt")}`;
  if (!added) return used < trials ? `${arm} read the docs in ${share}` : null;
  if (surfaces.some(({ unknown }) => unknown))
    return `in ${arm}, ${surfaces.map((each) => `${each.surface}: ${loadedText(each, trials)}`).join(", and ")}`;
  if (surfaces.length === 1 && surfaces[0]?.surface === arm) return `${arm} read the docs in ${share}`;
  if (surfaces.length === 1) return `${arm} used ${surfaces[0]?.surface} in ${share}`;
  const each = surfaces.map((surface) => `${surface.surface} ${grouped(surface.used)}`).join(", ");
  return `${arm} used an added surface in ${share} (${each})`;
}

/** For an arm with nothing to be compared with. */
function loneSentence(arm: ArmData, caveats: readonly Caveat[]): string {
  const { name, k, passHatKRange, rateInterval, scored, passes, voids, uptake, spending, tasks } = arm;
  const reliability = passHatKRange[k];
  if (!reliability || !rateInterval)
    return `${name}: nothing was scored${voids > 0 ? `, with ${count(voids, "void")}` : ""}.`;
  const short = tasks.filter((task) => task.scored < k).length;
  const rate = tasks.length > 1 ? "the mean rate" : "the rate";
  const clauses = [
    `${name}: ${shareText(passes, arm.undetermined, count(scored, "attempt"))} passed (95% interval for ${rate} ${rangeText(rateInterval)})${k > 1 ? `, and pass^${k} is ${rangeText(reliability, percent)}` : ""}`,
    short > 0 && `pass^${k} leaves out ${count(short, "task")} with fewer attempts`,
    spending.tokens !== null && `it spent ${spentText(spending)}`,
    uptake && uptakeClause(uptake),
  ];
  return sentenceOf(clauses, caveats);
}

/** That an arm read the only docs that it had is no news, unless it did not. */
function uptakeClause({ surfaces, trials }: Uptake): string | null {
  const on = surfaces.filter(({ offered }) => offered > 0);
  if (on.length === 0 || (on.length === 1 && on[0]?.used === trials)) return null;
  const each = on.map(
    ({ surface, used, unknown }) => `${surface} in ${unknown ? "at least " : ""}${grouped(used)}`,
  );
  return `the agent used ${each.join(", ")} of ${count(trials, "attempt")}`;
}

const TESTS_DOCS: Record<WithoutDocs["testsDocs"], string> = {
  no: "On these attempts the task does not test the docs",
  partly: "The task can be done without the docs",
  yes: "On these attempts the task was done only with the docs",
  unknown: "Whether the task tests the docs is not known",
};

function withoutDocsSentence(found: WithoutDocsData): string {
  const { bare, best, testsDocs, alwaysPassed } = found;
  const opening = found.failsEitherWay
    ? "On these attempts the agent did no better with the docs"
    : TESTS_DOCS[testsDocs];
  const clauses = [
    `${opening}: ${passesText(bare)} with no docs, against ${passesText(best)} in ${best.name}`,
    found.mayBeChance && "chance could explain that",
    alwaysPassed.length > 0 &&
      testsDocs !== "no" &&
      `every attempt with no docs passed ${nameList(alwaysPassed.map(({ task, title }) => `"${title}"${task === undefined ? "" : ` of ${task}`}`))}`,
    found.mayHaveGivenUp &&
      "the agent was not told that there were no docs, so it may have given up looking for them",
  ];
  return sentenceOf(clauses, found.caveats);
}

function passesText({ passes, undetermined, contaminated, scored }: ArmData): string {
  const tainted = contaminated.pass + contaminated.fail + contaminated.undetermined;
  const open = [
    undetermined > tainted && `${grouped(undetermined - tainted)} undetermined`,
    tainted > 0 && `${grouped(tainted)} contaminated`,
  ].filter(Boolean);
  return `${shareText(passes, undetermined, count(scored, "attempt"))} passed${open.length > 0 ? ` (${open.join(", ")})` : ""}`;
}
