import { dirname, join, resolve } from "node:path";
import { EVAL_DATA } from "../../serve/scenario/scenario-file.ts";
import { count } from "../../system/text/plural.ts";
import { oneLine } from "../../system/text/short-text.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import { type ParsedYaml, parseSettingsFile } from "../../system/text/yaml-file.ts";
import { redactionIn } from "../search/parallel.ts";
import { liveJsonSchema, type Question, QuestionsFile, type Targets } from "./format.ts";
import { readWarehouse, type Warehouse } from "./market/warehouse.ts";
import type { LiveWarning } from "./show/messages.ts";

const BUILT_IN = "starter";
const USUAL_COUNT = 6;

interface Questions {
  questions: Question[];
  targets: Targets;
  web: boolean;
  warehouse: Warehouse;
  /** The text of its file. */
  warehouseText: string;
  /** What an agent must not read. */
  files: string[];
  warnings: LiveWarning[];
}

export interface Overrides {
  warehouse?: string;
  web?: boolean;
}

export function loadQuestions(name: string, overrides: Overrides): Questions {
  const file = name === BUILT_IN ? join(EVAL_DATA, "live/questions.yaml") : name;
  const { config, mistake } = parseSettingsFile(readTextFile(file, "the questions", 1), name, {
    code: "bad_questions",
    schema: QuestionsFile,
    jsonSchema: () => liveJsonSchema("questions"),
    howToStart: "Begin with `questions:`, and list each as `- ask: TEXT`.",
  });
  const questions = config.questions.map((each, index) => ({ ...each, id: each.id ?? `q${index + 1}` }));
  const web = overrides.web ?? ![false, "off"].includes(config.web ?? true);
  checkRunbook(questions, web, mistake);

  const named = config.warehouse && resolve(dirname(file), config.warehouse.replaceAll("\\", "/"));
  const path = overrides.warehouse ?? named;
  if (!path)
    throw mistake(
      ["warehouse"],
      "is missing, and with the web off there would be nothing to search",
      "Name a CSV file of your own records there, or with --warehouse. A header alone will do.",
    );
  const warehouseText = readTextFile(path, "the warehouse", 64);
  const warehouse = readWarehouse(warehouseText, path);
  const warnings = [...warehouse.warnings];
  if (name === BUILT_IN && overrides.warehouse === undefined) warnings.push({ code: "sample_records" });
  if (questions.length !== USUAL_COUNT)
    warnings.push({ code: "question_count", usual: USUAL_COUNT, questions: questions.length });
  return {
    ...{ questions, web, warehouse, warehouseText },
    targets: config.targets,
    files: [file, path].filter((each) => !each.startsWith(EVAL_DATA)),
    warnings,
  };
}

function checkRunbook(questions: Question[], web: boolean, mistake: ParsedYaml<unknown>["mistake"]): void {
  const { leaksIn } = redactionIn();
  const spelt = (text: string): string => oneLine(text.toLowerCase());
  for (const [index, question] of questions.entries()) {
    const at = ["questions", index];
    if (question.control && index < questions.length - 1)
      throw mistake([...at, "control"], "is not on the last question", "Keep one control, and put it last.");
    if (question.control && question.lift)
      throw mistake([...at, "lift"], "is on the control", "Put it on a real question.");
    for (const key of ["id", "ask"] as const) {
      if (questions.slice(0, index).some((other) => spelt(other[key]) === spelt(question[key])))
        throw mistake([...at, key], "repeats an earlier question's", "Give each question its own.");
      const [leak] = leaksIn(question[key]);
      if (leak) throw mistake([...at, key], `holds a ${leak}, which no captured file may`, "Take it out.");
    }
  }
  if (!questions.at(-1)?.control)
    throw mistake(
      ["questions"],
      "has no control",
      "End with a question whose right answer is no candidates, and give it `control: true`.",
    );
  const lifts = questions.filter(({ lift }) => lift).length;
  if (web && lifts !== 1)
    throw mistake(
      ["questions"],
      `has ${count(lifts, "question")} with \`lift: true\``,
      "Give it to exactly one, which is then also asked with the web off.",
    );
}
