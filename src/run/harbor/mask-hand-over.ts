import { constants, copyFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { reasonOf } from "../../system/error.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { runToEnd } from "../../system/process/shell-run.ts";
import { masking } from "../../system/secrets/file-masks.ts";
import { editFolder } from "../../system/secrets/files.ts";
import { nameList } from "../../system/text/name-list.ts";
import type { StepRequest } from "./open-task.ts";

const POLL_MS = 100;
const TAR_MS = 240_000;

/**
 * Harbor keeps the agent's logs and its app, and does not know the account. The agent's container has no pdesk, so
 * hand-over.sh puts them in `swap` as `plain.tar`. The sidecar answers with `masked.tar`, and then with `done`.
 */
export async function maskHandOvers(
  swap: string,
  { signal, onProgress }: Pick<StepRequest, "signal" | "onProgress">,
): Promise<void> {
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
      onProgress(`warning: The agent's logs and app were not all masked: ${reasonOf(error)}.`);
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
