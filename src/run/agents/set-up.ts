import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { JsonObject } from "../../system/json.ts";
import type { Enclosure } from "../../system/process/confinement.ts";
import { appEnvironment, type Environment } from "../../system/process/environment.ts";
import { copyPackageSettings, packageFiles, registryUrls } from "../../system/process/package-settings.ts";
import type { PipedOptions } from "../../system/process/piped.ts";
import { isTooWide } from "../../system/process/places.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { installsOnPath } from "../../system/process/toolchains.ts";
import { shellWord } from "../../system/shell/word.ts";
import type { AgentChoice, Assignment, Exposed } from "./agent.ts";
import type { Driver, Launch, LaunchContext } from "./driver.ts";
import { KNOWN_AGENTS } from "./index.ts";
import { install } from "./install.ts";
import { Progress } from "./progress.ts";
import type { Provider } from "./provider.ts";
import { withoutSearchKey } from "./search-key.ts";

/** Scratch repositories have no owner, and a commit must not fail for want of one. */
const GIT_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Agent"],
    [`GIT_${role}_EMAIL`, "agent@example.invalid"],
  ]),
);
const LARGEST_TEXT = 4 * 2 ** 20;

interface SetUp {
  command: Omit<PipedOptions, "folder">;
  launch: Launch;
  progress: Progress;
  /** Without what the launch adds. */
  env: Environment;
  /** What it is given to read besides its own folders. */
  readable: string[];
}

/** Fills a new HOME, opens the addresses that the agent needs, and makes the command that would start it. */
export async function setUpAgent(
  driver: Driver,
  choice: AgentChoice,
  request: Omit<LaunchContext, "home" | "env" | "progress"> &
    Pick<Assignment, "env" | "installs"> & { providers: readonly Provider[] },
  home: string,
  enclosure: Enclosure,
): Promise<SetUp> {
  const { workspace, providers } = request;
  const given = { ...choice.env, ...request.env };
  const variables = Object.assign({}, ...providers.map(({ env }) => env), given);
  const env = agentEnvironment(home, {
    ...variables,
    ...(request.installs && install(home, request.installs)),
  });
  const progress = new Progress();
  const launch = driver.launch({ ...request, home, env, progress });
  writeSettings(home, [...providers, launch], request.searchMcpUrl !== undefined);
  const readable = [...driver.readable, ...placesNamedBy(variables), ...packageFiles()];
  const whole = withoutSearchKey(onlySet({ ...env, ...launch.env, ...given }));
  const served = [request.sandboxUrl, request.docsMcpUrl, request.searchMcpUrl].filter(
    (url) => url !== undefined,
  );
  await enclosure.admit([...served, ...providers.flatMap(({ urls }) => urls), ...registryUrls(given)]);
  const bounds = { writable: [workspace, home], readable };
  const command = {
    ...enclosure.confine({ argv: launch.argv, cwd: workspace, env: whole }, bounds),
    input: launch.input,
  };
  return { command, launch, progress, env, readable };
}

function onlySet(variables: Assignment["env"]): Environment {
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
}

/** The variables of a trial. It also writes the package managers' settings and a .profile to the new HOME. */
function agentEnvironment(home: string, given: Assignment["env"]): Environment {
  const base = appEnvironment(home);
  const all: Assignment["env"] = {
    ...base,
    ...copyPackageSettings(home),
    ...GIT_IDENTITY,
    SHELL: Bun.which("bash", { PATH: base.PATH ?? "" }) ?? "/bin/sh",
    TERM: "dumb",
    ...Object.assign({}, ...KNOWN_AGENTS.map((agent) => agent.home.env(base))),
    // A global install would otherwise fail, or change the machine for the next trial.
    npm_config_prefix: join(home, ".npm-global"),
    PATH: [base.PATH ?? "/usr/bin:/bin", join(home, ".npm-global/bin"), join(home, ".local/bin")].join(
      delimiter,
    ),
    ...given,
  };
  const env = onlySet(all);
  // Agents run commands in a login shell, where the system's profile would drop the user's toolchains.
  writeFileSync(join(home, ".profile"), `export PATH=${shellWord(env.PATH ?? "")}\n`);
  return env;
}

/** The files and folders that the user's own variables name, which the agent is meant to use. */
function placesNamedBy(given: Assignment["env"]): string[] {
  return Object.entries(given).flatMap(([name, value = ""]) =>
    name === "PATH"
      ? installsOnPath(value)
      : value.split(delimiter).filter((path) => isAbsolute(path) && !isTooWide(path)),
  );
}

/** A command or an adapter starts its agent with flags of its own, so the new HOME's files have to say all this. */
function writeSettings(
  home: string,
  adding: readonly Pick<Provider, "settings">[],
  hasSearchTools: boolean,
): void {
  const files: Record<string, JsonObject> = Object.assign(
    {},
    ...KNOWN_AGENTS.map((agent) => agent.home.settings({ hasSearchTools })),
  );
  for (const [file, settings] of adding.flatMap(({ settings = {} }) => Object.entries(settings)))
    files[file] = { ...settings, ...files[file] };
  for (const [file, settings] of Object.entries(files)) {
    const text = file.endsWith(".toml") ? Bun.TOML.stringify(settings) : JSON.stringify(settings);
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), text ?? "", { mode: 0o600 });
  }
}

/** Sets up a trial as a run would, so that what is listed cannot drift from what is given. */
export async function exposureOf(
  driver: Driver,
  choice: AgentChoice,
  env: Assignment["env"],
): Promise<Exposed[]> {
  await using scratch = scratchFolder();
  const [home, workspace] = [join(scratch.path, "home"), join(scratch.path, "workspace")];
  mkdirSync(workspace);
  const providers = driver.providers({ ...choice.env, ...env });
  await using enclosure = await choice.confinement.enclose();
  const { command, launch } = await setUpAgent(
    driver,
    choice,
    { prompt: "", workspace, env, providers },
    home,
    enclosure,
  );
  const inHome = readdirSync(home, { recursive: true, encoding: "utf8" });
  // An installed program names every package that it depends on, and tells its model none of them.
  const named = driver.named?.filter((path) => !path.includes("/node_modules/")) ?? [];
  return [
    ...(command.env.PATH ?? "").split(delimiter).map((text) => ({ place: `the PATH entry ${text}`, text })),
    ...Object.entries(command.env).map(([name, value]) => ({
      place: `the variable ${name}`,
      text: `${name}=${value}`,
    })),
    ...inHome.map((name) => ({ place: `the settings in your ${name}`, text: textOf(join(home, name)) })),
    ...named.map((path) => ({ place: `the file ${path}, which --agent names`, text: textOf(path) })),
    { place: "the agent's command line", text: launch.argv.join(" ") },
    // Within bubblewrap, `ps` and /proc/mounts list each of these.
    ...command.argv
      .filter(isAbsolute)
      .map((text) => ({ place: `the path ${text}, which the agent is shown`, text })),
  ];
}

/** Empty for a folder and for a compiled program. */
function textOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_TEXT) return "";
  const bytes = readFileSync(path);
  return bytes.includes(0) ? "" : bytes.toString();
}
