import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { inherited } from "../../acceptance/environment.ts";
import { secretsInEnvironment } from "../../agents/secrets/find.ts";
import { isInside } from "../../evidence/app-survey.ts";
import { usageError } from "../../formats/error.ts";
import type { KeyPath } from "../../formats/scenario-parser.ts";
import { isUnder, SYSTEM_FOLDERS } from "../../process/places.ts";
import type { ScenarioArm } from "../../scenarios/arms.ts";
import type { ScenarioSource } from "../../scenarios/scenario-file.ts";
import { isLoopbackHost } from "../../webhooks/boundary.ts";
import type { FileSet } from "./file-set.ts";

const SHARD_INSTEAD = "or run the experiment on machines like this one with `pdesk run --shard`";
const PATH_WORD = /(?<=^|[\s"'=<])(?:\.{0,2}\/|~\/|\.(?=\w))[^\s"';|&<>)$]*/g;
const IN_EVERY_CONTAINER = [...SYSTEM_FOLDERS, "/dev", "/proc"];
const GIVEN_BY_PDESK = /^(PDESK_\w+|PORT|PATH|HOME|PWD|TMPDIR|USER|SHELL|LANG)$/;

/** Refuses what would behave otherwise in a container, where a failure would count as the agent's. */
export function refuseWhatStaysHere(source: ScenarioSource, arms: readonly ScenarioArm[]): void {
  const { config, folder, mistake } = source;
  const isLocal = (url: string | undefined): boolean =>
    url !== undefined && isLoopbackHost(new URL(url).hostname);
  if (config.api?.command === undefined && isLocal(config.api?.upstream)) {
    const remedy = `Give api.command to start the server there, or a URL that a container can reach, ${SHARD_INSTEAD}.`;
    throw mistake(["api", "upstream"], "is on this machine, which a container cannot reach", remedy);
  }
  const local = arms.find(({ mode, scenario }) => mode.surfaces.has("mcp") && isLocal(scenario.docsMcp));
  if (local) {
    const problem = `The docs MCP of the arm ${local.name} is on this machine, which a container cannot reach.`;
    throw usageError("not_exportable", problem, `Give a URL that it can reach, ${SHARD_INSTEAD}.`);
  }
  for (const [key, command] of source.builtIn ? [] : commandsOf(source)) {
    const left = command.match(PATH_WORD)?.find((word) => {
      const path = resolve(folder, word.replace(/^~/, homedir()));
      const isCarried = !/^[/~]|(^|\/)(\.[^./]|node_modules\b)/.test(word) && isInside(folder, path);
      const isEverywhere =
        ["/", "/tmp"].includes(path) || IN_EVERY_CONTAINER.some((each) => isUnder(path, each));
      return !isCarried && !isEverywhere && existsSync(path);
    });
    const remedy =
      "Only the visible files of the scenario's folder go along. Name one by a relative path, and pass secrets with --env.";
    if (left) throw mistake(key, `uses ${left}, which would stay on this machine`, remedy);
  }
}

/** The user's variables that the scenario's commands name, and that they will not get. */
export function variablesLeftOut(source: ScenarioSource, passed: readonly string[]): string[] {
  const named = commandsOf(source).flatMap(([, command]) => command.match(/(?<=\$\{?)[A-Za-z_]\w*/g) ?? []);
  return [...new Set(named)].filter(
    (name) => process.env[name] && !GIVEN_BY_PDESK.test(name) && !passed.includes(name),
  );
}

/** An export is sent to a cloud, and often published. */
export function refuseSecrets(files: FileSet, binary: string): void {
  const secrets = Object.entries(inherited(() => true)).flatMap(([name, value]) =>
    secretsInEnvironment({ [name]: value }).map((secret) => ({ name, secret })),
  );
  const seen = new Set<string>();
  for (const [path, content] of secrets.length > 0 ? files : []) {
    if (typeof content !== "string") {
      if (seen.has(content.from) || content.from === binary) continue;
      seen.add(content.from);
    }
    const text = typeof content === "string" ? content : readFileSync(content.from);
    const found = secrets.find(({ secret }) => text.includes(secret));
    if (!found) continue;
    const problem = `${typeof content === "string" ? `The exported ${path}` : content.from} holds the value of ${found.name}.`;
    const remedy = `Have it read the variable instead, and pass --env ${found.name}. If that is no secret, unset it for the export.`;
    throw usageError("secret_in_export", problem, remedy);
  }
}

/** Those that run in the scenario's folder. */
function commandsOf({ config }: ScenarioSource): [KeyPath, string][] {
  const steps = config.outcomes.flatMap(({ evidence = [] }, index) =>
    evidence.flatMap((step, at) =>
      (["prepare", "command"] as const).map(
        (name) => [["outcomes", index, "evidence", at, name], step[name]] as const,
      ),
    ),
  );
  const own = [
    [["setup"], config.setup],
    [["teardown"], config.teardown],
    [["api", "command"], config.api?.command],
  ] as const;
  return [...own, ...steps].flatMap(([key, command]) => (command === undefined ? [] : [[[...key], command]]));
}
