import type { TasksResult } from "../record/formats/task-check.ts";
import type { TraceResult } from "../record/formats/trace.ts";
import { shellWord } from "../system/shell/word.ts";
import { grouped } from "../system/text/plural.ts";
import { printable } from "../system/text/printable.ts";
import { tasksForTerminal } from "./check-tasks.ts";
import { reachText } from "./trace.ts";

export interface InitResult extends TraceResult {
  file: string;
  /** What the user should still do. */
  notes: string[];
}

/** What came of having an agent draft a task. `problems` and `check` are of its last try. */
export interface DraftResult {
  format: 1;
  kept: boolean;
  /** The guide's path. */
  page: string;
  tries: number;
  tokens: number | null;
  problems: string[];
  /** Absent where the draft did not get as far as `check`. */
  check?: TasksResult;
  /** Present if it was kept. `earlier` says what became of a scenario's one top-level task. */
  task?: { id: string; prompt: string; folder: string; file: string; earlier?: "moved" | "commented out" };
  /** The folder of `--out`. */
  out?: string;
}

const EARLIER_TASK = {
  moved: "The scenario's own prompt and outcomes are now the first of its tasks.",
  "commented out": "The scenario's own prompt had no outcomes, and is commented out.",
};

export function draftForTerminal(result: DraftResult, folder: string): string {
  const { task, check, problems, tries, tokens, out } = result;
  const effort = `${tries} ${tries === 1 ? "try" : "tries"}${tokens ? ` and ${grouped(tokens)} tokens` : ""}`;
  if (!task)
    return [
      `No draft held after ${effort}, so nothing was changed.`,
      ...list(
        "What was wrong with the last:",
        problems.flatMap((each) => each.split("\n")),
      ),
      out === undefined
        ? "Try another guide or more --repairs. With --out DIR, the drafts are kept to look at."
        : `The drafts and transcripts are in ${printable(out)}.`,
    ].join("\n\n");
  return [
    printable(`Added the task ${task.id} to ${task.file} after ${effort}. Its apps are in ${task.folder}.`),
    ...list("Its prompt:", task.prompt.trim().split("\n")),
    ...(check ? [tasksForTerminal(check, process.cwd())] : []),
    ...list("Before you measure:", [
      "An agent wrote it. Check that the prompt asks for all that the evidence demands, and that each wrong app fails for its own mistake.",
      ...(task.earlier ? [EARLIER_TASK[task.earlier]] : []),
    ]),
    ...list("Next:", [`pdesk run ${scenarioWord(folder)} --only ${task.id} --agent claude --out results`]),
  ].join("\n\n");
}

/** A bare name could be taken for a built-in scenario's. */
function scenarioWord(folder: string): string {
  return shellWord(/^[./]/.test(folder) ? folder : `./${folder}`);
}

function list(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0
    ? [[heading, ...lines.map((line) => `  ${printable(line)}`.trimEnd())].join("\n")]
    : [];
}

export function initForTerminal(result: InitResult, folder: string): string {
  const { file, outcomes, notes } = result;
  const scenario = scenarioWord(folder);
  return [
    `${printable(file)} is ready.`,
    reachText(result),
    ...list(
      "Outcomes:",
      outcomes.map(({ id, title, pages }) => `${id}. ${title}: ${pages.join(", ")}`),
    ),
    ...list("Before you measure:", notes),
    ...list("Next:", [
      `pdesk trace ${scenario}`,
      `pdesk check ${scenario}    # once it has a reference and a wrong app, to test the evidence`,
      `pdesk serve ${scenario} --docs-mode html`,
      `pdesk run ${scenario} --agent claude --out results`,
    ]),
  ].join("\n\n");
}
