import { readFileSync } from "node:fs";
import { relative } from "node:path";
import type { Attempt } from "../../record/formats/attempt.ts";
import {
  type Obstacle,
  SIDES,
  type Side,
  type SideCounts,
  type Spent,
  type TaskChange,
  type Touch,
} from "../../record/formats/change.ts";
import { type Charge, roundedCost } from "../../record/formats/money.ts";
import { maskState } from "../../record/trial-secrets.ts";
import type { RoundsTest } from "../../score/statistics/rounds.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { pathFrom } from "../../serve/scenario/scenario-file.ts";
import { attemptLine, slotName } from "../../show/progress.ts";
import { isInside } from "../../system/disk-paths.ts";
import { progress } from "../../system/log.ts";
import { once } from "../../system/once.ts";
import { trackedFiles } from "../../system/process/git-history.ts";
import { manifestOf } from "../manifest.ts";
import type { Plan, RunRequest, Slot } from "../plan.ts";
import { openResults, type ResultsFolder } from "../results-folder.ts";
import { checkMachine, makeAttempt, type Prepared } from "../run.ts";
import { runSlots } from "../scheduler.ts";
import { addAttempt, emptyTally } from "../tally.ts";
import type { PlannedArm, Task } from "../task.ts";
import { docsPathsOf } from "./other-version.ts";
import { type Question, type Standing, standingOf, type Wanted } from "./questions.ts";
import { readsAny, type SeenAttempt, seeAttempt } from "./seen-attempt.ts";
import { seriesFolder } from "./store.ts";

/** After so many new attempts that could not be decided, a task is given up. */
const MOST_UNDETERMINED = 3;
/** More than a test takes, so that `report` calls such a folder unfinished: its attempts stopped by their results. */
const NOMINAL_K = 100;

export interface BeforeAfterRequest {
  /** The user's own, from which the tasks and the API come. */
  scenario: LoadedScenario;
  /** Each has the one arm, and the same tasks. */
  plans: Record<Side, Plan>;
  prepared: Prepared;
  request: RunRequest;
  /** It gets a results folder for each task and version, named by all that decides an attempt there. */
  store: string;
}

export interface BeforeAfter extends AsyncDisposable {
  /** Makes attempts until each question is settled and each of `least` is there, or until something stops it. */
  settle(questions: readonly Question[], least?: readonly Wanted[]): Promise<Obstacle[]>;
  standing(question: Question): Standing;
  /** In the order in which they were begun, without voids. */
  attempts(task: string, side: Side): SeenAttempt[];
  counts(task: string, side: Side, changed: readonly string[]): SideCounts;
  /** One for each attempt and debrief of this start. */
  charges: Spending[];
}

export type Spending = Charge & { isAttempt?: boolean; isPartial?: boolean };

/** The attempts at one task with one version of the docs. */
interface Series {
  task: Task;
  arm: PlannedArm;
  folder: string;
  results: ResultsFolder;
  byNumber: Map<number, SeenAttempt>;
  begun: Set<number>;
}

export async function openBeforeAfter(asked: BeforeAfterRequest): Promise<BeforeAfter> {
  const { plans, prepared, request } = asked;
  await using opening = new AsyncDisposableStack();
  const held = opening.use(new AsyncDisposableStack());
  const api = await digestOfApi(asked.scenario);
  const all = new Map<string, Series>();
  for (const side of SIDES)
    for (const task of plans[side].tasks)
      all.set(`${side} ${task.id}`, await openSeries(asked, side, task, api, held));
  const seriesOf = ({ task, side }: Omit<Wanted, "nth">): Series => all.get(`${side} ${task}`) as Series;
  const attemptAt = (wanted: Wanted): SeenAttempt | undefined =>
    seriesOf(wanted).byNumber.get(numberOf(seriesOf(wanted), wanted.nth));
  const attempts: BeforeAfter["attempts"] = (task, side) =>
    [...seriesOf({ task, side }).byNumber.values()].sort((a, b) => a.row.attempt - b.row.attempt);

  const [tally, charges]: [ReturnType<typeof emptyTally>, Spending[]] = [emptyTally(), []];
  const machineChecked = once(() => checkMachine(prepared, request));
  const tasksPrepared = new Map<Task, Promise<void> | undefined>();
  const isGivenUp = (wanted: Wanted): boolean => {
    const { begun, byNumber } = seriesOf(wanted);
    return (
      [...begun].filter((each) => byNumber.get(each)?.status === "undetermined").length >= MOST_UNDETERMINED
    );
  };

  async function attempt(slot: Slot): ReturnType<typeof makeAttempt> {
    const side = slot.arm.name as Side;
    const { task, arm, folder, results, byNumber } = seriesOf({ task: slot.task, side });
    await machineChecked();
    const machine = { confinement: prepared.confinement, signal: request.signal };
    await tasksPrepared.getOrInsertComputed(task, () => task.prepare?.(machine, held));
    const name = slotName({ ...slot, arm: side }, plans[side]);
    const row = await makeAttempt(prepared, request, { task, slot: { ...slot, arm }, name, results });
    addAttempt(tally, row, "", row.debrief);
    charges.push(spendingOf(row), ...(row.debrief ? [row.debrief] : []));
    progress(attemptLine(name, row));
    if (row.status !== "void") byNumber.set(slot.attempt, await seeAttempt(folder, row, side));
    return row;
  }

  async function settle(questions: readonly Question[], least: readonly Wanted[] = []): Promise<Obstacle[]> {
    const lacking = (): Wanted[] => [
      ...questions.flatMap((question) => standingOf(question, attemptAt).wanted),
      ...least.filter((wanted) => !attemptAt(wanted)),
    ];
    function* slots(): Generator<Slot | undefined> {
      for (;;) {
        const next = lacking().find(
          (each) => !isGivenUp(each) && !seriesOf(each).begun.has(numberOf(seriesOf(each), each.nth)),
        );
        const series = next && seriesOf(next);
        const number = series && numberOf(series, next.nth);
        if (number) series.begun.add(number);
        yield number
          ? { task: next.task, arm: { ...series.arm, name: next.side }, attempt: number }
          : undefined;
      }
    }
    const { budget, signal } = request;
    const stop = await runSlots({ slots: slots(), tally, jobs: prepared.jobs, budget, signal, attempt });
    if (stop)
      return [stop === "budget" ? { code: stop } : { code: "error", text: `${stop.message} ${stop.remedy}` }];
    return [...new Set(lacking().map(({ task }) => task))].map((task) => ({ code: "undetermined", task }));
  }

  const owned = opening.move();
  return {
    ...{ settle, attempts, charges },
    standing: (question) => standingOf(question, attemptAt),
    counts(task, side, changed) {
      const [seen, { begun, folder }] = [attempts(task, side), seriesOf({ task, side })];
      const many = (is: (each: SeenAttempt) => boolean): number => seen.filter(is).length;
      return {
        passed: many(({ status }) => status === "pass"),
        failed: many(({ status }) => status === "fail"),
        undetermined: many(({ status }) => status === "undetermined"),
        reused: many(({ row }) => !begun.has(row.attempt)),
        readChange: many(({ read }) => readsAny(read, changed)),
        results: seen.length > 0 ? folder : null,
      };
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** Whether a task fails more often with the change. */
export function harmQuestion(task: string, test: RoundsTest): Question {
  return { tasks: [task], suspect: "after", test, wentBadly: ({ status }) => status === "fail" };
}

export function taskChange(
  trials: BeforeAfter,
  harm: Question,
  touched: ReadonlyMap<string, Touch>,
  changed: readonly string[],
): TaskChange {
  const [[task = ""], { isWorse, wanted }] = [harm.tasks, trials.standing(harm)];
  return {
    task,
    why: touched.get(task) ?? "control",
    verdict: isWorse ? "harm" : wanted.length > 0 ? "unfinished" : "no_harm",
    before: trials.counts(task, "before", changed),
    after: trials.counts(task, "after", changed),
  };
}

/** The number of the attempt that is the nth to be decided, if all that are not in yet turn out to be. */
function numberOf({ byNumber }: Series, nth: number): number {
  for (let number = 1, before = 0; ; number++)
    if (byNumber.get(number)?.status !== "undetermined" && before++ === nth) return number;
}

async function openSeries(
  { plans, prepared, request, store }: BeforeAfterRequest,
  side: Side,
  task: Task,
  api: string,
  held: AsyncDisposableStack,
): Promise<Series> {
  const { arms, digests } = plans[side];
  const plan = { ...plans[side], tasks: [task], digests: { ...digests, api }, k: NOMINAL_K, warnings: [] };
  const experiment = manifestOf(plan, prepared.grid.runnerOf({}), prepared.confinement, request);
  const folder = seriesFolder(store, task.id, experiment, request.now());
  const results = held.use(openResults(folder, experiment));
  for (const trial of results.setAside) await maskState(trial);
  const byNumber = new Map<number, SeenAttempt>();
  for (const row of results.earlier)
    if (row.status !== "void") byNumber.set(row.attempt, await seeAttempt(folder, row, side));
  return { task, arm: arms[0] as PlannedArm, folder, results, byNumber, begun: new Set() };
}

/** pdesk cannot tell which files a test server is made of, so all that git tracks beside the scenario count, but for the docs. */
async function digestOfApi(scenario: LoadedScenario): Promise<string> {
  const { folder, config } = scenario.source;
  const docs = docsPathsOf(scenario).filter((path) => !isInside(path, folder));
  const isDocs = (path: string): boolean =>
    /\.mdx?$/i.test(path) || docs.some((each) => isInside(each, path));
  const hash = new Bun.CryptoHasher("sha256");
  for (const root of [folder, ...(config.api?.files ? [pathFrom(folder, config.api.files)] : [])])
    for (const path of await trackedFiles(root))
      if (!isDocs(path)) hash.update(`${relative(folder, path)}\0`).update(readFileSync(path));
  return hash.digest("hex");
}

function spendingOf({ tokens = null, costUsd = null, tokensLowerBound, timedOut }: Attempt): Spending {
  return { tokens, costUsd, isAttempt: true, isPartial: tokensLowerBound || timedOut };
}

export function totalOf(charges: readonly Spending[]): Spent {
  const sum = (unit: keyof Charge): number | null => {
    const known = charges.flatMap((charge) => charge[unit] ?? []);
    return known.length === 0 && charges.length > 0 ? null : roundedCost(Math.sumPrecise(known));
  };
  const [tokens, costUsd] = [sum("tokens"), sum("costUsd")];
  const isPartial = (each: Spending): boolean =>
    each.isPartial ||
    (tokens !== null && each.tokens === null) ||
    (costUsd !== null && each.costUsd === null);
  return {
    attempts: charges.filter(({ isAttempt }) => isAttempt).length,
    tokens,
    costUsd,
    lowerBound: charges.some(isPartial),
  };
}
