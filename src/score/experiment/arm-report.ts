import { pointOf } from "../../record/formats/figures.ts";
import type { HarborReason } from "../../record/harbor/verdict.ts";
import { rateInterval } from "../statistics/intervals.ts";
import { passHatKs } from "../statistics/pass-hat-k.ts";
import { atBest, atWorst } from "../statistics/tally.ts";
import { causesOf, columnsOf, countsOf, outcomesOf, repairsOf } from "./columns.ts";
import { isFalseNegative, isFalsePositive } from "./hints.ts";
import { type Judged, labelOf } from "./judge.ts";
import { remarksOf, type Shared, sharedBy } from "./remarks.ts";
import type { ArmReport } from "./report-format.ts";
import {
  byTask,
  countOf,
  scoredOf,
  spendingOf,
  tallyOf,
  tokensPerSuccess,
  type UnknownCost,
} from "./tallies.ts";
import { clientsOf, uptakeOf } from "./uptake.ts";

/** Why an attempt is void or undetermined. */
export type StatusReason =
  { code: "stored"; text: string } | { code: "review_incomplete" | "unrecorded" } | HarborReason;

/** The figures of an arm, with data in place of the words that its JSON has. */
export interface ArmData
  extends Omit<ArmReport, "whyNoTokensPerSuccess" | "voidReasons" | "undeterminedReasons"> {
  whyNoTokensPerSuccess: UnknownCost | null;
  voidReasons: Shared<StatusReason>[];
  undeterminedReasons: Shared<StatusReason>[];
}

export interface ArmInput {
  name: string;
  mode: string | null;
  attempts: readonly Judged[];
  /** Those of every arm. */
  inRun: readonly Judged[];
  /** Tasks that the experiment has, whether or not this arm has reached them. */
  planned: readonly string[];
  /** These two are the same for every arm, so that the arms can be read side by side. */
  k: number;
  /** The scored attempts of all the arms that are shown. */
  compared: readonly Judged[];
}

export function armReport({ name, mode, attempts, inRun, planned, k, compared }: ArmInput): ArmData {
  const scored = scoredOf(attempts);
  const begun = byTask(attempts);
  const tasks = [...new Set([...begun.keys(), ...planned])].map((task) => {
    const own = begun.get(task) ?? [];
    return { task, ...tallyOf(own), voids: countOf(own, "void") };
  });
  const rated = tasks.filter((task) => task.scored > 0);
  const highs = passHatKs(rated.map(atBest));
  const ranges = passHatKs(rated.map(atWorst)).map(
    (low, at) => [at + 1, { low, high: highs[at] ?? low }] as const,
  );
  const claims = scored.filter(({ row, status }) => row.claim && status !== "undetermined").length;
  const cost = tokensPerSuccess(scored);
  return {
    name,
    mode,
    scored: scored.length,
    passes: countOf(scored, "pass"),
    fails: countOf(scored, "fail"),
    undetermined: countOf(scored, "undetermined"),
    contaminated: countsOf(scored.flatMap((attempt) => attempt.contaminated ?? [])),
    voids: countOf(attempts, "void"),
    timedOut: scored.filter(({ row }) => row.timedOut).length,
    reviewed: scored.filter(({ reviewed }) => reviewed).length,
    claims,
    falsePositives: claims > 0 ? scored.filter(isFalsePositive).length : null,
    falseNegatives: claims > 0 ? scored.filter(isFalseNegative).length : null,
    passHatK: Object.fromEntries(ranges.map(([each, range]) => [each, pointOf(range)])),
    passHatKRange: Object.fromEntries(ranges),
    k,
    leftOut: tasks
      .filter((task) => task.scored < Math.max(k, ranges.length))
      .map(({ task, scored }) => ({ task, scored })),
    rateInterval: rated.length > 0 ? rateInterval(rated) : null,
    tokensPerSuccess: cost.value,
    whyNoTokensPerSuccess: cost.why,
    spending: spendingOf(scored),
    columns: columnsOf(scored, compared),
    clients: clientsOf(scored),
    causes: causesOf(scored),
    outcomes: outcomesOf(scored, inRun),
    uptake: uptakeOf(scored),
    repairs: repairsOf(scored),
    tasks,
    voidReasons: reasonsFor("void", attempts),
    undeterminedReasons: reasonsFor("undetermined", attempts),
    flags: remarksOf(scored, ({ row }) => row.flags),
    contamination: remarksOf(scored, ({ row }) => row.contamination),
  };
}

/** An attempt is named by its log where it has one, which is what `pdesk review` takes. */
export function reasonsFor(status: Judged["status"], attempts: readonly Judged[]): Shared<StatusReason>[] {
  return sharedBy(
    attempts.filter((attempt) => attempt.status === status && !attempt.contaminated),
    (attempt) => [reasonOf(attempt)],
    (attempt) => attempt.log ?? labelOf(attempt),
  );
}

function reasonOf({ reviewed, harborReason, row: { reason } }: Judged): StatusReason {
  if (reviewed) return { code: "review_incomplete" };
  if (harborReason) return harborReason;
  return reason === undefined ? { code: "unrecorded" } : { code: "stored", text: reason };
}
