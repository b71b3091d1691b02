import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ReportResult } from "../../src/score/experiment/report-format.ts";
import { seededRandom } from "../../src/score/statistics/random.ts";
import { againstBaseline, baselineBinary, measureCommand, usageFigure } from "./baseline.ts";
import { type Bench, BINARY, type Figure } from "./measure.ts";
import { CALLS, FAILED_TESTS, TOKENS } from "./trials.ts";

const [ROWS, TRIALS] = [100_000, 1000];

function checkTrials({ arms, trialsWithDocs }: ReportResult): void {
  const isRight = arms.every(
    ({ scored, columns: { tokens, iterations, fetches } }) =>
      scored === TRIALS / 2 &&
      [tokens?.min, tokens?.max].every((total) => total === TOKENS) &&
      (iterations?.min ?? 0) >= FAILED_TESTS &&
      (fetches?.sd ?? 0) > 0,
  );
  if (!isRight || arms.length !== 2 || trialsWithDocs !== TRIALS) throw new Error("The trials were misread");
}

async function measureTrials(cwd: string): Promise<Figure[]> {
  const old = await baselineBinary();
  // A child's peak starts at its parent's, so the writing has a process of its own.
  await Bun.$`${process.execPath} ${join(import.meta.dir, "trials.ts")} ${TRIALS} ${old ?? []}`.cwd(cwd);
  let expected: string | undefined;
  const run = (binary: string): ReturnType<typeof measureCommand> =>
    measureCommand<ReportResult>([binary, "report", "attempts.jsonl"], cwd, (report) => {
      checkTrials(report);
      const figures = JSON.stringify(
        report.arms.map(({ passes, columns }) => [passes, columns.fetches?.mean, columns.agentMs?.mean]),
      );
      expected ??= figures;
      if (figures !== expected) throw new Error(`The reports differ: ${figures} and ${expected}`);
    });
  const first = await run(BINARY);
  const baseline = old ? [await run(old)] : [];
  const runs = [first, await run(BINARY), await run(BINARY)];
  return [usageFigure(`1,000 trials of ${CALLS} calls`, runs), againstBaseline("report", runs, baseline)];
}

async function measureRows(cwd: string, what: string, tasks: number): Promise<Figure> {
  const random = seededRandom();
  const rows = Array.from({ length: ROWS }, (_, at) => ({
    task: `task-${Math.floor(at / 2) % tasks}`,
    arm: at % 2 === 0 ? "baseline" : "candidate",
    attempt: 1 + Math.floor(at / 2 / tasks),
    status: random() < 0.6 ? "pass" : "fail",
    ...{ tokens: Math.ceil(1e5 * random()), agentMs: Math.ceil(1e5 * random()) },
  }));
  writeFileSync(join(cwd, "rows.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  const usage = await measureCommand<ReportResult>([BINARY, "report", "rows.jsonl"], cwd, ({ arms }) => {
    if (2 * (arms[0]?.scored ?? 0) !== ROWS) throw new Error(`${what} were miscounted`);
  });
  return usageFigure(what, [usage]);
}

export const benchReport: Bench = async (cwd) => [
  ...(await measureTrials(cwd)),
  await measureRows(cwd, "100,000 rows of 10,000 tasks", 10_000),
  await measureRows(cwd, "100,000 rows of one task", 1),
];
