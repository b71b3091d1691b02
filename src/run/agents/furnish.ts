import type { Enclosure } from "../../system/process/confinement.ts";
import type { Environment } from "../../system/process/environment.ts";
import { packageFiles, registryUrls } from "../../system/process/package-settings.ts";
import type { PipedOptions } from "../../system/process/piped.ts";
import type { AgentChoice, Assignment } from "./agent.ts";
import type { Driver, Launch, Setting } from "./driver.ts";
import { agentEnvironment, onlySet, placesNamedBy } from "./environment.ts";
import { writeSettings } from "./home-settings.ts";
import { Progress } from "./progress.ts";
import type { Provider } from "./provider.ts";
import { withoutSearchKey } from "./search-key.ts";

export interface Furnished {
  command: Omit<PipedOptions, "folder">;
  launch: Launch;
  progress: Progress;
  /** Without what the launch adds. */
  env: Environment;
  /** What it is given to read besides its own folders. */
  readable: string[];
}

/** Fills a new HOME, opens the addresses that the agent needs, and makes the command that would start it. */
export async function furnish(
  driver: Driver,
  choice: AgentChoice,
  errand: Omit<Setting, "home" | "env" | "progress"> &
    Pick<Assignment, "env"> & { providers: readonly Provider[] },
  home: string,
  enclosure: Enclosure,
): Promise<Furnished> {
  const { workspace, providers } = errand;
  const given = { ...choice.env, ...errand.env };
  const variables = Object.assign({}, ...providers.map(({ env }) => env), given);
  const env = agentEnvironment(home, variables);
  writeSettings(home, providers, errand.searchMcpUrl !== undefined);
  const progress = new Progress();
  const launch = driver.launch({ ...errand, home, env, progress });
  const readable = [...driver.readable, ...placesNamedBy(variables), ...packageFiles()];
  const whole = withoutSearchKey(onlySet({ ...env, ...launch.env, ...given }));
  const served = [errand.sandboxUrl, errand.docsMcpUrl, errand.searchMcpUrl].filter(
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
