import type { Obstacle, SideCounts, Spent, TaskChange, Touch } from "../record/formats/change.ts";
import { maskKnownIn } from "../system/secrets/known.ts";
import { count, grouped } from "../system/text/plural.ts";
import { printable } from "../system/text/printable.ts";
import { literal, sectionsAsMarkdown } from "./markdown.ts";
import { masked } from "./masked.ts";
import { atLeast, dollars } from "./score-cells.ts";
import type { Section } from "./section.ts";
import { sectionForTerminal } from "./terminal.ts";

const MOST_TASKS = 50;

const WHY: Record<Touch, string> = {
  declared: "it lists a changed page",
  read: "earlier trials read a changed page",
  every_task: "the change reaches every task",
  unknown: "nothing says which pages it reads",
  control: "as a control",
};
const VERDICTS: Record<TaskChange["verdict"], string> = {
  harm: "worse",
  unfinished: "unfinished",
  no_harm: "no harm found",
};

/** What `gate` or `fix` has to say, as plain text, before it is drawn for a terminal or a pull request. */
export interface Writeup {
  headline: string;
  opening: string[];
  sections: Section[];
  closing: string[];
}

/** The keys of a result whose values quote the docs, an agent or a program. */
const QUOTING = new Set(["quote", "wrong", "instead", "text", "reason", "removed", "added"]);

/** Whatever looks like a key is masked in quotes. Paths and hashes look like keys too, so they lose only known secrets. */
export function withQuotesMasked<Result>(result: Result): Result {
  return JSON.parse(JSON.stringify(maskKnownIn(result)), (key, value: unknown) =>
    QUOTING.has(key) ? masked(value) : value,
  );
}

/** The verdict comes last, where a long list leaves it on the screen. */
export function writeupForTerminal({ headline, opening, sections, closing }: Writeup): string {
  return [
    ...sections.map(sectionForTerminal),
    [...closing, ...opening, headline].map(printable).join("\n"),
  ].join("\n\n");
}

export function writeupAsMarkdown({ headline, opening, sections, closing }: Writeup): string {
  const body = sectionsAsMarkdown(sections).replace(/^## /gm, "### ");
  const blocks = [`## ${literal(headline)}`, literal(opening.join(" ")), body, literal(closing.join(" "))];
  return blocks.filter(Boolean).join("\n\n");
}

/** Each task before and after, for `gate` and `fix`. */
export function taskChangesSection(tasks: readonly TaskChange[], arm: string | null): Section[] {
  if (tasks.length === 0) return [];
  const order = Object.keys(VERDICTS);
  const shown = tasks
    .toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict))
    .slice(0, MOST_TASKS);
  const rows = shown.map(({ task, why, verdict, before, after }) => [
    task,
    passesText(before, verdict === "no_harm" ? "not needed" : "not run"),
    passesText(after, "not run"),
    attemptsOf(after) === 0 ? "n/a" : `${after.readChange} of ${attemptsOf(after)}`,
    VERDICTS[verdict],
    WHY[why],
  ]);
  const head = ["Task", "Passed before", "Passed after", "Read the change", "Result", "Run because"];
  const notes =
    tasks.length > shown.length ? [`${grouped(tasks.length - shown.length)} more: see --json.`] : [];
  return [{ title: `Tasks in the arm ${arm}`, table: { head, rows }, notes }];
}

function attemptsOf({ passed, failed, undetermined }: SideCounts): number {
  return passed + failed + undetermined;
}

function passesText(counts: SideCounts, none: string): string {
  const { passed, failed, undetermined, reused } = counts;
  if (attemptsOf(counts) === 0) return none;
  const notes = [
    undetermined > 0 && `${undetermined} more undetermined`,
    reused > 0 && `${reused} reused`,
  ].filter(Boolean);
  return `${passed} of ${passed + failed}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`;
}

export function spentText({ attempts, tokens, costUsd, lowerBound }: Spent): string {
  if (attempts === 0 && tokens === 0) return "Cost: nothing.";
  const known = [tokens !== null && count(tokens, "token"), costUsd !== null && dollars(costUsd)].filter(
    (each) => each !== false,
  );
  const figures =
    known.length > 0
      ? known.map((each) => atLeast(lowerBound, each)).join(", ")
      : "with no count of tokens or money";
  return `Cost: ${count(attempts, "new attempt")}, ${figures}.`;
}

export function obstacleText(obstacle: Obstacle): string {
  switch (obstacle.code) {
    case "budget":
      return "The budget ran out. The same command goes on from here.";
    case "undetermined":
      return `Too many attempts at ${obstacle.task} could not be decided. \`pdesk report\` on its results folder says why.`;
    case "no_grader":
      return `The change touches ${obstacle.task}, which only a reviewer can pass. Give each of its outcomes evidence.`;
    case "no_test_server":
      return "The test server did not start, so the docs' requests were not sent. Mend it, or pass --no-send.";
    case "uneven_audit":
      return "The test server or the SDK's checker failed for only one version of the docs. Run it again.";
    case "error":
      return obstacle.text;
  }
}
