import { dirname } from "node:path";
import { shellWord } from "../../system/shell/word.ts";
import type { Matchup } from "./matchup.ts";

/** A command for each experiment behind the two arms. A new folder keeps these attempts out of the first run's. */
export function rerunCommands({ base, candidate }: Matchup, tasks: readonly string[]): string[] {
  if (tasks.length === 0) return [];
  const only = shellWord(tasks.join(","));
  const commands = [base.run, candidate.run].flatMap(({ experiment, path, shards }) => {
    if (experiment?.environment.harbor) return [];
    if (!experiment) return `pdesk run --corpus FILE --agent AGENT --only ${only} --out NEW_FOLDER`;
    const folder = (/(^|\/)(attempts\.jsonl|experiment\.json)$/.test(path) ? dirname(path) : path).replace(
      /\/+$/,
      "",
    );
    const beside = /(^|\/)\.{1,2}$/.test(folder) ? `${folder}/../rerun` : `${folder}-rerun`;
    const out = shards ? "rerun" : beside;
    // A scenario is one task.
    const some = experiment.inputs.kind === "corpus" ? ` --only ${only}` : "";
    return `pdesk ${experiment.command.map(shellWord).join(" ")}${some} --out ${shellWord(out)}`;
  });
  return [...new Set(commands)];
}
