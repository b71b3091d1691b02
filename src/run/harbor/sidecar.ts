import { constants, copyFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { requestIn } from "../../record/formats/experiment.ts";
import { HARBOR_FILES, IN_CONTAINER } from "../../record/formats/harbor.ts";
import { type Sandbox, startSandbox } from "../../serve/sandbox/sandbox.ts";
import { environmentError, reasonOf } from "../../system/error.ts";
import { warn } from "../../system/log.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { runToEnd } from "../../system/process/shell-run.ts";
import { masking } from "../../system/secrets/file-masks.ts";
import { editFolder } from "../../system/secrets/files.ts";
import { shellWord } from "../../system/shell/word.ts";
import { nameList } from "../../system/text/name-list.ts";
import { instructionFor, openTask, pathIn, type StepRequest } from "./open-task.ts";

const POLL_MS = 100;
const TAR_MS = 240_000;
/** Starts the task's sandbox, hands the agent its account, and then lets Harbor start the agent's container. */
export async function startSidecar(request: StepRequest): Promise<Sandbox> {
  const { signal, now } = request;
  const { exported, arm, task } = await openTask(request);
  const record = pathIn(request, IN_CONTAINER.record);
  const state = pathIn(request, IN_CONTAINER.state);
  const account = pathIn(request, IN_CONTAINER.account);
  for (const folder of [record, state, account]) mkdirSync(folder, { recursive: true });
  copyFileSync(request.file, join(record, HARBOR_FILES.task));

  await using untilReady = new AsyncDisposableStack();
  const sandbox = untilReady.use(
    await startSandbox({
      ...{ scenario: arm.scenario, task, mode: arm.mode, prompt: requestIn(arm, task.prompt), signal, now },
      ...{ arm: exported.arm, port: exported.port, log: join(record, HARBOR_FILES.log), runtimeMcp: false },
    }),
  );
  if (instructionFor(sandbox.prompt, task) !== exported.instruction) {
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

/**
 * Harbor keeps the agent's logs and its app, and does not know the account. The agent's container has no pdesk, so
 * hand-over.sh puts them in `swap` as `plain.tar`. The sidecar answers with `masked.tar`, and then with `done`.
 */
async function maskHandOvers(swap: string, { signal }: Pick<StepRequest, "signal">): Promise<void> {
  const plain = join(swap, "plain.tar");
  for (; !signal.aborted; await Bun.sleep(POLL_MS)) {
    if (!existsSync(plain)) continue;
    // The agent can write to that folder too, and nothing that it does there may end the sandbox.
    try {
      try {
        await maskArchive(plain, join(swap, "masked.tar"), signal);
      } finally {
        rmSync(plain, { recursive: true, force: true });
        writeFileSync(join(swap, "done"), "", { flag: "wx" });
      }
    } catch (error) {
      warn(`The agent's logs and app were not all masked: ${reasonOf(error)}.`);
    }
  }
}

async function maskArchive(from: string, to: string, signal: AbortSignal): Promise<void> {
  await using scratch = scratchFolder();
  const [files, masked] = [join(scratch.path, "files"), join(scratch.path, "masked.tar")];
  mkdirSync(files);
  const tar = async (...args: string[]): Promise<void> => {
    const env = { PATH: process.env.PATH ?? "" };
    await using ran = await runToEnd({ argv: ["tar", ...args], cwd: files, env, timeoutMs: TAR_MS, signal });
    if (ran.code !== 0) throw new Error("tar failed");
  };
  await tar("-xf", from, "--no-same-owner");
  const left = await editFolder(files, masking(), { signal });
  await tar("-cf", masked, ".");
  copyFileSync(masked, `${to}.part`, constants.COPYFILE_EXCL);
  renameSync(`${to}.part`, to);
  if (left.length > 0) throw new Error(`${nameList(left)} had to be left`);
}
