import type { Range } from "../../record/formats/figures.ts";
import type { ClientUse } from "../clients.ts";
import type { Contrasts } from "./contrasts.ts";
import type { RunSummary } from "./run-summary.ts";

export type VerdictWord = "improved" | "regressed" | "mixed" | "unchanged";

export interface Both<Figure> {
  base: Figure;
  candidate: Figure;
}

/** How many attempts would find a difference in the mean rate four times in five. */
export interface Settling {
  /** In each arm. */
  attemptsPerTask: number;
  difference: number;
  /** False where less than the band was seen, and `difference` is the band. */
  asSeen: boolean;
}

/** Why a comparison is inconclusive. */
export type WhyInconclusive =
  | "review"
  | "undetermined"
  | "contamination"
  | "voids"
  | "runs_disagree"
  | "test_disagrees"
  | "several_arms"
  | "unfinished"
  | "all_passed"
  | "all_failed"
  | "chance";

/** What an arm's scored attempts cost in all, failures included, and what that bought. */
export interface Spending {
  /** Null where no attempt has a count. */
  tokens: number | null;
  /** False where some attempt has no count or was cut off, so that `tokens` is a lower bound. */
  exact: boolean;
  passes: number;
  undetermined: number;
}

/** The candidate against the base in one measure: a ratio or a difference, as the table of measures says. */
export interface Contrast {
  /** Its ends differ where some outcome is undetermined, or some figure is missing. */
  estimate: Range;
  /** 95%. Null where there are too few attempts, or no spread. */
  interval: Range | null;
  pValue: number;
  significant: boolean;
  /** Attempts in both arms with an exact figure, and with none. */
  n: number;
  missing: number;
}

export interface TaskTally {
  passes: number;
  undetermined: number;
  scored: number;
}

/** One run of both arms, on the tasks that both have. */
export interface RunVerdict {
  /** Null where it depends on undetermined attempts. */
  verdict: VerdictWord | null;
  verdictRange: { worst: VerdictWord; best: VerdictWord };
  k: number;
  meanRate: Both<Range>;
  passHatK: Both<Range>;
  lostReliability: string[];
  /** Lost or not, as undetermined attempts fall. */
  mayHaveLostReliability: string[];
  tokensPerSuccess: Both<number | null>;
  spending: Both<Spending>;
  tasks: ({ task: string } & Both<TaskTally>)[];
  /** Left out of pass^k, with fewer than k attempts in an arm. */
  leftOut: string[];
  /** Left out of everything, with scored attempts in that arm alone. */
  onlyIn: Both<string[]>;
  scored: Both<number>;
  undetermined: Both<number>;
  voids: Both<number>;
  /** Of this run alone. */
  ownPValue: number;
}

/** How often the candidate used the surfaces that only it had. */
export interface SurfaceUse {
  trials: number;
  /** Trials that used at least one of them. */
  used: number;
  /** False where the base had all of the candidate's surfaces, and these are simply the candidate's. */
  added: boolean;
  surfaces: SurfaceUptake[];
  /** What the test between the two arms says of the added surfaces, taken together. Only where some were added. */
  helped?: Helped;
}

export interface SurfaceUptake {
  surface: string;
  offered: number;
  /** The trials in which it was loaded. */
  used: number;
  /** The trials whose transcripts cannot show whether it was. Only where there are some. */
  unknown?: number;
}

/**
 * - `untested`: the arms differ in something else too, or how they differ was not recorded.
 * - `never_loaded`: no trial loaded what was added, so a result is not its doing.
 * - `not_shown`: neither passes nor tokens differ by more than chance.
 */
export type Helped =
  "more_passes" | "fewer_passes" | "fewer_tokens" | "more_tokens" | "not_shown" | "never_loaded" | "untested";

/** One way in which an arm is not its control, as a clause: "adds llms". */
export interface ArmDifference {
  kind: "surfaces" | "docs" | "installs" | "prompt" | "env" | "agent";
  text: string;
}

/** The keys of `RunVerdict` describe the first run. The tests take in its repeats too. */
export interface Comparison extends RunVerdict, Both<string>, Contrasts {
  /** From the recorded inputs. Null unless both are arms of one experiment that recorded them. */
  differences: ArmDifference[] | null;
  headline: VerdictWord | "inconclusive";
  whyInconclusive: WhyInconclusive | null;
  /** The candidate's mean rate less the base's, over all runs. The 95% interval takes in 0 unless the test is significant. */
  rateDifference: { estimate: Range; interval: Range };
  /** The highest that undetermined attempts allow, and voids where the finding rests on them. */
  pValue: number;
  pValueRange: Range;
  significant: boolean;
  /** How many arms were tested against this base, and the p-value that allows for that. The headline goes by it. */
  armsTested: number;
  adjustedPValue: number;
  /** The arm that the test leans to, significant or not. */
  favours: "base" | "candidate" | null;
  /** Tasks whose own rate fell by more than chance, allowing for how many there are. Empty with one task. */
  tasksThatFell: string[];
  toSettle: Settling | null;
  /** Over all runs. The p-value is for tokens per success, where that is known in both arms. */
  cost: Both<Spending> & { pValue: number | null };
  surfaceUse: SurfaceUse | null;
  repeats: RunVerdict[];
  /** Who read the docs. Null for an arm with no log. */
  clients: Both<ClientUse[] | null>;
  /** Whether any of the runs lacks attempts that it planned. */
  unfinished: boolean;
  promote: boolean;
  /** Every condition that is not met, or every condition where all are. */
  reasons: string[];
  /** Commands that run the lost tasks again. */
  rerun: string[];
  sentence: string;
}

/** What `compare --json` prints. */
export interface CompareResult extends Comparison {
  format: 1;
  runs: RunSummary[];
  warnings: string[];
}
