import type { DocsProfile, SurfaceCount } from "../record/formats/score.ts";
import { clientUseOf } from "../score/clients.ts";
import { count, grouped } from "../system/text/plural.ts";
import { clientsSection } from "./clients.ts";
import { labelOf, NOT_AVAILABLE } from "./score-cells.ts";
import type { ScoreRow } from "./score-result.ts";
import type { Section } from "./section.ts";

const PATHS_SHOWN = 30;
const LONGEST_PATH = 100;

type LoggedRow = ScoreRow & { docs: DocsProfile; api: NonNullable<ScoreRow["api"]> };

export function rowsWithLog(rows: readonly ScoreRow[]): LoggedRow[] {
  return rows.filter((row): row is LoggedRow => row.docs !== null);
}

/** What the server's log shows of each trial, side by side. */
export function logSections(all: readonly ScoreRow[]): Section[] {
  const rows = rowsWithLog(all);
  if (rows.length === 0) return [];
  const labels = rows.map((row) => labelOf(row, rows));
  const countsOf = (title: string, key: string, lists: [string, number][][], none?: string): Section[] =>
    sideBySide(title, [key, ...labels], lists, none);
  return [
    surfacesSection(rows),
    ...trialClientsSection(rows),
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

export function surfacesSection(rows: readonly LoggedRow[]): Section {
  const cells = rows.map((row) => {
    const {
      docs: { surfaces },
      api,
    } = row;
    const { offered, used, installed = [] } = surfaces;
    const loaded = installed.flatMap(({ surface, loaded }) =>
      loaded === false ? [] : loaded ? surface : `${surface} not recorded`,
    );
    return [
      labelOf(row, rows),
      offered === null
        ? NOT_AVAILABLE
        : [...offered, ...installed.map(({ surface }) => surface)].join(", ") || "none",
      [...(used.length > 0 || loaded.length === 0 ? [surfaceList(used)] : []), ...loaded].join(", "),
      surfaces.offered === null ? NOT_AVAILABLE : surfaceList(surfaces.triedWhileOff),
      api.errors > 0 ? `${grouped(api.requests)} (${count(api.errors, "error")})` : grouped(api.requests),
    ];
  });
  return {
    title: "Surfaces",
    table: { head: ["Trial", "Offered", "Used", "Tried while off", "API calls"], rows: cells },
  };
}

export function trialClientsSection(rows: readonly LoggedRow[]): Section[] {
  const columns = rows.map((row) => ({
    label: labelOf(row, rows),
    clients: clientUseOf([row.docs.clients]),
  }));
  return clientsSection(columns, "trial");
}

function surfaceList(surfaces: readonly SurfaceCount[]): string {
  return surfaces.map(({ surface, count }) => `${surface} ${grouped(count)}`).join(", ") || "none";
}

/** A column of counts for each trial. With nothing to count, the section says `none` or is left out. */
function sideBySide(title: string, head: string[], lists: [string, number][][], none?: string): Section[] {
  const totals = new Map<string, number>();
  for (const [key, times] of lists.flat()) totals.set(key, (totals.get(key) ?? 0) + times);
  if (totals.size === 0) return none ? [{ title, notes: [none] }] : [];

  const columns = lists.map((list) => new Map(list));
  const shown = [...totals].sort(([, a], [, b]) => b - a).slice(0, PATHS_SHOWN);
  const hidden = totals.size - shown.length;
  const rows = shown.map(([key]) => [
    key.length > LONGEST_PATH ? `${key.slice(0, LONGEST_PATH - 21)}…${key.slice(-20)}` : key,
    ...columns.map((column) => grouped(column.get(key) ?? 0)),
  ]);
  return [
    { title, table: { head, rows }, notes: hidden > 0 ? [`${count(hidden, "more path")}: see --json.`] : [] },
  ];
}

function runtimeSection(rows: readonly ScoreRow[], labels: readonly string[]): Section[] {
  const cells = rows.flatMap(({ trial, runtime }, index) => {
    if (!runtime) return [];
    const figures = [grouped(runtime.calls), grouped(runtime.errors), runtime.goalReached ? "yes" : "no"];
    return [[labels[index] ?? trial, ...figures]];
  });
  const head = ["Trial", "Tool calls", "Errors", "Goal reached"];
  return cells.length > 0 ? [{ title: "Runtime MCP", table: { head, rows: cells } }] : [];
}
