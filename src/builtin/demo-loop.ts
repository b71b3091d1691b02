import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { WordedFinding } from "../record/formats/finding.ts";
import { copyOnce } from "../serve/sandbox/proxy/upstream-command.ts";
import { EVAL_DATA } from "../serve/scenario/scenario-file.ts";
import { placeText } from "../show/findings/section.ts";
import type { FixResult } from "../show/fix.ts";
import type { GateResult } from "../show/gate.ts";
import { EXIT, environmentError, PdeskError } from "../system/error.ts";
import { commitSeed, requireGit } from "../system/process/git.ts";
import { requirePosix } from "../system/process/posix.ts";
import { runTrusted } from "../system/process/run-trusted.ts";
import { scratchFolder } from "../system/process/scratch-folder.ts";
import { shellWord } from "../system/shell/word.ts";

const STEP_LIMIT_MS = 120_000;
const [RIGHT, WRONG] = ["sort_by", "sortby"];

/** What the commands of the loop printed with `--json`. It is null where the machine cannot run them, and `skipped` says why. */
export interface LoopResult {
  steps: { findings: WordedFinding[]; fix: FixResult; plantedAgain: GateResult; reworded: GateResult } | null;
  skipped?: string;
}

/** A fault is planted, found, patched and rerun, and the gate then judges two changes. These are the real commands. */
export async function runDemoLoop(signal: AbortSignal, say: (line: string) => void): Promise<LoopResult> {
  try {
    requirePosix("This part");
    requireGit("This part");
  } catch (error) {
    if (!(error instanceof PdeskError)) throw error;
    say(`  Not shown: ${error.message}`);
    return { steps: null, skipped: error.message };
  }
  await using scratch = scratchFolder();
  const home = copyOnce(join(EVAL_DATA, "demo"), join(scratch.path, "demo"));
  const page = join(home, "post/docs/parcels.md");
  const edit = (old: string, text: string): void =>
    writeFileSync(page, readFileSync(page, "utf8").replace(old, text));
  // pdesk is the runtime of the API, the script and the app, so Node is not needed.
  mkdirSync(join(home, "bin"));
  writeFileSync(
    join(home, "bin/node"),
    `#!/bin/sh\nBUN_BE_BUN=1 exec ${shellWord(process.execPath)} "$@"\n`,
    { mode: 0o755 },
  );

  async function pdesk<Result>(line: string): Promise<Result> {
    say(`  pdesk ${line} --agent SCRIPT`);
    // The script is pdesk's own, and confinement may not be installed yet.
    const argv = [
      process.execPath,
      ...line.split(" "),
      "--agent",
      "cmd:node ./agent.js",
      "--unconfined",
      "--json",
      "--quiet",
    ];
    const env = { PATH: `${home}/bin:${process.env.PATH}`, HOME: home, TMPDIR: home };
    const { code, stdout, stderr } = await runTrusted({
      argv,
      cwd: home,
      env,
      timeoutMs: STEP_LIMIT_MS,
      signal,
    });
    if (code === EXIT.done || code === EXIT.failed) return JSON.parse(stdout) as Result;
    const complaint = stderr.trim().split("\n").at(-1) || "It did not finish.";
    throw environmentError(
      "demo_failed",
      `The demo's \`pdesk ${line}\` failed. ${complaint}`,
      "See `pdesk doctor`.",
    );
  }
  const tell = ({ summary, tasks }: FixResult | GateResult): void => {
    const passes = tasks.flatMap(({ before, after }) =>
      Object.entries({ before, after }).flatMap(([side, { passed, failed }]) =>
        passed + failed > 0 ? `${passed} of ${passed + failed} ${side}` : [],
      ),
    );
    say(`    ${summary} Passed: ${passes.join(", ")}.`);
  };

  say(`  A fault is planted in a small API's docs: "${WRONG}" for "${RIGHT}".`);
  edit(RIGHT, WRONG);
  const { findings } = await pdesk<{ findings: WordedFinding[] }>("run post --out results");
  for (const finding of findings)
    say(`    ${placeText(finding)} (${finding.status}): ${finding.evidence[0]?.text}`);
  const fix = await pdesk<FixResult>("fix post --results results --out fix --apply");
  tell(fix);
  await commitSeed({}, join(home, "post"));

  say("  The patch is committed, and a change plants the fault again.");
  edit(RIGHT, WRONG);
  const plantedAgain = await pdesk<GateResult>("gate post --base main");
  tell(plantedAgain);
  say("  Another change only rewords the page.");
  edit(WRONG, RIGHT);
  edit("To list your parcels with", "For a list that has");
  const reworded = await pdesk<GateResult>("gate post --base main");
  tell(reworded);
  return { steps: { findings, fix, plantedAgain, reworded } };
}
