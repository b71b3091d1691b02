import { stringify } from "csv-stringify/sync";
import type { ScoreResult, ScoreRow, SurfaceCount } from "../formats/score.ts";
import { printable } from "./printable.ts";

/** Spreadsheets hold 32,767 characters in a cell and spill the rest into other rows. */
const LONGEST_CELL = 32_000;

type Value = string | number | boolean | null;

const COLUMNS: Record<string, (row: ScoreRow) => Value> = {
  trial: (row) => row.trial,
  arm: (row) => row.arm,
  mode: (row) => row.mode,
  wall_time_ms: (row) => row.time,
  tokens: (row) => row.tokens,
  doc_fetches: (row) => row.docs.fetches,
  dead_ends: (row) => row.docs.deadEnds,
  iterations: (row) => row.iterations,
  errors_by_cause: (row) => row.errors,
  completion: (row) => row.completion,
  incomplete: (row) => row.incomplete,
  access: (row) => row.access,
  surfaces_offered: (row) => row.docs.surfaces.offered?.join("; ") ?? null,
  surfaces_used: (row) => surfaces(row.docs.surfaces.used),
  surfaces_tried_while_off: (row) => surfaces(row.docs.surfaces.triedWhileOff),
  pages: (row) => listed(row.docs.pages.map(({ path, count }) => `${path} (${count})`)),
  dead_end_paths: (row) =>
    listed(row.docs.deadEndPaths.map((end) => `${end.path} (${end.format}, ${end.count})`)),
  api_requests: (row) => row.api.requests,
  api_errors: (row) => row.api.errors,
  environment_faults: (row) => row.environmentFaults,
  runtime_calls: (row) => row.runtime?.calls ?? null,
  runtime_goal_reached: (row) => row.runtime?.goalReached ?? null,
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

function surfaces(list: readonly SurfaceCount[]): string {
  return listed(list.map(({ surface, count }) => `${surface} (${count})`));
}

function listed(items: readonly string[]): string {
  const text = items.join("; ");
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}… (the rest is in --json)` : text;
}
