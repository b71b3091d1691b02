import { stringify } from "csv-stringify/sync";
import type { SurfaceCount } from "../record/formats/score.ts";
import { printable } from "../system/text/printable.ts";
import { COLUMNS, type CsvValue } from "./measures.ts";
import type { ScoreResult, ScoreRow } from "./score-result.ts";

/** Spreadsheets hold 32,767 characters in a cell and spill the rest into other rows. */
const LONGEST_CELL = 32_000;

const FIELDS: Record<string, (row: ScoreRow) => CsvValue> = {
  trial: (row) => row.trial,
  arm: (row) => row.arm,
  mode: (row) => row.mode,
  ...Object.fromEntries(COLUMNS.flatMap(({ csv }) => Object.entries(csv))),
  incomplete: (row) => row.incomplete,
  access: (row) => row.access,
  surfaces_offered: (row) => row.docs?.surfaces.offered,
  surfaces_used: (row) => surfaces(row.docs?.surfaces.used),
  surfaces_tried_while_off: (row) => surfaces(row.docs?.surfaces.triedWhileOff),
  pages: (row) => row.docs?.pages.map(({ path, count }) => `${path} (${count})`),
  dead_end_paths: (row) => row.docs?.deadEndPaths.map((end) => `${end.path} (${end.format}, ${end.count})`),
  api_requests: (row) => row.api?.requests,
  api_errors: (row) => row.api?.errors,
  environment_faults: (row) => row.environmentFaults,
  runtime_calls: (row) => row.runtime?.calls,
  runtime_goal_reached: (row) => row.runtime?.goalReached,
  ...Object.fromEntries(COLUMNS.flatMap(({ csvDetails }) => Object.entries(csvDetails))),
  sources: (row) =>
    Object.entries(row.sources).flatMap(([column, source]) => (source ? `${column} (${source})` : [])),
  built_by: (row) => row.people.built,
  run_by: (row) => row.people.ran,
  judged_by: (row) => row.people.judged,
  caveats: (row) => row.caveats,
  clients: (row) => row.docs?.clients.map(({ client, count }) => `${client} (${count})`),
};

/** One line a trial. */
export function scoreAsCsv({ rows }: ScoreResult): string {
  const fields: typeof FIELDS = rows.some(({ task }) => task)
    ? { ...FIELDS, task: (row) => row.task }
    : FIELDS;
  const records = rows.map((row) => Object.values(fields).map((field) => cell(field(row))));
  return stringify([Object.keys(fields), ...records], { escape_formulas: true, eof: false });
}

function cell(value: CsvValue): string {
  // A spreadsheet that splits on semicolons would start a new cell after one, so a formula there is defused too.
  return printable(Array.isArray(value) ? listed(value) : String(value ?? "n/a"))
    .trim()
    .replace(/(?<=;[\s"]*)[=+\-@]/g, "'$&");
}

function surfaces(list: readonly SurfaceCount[] | undefined): CsvValue {
  return list?.map(({ surface, count }) => `${surface} (${count})`);
}

function listed(items: readonly string[]): string {
  const text = items.join("; ");
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}… (the rest is in --json)` : text;
}
