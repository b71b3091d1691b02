import { join } from "node:path";
import { foldersAbove } from "../../record/app-survey.ts";
import { layOver, type Starter } from "../../record/starter.ts";
import { usageError } from "../../system/error.ts";
import { loggedAs } from "../../system/log.ts";
import type { Confinement } from "../../system/process/confinement.ts";
import { registryUrls } from "../../system/process/package-settings.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { fetchingLocation, LIMIT_SECONDS } from "../app/app.ts";
import { requireRuntimes } from "../app/faults.ts";
import { type InstalledPackages, keepPackages } from "../app/packages.ts";
import { planApp } from "../app/plan/plan.ts";
import { runStep } from "../app/run-step.ts";

/** A copy of a starter that no agent or app can reach, so that an edit to the user's own folder changes no run that has begun. */
export interface InstalledStarter extends Starter {
  packages: InstalledPackages;
}

interface InstallOptions {
  confinement: Confinement;
  timeoutSeconds?: number;
  signal: AbortSignal;
}

/** Installs each starter the first time that it is asked for. The copy lasts as long as `held`. */
export type StarterInstaller = (
  starter: Starter,
  options: InstallOptions,
  held: AsyncDisposableStack,
) => Promise<InstalledStarter>;

export function starterInstaller(): StarterInstaller {
  const installed = new Map<Starter, Promise<InstalledStarter>>();
  return (starter, options, held) =>
    installed.getOrInsertComputed(starter, () =>
      loggedAs("starter", () => installStarter(starter, held.use(scratchFolder()).path, options)),
    );
}

async function installStarter(
  starter: Starter,
  scratch: string,
  { confinement, timeoutSeconds = LIMIT_SECONDS.install, signal }: InstallOptions,
): Promise<InstalledStarter> {
  const folder = join(scratch, "starter");
  layOver(starter, folder);
  const plan = planApp(folder, []);
  requireRuntimes(plan.needs);
  await using enclosure = await confinement.enclose();
  await enclosure.admit(registryUrls());
  await using home = scratchFolder();
  const location = fetchingLocation(folder, plan, enclosure, home.path);
  const limits = { limitMs: timeoutSeconds * 1000, signal };

  const { status, command, observed, output } = await runStep("install", plan.install, {
    ...limits,
    locationFor: () => location,
  });
  if (status === "fail") {
    const problem = `The starter ${starter.folder} cannot be installed by \`${command}\`. ${observed} ${output.slice(-6).join(" | ")}`;
    throw usageError("bad_starter", problem.trim(), "Mend it, so that a fresh clone of it installs.");
  }
  // An install may rewrite a lockfile, and the agent is to get the starter as it was written.
  layOver(starter, folder);

  // Go, Cargo, Maven and Gradle download as they build. Only the downloads are kept, and the task may be to mend the build.
  const downloading = plan.build.filter(({ fetches }) => fetches);
  if (downloading.length > 0) {
    await using spare = scratchFolder();
    layOver(starter, spare.path);
    await runStep("build", downloading, {
      ...limits,
      locationFor: () => ({ ...location, folder: spare.path }),
    });
  }

  const own = new Set(starter.kept.map(({ path }) => path));
  const packages = keepPackages({ folder, plan, own, home: home.path, caches: join(scratch, "caches") });
  const isInstalled = (path: string): boolean =>
    [path, ...foldersAbove(path)].some((each) => packages.added.includes(each));
  return { ...starter, folder, packages, ignores: (path) => isInstalled(path) || starter.ignores(path) };
}
