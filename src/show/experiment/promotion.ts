import { dirname } from "node:path";
import { namesTasks } from "../../record/formats/experiment.ts";
import type { ComparisonData } from "../../score/experiment/comparison.ts";
import { type Condition, MOST_COST_RISE } from "../../score/experiment/promotion.ts";
import { shellWord } from "../../system/shell/word.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { pText } from "../shares.ts";
import { unfinishedText } from "./warnings.ts";

const COST_LIMIT = `${100 * MOST_COST_RISE}%`;
const ARM_NAMES = { base: "the base", candidate: "the candidate", both: "either arm" };

/** Why the candidate is promoted, or why not. */
export function promotionReasons({ reasons, repeats }: ComparisonData): string[] {
  const texts = reasons.map((condition) => {
    const text = conditionText(condition, repeats.length > 0);
    if (condition.repeat === undefined) return text;
    return repeats.length > 1 ? `Repeat ${condition.repeat}: ${text}` : `Repeat: ${text}`;
  });
  return [...new Set(texts)];
}

function conditionText(condition: Condition, isRepeated: boolean): string {
  switch (condition.code) {
    case "verdict":
      if (condition.verdict === null) return "The verdict depends on undetermined attempts.";
      return `At face value the verdict is ${condition.verdict}${condition.met ? "" : ", not improved"}.`;
    case "reliability_lost":
      return `At face value reliability was lost on ${nameList(condition.tasks)}.`;
    case "reliability_at_risk":
      return `Undetermined attempts may have lost reliability on ${nameList(condition.tasks)}.`;
    case "reliability_kept":
      return "No task lost reliability.";
    case "cost_unknown":
      return `Tokens per success is not known for ${ARM_NAMES[condition.arm]}: it needs every attempt decided and counted, and one pass.`;
    case "cost_did_not_rise":
      return "Tokens per success did not rise.";
    case "cost_rose_from_zero":
      return `Tokens per success rose from 0, which is more than ${COST_LIMIT}.`;
    case "cost_rose": {
      // Rounded up, so that a rise just over the limit never reads as the limit.
      const shown = Math.ceil(1000 * condition.rise - 1e-7) / 10;
      return `Tokens per success rose by ${shown}%, which is ${condition.met ? "within" : "more than"} ${COST_LIMIT}.`;
    }
    case "unequal_voids":
      return `The candidate had ${count(condition.voids.candidate, "void")} and the base ${grouped(condition.voids.base)}. Leaving out more of one arm's attempts may flatter it.`;
    case "unpaired_tasks":
      return `Only one arm has scored attempts at ${nameList(condition.tasks)}.`;
    case "tasks_not_repeated":
      return `It leaves out ${nameList(condition.tasks)}.`;
    case "significance": {
      const subject = isRepeated ? "The runs together are" : "The difference is";
      if (!condition.significant) return `${subject} not significant (${pText(condition.pValue)}).`;
      return `${subject} significant${condition.met ? "" : " in favour of the base"} (${pText(condition.pValue)}).`;
    }
    case "unfinished":
      return unfinishedText(condition);
    case "no_repeat":
      return "There is no repeat run. Run the experiment again into a new folder, and pass that with --repeat.";
    case "headline":
      return `The headline is ${condition.headline}, not improved.`;
  }
}

/** A command for each experiment behind the two arms. A new folder keeps these attempts out of the first run's. */
export function rerunCommands({ rerun }: ComparisonData): string[] {
  if (!rerun) return [];
  const only = shellWord(rerun.tasks.join(","));
  const commands = rerun.runs.flatMap(({ experiment, path, shards }) => {
    if (experiment?.environment.harbor) return [];
    if (!experiment) return `pdesk run --corpus FILE --agent AGENT --only ${only} --out NEW_FOLDER`;
    const folder = (/(^|\/)(attempts\.jsonl|experiment\.json)$/.test(path) ? dirname(path) : path).replace(
      /\/+$/,
      "",
    );
    const beside = /(^|\/)\.{1,2}$/.test(folder) ? `${folder}/../rerun` : `${folder}-rerun`;
    const out = shards ? "rerun" : beside;
    const some = namesTasks(experiment.inputs) ? ` --only ${only}` : "";
    return `pdesk ${experiment.command.map(shellWord).join(" ")}${some} --out ${shellWord(out)}`;
  });
  return [...new Set(commands)];
}
