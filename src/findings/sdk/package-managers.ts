import { cpSync, existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { environmentError, type PdeskError, usageError } from "../../system/error.ts";
import { asObject, asText, parseJson } from "../../system/json.ts";
import { warn } from "../../system/log.ts";
import { IMPATIENT } from "../../system/process/environment.ts";
import { runTrusted } from "../../system/process/run-trusted.ts";
import { lastWords } from "../../system/process/shell-run.ts";
import { secretsInEnvironment } from "../../system/secrets/find.ts";
import { remember } from "../../system/secrets/known.ts";
import { inQuotes } from "../../system/text/in-quotes.ts";
import { nameList } from "../../system/text/name-list.ts";
import { distributionsIn, normalName } from "./python/packages.ts";

const MINUTES = 10;

type Ran = Awaited<ReturnType<typeof runTrusted>>;

/** Unpacks packages into `folder/node_modules`, and runs nothing of theirs. */
export async function npmInstall(
  packages: readonly string[],
  folder: string,
  what: "sdk" | "checker",
  signal: AbortSignal,
): Promise<void> {
  const npm = programNamed(["npm"], "npm", "Install Node.js, which comes with it.");
  writeFileSync(join(folder, "package.json"), "{}");
  // A project's own .npmrc often names the registry of its SDK. It gets no say in the checker, which is run.
  if (what === "sdk" && existsSync(".npmrc")) symlinkSync(resolve(".npmrc"), join(folder, ".npmrc"));
  const flags = ["--json", "--no-audit", "--no-fund", "--no-bin-links", "--global=false", "--dry-run=false"];
  // npm builds a dependency that is in git whatever it is told of scripts, so it is given no git.
  const inert = ["--ignore-scripts", "--git=false"];
  const ran = await run(
    [npm, "install", `--prefix=${folder}`, ...flags, ...inert, ...packages],
    folder,
    signal,
    {
      npm_config_ignore_scripts: "true",
      npm_config_allow_git: "none",
      npm_config_engine_strict: "false",
      npm_config_update_notifier: "false",
    },
  );
  rmSync(join(folder, ".npmrc"), { force: true });
  if (ran.code === 0) return;
  const { code, summary } = asObject(asObject(parseJson(ran.stdout)).error);
  const said = asText(summary) ?? lastWords(ran);
  if (what === "sdk" && (code === "E404" || code === "ETARGET")) {
    const problem = `npm cannot find ${packages[0]}, or a package that it needs: ${inQuotes(said)}.`;
    throw usageError(
      "unknown_sdk",
      problem,
      "Check the name and version, and that npm is logged in if it is private.",
    );
  }
  throw installError("npm", packages.join(" and "), ran, said);
}

/**
 * Unpacks the wheels of a package and of what it needs into `folder`. pip would build a dependency that is given as a
 * URL even when told to take only wheels, so the dependencies are followed here.
 */
export async function pipInstall(wanted: string, folder: string, signal: AbortSignal): Promise<void> {
  const python = programNamed(["python3", "python"], "Python", "Install Python 3 with pip.");
  const flags = [
    "--no-deps",
    "--only-binary=:all:",
    "--no-compile",
    "--no-user",
    "--no-input",
    "--retries=1",
  ];
  // Python looks for modules in the folder that it starts in, so that must not be where the SDK is.
  const pip = (...words: string[]): Promise<Ran> =>
    run([python, "-m", "pip", ...words], "/", signal, {
      PIP_REQUIRE_VIRTUALENV: "0",
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
    });
  // Packages that share a namespace share a folder, which pip will not add to, so each call gets a folder to itself.
  const install = async (requirements: readonly string[]): Promise<Ran> => {
    const target = join(folder, ".incoming");
    const ran = await pip(
      "install",
      "--verbose",
      "--verbose",
      `--target=${target}`,
      ...flags,
      ...requirements,
    );
    if (ran.code === 0 && existsSync(target)) cpSync(target, folder, { recursive: true });
    rmSync(target, { recursive: true, force: true });
    return ran;
  };

  const ran = await install([wanted]);
  if (ran.code !== 0) {
    if ((await pip("--version")).code !== 0)
      throw environmentError("no_package_manager", `${python} has no pip.`, "Install pip for it.");
    // pip ends with the same words whether the index lacks the package or could not be asked.
    const unreached = /Could not fetch URL \S+ (?!404)(.*?)( - skipping)?$/m.exec(ran.stdout)?.[1];
    if (unreached || !/No matching distribution/.test(ran.stderr))
      throw installError("pip", wanted, ran, unreached ?? lastWords(ran));
    throw usageError(
      "unknown_sdk",
      `pip finds no wheel of ${wanted} for this Python.`,
      "Check the name and version. pdesk never builds a source distribution: unpack it and name its folder.",
    );
  }

  const asked = new Set<string>();
  const failed: string[] = [];
  for (;;) {
    const present = distributionsIn(folder);
    const needed = present
      .flatMap(({ requires }) => requires)
      .filter((each) => !asked.has(each) && !present.some(({ name }) => name === normalName(each)));
    if (needed.length === 0) break;
    for (const each of needed) asked.add(each);
    if ((await install(needed)).code === 0) continue;
    for (const each of needed) if ((await install([each])).code !== 0) failed.push(normalName(each));
  }
  if (failed.length > 0)
    warn(
      `${wanted} needs ${nameList(failed)}, for which pip got no wheel. Types that come from there are not checked.`,
    );
}

function programNamed(names: readonly string[], called: string, remedy: string): string {
  const [found] = names.flatMap((name) => Bun.which(name) ?? []);
  if (found) return found;
  throw environmentError(
    "no_package_manager",
    `Checking this SDK needs ${called}, which is not on the PATH.`,
    remedy,
  );
}

/** With the user's own variables and home, where the settings for their registries are. */
function run(
  argv: string[],
  cwd: string,
  signal: AbortSignal,
  settings: Record<string, string>,
): Promise<Ran> {
  remember(secretsInEnvironment(process.env));
  const env = { ...IMPATIENT, ...process.env, ...settings };
  return runTrusted({ argv, cwd, env, signal, timeoutMs: MINUTES * 60_000 });
}

function installError(tool: string, what: string, { code }: Ran, said: string): PdeskError {
  const reason = code === null ? `it took over ${MINUTES} minutes` : inQuotes(said);
  const remedy = `Check your network and ${tool}'s registry settings.`;
  return environmentError("install_failed", `${tool} could not install ${what}: ${reason}.`, remedy);
}
