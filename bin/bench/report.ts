import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ReportResult } from "../../src/score/experiment/report-format.ts";
import { seededRandom } from "../../src/score/statistics/random.ts";
import { type Bench, BINARY, type Figure, startPdesk } from "./measure.ts";
import { CLAUDE } from "./transcript.ts";

const [ROWS, TRIALS, TURNS] = [100_000, 1000, 100];

export const benchReport: Bench = async (cwd) => {
  const measure = async (what: string, tasks: number, rows: number, log?: string): Promise<Figure> => {
    const random = seededRandom();
    const file = join(cwd, "attempts.jsonl");
    writeFileSync(file, "");
    for (let at = 0; at < rows; at++) {
      const row = {
        task: `task-${Math.floor(at / 2) % tasks}`,
        arm: at % 2 === 0 ? "baseline" : "candidate",
        attempt: 1 + Math.floor(at / 2 / tasks),
        status: random() < 0.6 ? "pass" : "fail",
        ...{ tokens: Math.ceil(1e5 * random()), agentMs: Math.ceil(1e5 * random()), log },
      };
      appendFileSync(file, `${JSON.stringify(row)}\n`);
    }
    const child = Bun.spawn([BINARY, "report", file, "--json"], { stderr: "ignore" });
    const [output] = await Promise.all([child.stdout.text(), child.exited]);
    const { arms, trialsWithDocs } = JSON.parse(output) as ReportResult;
    if (2 * (arms[0]?.scored ?? 0) !== rows || trialsWithDocs !== (log ? rows : 0))
      throw new Error(`${what} were miscounted`);
    const usage = child.resourceUsage();
    const [seconds, megabytes] = [Number(usage?.cpuTime.total) / 1e6, Number(usage?.maxRSS) / 1e6];
    return { what, value: `${seconds.toFixed(1)} s of processor time, peak ${megabytes.toFixed(0)} MB` };
  };

  {
    await using sandbox = await startPdesk(["--docs-mode", "full", "--log", "trial.log"], cwd);
    for (let turn = 0; turn < TURNS; turn++) await (await fetch(`${sandbox.url}/docs/quickstart`)).bytes();
  }
  const turns = Array.from({ length: TURNS }, (_, turn) =>
    CLAUDE.turn(`call_${turn}`, new Date().toISOString(), "A line of output.\n".repeat(200)),
  );
  writeFileSync(join(cwd, "trial.trial/run.jsonl"), turns.join(""));
  return [
    // Every row names the one trial, which is read and scored anew for each.
    await measure(`1,000 trials of ${TURNS} calls and fetches`, 1, TRIALS, "trial.log"),
    await measure("100,000 rows of 10,000 tasks", 10_000, ROWS),
    await measure("100,000 rows of one task", 1, ROWS),
  ];
};
