import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import type { AgentChoice, Assignment, Exposed } from "./agent.ts";
import type { Driver } from "./driver.ts";
import { furnish } from "./furnish.ts";

const LARGEST_TEXT = 4 * 2 ** 20;

/** Furnishes a trial as a run would, so that what is listed cannot drift from what is given. */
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
  const { command, launch } = await furnish(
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
