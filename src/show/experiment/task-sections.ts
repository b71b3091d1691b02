import type { ArmReport, ReportResult, TaskWorth } from "../../score/experiment/report-format.ts";
import { allPass, EFFORT } from "../../score/experiment/task-worth.ts";
import { sumOf } from "../../score/statistics/sum.ts";
import { shellWord } from "../../system/shell/word.ts";
import { grouped } from "../../system/text/plural.ts";
import { spreadCell, tallyCell } from "../figure-cells.ts";
import { FIGURE_WORDS } from "../measures.ts";
import { NOT_AVAILABLE } from "../score-cells.ts";
import type { Section } from "../section.ts";
import { tableSection } from "../section.ts";
import { headOf } from "./report-sections.ts";

/** The cell, and the note that says what to do about it. */
const TELLS: Record<TaskWorth["tells"], [cell: string, note?: string]> = {
  passed_without_docs: [
    "passed with no docs",
    "A task that is passed with no docs says little of them. Have it turn on a fact that only the docs give.",
  ],
  passed_by_all: [
    "passed by every arm",
    "A task that every arm passes can show only effort. Add the arm `none` to see whether it needs the docs.",
  ],
  failed_by_all: ["failed by every arm", "A task that every arm fails cannot rank them."],
  needs_docs: ["passed only with docs"],
  varies: ["some pass, some fail"],
  unknown: ["not known"],
};

/** `worth` is empty in an experiment with no docs, where one task needs no table. */
export function tasksSection(
  arms: readonly ArmReport[],
  worth: readonly TaskWorth[],
  { runs = [], hints = [] }: Partial<Pick<ReportResult, "runs" | "hints">> = {},
): Section[] {
  const columns = arms.map(({ tasks }) => new Map(tasks.map((task) => [task.task, task])));
  const names = [...new Set(columns.flatMap((column) => [...column.keys()]))];
  const told = new Map(worth.map(({ task, tells }) => [task, TELLS[tells]]));
  const rows = names.map((name) => [
    name,
    ...columns.map((column) => {
      const task = column.get(name);
      return task ? tallyCell(task) + (task.voids > 0 ? `, ${grouped(task.voids)} void` : "") : NOT_AVAILABLE;
    }),
    ...(told.size > 0 ? [told.get(name)?.[0] ?? NOT_AVAILABLE] : []),
  ]);
  const head = [...headOf("Task", arms), ...(told.size > 0 ? ["What it tells"] : [])];
  const notes = [...new Set([...told.values()].flatMap(([, note]) => note ?? []))];
  // Where no app was left, the task's checks never ran, and so are not in doubt.
  const wasChecked = (task: string): boolean =>
    sumOf(hints, (hint) => (hint.task === task && hint.kind === "no_app" ? hint.attempts : 0)) <
    sumOf(columns, (column) => column.get(task)?.scored ?? 0);
  const [scenario, another] = new Set(runs.map(({ experiment }) => experiment?.scenario));
  if (scenario && !another && worth.some(({ task, tells }) => tells === "failed_by_all" && wasChecked(task)))
    notes.push(`\`pdesk check ${shellWord(scenario)}\` tests whether a task can be passed at all.`);
  return names.length > 1 || (notes.length > 0 && names.every(wasChecked))
    ? tableSection("Passes by task", head, rows, notes)
    : [];
}

/** What a report leads with where every attempt with docs passed. */
export function effortSection({ arms, tasks }: Pick<ReportResult, "arms" | "tasks">): Section[] {
  if (!allPass(tasks)) return [];
  const withDocs = arms.filter(({ mode }) => mode !== null && mode !== "none");
  const rows = EFFORT.map((key) => [
    FIGURE_WORDS[key].title,
    ...withDocs.map(({ columns }) => spreadCell(columns[key], FIGURE_WORDS[key].show)),
  ]);
  return tableSection("Effort", headOf("", withDocs), rows, [
    `Every attempt with docs passed, ${withDocs.length > 1 ? "so what is left to compare" : "and this"} is what a pass took. Each figure is a mean over attempts.`,
  ]);
}

/** In a suite, the same for each task that was always passed. */
export function effortByTaskSection(tasks: readonly TaskWorth[]): Section[] {
  const rows = tasks.flatMap(({ task, effort }) =>
    effort.map(({ arm, ...figures }) => [
      task,
      arm,
      ...EFFORT.map((key) => {
        const spread = figures[key];
        if (!spread) return NOT_AVAILABLE;
        const mean = FIGURE_WORDS[key].show(spread.mean);
        return spread.missing > 0 ? `${mean} (${spread.n} of ${spread.n + spread.missing})` : mean;
      }),
    ]),
  );
  const head = ["Task", "Arm", ...EFFORT.map((key) => FIGURE_WORDS[key].title)];
  return tasks.length > 1 ? tableSection("Mean effort on the tasks that were always passed", head, rows) : [];
}
