import type { Range } from "./figures.ts";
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

/** The candidate against the base in one measure: a ratio for tokens and time, a difference for outcomes. */
export interface Contrast {
  /** Its ends differ only while some outcome is undetermined. */
  estimate: Range;
  /** 95%. Null where there are too few attempts, or no spread. */
  interval: Range | null;
  pValue: number;
  significant: boolean;
  /** Attempts in both arms that were compared, and that were not for want of an exact figure. */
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
  surfaces: { surface: string; used: number }[];
}

/** One way in which an arm is not its control, as a clause: "adds llms". */
export interface ArmDifference {
  kind: "surfaces" | "docs" | "prompt" | "env";
  text: string;
}

/** The keys of `RunVerdict` describe the first run. The tests take in its repeats too. */
export interface Comparison extends RunVerdict, Both<string> {
  /** From the recorded inputs. Null unless both are arms of one experiment that recorded them. */
  differences: ArmDifference[] | null;
  headline: VerdictWord | "inconclusive";
  /** The highest that undetermined attempts allow. */
  pValue: number;
  pValueRange: Range;
  significant: boolean;
  /** The arm that the test leans to, significant or not. */
  favours: "base" | "candidate" | null;
  toSettle: Settling | null;
  tokens: Contrast | null;
  agentTime: Contrast | null;
  outcomesPassed: Contrast | null;
  surfaceUse: SurfaceUse | null;
  repeats: RunVerdict[];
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
