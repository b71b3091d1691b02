import type { Environment } from "../acceptance/environment.ts";
import type { PipedOptions } from "../process/piped.ts";
import type { AgentChoice, Assignment } from "./agent.ts";
import type { Driver, Launch, Setting } from "./driver.ts";
import { agentEnvironment, onlySet, placesNamedBy } from "./environment.ts";
import { switchOffWebTools } from "./own-web-tools.ts";
import { Progress } from "./progress.ts";
import { withoutSearchKey } from "./search-key.ts";

export interface Furnished {
  command: Omit<PipedOptions, "folder">;
  launch: Launch;
  progress: Progress;
  /** Without what the launch adds. */
  env: Environment;
  /** The package tools' files, which may hold passwords. */
  settings: string[];
  /** What it is given to read besides its own folders. */
  readable: string[];
}

/** Fills a new HOME, and makes the command that would start the agent in it. */
export function furnish(
  driver: Driver,
  choice: AgentChoice,
  errand: Omit<Setting, "home" | "env" | "progress"> & Pick<Assignment, "env" | "secrets">,
  home: string,
): Furnished {
  const { workspace } = errand;
  const given = { ...choice.env, ...errand.env, ...errand.secrets };
  const { env, settings } = agentEnvironment(home, driver.inherits, given);
  if (errand.searchMcpUrl) switchOffWebTools(home);
  const progress = new Progress();
  const launch = driver.launch({ ...errand, home, env, progress });
  const readable = [...driver.readable, ...placesNamedBy(given)];
  const command = {
    argv: choice.confinement.wrap(launch.argv, workspace, { writable: [workspace, home], readable }),
    cwd: workspace,
    env: withoutSearchKey(onlySet({ ...env, ...launch.env, ...given })),
    input: launch.input,
  };
  return { command, launch, progress, env, settings, readable };
}
