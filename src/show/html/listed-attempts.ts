import type { MergedFinding } from "../../record/formats/finding.ts";
import { type Judged, trialName } from "../../score/experiment/judge.ts";
import type { Side } from "../../score/experiment/matchup.ts";
import type { NumberOf } from "../../score/experiment/measures.ts";
import { byTask, scoredOf } from "../../score/experiment/tallies.ts";
import { clockOf } from "./attempt/agent-time.ts";
import { publishable } from "./publishable.ts";

const LONGEST_ID = 80;
const MOST_CELLS = 2000;
const MOST_LISTED = 5000;
const TROUBLE_FIRST = ["fail", "undetermined", "void", "pass"];

/** An attempt as the page names it. */
export interface ListedAttempt {
  /** Of its place in the page, and of its file in a folder. */
  id: string;
  /** As a finding's evidence has it. */
  name: string;
  judged: Judged;
  cell: GridCell;
}

/** The attempts of one arm at one task. */
export interface GridCell {
  id: string;
  task: string;
  side: Side;
  all: Judged[];
  /** One for the whole page. */
  clock: NumberOf;
  /** All of them, unless the run is very large. */
  listed: ListedAttempt[];
}

export interface Grid {
  sides: readonly Side[];
  /** A cell for each side, where it has attempts. */
  rows: { task: string; cells: (GridCell | undefined)[] }[];
  /** The tasks that a very large run has besides. */
  hidden: number;
  attempts: ListedAttempt[];
}

/** Whether there is more to show of it than its line in a list. It reads nothing. */
export function hasView({ judged: { score, stored } }: ListedAttempt): boolean {
  return score !== undefined || stored !== undefined;
}

export type AttemptNamer = (attempt: Judged, side: Side) => string;

const asInReport: AttemptNamer = ({ row, score }, { name, run }) => {
  const isOneTask = run.attempts.every((other) => other.row.task === row.task);
  return trialName(name, score ? score.row.task : isOneTask ? undefined : row.task, row.attempt);
};

/** Where there is too much to list, what passed is left out first. */
export function gridOf(sides: readonly Side[], nameOf: AttemptNamer = asInReport): Grid {
  const columns = sides.map(({ attempts }) => byTask(attempts));
  const tasks = [...byTask(sides.flatMap(({ attempts }) => attempts))];
  const passRate = ([, attempts]: [string, Judged[]]): number =>
    attempts.filter(({ status }) => status === "pass").length / attempts.length;
  const shown = keptOf(tasks, Math.ceil(MOST_CELLS / sides.length), passRate);
  const isSmall = sides.reduce((sum, { attempts }) => sum + attempts.length, 0) <= MOST_LISTED;
  const most = isSmall ? MOST_LISTED : Math.ceil(MOST_LISTED / (shown.length * sides.length));
  const clock = clockOf(sides.flatMap(({ attempts }) => scoredOf(attempts)));
  const idOf = idMaker();
  const rows = shown.map(([task]) => ({
    task,
    cells: sides.map((side, at) => {
      const all = columns[at]?.get(task)?.toSorted((a, b) => a.row.attempt - b.row.attempt);
      if (!all) return undefined;
      const cell: GridCell = {
        id: idOf(`attempts ${side.name} ${task}`),
        task,
        side,
        all,
        clock,
        listed: [],
      };
      cell.listed = keptOf(all, most, ({ status }) => TROUBLE_FIRST.indexOf(status)).map((judged) => {
        const name = nameOf(judged, side) + (judged.status === "void" ? " (void)" : "");
        return { id: idOf(`attempt ${name}`), name, judged, cell };
      });
      return cell;
    }),
  }));
  const attempts = rows.flatMap(({ cells }) => cells.flatMap((cell) => cell?.listed ?? []));
  return { sides, rows, hidden: tasks.length - shown.length, attempts };
}

/** The `most` with the lowest rank, in their own order. */
function keptOf<Item>(items: Item[], most: number, rankOf: (item: Item) => number): Item[] {
  if (items.length <= most) return items;
  const ranked = items.map((item) => ({ item, rank: rankOf(item) })).sort((a, b) => a.rank - b.rank);
  const kept = new Set(ranked.slice(0, most).map(({ item }) => item));
  return items.filter((item) => kept.has(item));
}

/** Ids that a link and any file system can hold, and that stay the same when a report is written again. */
function idMaker(): (name: string) => string {
  // The grid has this id, and names with no Latin letter or digit would give it to a cell.
  const taken = new Set(["attempts"]);
  const counts = new Map<string, number>();
  return (name) => {
    // A name may hold the path of its run, of which only the last part is shown.
    const plain = publishable(name).replace(/[^\s(]*[/\\](?=[^\s)])/g, "");
    const stem = (plain.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-").slice(0, LONGEST_ID);
    let id = stem;
    while (taken.has(id)) id = `${stem}_${counts.set(stem, (counts.get(stem) ?? 1) + 1).get(stem)}`;
    taken.add(id);
    return id;
  };
}

/**
 * The order in which a file of limited size takes attempts: one for each finding, then the failed, the other evidence,
 * the undecided and the rest. Within each, the cells take turns.
 */
export function byWorth(
  attempts: readonly ListedAttempt[],
  findings: readonly MergedFinding[],
): ListedAttempt[] {
  const evidence = findings.map((finding) => finding.evidence.flatMap(({ trial }) => trial ?? []));
  const [firsts, cited] = [new Set(evidence.slice(0, 10).map(([first]) => first)), new Set(evidence.flat())];
  const rankOf = ({ name, judged: { status } }: ListedAttempt): number =>
    [
      firsts.has(name),
      status === "fail",
      cited.has(name),
      status === "undetermined",
      status === "pass",
      true,
    ].indexOf(true);
  const groups = Map.groupBy(attempts, (attempt) => `${rankOf(attempt)} ${attempt.cell.id}`);
  return [...groups.values()]
    .flatMap((group) => group.map((attempt, turn) => ({ attempt, turn, rank: rankOf(attempt) })))
    .sort((a, b) => a.rank - b.rank || a.turn - b.turn)
    .map(({ attempt }) => attempt);
}

/** The attempts that are not `shown`, and whose words a report may still quote. For equal words, one is enough. */
export function onlyQuoted(
  attempts: readonly ListedAttempt[],
  shown: ReadonlySet<ListedAttempt>,
  findings: readonly MergedFinding[],
): ListedAttempt[] {
  const evidence = Map.groupBy(
    findings.flatMap((finding) => finding.evidence),
    ({ trial }) => trial,
  );
  const wordsOf = ({ name, judged: { row, score } }: ListedAttempt): string[] =>
    [
      ...(evidence.get(name) ?? []).map((each) => ({ ...each, trial: undefined })),
      ...(row.checks ?? []).filter(({ status }) => status !== "pass"),
      ...(score?.row.docs?.deadEndPaths ?? []),
      ...[row.reason, row.flags, row.contamination, score?.row.review, score?.row.caveats],
    ].map((words) => JSON.stringify(words ?? null));
  const covered = new Set([...shown].flatMap(wordsOf));
  return attempts.filter((attempt) => {
    const before = covered.size;
    for (const words of wordsOf(attempt)) covered.add(words);
    return covered.size > before;
  });
}
