import type { Inputs } from "../../record/formats/experiment.ts";
import type { MergedFinding } from "../../record/formats/finding.ts";
import type { ArmData, StatusReason } from "../../score/experiment/arm-report.ts";
import type { CompareData } from "../../score/experiment/compare.ts";
import type { ComparisonData } from "../../score/experiment/comparison.ts";
import type { CompareResult, Comparison } from "../../score/experiment/comparison-format.ts";
import type { FailurePattern, HintData } from "../../score/experiment/hints.ts";
import type { Shared } from "../../score/experiment/remarks.ts";
import { type Conclusion, comparisonsIn, type ReportData } from "../../score/experiment/report.ts";
import type {
  ArmReport,
  Hint,
  Remark,
  ReportResult,
  WithoutDocs,
} from "../../score/experiment/report-format.ts";
import type { Judge, RunSummary, RunSummaryData } from "../../score/experiment/run-summary.ts";
import type { UnknownCost } from "../../score/experiment/tallies.ts";
import { asText } from "../../system/json.ts";
import { count } from "../../system/text/plural.ts";
import { findingsAsJson } from "../findings/pages-to-fix.ts";
import type { Section } from "../section.ts";
import type { Sentence } from "./answers/word-limit.ts";
import { differenceText } from "./differences.ts";
import { promotionReasons, rerunCommands } from "./promotion.ts";
import { comparisonSentence, conclusionSentence } from "./sentences.ts";
import { summaryOf } from "./summary.ts";
import { warningTexts } from "./warnings.ts";

const LONGEST_SETTING = 120;

const HINTS: Record<FailurePattern, string> = {
  no_app:
    "The agent left no app, so nothing could be checked. Its transcript, in the attempt's folder, shows how far it got.",
  definition:
    "The agent and the checks both said failed. The task's definition may be at fault: see that it can be done as written.",
  false_positive:
    "The agent claimed done (a command does so by exiting 0) and a check failed. It lacked a fact or did not test its work, or the check wants what the prompt does not ask for.",
  false_negative: "The agent claimed failure and the checks passed. The checks may be too weak.",
  timeout: "Time ran out. See whether the agent was stuck or only slow before you raise the limit.",
};

/** What score/ makes of the runs, and what findings/ does. */
export interface Report extends ReportData {
  findings: MergedFinding[];
  /** Where several runs stand side by side: the report of the latest alone. */
  latest?: { report: Report; isDated: boolean };
  /** What a study with no pass rates answers to "Can agents do it?". */
  unrated?: Sentence[];
}

/** What a study with no pass rates adds to the end of a report. */
export interface Addendum {
  sections: Section[];
  sentences: string[];
}

/** What `report --json` prints. The terminal and the page show the same words. */
export function reportAsJson(report: Report): ReportResult {
  const { conclusions, warnings } = report;
  return {
    format: 1,
    summary: summaryOf(report),
    arms: report.arms.map(wordArm),
    ...(report.grids.length > 0 && { grids: report.grids }),
    comparisons: comparisonsIn(report).map(wordComparison),
    withoutDocs: conclusions.filter((each) => each.code === "without_docs").map(wordWithoutDocs),
    tasks: report.tasks,
    ...findingsAsJson(report.findings),
    trialsWithDocs: report.withDocs.filter(({ contaminated }) => !contaminated).length,
    ...(report.reviews.length > 0 && { reviews: report.reviews }),
    hints: report.hints.map(wordHint),
    runs: report.runs.map(wordRun),
    unfinished: warnings.some(({ code }) => code === "unfinished"),
    sentences: conclusions.map(conclusionSentence),
    warnings: warningTexts(warnings),
  };
}

/** What `compare --json` prints. The terminal and the page show the same words. */
export function comparisonAsJson({ comparison, runs, warnings }: CompareData): CompareResult {
  return {
    format: 1,
    ...wordComparison(comparison),
    runs: runs.map(wordRun),
    warnings: warningTexts(warnings),
  };
}

function wordComparison(comparison: ComparisonData): Comparison {
  const { caveats: _, ...figures } = comparison;
  return {
    ...figures,
    differences:
      figures.differences?.map((each) => ({ kind: each.kind, text: differenceText(each) })) ?? null,
    reasons: promotionReasons(comparison),
    rerun: rerunCommands(comparison),
    sentence: comparisonSentence(comparison),
  };
}

function wordArm(arm: ArmData): ArmReport {
  return {
    ...arm,
    whyNoTokensPerSuccess: arm.whyNoTokensPerSuccess && unknownCostText(arm.whyNoTokensPerSuccess),
    voidReasons: arm.voidReasons.map(wordStatusReason),
    undeterminedReasons: arm.undeterminedReasons.map(wordStatusReason),
  };
}

function unknownCostText(why: UnknownCost): string {
  switch (why.code) {
    case "uncounted":
      return `no exact token count for ${count(why.attempts, "attempt")}`;
    case "undetermined":
      return `${count(why.attempts, "attempt")} undetermined`;
    case "no_pass":
      return "no attempt passed";
  }
}

export function wordStatusReason({ item, attempts }: Shared<StatusReason>): Remark {
  return { text: statusReasonText(item), attempts };
}

function statusReasonText(reason: StatusReason): string {
  switch (reason.code) {
    case "stored":
      return reason.text;
    case "review_incomplete":
      return "the review is not complete";
    case "unrecorded":
      return "no reason was recorded";

    case "no_result":
      return "The trial has no result.json: it is still running, or Harbor was stopped.";
    case "exception":
      return `Harbor reports ${reason.type}${reason.message === null ? "" : `: ${reason.message}`}.`;
    case "model_silent":
      return `The agent ended before its model said anything (${reason.exception}).`;
    case "mcp_not_connected":
      return "The agent never connected to the Docs MCP.";
    case "verifier_fault":
      return "The verifier met a fault.";
    case "grader_undecided":
      return "The grader could not decide.";
    case "several_rewards":
      return 'It has several rewards, and none is named "reward".';
    case "no_reward":
      return `There is no reward${reason.exception ? `, after ${reason.exception}` : ""}.`;
  }
}

function wordWithoutDocs(found: Conclusion & { code: "without_docs" }): WithoutDocs {
  const byTask = new Map<string | undefined, number[]>();
  for (const { task, id } of found.alwaysPassed) byTask.getOrInsert(task, []).push(id);
  const isSuite = found.bare.outcomes.some(({ task }) => task !== undefined);
  return {
    arm: found.bare.name,
    against: found.best.name,
    testsDocs: found.testsDocs,
    outcomes: byTask.get(undefined) ?? [],
    ...(isSuite && { outcomesByTask: Object.fromEntries(byTask) }),
    sentence: conclusionSentence(found),
  };
}

function wordHint(hint: HintData): Hint {
  const { arm, task, kind, attempts, of } = hint;
  return { arm, task, kind, text: hintText(hint), attempts, of };
}

function hintText(hint: HintData): string {
  if (hint.kind !== "check") return HINTS[hint.kind];
  return hint.observed ? `${hint.check} (first seen: ${hint.observed})` : hint.check;
}

function wordRun(run: RunSummaryData): RunSummary {
  const experiment = run.experiment && {
    ...run.experiment,
    agent: agentText(run.experiment.agent),
    agents: run.experiment.agents?.map(({ label, agent }) => ({ label, agent: agentText(agent) })),
  };
  return { ...run, experiment, judges: run.judges.map(judgeText) };
}

function judgeText(judge: Judge): string {
  switch (judge.code) {
    case "checks":
      return "pdesk's checks";
    case "verifiers":
      return "the tasks' verifiers";
    case "reviewer":
      return judge.name ?? "an unnamed reviewer";
  }
}

/** "claude 2.1 (model: opus)". A long setting, such as a whole script, is left to `experiment.json`. */
function agentText({ name, version, ...settings }: Inputs["agent"]): string {
  const shown = Object.entries(settings).flatMap(([key, value]) =>
    typeof value === "string" && value !== name && value.length <= LONGEST_SETTING ? `${key}: ${value}` : [],
  );
  return [asText(name), asText(version), shown.length > 0 && `(${shown.join(", ")})`]
    .filter(Boolean)
    .join(" ");
}
