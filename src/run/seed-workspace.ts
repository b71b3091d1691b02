import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { InstalledPackages } from "../grade/app/packages.ts";
import { layOver, type Starter } from "../record/starter.ts";
import { environmentError, PdeskError, reasonOf } from "../system/error.ts";
import { commitSeed } from "../system/process/git.ts";

/** Copies a starter into an empty folder and commits it. Its packages follow, and git shows none of them as a change. */
export async function seedStarter(
  starter: Starter & { packages?: InstalledPackages },
  workspace: string,
  signal: AbortSignal,
): Promise<void> {
  try {
    layOver(starter, workspace);
    await commitSeed(starter, workspace);
    const added = (await starter.packages?.copyInto(workspace, signal)) ?? [];
    mkdirSync(join(workspace, ".git/info"), { recursive: true });
    const rules = added.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}\n`);
    appendFileSync(join(workspace, ".git/info/exclude"), rules.join(""));
  } catch (error) {
    if (error instanceof PdeskError || signal.aborted) throw error;
    const problem = `Cannot copy the starter to ${workspace}: ${reasonOf(error)}.`;
    throw environmentError("no_workspace", problem, "Check that git works and that the disk has room.");
  }
}
