import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { COMMAND_KEYS } from "../../record/formats/scenario-step.ts";
import type { ScenarioArm } from "../../serve/scenario/arms.ts";
import { taskPaths } from "../../serve/scenario/named-paths.ts";
import type { ScenarioSource } from "../../serve/scenario/scenario-file.ts";
import type { RunWarning } from "../../show/run-warning.ts";
import { isInside } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { dotted, type KeyPath } from "../../system/json.ts";
import { SYSTEM_FOLDERS } from "../../system/process/places.ts";

const SHARD_INSTEAD = "or run the experiment on machines like this one with `pdesk run --shard`";
const PATH_WORD = /(?<=^|[\s"'=<])(?:\.{0,2}\/|~\/|\.(?=\w))[^\s"';|&<>)$]*/g;
const IN_EVERY_CONTAINER = [...SYSTEM_FOLDERS, "/dev", "/proc"];
const ENGINE = /(?<=(?:^|[;&|(])\s*(?:(?:exec|sudo) +)?)(?:docker|podman)(?:-compose)?(?=\s)/m;
const LOOPBACK = /\b(?:localhost|127\.0\.0\.1)\b/;
const SCRIPT = /\.(?:(?:ba)?sh|[cm]?[jt]s|py|rb)$/;
/** As the shell, JavaScript, Python and Ruby read one. */
const VARIABLE = /(?<=\$\{?|\benv\.|(?:env|environ|environ\.get|ENV|ENV\.fetch)[[(]["'])[A-Za-z_]\w*/g;
const GIVEN_BY_PDESK = /^(PDESK_\w+|PORT|PATH|HOME|PWD|TMPDIR|USER|SHELL|LANG)$/;

/** Refuses what would behave otherwise in a container, where a failure would count as the agent's. */
export function refuseWhatStaysHere(source: ScenarioSource, arms: readonly ScenarioArm[]): void {
  const { config, mistake } = source;
  const isLocal = (url: string | undefined): boolean =>
    url !== undefined && isLoopbackHost(new URL(url).hostname);
  if (config.api?.command === undefined && isLocal(config.api?.upstream)) {
    const remedy = `Give api.command to start the server there, or a URL that a container can reach, ${SHARD_INSTEAD}.`;
    throw mistake(["api", "upstream"], "is on this machine, which a container cannot reach", remedy);
  }
  const withAgent = arms.find(({ agent, model }) => agent ?? model);
  if (withAgent) {
    const problem = `The arm ${withAgent.name} sets its own agent or model, and Harbor chooses those for a whole job.`;
    throw usageError("not_exportable", problem, `Leave it out with --arms, ${SHARD_INSTEAD}.`);
  }
  const local = arms.find(({ mode, scenario }) => mode.surfaces.has("mcp") && isLocal(scenario.docsMcp));
  if (local) {
    const problem = `The docs MCP of the arm ${local.name} is on this machine, which a container cannot reach.`;
    throw usageError("not_exportable", problem, `Give a URL that it can reach, ${SHARD_INSTEAD}.`);
  }
  const installing = arms.find(({ scenario }) => scenario.installs);
  if (installing) {
    const problem = `The arm ${installing.name} installs skills or instructions, and Harbor sets up its agents itself.`;
    throw usageError("not_exportable", problem, `Leave it out with --arms, ${SHARD_INSTEAD}.`);
  }
  for (const { key, command, folder, mistake } of source.builtIn ? [] : commandsOf(source)) {
    const engine = ENGINE.exec(command)?.[0];
    if (engine) {
      const remedy = `Call the program itself, and give an --image that has it, ${SHARD_INSTEAD}.`;
      throw mistake(key, `runs ${engine}, which a container does not have`, remedy);
    }
    const left = command.match(PATH_WORD)?.find((word) => {
      const path = resolve(folder, word.replace(/^~/, homedir()));
      const isCarried =
        !/^[/~]|(^|\/)(\.[^./]|node_modules\b)/.test(word) &&
        [source.folder, folder].some((each) => isInside(each, path));
      const isEverywhere =
        ["/", "/tmp"].includes(path) || IN_EVERY_CONTAINER.some((each) => isInside(each, path));
      return !isCarried && !isEverywhere && existsSync(path);
    });
    const remedy =
      "Only the visible files of the scenario's folder go along. Name one by a relative path, and pass secrets with --env.";
    if (left) throw mistake(key, `uses ${left}, which would stay on this machine`, remedy);
  }
}

/** What a container may lack, though nothing here can tell for sure. */
export function containerWarnings(source: ScenarioSource, passed: readonly string[]): RunWarning[] {
  const commands = commandsOf(source);
  const scripts = source.builtIn ? [] : scriptsOf(source);
  const named = [...commands.map(({ command }) => command), ...scripts].flatMap(
    (text) => text.match(VARIABLE) ?? [],
  );
  const leftOut = [...new Set(named)].filter(
    (name) => process.env[name] && !GIVEN_BY_PDESK.test(name) && !passed.includes(name),
  );
  const local = commands.filter(({ command }) => !source.config.api?.command && LOOPBACK.test(command));
  const warnings: RunWarning[] = [];
  if (leftOut.length > 0) warnings.push({ code: "variables_not_passed", names: leftOut });
  if (local.length > 0)
    warnings.push({
      code: "commands_name_localhost",
      keys: local.map(({ key, task }) => dotted(key) + (task === undefined ? "" : ` of ${task}`)),
    });
  return warnings;
}

/** The text of the evidence's scripts, and of the files that commands name. */
function scriptsOf(source: ScenarioSource): string[] {
  const served = resolve(source.folder, source.config.api?.files ?? ".");
  const paths = [
    ...commandsOf(source).flatMap(({ command, folder }) =>
      command.split(/[\s"';|&<>()]+/).flatMap((word) => [resolve(folder, word), resolve(served, word)]),
    ),
    ...source.tasks.flatMap(({ config, folder }) =>
      taskPaths(config).map(({ path }) => resolve(folder, path)),
    ),
  ];
  return [...new Set(paths)]
    .filter((path) => SCRIPT.test(path) && existsSync(path) && statSync(path).isFile())
    .map((path) => readFileSync(path, "utf8"));
}

/** Tasks that lay among the docs would be served as pages, and give the outcomes away. */
export function refuseOutAmongSources(
  out: string,
  { folder }: ScenarioSource,
  sources: readonly string[],
): void {
  const holder = sources.find((path) => path !== folder && isInside(path, resolve(out)));
  if (holder)
    throw usageError(
      "bad_out",
      `${out} is inside ${holder}, which the scenario reads.`,
      "Pass another --out.",
    );
}

/** A command of the scenario's own. It runs in the folder of the file that it is written in. */
interface Command extends Pick<ScenarioSource, "folder" | "mistake"> {
  task?: string;
  key: KeyPath;
  command: string;
}

function commandsOf(source: ScenarioSource): Command[] {
  const { setup, teardown, api } = source.config;
  const written = (
    { folder, mistake }: Pick<Command, "folder" | "mistake">,
    key: KeyPath,
    command: string | undefined,
    task?: string,
  ): Command[] => (command === undefined ? [] : [{ folder, mistake, task, key, command }]);
  return [
    ...written(source, ["setup"], setup),
    ...written(source, ["teardown"], teardown),
    ...written(source, ["api", "command"], api?.command),
    ...source.tasks.flatMap((task) =>
      task.config.outcomes.flatMap(({ evidence = [] }, index) =>
        evidence.flatMap((step, at) =>
          COMMAND_KEYS.flatMap((name) =>
            written(task, ["outcomes", index, "evidence", at, name], step[name], task.config.id),
          ),
        ),
      ),
    ),
  ];
}
