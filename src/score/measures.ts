import type { Attempt } from "../record/formats/attempt.ts";
import type { Range } from "../record/formats/figures.ts";
import type {
  Completion,
  DocsProfile,
  ErrorsByCause,
  RowDetails,
  TokenUse,
} from "../record/formats/score.ts";
import { completionOf, outcomesOf } from "./completion.ts";
import type { Evidence } from "./evidence.ts";
import { errorsByCause, type Iterations } from "./iterations/iterations.ts";
import { wallTimeOf } from "./wall-time.ts";

/**
 * The columns of every output, in order. An entry says how to read the column from one trial, for `score`, and which
 * of its numbers `report` averages and `compare` tests. Its words are the entry of the same name in show/measures.ts.
 */
export const MEASURES = {
  time: measure({
    read(trial) {
      const value = wallTimeOf(trial);
      return value && { value, source: value.confirmedMs === null ? "transcript" : "review" };
    },
    whyMissing: ({ transcripts }) => (transcripts.length > 0 ? "no_times" : "no_clock"),
    figures: {
      agentMs: {
        // With repairs, a transcript's span takes in the checks between them. One that misses the whole log is no clock.
        exact: (time, { row, score }) =>
          time?.lowerBound === false &&
          !row.repairs?.rounds &&
          !score?.warnings.some(({ code }) => code === "different_times")
            ? time.agentMs
            : null,
        alternative: (_, { row }) => row.agentMs ?? null,
        contrast: { key: "agentTime", by: "ratio" },
      },
      checkedMs: { exact: (_, { row }) => row.confirmedMs ?? null, passesOnly: true },
      reviewedMs: { exact: (time) => time?.confirmedMs ?? null, passesOnly: true },
    },
  }),
  tokens: measure({
    read: ({ transcript }) =>
      transcript?.tokens
        ? { value: { ...transcript.tokens, costUsd: transcript.costUsd }, source: "transcript" }
        : null,
    whyMissing: needsTranscript,
    figures: {
      tokens: {
        exact: exactTokens,
        atLeast: leastTokens,
        contrast: { key: "tokens", by: "ratio", first: true },
      },
      costUsd: {
        exact: (tokens, attempt) =>
          isCutOff(tokens, attempt)
            ? null
            : ((attempt.row.userPrices ? null : tokens?.costUsd) ?? attempt.row.costUsd ?? null),
      },
    },
  }),
  docs: measure({
    read: ({ log }) => log.docs && { value: log.docs, source: "log" },
    whyMissing: () => "no_log",
    figures: {
      fetches: { exact: (docs, attempt) => exactDocs(docs, attempt)?.fetches ?? null },
      deadEnds: {
        exact: (docs, attempt) => exactDocs(docs, attempt)?.deadEnds ?? null,
        contrast: { key: "deadEnds", by: "difference" },
      },
      // From the same log: the calls that the API refused, whether or not the agent meant it to.
      wrongCalls: {
        exact: (_, { hasDocs, score }) =>
          hasDocs && score?.row.incomplete === false ? (score.row.api?.errors ?? null) : null,
        contrast: { key: "wrongCalls", by: "difference" },
      },
    },
  }),
  iterations: measure({
    read: (trial) =>
      showsIterations(trial)
        ? { value: trial.counted.length, source: trial.overruled ? "review" : "transcript" }
        : null,
    whyMissing: needsTranscript,
    figures: { iterations: { exact: ifAllIterationsFound } },
  }),
  errors: measure({
    read(trial) {
      if (!showsIterations(trial)) return null;
      const { length } = trial.counted;
      const value = errorsByCause(trial.counted.map(({ iteration }) => iteration));
      return {
        value,
        source: length === 0 ? "transcript" : value.confirmed < length ? "proposed" : "review",
      };
    },
    whyMissing: needsTranscript,
    figures: {
      docGap: errorsWithCause("docGap"),
      apiLegibility: errorsWithCause("apiLegibility"),
      agentError: errorsWithCause("agentError"),
      unattributed: errorsWithCause("unattributed"),
    },
  }),
  completion: measure({
    read(trial) {
      const { completion, source } = completionOf(outcomesOf(trial));
      return completion && source && { value: completion, source };
    },
    whyMissing: () => "not_judged",
    figures: {
      outcomesPassed: {
        range: outcomesPassed,
        end: "low",
        contrast: { key: "outcomesPassed", by: "difference" },
      },
      outcomesPassedAtBest: { range: outcomesPassed, end: "high" },
    },
  }),
};

export interface Measure<Value, Figures = Record<string, Figure<Value>>> {
  /** Null where the trial holds no evidence of it. */
  read(trial: Evidence & Iterations): { value: Value; source: ValueSource } | null;
  whyMissing(row: RowDetails): MissingReason;
  /** By their keys in an arm's `columns`. */
  figures: Figures;
}

/** `proposed` is by pdesk's rules, with no reviewer's word. */
export type ValueSource = "log" | "transcript" | "proposed" | "check" | "review" | "check+review";

export type MissingReason =
  "no_log" | "no_transcript" | "not_in_transcript" | "no_clock" | "no_times" | "not_judged";

/** One number that an experiment takes from each attempt. `value` is the column's, where the attempt has a scored trial. */
export type Figure<Value> = ExactFigure<Value> | RangeFigure<Value>;

export interface ExactFigure<Value> {
  /** Null where it is unknown or only a lower bound. */
  exact(value: Value | null, attempt: MeasuredAttempt): number | null;
  /** The lower bound, where there is one. */
  atLeast?(value: Value | null, attempt: MeasuredAttempt): number | null;
  /** Another way to measure it, which must not be mixed with `exact`. All attempts use it if more of them have it. */
  alternative?(value: Value | null, attempt: MeasuredAttempt): number | null;
  passesOnly?: true;
  contrast?: ContrastRule;
}

/** A count out of a total, which undetermined results leave between two ends. */
export interface RangeFigure<Value> {
  range(value: Value | null, attempt: MeasuredAttempt): (Range & { of: number }) | null;
  /** The end that is averaged. The high end is reported only where the ends differ. */
  end: keyof Range;
  contrast?: ContrastRule & { by: "difference" };
}

/** How two arms are tested against each other in a figure. A ratio suits only figures far above 0, not small counts. */
export interface ContrastRule {
  /** In a comparison's JSON. */
  key: string;
  by: "ratio" | "difference";
  /** It is listed before the others. */
  first?: true;
}

/** What a figure may use of an attempt besides its own column. */
interface MeasuredAttempt {
  row: Attempt;
  hasDocs: boolean;
  score?: { row: RowDetails; warnings: readonly { code: string }[] };
}

type Measures = typeof MEASURES;
export type MeasureKey = keyof Measures;
export type ValueOf<Key extends MeasureKey> = NonNullable<ReturnType<Measures[Key]["read"]>>["value"];
export type FigureKey<Key extends MeasureKey = MeasureKey> = Key extends unknown
  ? keyof Measures[Key]["figures"]
  : never;
export type ContrastKey = {
  [Key in MeasureKey]: ContrastKeyOf<Measures[Key]["figures"][keyof Measures[Key]["figures"]]>;
}[MeasureKey];
type ContrastKeyOf<Rule> = Rule extends { contrast: { key: infer Key } } ? Key : never;

/** A trial's value in each column, and where it came from. Both are null where there is no evidence. */
export type Measured = { [Key in MeasureKey]: ValueOf<Key> | null } & {
  sources: Record<MeasureKey, ValueSource | null>;
};

export const MEASURE_KEYS = Object.keys(MEASURES) as MeasureKey[];

/** Every figure, with the column that it belongs to. */
export const FIGURES = MEASURE_KEYS.flatMap((column) =>
  Object.entries<Figure<unknown>>(MEASURES[column].figures).map(([key, figure]) => ({
    key: key as FigureKey,
    column,
    figure,
  })),
);

/** The figures that `compare` tests. */
export const CONTRASTS = FIGURES.flatMap((each) => {
  const { contrast } = each.figure;
  return contrast ? { ...each, contrast: { ...contrast, key: contrast.key as ContrastKey } } : [];
}).sort((a, b) => Number(b.contrast.first ?? false) - Number(a.contrast.first ?? false));

export function measuresOf(trial: Evidence & Iterations): Measured {
  const read = MEASURE_KEYS.map((key) => [key, MEASURES[key].read(trial)] as const);
  return {
    ...Object.fromEntries(read.map(([key, found]) => [key, found?.value ?? null])),
    sources: Object.fromEntries(read.map(([key, found]) => [key, found?.source ?? null])),
  } as Measured;
}

/** Lets the compiler work out an entry's value and the names of its figures. */
function measure<Value, const Figures>(
  entry: Measure<Value, Figures & Record<string, Figure<NoInfer<Value>>>>,
): Measure<Value, Figures> {
  return entry;
}

function needsTranscript({ transcripts }: RowDetails): MissingReason {
  return transcripts.length > 0 ? "not_in_transcript" : "no_transcript";
}

/** Where a format hides calls or their exit codes, finding no iteration does not show that there was none. */
function showsIterations({ transcript, counted }: Evidence & Iterations): boolean {
  return transcript?.callsKnown === true || counted.length > 0;
}

function isCutOff(tokens: TokenUse | null, { row }: MeasuredAttempt): boolean {
  return row.tokensLowerBound === true || tokens?.lowerBound === true;
}

export function leastTokens(tokens: TokenUse | null, { row }: MeasuredAttempt): number | null {
  return tokens?.total ?? row.tokens ?? null;
}

export function exactTokens(tokens: TokenUse | null, attempt: MeasuredAttempt): number | null {
  return isCutOff(tokens, attempt) ? null : leastTokens(tokens, attempt);
}

/** Null where the log has gaps, or the sandbox had no docs to fetch. */
export function exactDocs(docs: DocsProfile | null, { hasDocs, score }: MeasuredAttempt): DocsProfile | null {
  return hasDocs && score?.row.incomplete === false ? docs : null;
}

export function ifAllIterationsFound<Value>(value: Value | null, { score }: MeasuredAttempt): Value | null {
  return score?.row.iterationsLowerBound === false ? value : null;
}

function errorsWithCause(cause: keyof ErrorsByCause): ExactFigure<ErrorsByCause> {
  return { exact: (errors, attempt) => ifAllIterationsFound(errors, attempt)?.[cause] ?? null };
}

/** A scenario's outcomes, or a corpus task's checks. The ends differ by those that are undetermined. */
function outcomesPassed(
  completion: Completion | null,
  { row }: MeasuredAttempt,
): (Range & { of: number }) | null {
  const judged = completion?.outcomes ?? row.checks ?? [];
  if (judged.length === 0) return null;
  const that = (wanted: string): number => judged.filter(({ status }) => status === wanted).length;
  return { low: that("pass"), high: judged.length - that("fail"), of: judged.length };
}
