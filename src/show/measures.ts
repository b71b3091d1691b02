import type { ErrorsByCause } from "../record/formats/score.ts";
import {
  type FigureKey,
  MEASURE_KEYS,
  MEASURES,
  type MeasureKey,
  type MissingReason,
  type ValueOf,
  type ValueSource,
} from "../score/measures.ts";
import { duration } from "../system/text/duration.ts";
import { grouped } from "../system/text/plural.ts";
import { decimal, whole } from "./figure-cells.ts";
import { atLeast, dollars, NOT_AVAILABLE } from "./score-cells.ts";
import type { ScoreRow } from "./score-result.ts";

/** The words for each entry of score/measures.ts, in every output. */
const WORDS: { [Key in MeasureKey]: MeasureWords<ValueOf<Key>, FigureKey<Key>> } = {
  time: {
    title: "Wall time",
    lines(time, { completion }) {
      const agent = time.agentMs !== null && atLeast(time.lowerBound, duration(time.agentMs));
      if (time.confirmedMs === null) return [agent, "agent's span only"];
      return [
        duration(time.confirmedMs),
        completion && completion.passed === completion.of ? "to confirmed" : "to the reviewer's stop",
        agent && `agent ${agent}`,
      ];
    },
    csv: { wall_time_ms: (time) => time.agentMs },
    csvDetails: {
      confirmed_time_ms: (time) => time.confirmedMs,
      wall_time_lower_bound: (time) => time.lowerBound,
    },
    figures: {
      agentMs: {
        title: "Wall time, agent's span",
        contrastTitle: "Agent's span",
        show: duration,
        charted: true,
        expected: true,
      },
      checkedMs: { title: "Wall time to a passed check", show: duration, charted: false },
      reviewedMs: { title: "Wall time to a reviewer's stop", show: duration, charted: false },
    },
  },
  tokens: {
    title: "Tokens",
    lines: (tokens) => [atLeast(tokens.lowerBound, grouped(tokens.total)), dollars(tokens.costUsd)],
    csv: { tokens: (tokens) => tokens.total },
    csvDetails: {
      input_tokens: (tokens) => tokens.input,
      cache_write_tokens: (tokens) => tokens.cacheWrite,
      cache_read_tokens: (tokens) => tokens.cacheRead,
      output_tokens: (tokens) => tokens.output,
      tokens_lower_bound: (tokens) => tokens.lowerBound,
      cost_usd: (tokens) => tokens.costUsd,
    },
    figures: {
      tokens: { title: "Tokens", show: whole, charted: true, expected: true },
      costUsd: { title: "Money", show: (amount) => dollars(amount), charted: false },
    },
  },
  docs: {
    title: "Doc fetches / dead ends",
    lines: (docs, { incomplete }) => [
      atLeast(incomplete, `${grouped(docs.fetches)} / ${grouped(docs.deadEnds)}`),
    ],
    csv: { doc_fetches: (docs) => docs.fetches, dead_ends: (docs) => docs.deadEnds },
    figures: {
      fetches: { title: "Doc fetches", show: decimal, charted: true },
      deadEnds: { title: "Dead ends", show: decimal, charted: false },
      wrongCalls: { title: "Wrong calls", show: decimal, charted: false },
    },
  },
  iterations: {
    title: "Iterations",
    lines: (iterations, row) => [
      atLeast(row.iterationsLowerBound, grouped(iterations)),
      row.sources.errors !== "review" && "by rule",
    ],
    csv: { iterations: (iterations) => iterations },
    csvDetails: { iterations_lower_bound: (_, row) => row.iterationsLowerBound },
    figures: { iterations: { title: "Iterations", show: decimal, charted: true, expected: true } },
  },
  errors: {
    title: "Errors by cause",
    lines: (errors, { iterations }) => [
      causeCounts(errors),
      errors.unattributed > 0 && `${errors.unattributed} unattributed`,
      iterations !== null && iterations > 0 && confirmedText(errors.confirmed, iterations),
    ],
    csv: { errors_by_cause: causeCounts },
    csvDetails: {
      doc_gaps: (errors) => errors.docGap,
      api_legibility: (errors) => errors.apiLegibility,
      agent_errors: (errors) => errors.agentError,
      unattributed: (errors) => errors.unattributed,
      causes_confirmed: (errors) => errors.confirmed,
    },
    figures: {
      docGap: { title: "Errors: doc gap", show: decimal, charted: false },
      apiLegibility: { title: "Errors: API legibility", show: decimal, charted: false },
      agentError: { title: "Errors: agent error", show: decimal, charted: false },
      unattributed: { title: "Errors: unattributed", show: decimal, charted: false },
    },
  },
  completion: {
    title: "Completion",
    lines: ({ passed, of, undetermined, outcomes }) => [
      `${passed}/${of}`,
      undetermined > 0 && `${undetermined} undetermined`,
      ...outcomes.filter(({ hard }) => hard).map(({ id, status }) => `outcome ${id}: ${status}`),
    ],
    // A spreadsheet would read "5/6" as a date.
    csv: { completion: ({ passed, of }) => `${passed} of ${of}` },
    csvDetails: {
      outcomes_passed: ({ passed }) => passed,
      outcomes_undetermined: ({ undetermined }) => undetermined,
      outcomes: ({ outcomes }) => outcomes.map(({ id, status }) => `${id} ${status}`),
    },
    figures: {
      outcomesPassed: { title: "Outcomes passed", show: decimal, charted: false, expected: true },
      outcomesPassedAtBest: {
        title: "Outcomes passed or undetermined",
        show: decimal,
        charted: false,
        orElse: "outcomesPassed",
      },
    },
  },
};

interface MeasureWords<Value, Figures extends PropertyKey> {
  title: string;
  /** The cell in the table of `score`: the figure, then what qualifies it. */
  lines(value: Value, row: ScoreRow): (string | false | undefined)[];
  /** By header. These stand at the left of the CSV, and the details after the log's own fields. */
  csv: CsvFields<Value>;
  csvDetails?: CsvFields<Value>;
  figures: Record<Figures, FigureWords>;
}

/** A list is joined into one cell. */
export type CsvValue = string | number | boolean | readonly string[] | null | undefined;
type CsvFields<Value> = Record<string, (value: Value, row: ScoreRow) => CsvValue>;

/** A figure's row in `report` and `compare`. */
interface FigureWords {
  title: string;
  contrastTitle?: string;
  show(value: number): string;
  /** Whether the HTML report draws it. */
  charted: boolean;
  /** An experiment on docs keeps its row even where no arm has it. */
  expected?: true;
  /** The figure to show for an arm that lacks this one. */
  orElse?: FigureKey;
}

export const SOURCE_NAMES: Record<ValueSource, string> = {
  transcript: "from the transcript",
  log: "from the server's log",
  proposed: "by pdesk's rules",
  review: "from the review",
  check: "from pdesk check",
  "check+review": "from pdesk check and the review",
};

/** Where rows lack a column for different reasons, the earliest here is given. */
const HOW_TO_FILL: Record<MissingReason, string> = {
  no_log: "name the server's log",
  no_transcript: "pass the agent's transcript with --transcript FILE",
  no_clock: "pass the agent's transcript with --transcript FILE, or stop the clock in `pdesk review`",
  not_in_transcript:
    "the transcript does not show it; the file that the agent saved shows more than what it printed",
  no_times: "the transcript has no times; stop the clock in `pdesk review`",
  not_judged: "run `pdesk check` on the app, or judge it in `pdesk review`",
};

/** A column of `score`, ready to draw. */
interface Column {
  key: MeasureKey;
  title: string;
  cell(row: ScoreRow): string[];
  csv: Record<string, (row: ScoreRow) => CsvValue>;
  csvDetails: Column["csv"];
}

export const COLUMNS: Column[] = MEASURE_KEYS.map(columnOf);

export const FIGURE_WORDS: Record<FigureKey, FigureWords> = Object.assign(
  {},
  ...MEASURE_KEYS.map((key) => WORDS[key].figures),
);

function columnOf<Key extends MeasureKey>(key: Key): Column {
  const { title, lines, csv, csvDetails = {} } = WORDS[key];
  const ofRow =
    <Shown>(show: (value: ValueOf<Key>, row: ScoreRow) => Shown) =>
    (row: ScoreRow): Shown | null =>
      row[key] === null ? null : show(row[key] as ValueOf<Key>, row);
  const fields = (byHeader: CsvFields<ValueOf<Key>>): Column["csv"] =>
    Object.fromEntries(Object.entries(byHeader).map(([header, field]) => [header, ofRow(field)]));
  return {
    key,
    title,
    cell: (row) => ofRow(lines)(row)?.filter((line) => typeof line === "string") ?? [NOT_AVAILABLE],
    csv: fields(csv),
    csvDetails: fields(csvDetails),
  };
}

/** A line for each way of filling the columns that some row lacks. */
export function howToFill(rows: readonly ScoreRow[]): string[] {
  const titles = new Map<string, string[]>();
  for (const { key, title } of COLUMNS) {
    const reasons = new Set<string>(rows.filter((row) => row[key] === null).map(MEASURES[key].whyMissing));
    const [, remedy] = Object.entries(HOW_TO_FILL).find(([reason]) => reasons.has(reason)) ?? [];
    if (remedy) titles.getOrInsert(remedy, []).push(title);
  }
  return Array.from(titles, ([remedy, lacking]) => `n/a in ${lacking.join(", ")}: ${remedy}.`);
}

function causeCounts({ docGap, apiLegibility, agentError }: ErrorsByCause): string {
  return `${docGap} doc gap / ${apiLegibility} API legibility / ${agentError} agent error`;
}

function confirmedText(confirmed: number, iterations: number): string {
  if (confirmed === iterations) return "confirmed";
  return confirmed === 0
    ? "proposed, not confirmed"
    : `${confirmed} confirmed, ${iterations - confirmed} proposed`;
}
