import { existsSync, mkdirSync } from "node:fs";
import type { Grader } from "../grade/grader.ts";
import { type Fault, faultFrom } from "../record/formats/fault.ts";
import { parseMode } from "../record/formats/mode.ts";
import { holdTrial } from "../record/held-trial.ts";
import { maskState } from "../record/trial-secrets.ts";
import type { Backend } from "../serve/sandbox/api.ts";
import { awaitUpstream, OUTAGE_WORDS } from "../serve/sandbox/proxy/upstream-health.ts";
import { startSandbox } from "../serve/sandbox/sandbox.ts";
import { baseUrlVariable } from "../serve/sandbox/trial-plan.ts";
import { mayCallBack } from "../serve/scenario/backend.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { environmentError } from "../system/error.ts";
import type { PackageAssignment } from "./builtin.ts";
import { judgeApp } from "./judge-app.ts";
import type { Outcome, TrialSetting } from "./plan.ts";
import { runRounds, type Work } from "./rounds.ts";
import { NEVER_CONNECTED, readSandboxLog } from "./sandbox-fault.ts";

export interface ScenarioTask {
  scenario: LoadedScenario;
  prompt: string;
  timeoutMs: number;
  grader: Grader | undefined;
  assigned?: PackageAssignment;
}

/** One attempt in a world of its own. The sandbox runs while the agent does, and a repair meets the same world again. */
export async function scenarioTrial(setting: TrialSetting, task: ScenarioTask): Promise<Outcome> {
  const { slot, agent, workspace, signal, now, onProgress } = setting;
  const { scenario, prompt, assigned } = task;
  const log = `${setting.stem}.log`;
  assigned?.seed(workspace);

  await using held = new AsyncDisposableStack();
  // A backend masks its own state. The mock's world holds what the app sent it, such as a token in a webhook's URL.
  if (!scenario.openBackend) held.defer(() => maskState(`${setting.stem}.trial`, onProgress));
  let backend: Backend | undefined;

  async function stage(work: Work): Promise<Fault[]> {
    const { setup, teardown } = scenario.source.config;
    // Only before the work begins can an outage be known to be none of its doing.
    const outage =
      scenario.standingApiUrl && (await awaitUpstream(scenario.standingApiUrl, signal, onProgress));
    if (outage) {
      const problem = `The API ${OUTAGE_WORDS[outage]} before the agent began.`;
      throw environmentError(
        outage,
        problem,
        "Check that it is up, and that its base path does not answer a HEAD with no credentials by 429 or 502 to 504.",
      );
    }
    // An account lasts for the whole trial, and so must a server that pdesk starts, which may keep it in memory.
    if ((setup ?? teardown) && !backend) {
      const folder = `${setting.stem}.trial`;
      mkdirSync(folder, { recursive: true });
      backend = held.use(await scenario.openBackend?.({ folder, signal, onProgress }));
    }
    const isFirst = !existsSync(log);
    await using enclosure = await setting.confinement.enclose();
    if (mayCallBack(scenario.source.config)) await enclosure.openToCallers([`${setting.stem}.trial`]);
    await using sandbox = await startSandbox({
      send: enclosure.fetch,
      ...{ scenario, prompt, log, backend, signal, now, onProgress },
      mode: parseMode(slot.arm.mode ?? "none"),
      arm: slot.arm.name,
      runtimeMcp: false,
      port: isFirst ? 0 : undefined,
    });
    if (isFirst) onProgress("the agent is working");
    const docsMcpUrl = sandbox.docsMcpUrl;
    const run = await work(sandbox.prompt, {
      docsMcpUrl,
      env: { ...slot.arm.env, ...baseUrlVariable(scenario, sandbox.url), ...backend?.variables },
      sandboxUrl: scenario.servesAnything ? sandbox.url : undefined,
      upstreamUrl: sandbox.upstreamUrl,
      enclosure,
      offLimits: assigned?.offLimits,
    });
    if (Bun.peek.status(sandbox.died) === "fulfilled") return [faultFrom(await sandbox.died, "unknown")];
    const { faults, mcpConnected } = await readSandboxLog(log);
    const neverConnected = docsMcpUrl !== undefined && agent.connectsToMcp && !mcpConnected && !run.fault;
    return neverConnected ? [NEVER_CONNECTED, ...faults] : faults;
  }

  const outcome = await runRounds(setting, {
    timeoutMs: task.timeoutMs,
    countsRounds: !scenario.servesAnything,
    stage,
    judge: () => judgeApp(setting, task, log, { backend }),
  });
  if (!existsSync(log)) return outcome;
  using trial = holdTrial(log);
  trial.endBuild("run", now);
  return outcome;
}
