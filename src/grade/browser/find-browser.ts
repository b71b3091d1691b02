import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { environmentError } from "../../system/error.ts";
import { failureOf } from "../../system/process/run-trusted.ts";

type Env = Record<string, string | undefined>;

interface Search {
  /** It must be able to open a window. */
  headed?: boolean;
  env?: Env;
  platform?: NodeJS.Platform;
}

/** Chromium without its windows. It opens a tab with a third of the work. */
const SHELLS = ["chromium-headless-shell", "chrome-headless-shell"];
const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const MAC_APPS = ["Google Chrome", "Chromium"].map((name) => `${name}.app/Contents/MacOS/${name}`);
const LINUX_PLACES = [
  "/opt/google/chrome/chrome",
  "/usr/bin/chromium",
  "/usr/bin/chromium-browser",
  "/snap/bin/chromium",
];
const IN_PLAYWRIGHT_CACHE = [
  "chromium-*/chrome-*/chrome{,.exe}",
  "chromium-*/chrome-*/*.app/Contents/MacOS/*",
];

/** The Chrome or Chromium that pdesk would drive: the first that starts. */
export function findBrowser(search: Search = {}): string | undefined {
  return candidates(search).find((path) => complaintOf(path) === undefined);
}

/** As `findBrowser`, but having none is a fault of the environment. */
export function requireBrowser({ headed }: Pick<Search, "headed"> = {}): string {
  const found = findBrowser({ headed });
  if (found) return found;
  const remedy =
    "Install one (`apt-get install chromium`, `brew install --cask google-chrome`), or set PDESK_BROWSER to its path.";
  const [broken] = candidates({ headed });
  if (broken)
    throw environmentError(
      "browser_failed",
      `The browser ${broken} did not start: ${complaintOf(broken)}.`,
      remedy,
    );
  const named = process.env.PDESK_BROWSER;
  throw environmentError(
    "no_browser",
    named
      ? `PDESK_BROWSER names ${named}, which is not a program.`
      : `No Chrome or Chromium ${headed ? "with a window " : ""}was found.`,
    remedy,
  );
}

/** The likeliest first. A `PDESK_BROWSER` is the only one, even if it names nothing. */
function candidates({ headed, env = process.env, platform = process.platform }: Search): string[] {
  const onPath = (name: string): string[] => [Bun.which(name, { PATH: env.PATH ?? "" }) ?? []].flat();
  if (env.PDESK_BROWSER) return onPath(env.PDESK_BROWSER);
  const names = headed ? PROGRAMS : [...SHELLS, ...PROGRAMS];
  return [...names.flatMap(onPath), ...usualPlaces(env, platform), ...playwrightPlaces(env, platform)].filter(
    isProgram,
  );
}

/** Why a program does not start. Ubuntu's `chromium-browser`, for one, only says to install a snap. */
function complaintOf(path: string): string | undefined {
  // There, Chrome answers --version by opening a window.
  return process.platform === "win32" ? undefined : failureOf([path, "--version"]);
}

function usualPlaces(env: Env, platform: NodeJS.Platform): string[] {
  if (platform === "darwin") {
    const folders = ["/Applications", join(env.HOME ?? homedir(), "Applications")];
    return folders.flatMap((folder) => MAC_APPS.map((app) => join(folder, app)));
  }
  if (platform !== "win32") return LINUX_PLACES;
  return [env.LOCALAPPDATA, env.PROGRAMFILES, env["PROGRAMFILES(X86)"]].flatMap((folder) =>
    folder ? ["Google/Chrome", "Chromium"].map((name) => join(folder, name, "Application/chrome.exe")) : [],
  );
}

/** Newest first. */
function playwrightPlaces(env: Env, platform: NodeJS.Platform): string[] {
  const home = env.HOME ?? homedir();
  const caches: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, "Library/Caches"),
    win32: env.LOCALAPPDATA,
  };
  const cache = caches[platform] ?? (env.XDG_CACHE_HOME || join(home, ".cache"));
  const cwd = env.PLAYWRIGHT_BROWSERS_PATH || join(cache, "ms-playwright");
  if (!existsSync(cwd)) return [];
  const revision = (path: string): number => Number(/^chromium-(\d+)/.exec(path)?.[1]);
  return IN_PLAYWRIGHT_CACHE.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(cwd)])
    .sort((a, b) => revision(b) - revision(a))
    .map((path) => join(cwd, path));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
