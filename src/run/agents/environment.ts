import { writeFileSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { appEnvironment, type Environment } from "../../system/process/environment.ts";
import { copyPackageSettings } from "../../system/process/package-settings.ts";
import { isTooWide } from "../../system/process/places.ts";
import { installsOnPath } from "../../system/process/toolchains.ts";
import { shellWord } from "../../system/shell/word.ts";
import type { Assignment } from "./agent.ts";
import { KNOWN_AGENTS } from "./index.ts";

/** Scratch repositories have no owner, and a commit must not fail for want of one. */
const GIT_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Agent"],
    [`GIT_${role}_EMAIL`, "agent@example.invalid"],
  ]),
);

export function onlySet(variables: Assignment["env"]): Environment {
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
}

/** Fills a new HOME. */
export function agentEnvironment(home: string, given: Assignment["env"]): Environment {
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
export function placesNamedBy(given: Assignment["env"]): string[] {
  return Object.entries(given).flatMap(([name, value = ""]) =>
    name === "PATH"
      ? installsOnPath(value)
      : value.split(delimiter).filter((path) => isAbsolute(path) && !isTooWide(path)),
  );
}
