import { mkdirSync } from "node:fs";
import { faultFrom } from "../../record/formats/fault.ts";
import type { ToolCall, Transcript } from "../../record/formats/transcript.ts";
import { readTranscript } from "../../record/transcripts/read.ts";
import { PdeskError, reasonOf } from "../../system/error.ts";
import { once } from "../../system/once.ts";
import { toolchains } from "../../system/process/toolchains.ts";
import type { AgentChoice, AgentRun, Assignment } from "./agent.ts";
import { claimIn } from "./claim.ts";
import { contaminationFinder } from "./contamination/finder.ts";
import type { Driver } from "./driver.ts";
import { isStuck } from "./ending.ts";
import { faultOf } from "./faults.ts";
import { lendLogins, RENEWS_EARLY_MS } from "./logins/lend.ts";
import type { Provider } from "./provider.ts";
import { type Started, startAgent } from "./start.ts";

const MOST_FINDINGS = 50;

export async function runAgent(
  driver: Driver,
  choice: AgentChoice,
  assignment: Assignment,
): Promise<AgentRun> {
  const began = Date.now();
  let providers: Provider[] | undefined;
  try {
    const found = driver.providers({ ...choice.env, ...assignment.env });
    providers = await lendLogins(found, assignment.timeoutMs + RENEWS_EARLY_MS, assignment.signal);
    mkdirSync(assignment.record, { recursive: true });
    const started = await startAgent(driver, choice, { ...assignment, providers, enough: isStuck });
    const { fault, timedOut, startedAt, endedAt } = started;
    const { workspace, record } = assignment;
    const territory = {
      ...choice.confinement,
      workspace,
      home: started.home,
      lent: once(() => [...started.readable, ...toolchains()]),
    };
    const transcript = await transcriptIn(record, contaminationFinder(territory, assignment));
    const tokens = transcript?.tokens ?? null;
    return {
      ...(fault && { fault }),
      timedOut,
      claim: fault || timedOut ? null : claimOf(driver, started),
      startedAt,
      endedAt,
      tokens: tokens && { ...tokens, lowerBound: tokens.lowerBound || timedOut },
      lastWords: started.lastWords,
      refusedHosts: started.refusedHosts,
      costUsd: timedOut ? null : (transcript?.costUsd ?? null),
      contamination: [...new Set(transcript?.calls.flatMap(({ kept }) => kept))].slice(0, MOST_FINDINGS),
    };
  } catch (error) {
    assignment.signal.throwIfAborted();
    const nothing = { timedOut: false, claim: null, tokens: null, costUsd: null, contamination: [] };
    return {
      ...nothing,
      // With no login to lend, the agent never started.
      fault: providers ? faultOf(driver, "pdesk", reasonOf(error)) : faultFrom(error, "outside"),
      startedAt: began,
      endedAt: Date.now(),
    };
  }
}

function claimOf({ isCommand }: Driver, { exitCode, progress }: Started): AgentRun["claim"] {
  if (isCommand) return exitCode === 0 ? "done" : "failed";
  return progress.result && !progress.result.error ? claimIn(progress.lastWords) : null;
}

/** Undefined where the agent left none that can be read. */
async function transcriptIn<Kept>(
  record: string,
  keep: (call: ToolCall) => Kept,
): Promise<Transcript<Kept> | undefined> {
  try {
    return await readTranscript([record], keep);
  } catch (error) {
    if (error instanceof PdeskError) return undefined;
    throw error;
  }
}
