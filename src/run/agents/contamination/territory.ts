import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname } from "node:path";
import type { Confinement } from "../../../system/process/confinement.ts";
import { addressesOf, coversHost } from "../../../system/process/network/addresses.ts";
import { isUnder, projectAmongSystem, realOrSame, SYSTEM_FOLDERS } from "../../../system/process/places.ts";

const ALSO_THE_SYSTEMS = [
  "/dev",
  "/proc",
  "/run",
  "/var",
  "/private",
  "/System",
  "/Library",
  "/Applications",
];
const OF_ANOTHER_PROCESS = /^\/proc\/(\d+|\*)\/(environ|cwd|root)\b/;
/** From the temp folder: where pdesk keeps a trial's workspace, its HOME, or an app that it grades. */
const OF_A_TRIAL = /^\/pdesk-([A-Za-z\d]{6}|\*)(\/|$)/;

/** Where an agent worked, and what it could get at from there. */
export interface Territory extends Pick<Confinement, "kind" | "hidden" | "allow"> {
  workspace: string;
  home: string;
  /** Its own program, the toolchains, and what the user named for it. */
  lent(): readonly string[];
}

/**
 * Whether an absolute path may hold the answer: the scenario, results, another trial or the user's own files.
 * `deep` is for a search of all below it. A confined agent finds nothing there, or only what it put there itself.
 */
export function mayHoldAnswer(path: string, territory: Territory, deep = false): boolean {
  const { kind, workspace, home, lent, hidden } = territory;
  if (kind !== "none") return false;
  const longest = (folders: readonly string[]): number =>
    Math.max(0, ...folders.filter((folder) => isUnder(path, folder)).map(({ length }) => length));
  if (longest([workspace, home]) > 0) return false;
  if (longest(hidden) > 0 || longest(lent()) > 0) return longest(hidden) >= longest(lent());
  if (longest([dirname(workspace), dirname(home)]) > 0) return false;

  const temps = [tmpdir(), realOrSame(tmpdir()), "/tmp", "/private/tmp", "/var/tmp"];
  if (temps.includes(path) || path === "/") return deep;
  const inHome = homedir() === "/" ? 0 : longest([homedir()]);
  if (inHome > longest(temps) || longest(projectAmongSystem()) > 0) return true;
  // The rest of the temp folder is taken for the agent's own scratch files.
  if (longest(temps) > 0) return OF_A_TRIAL.test(path.slice(longest(temps)));
  if (longest([...SYSTEM_FOLDERS, ...ALSO_THE_SYSTEMS]) > 0) return OF_ANOTHER_PROCESS.test(path);
  // A route such as /api/jobs is spelt like a path.
  return existsSync(`/${path.split("/")[1]}`);
}

/** Whether a program of the agent's could connect to this URL, which is no registry's. */
export function canReach(url: string, { kind, allow }: Territory): boolean {
  const [target] = addressesOf(url);
  const isOpen = allow
    .flatMap(addressesOf)
    .some((open) => target?.port === open.port && coversHost(open, target.host));
  return kind === "none" || isOpen;
}
