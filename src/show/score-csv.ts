import { stringify } from "csv-stringify/sync";
import type { ScoreResult, ScoreRow, SurfaceCount } from "../record/formats/score.ts";
import { printable } from "../system/text/printable.ts";
import { causeCounts } from "./score-cells.ts";

/** Spreadsheets hold 32,767 characters in a cell and spill the rest into other rows. */
const LONGEST_CELL = 32_000;

type Value = string | number | boolean | null | undefined;

const COLUMNS: Record<string, (row: ScoreRow) => Value> = {
  trial: (row) => row.trial,
  arm: (row) => row.arm,
  mode: (row) => row.mode,
  wall_time_ms: (row) => row.time?.agentMs,
  tokens: (row) => row.tokens?.total,
  doc_fetches: (row) => row.docs?.fetches,
  dead_ends: (row) => row.docs?.deadEnds,
  iterations: (row) => row.iterations,
  errors_by_cause: ({ errors }) => errors && causeCounts(errors),
  // A spreadsheet would read "5/6" as a date.
  completion: ({ completion }) => completion && `${completion.passed} of ${completion.of}`,
  incomplete: (row) => row.incomplete,
  access: (row) => row.access,
  surfaces_offered: (row) => row.docs?.surfaces.offered?.join("; "),
  surfaces_used: (row) => surfaces(row.docs?.surfaces.used),
  surfaces_tried_while_off: (row) => surfaces(row.docs?.surfaces.triedWhileOff),
  pages: (row) => listed(row.docs?.pages.map(({ path, count }) => `${path} (${count})`)),
  dead_end_paths: (row) =>
    listed(row.docs?.deadEndPaths.map((end) => `${end.path} (${end.format}, ${end.count})`)),
  api_requests: (row) => row.api?.requests,
  api_errors: (row) => row.api?.errors,
  environment_faults: (row) => row.environmentFaults,
  runtime_calls: (row) => row.runtime?.calls,
  runtime_goal_reached: (row) => row.runtime?.goalReached,
  confirmed_time_ms: (row) => row.time?.confirmedMs,
  wall_time_lower_bound: (row) => row.time?.lowerBound,
  input_tokens: (row) => row.tokens?.input,
  cache_write_tokens: (row) => row.tokens?.cacheWrite,
  cache_read_tokens: (row) => row.tokens?.cacheRead,
  output_tokens: (row) => row.tokens?.output,
  tokens_lower_bound: (row) => row.tokens?.lowerBound,
  cost_usd: (row) => row.tokens?.costUsd,
  iterations_lower_bound: (row) => (row.iterations === null ? null : row.iterationsLowerBound),
  doc_gaps: (row) => row.errors?.docGap,
  api_legibility: (row) => row.errors?.apiLegibility,
  agent_errors: (row) => row.errors?.agentError,
  unattributed: (row) => row.errors?.unattributed,
  causes_confirmed: (row) => row.errors?.confirmed,
  outcomes_passed: (row) => row.completion?.passed,
  outcomes_undetermined: (row) => row.completion?.undetermined,
  outcomes: (row) => listed(row.completion?.outcomes.map(({ id, status }) => `${id} ${status}`)),
  sources: (row) =>
    listed(
      Object.entries(row.sources).flatMap(([column, source]) => (source ? `${column} (${source})` : [])),
    ),
  built_by: (row) => row.people.built,
  run_by: (row) => row.people.ran,
  judged_by: (row) => row.people.judged,
  caveats: (row) => listed(row.caveats),
};

/** One line a trial. */
export function scoreAsCsv({ rows }: ScoreResult): string {
  const records = rows.map((row) => Object.values(COLUMNS).map((column) => cell(column(row))));
  return stringify([Object.keys(COLUMNS), ...records], { escape_formulas: true, eof: false });
}

function cell(value: Value): string {
  // A spreadsheet that splits on semicolons would start a new cell after one, so a formula there is defused too.
  return printable(String(value ?? "n/a"))
    .trim()
    .replace(/(?<=;[\s"]*)[=+\-@]/g, "'$&");
}

function surfaces(list: readonly SurfaceCount[] | undefined): Value {
  return listed(list?.map(({ surface, count }) => `${surface} (${count})`));
}

function listed(items: readonly string[] | undefined): Value {
  const text = items?.join("; ");
  return text && text.length > LONGEST_CELL
    ? `${text.slice(0, LONGEST_CELL)}… (the rest is in --json)`
    : text;
}
