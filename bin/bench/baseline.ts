import { copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "../../src/system/process/scratch-folder.ts";
import { type Figure, median } from "./measure.ts";

/** pdesk 0.1.0, against which the speed of `report`, `trace` and `audit` is measured. */
const COMMIT = "bbfc008";
const ROOT = join(import.meta.dir, "../..");
const TARGET = 0.25;

/** Built from the history on first use. Undefined in a checkout that lacks the commit. */
export async function baselineBinary(): Promise<string | undefined> {
  const binary = join(ROOT, ".tools", `pdesk-${COMMIT}`);
  if (existsSync(binary)) return binary;
  const found = await Bun.$`git cat-file -e ${`${COMMIT}^{commit}`}`.cwd(ROOT).quiet().nothrow();
  if (found.exitCode !== 0) return undefined;
  console.error(`Building ${COMMIT}, once`);
  await using source = scratchFolder();
  await Bun.$`git archive ${COMMIT} | tar -x -C ${source.path}`.cwd(ROOT);
  await Bun.$`${process.execPath} install --frozen-lockfile`.cwd(source.path).quiet();
  await Bun.$`${process.execPath} bin/build.ts`.cwd(source.path).quiet();
  mkdirSync(dirname(binary), { recursive: true });
  copyFileSync(join(source.path, "dist/pdesk"), `${binary}.new`);
  renameSync(`${binary}.new`, binary);
  return binary;
}

export interface Usage {
  seconds: number;
  processorSeconds: number;
  megabytes: number;
}

/** Runs a command with `--json`. `check` throws if the answer is wrong. */
export async function measureCommand<Answer>(
  argv: readonly string[],
  cwd: string,
  check: (answer: Answer) => void,
): Promise<Usage> {
  const began = performance.now();
  const child = Bun.spawn([...argv, "--json"], { cwd, stderr: "pipe" });
  const [output, errors] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  const seconds = (performance.now() - began) / 1000;
  if (output === "") throw new Error(`${argv.join(" ")} gave no answer: ${errors}`);
  check(JSON.parse(output));
  const usage = child.resourceUsage();
  return {
    seconds,
    processorSeconds: Number(usage?.cpuTime.total) / 1e6,
    megabytes: Number(usage?.maxRSS) / 1e6,
  };
}

export function usageFigure(what: string, runs: readonly Usage[]): Figure {
  const of = (key: keyof Usage, digits: number): string =>
    median(runs.map((run) => run[key])).toFixed(digits);
  return {
    what,
    value: `${of("seconds", 2)} s, with ${of("processorSeconds", 2)} s of processor time, peak ${of("megabytes", 0)} MB`,
  };
}

/** The ratio of the median times. `baseline` is empty where there was none to run. */
export function againstBaseline(command: string, runs: readonly Usage[], baseline: readonly Usage[]): Figure {
  const what = `against ${COMMIT}'s ${command}`;
  const target = String(TARGET);
  if (baseline.length === 0)
    return { what, target, value: `not measured: this checkout's git history lacks ${COMMIT}` };
  const ratio = (key: keyof Usage): number =>
    median(runs.map((run) => run[key])) / median(baseline.map((run) => run[key]));
  return {
    ...{ what, target, met: ratio("seconds") <= TARGET },
    value: `${ratio("seconds").toFixed(2)}, and ${ratio("processorSeconds").toFixed(2)} in processor time, of ${usageFigure(what, baseline).value}`,
  };
}
