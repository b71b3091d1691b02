import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HARBOR_FILES, IN_CONTAINER } from "../../record/formats/harbor.ts";
import { type Sandbox, startSandbox } from "../../serve/sandbox/sandbox.ts";
import { environmentError } from "../../system/error.ts";
import { shellWord } from "../../system/shell/word.ts";
import { instructionFor } from "./instruction.ts";
import { maskHandOvers } from "./mask-hand-over.ts";
import { openTask, pathIn, type StepRequest } from "./open-task.ts";

/** Starts the task's sandbox, hands the agent its account, and then lets Harbor start the agent's container. */
export async function startSidecar(request: StepRequest): Promise<Sandbox> {
  const { signal, now, onProgress } = request;
  const { task, arm } = await openTask(request);
  const record = pathIn(request, IN_CONTAINER.record);
  const state = pathIn(request, IN_CONTAINER.state);
  const account = pathIn(request, IN_CONTAINER.account);
  for (const folder of [record, state, account]) mkdirSync(folder, { recursive: true });
  copyFileSync(request.file, join(record, HARBOR_FILES.task));

  await using untilReady = new AsyncDisposableStack();
  const sandbox = untilReady.use(
    await startSandbox({
      ...{ scenario: arm.scenario, mode: arm.mode, prompt: arm.prompt, signal, now, onProgress },
      ...{ arm: task.arm, port: task.port, log: join(record, HARBOR_FILES.log), runtimeMcp: false },
    }),
  );
  if (instructionFor(sandbox.prompt) !== task.instruction) {
    const problem = "setup printed other variables than those that the task's instruction names.";
    throw environmentError(
      "other_variables",
      problem,
      "Have it print the same names each time, and export again.",
    );
  }
  const lines = Object.entries(sandbox.variables).map(
    ([name, value]) => `export ${name}=${shellWord(value)}\n`,
  );
  writeFileSync(join(account, HARBOR_FILES.account), lines.join(""));
  if (lines.length > 0) {
    const swap = pathIn(request, IN_CONTAINER.handOver);
    mkdirSync(swap, { recursive: true });
    maskHandOvers(swap, request);
  }
  writeFileSync(join(state, HARBOR_FILES.ready), "");
  untilReady.move();
  return sandbox;
}
