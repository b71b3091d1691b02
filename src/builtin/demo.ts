import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scoreLogs } from "../findings/score-trials.ts";
import { defaultLogName, parseMode } from "../record/formats/mode.ts";
import { startSandbox } from "../serve/sandbox/sandbox.ts";
import { loadScenario } from "../serve/scenario/load.ts";
import { taskOf } from "../serve/scenario/tasks.ts";
import { type ScoreResult, wordedScores } from "../show/score-result.ts";
import { type LoopResult, runDemoLoop } from "./demo-loop.ts";
import { BUILTINS } from "./index.ts";
import { gradeReference, type ReferenceResult } from "./parts-desk/demo-grading.ts";
import { runDemoScript, type ScriptResult } from "./parts-desk/demo-script.ts";

export interface DemoResult extends ScoreResult {
  scripted: true;
  runs: (ScriptResult & { mode: string })[];
  reference: ReferenceResult;
  loop: LoopResult;
}

/** Runs the script in both configurations, in a folder that is then removed, so its logs cannot pass for an agent's. */
export async function runDemo(signal: AbortSignal, say: (line: string) => void): Promise<DemoResult> {
  using folder = mkdtempDisposableSync(join(tmpdir(), "pdesk-demo-"));
  const scenario = await loadScenario("parts-desk", { builtins: BUILTINS });
  const runs: DemoResult["runs"] = [];
  const logs: string[] = [];
  for (const mode of ["html", "full"].map(parseMode)) {
    say(`--docs-mode ${mode.name}`);
    const log = join(folder.path, defaultLogName(mode.name));
    await using sandbox = await startSandbox({
      scenario,
      task: taskOf(scenario),
      mode,
      runtimeMcp: false,
      log,
      port: 0,
      signal,
      now: Date.now,
    });
    runs.push({
      mode: mode.name,
      ...(await runDemoScript(sandbox.url, sandbox.docsMcpUrl, (step) => say(`  ${step}`))),
    });
    sandbox.endBuild("demo");
    logs.push(log);
  }
  say("check parts-desk, on the reference app");
  const reference = await gradeReference(scenario, signal, (step) => say(`  ${step}`));
  say("From a finding to a patch, and a gate on the next change");
  const loop = await runDemoLoop(signal, say);
  return { ...wordedScores(await scoreLogs(logs)).result, scripted: true, runs, reference, loop };
}
