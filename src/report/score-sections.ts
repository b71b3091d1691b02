import { count, grouped } from "../formats/plural.ts";
import type { ScoreRow, SurfaceCount } from "../formats/score.ts";

const NOT_AVAILABLE = "n/a";
const PATHS_SHOWN = 30;
const LONGEST_PATH = 100;

/** One table of the score, before it is drawn for a terminal or as Markdown. */
export interface Section {
  title: string;
  head: string[];
  rows: string[][];
  notes: string[];
}

const HOW_TO_FILL = [
  "n/a: a server log holds no evidence for these columns.",
  "Wall time and tokens are in the agent's own usage records; iterations and errors are in its transcript.",
  "For completion, start the app and try each outcome that `pdesk trace` lists.",
];

export function scoreSections(rows: readonly ScoreRow[]): Section[] {
  const labels = rows.map((row) => labelOf(row, rows));
  const countsOf = (title: string, key: string, lists: [string, number][][], none?: string): Section[] =>
    sideBySide(title, [key, ...labels], lists, none);
  return [
    {
      title: "Score",
      head: [
        "Trial",
        "Mode",
        "Wall time",
        "Tokens",
        "Doc fetches / dead ends",
        "Iterations",
        "Errors by cause",
        "Completion",
      ],
      rows: rows.map((row, index) => {
        const bound = row.incomplete ? "at least " : "";
        const fetches = `${bound}${grouped(row.docs.fetches)} / ${grouped(row.docs.deadEnds)}`;
        const columns = [NOT_AVAILABLE, NOT_AVAILABLE, fetches, NOT_AVAILABLE, NOT_AVAILABLE, NOT_AVAILABLE];
        return [labels[index] ?? row.trial, row.mode ?? NOT_AVAILABLE, ...columns];
      }),
      notes: HOW_TO_FILL,
    },
    {
      title: "Surfaces",
      head: ["Trial", "Offered", "Used", "Tried while off", "API calls"],
      rows: rows.map(({ trial, docs: { surfaces }, api }, index) => [
        labels[index] ?? trial,
        surfaces.offered === null ? NOT_AVAILABLE : surfaces.offered.join(", ") || "none",
        surfaceList(surfaces.used),
        surfaces.offered === null ? NOT_AVAILABLE : surfaceList(surfaces.triedWhileOff),
        api.errors > 0 ? `${grouped(api.requests)} (${count(api.errors, "error")})` : grouped(api.requests),
      ]),
      notes: [],
    },
    ...countsOf(
      "Fetch profile",
      "Path",
      rows.map((row) => row.docs.pages.map(({ path, count }) => [path, count])),
      "No docs were fetched.",
    ),
    ...countsOf(
      "Dead ends",
      "Path (asked for as)",
      rows.map((row) =>
        row.docs.deadEndPaths.map((end) => [`${end.path} (${end.format ?? "unknown"})`, end.count]),
      ),
      "None.",
    ),
    ...countsOf(
      "Links that pdesk could not resolve (not the fault of the docs)",
      "Path",
      rows.map((row) => row.unresolvedLinks.map(({ path, count }) => [path, count])),
    ),
    ...runtimeSection(rows, labels),
  ];
}

function labelOf(row: ScoreRow, rows: readonly ScoreRow[]): string {
  const shared = rows.some((other) => other !== row && other.trial === row.trial);
  return shared ? `${row.trial} (${row.arm})` : row.trial;
}

function surfaceList(surfaces: readonly SurfaceCount[]): string {
  return surfaces.map(({ surface, count }) => `${surface} ${grouped(count)}`).join(", ") || "none";
}

/** A column of counts for each trial. With nothing to count, the section says `none` or is left out. */
function sideBySide(title: string, head: string[], lists: [string, number][][], none?: string): Section[] {
  const totals = new Map<string, number>();
  for (const [key, times] of lists.flat()) totals.set(key, (totals.get(key) ?? 0) + times);
  if (totals.size === 0) return none ? [{ title, head, rows: [], notes: [none] }] : [];

  const columns = lists.map((list) => new Map(list));
  const shown = [...totals].sort(([, a], [, b]) => b - a).slice(0, PATHS_SHOWN);
  const hidden = totals.size - shown.length;
  const rows = shown.map(([key]) => [
    key.length > LONGEST_PATH ? `${key.slice(0, LONGEST_PATH - 21)}…${key.slice(-20)}` : key,
    ...columns.map((column) => grouped(column.get(key) ?? 0)),
  ]);
  return [{ title, head, rows, notes: hidden > 0 ? [`${count(hidden, "more path")}: see --json.`] : [] }];
}

function runtimeSection(rows: readonly ScoreRow[], labels: readonly string[]): Section[] {
  const cells = rows.flatMap(({ trial, runtime }, index) => {
    if (!runtime) return [];
    const figures = [grouped(runtime.calls), grouped(runtime.errors), runtime.goalReached ? "yes" : "no"];
    return [[labels[index] ?? trial, ...figures]];
  });
  const head = ["Trial", "Tool calls", "Errors", "Goal reached"];
  return cells.length > 0 ? [{ title: "Runtime MCP", head, rows: cells, notes: [] }] : [];
}
