import { Attempt } from "../../src/record/formats/attempt.ts";
import {
  Api,
  Docs,
  KnownError,
  OutcomeEntry,
  ScenarioFile,
  TaskFile,
} from "../../src/record/formats/scenario.ts";
import { DeclaredArm } from "../../src/record/formats/scenario-arm.ts";
import { scenarioJsonSchema } from "../../src/record/formats/scenario-parser.ts";
import { CallKeys, EvidenceStep } from "../../src/record/formats/scenario-step.ts";
import { CorpusFile, CorpusTask, TaskCheck } from "../../src/studies/corpus/format.ts";
import { liveJsonSchema, PUBLISHED } from "../../src/studies/live/format.ts";
import { commandBlocks } from "./commands.ts";
import { type KeySection, keyBlocks } from "./keys.ts";

const SCENARIO: KeySection[] = [
  {
    heading: "The top level",
    schema: ScenarioFile,
    intro: "A scenario has either one `prompt`, with its `outcomes` beside it, or a list of `tasks`.",
  },
  { heading: "Docs", schema: Docs, intro: "[Your own docs](your-docs.md) says how pdesk reads them." },
  {
    heading: "API",
    schema: Api,
    intro: "[Your own API](your-api.md) says how calls reach your test server.",
  },
  { heading: "An arm", schema: DeclaredArm, intro: "An [arm](arms.md) is one side of an experiment." },
  {
    heading: "A task",
    schema: TaskFile,
    intro:
      "These are the keys of an entry of `tasks`, and of a `task.yaml`. An entry needs an `id`, while a `task.yaml` is named after its folder by default. A task with no `starter` or `test` takes the scenario's. See [Suites of tasks](suites.md).",
  },
  {
    heading: "An outcome",
    schema: OutcomeEntry,
    intro:
      "An outcome is one thing that a working app does. The numbers of outcomes count within their task.",
  },
  {
    heading: "A step",
    schema: EvidenceStep,
    intro:
      "A step of `evidence` acts on the app and judges what follows. Its keys take effect in this order. [Outcomes and their evidence](outcomes.md) has examples and the exact rules.",
  },
  {
    heading: "A call",
    schema: CallKeys,
    intro: "An entry of `calls` or `never` is an operation alone, or has these keys.",
  },
  {
    heading: "A known error",
    schema: KnownError,
    intro: "An entry of `errors` names the pages to [blame](findings.md) when an agent meets that error.",
  },
];

const FILES: KeySection[] = [
  {
    heading: "An attempt",
    schema: Attempt,
    intro:
      "`run` writes one such JSON object on each line of `attempts.jsonl`. [`report` and `compare`](report.md) also read a file that you write yourself.",
  },
  {
    heading: "A corpus",
    schema: CorpusFile,
    intro: "A [corpus](corpus.md) is a JSON or YAML file of small coding tasks.",
  },
  {
    heading: "A corpus task",
    schema: CorpusTask,
    intro: "Each attempt at a task starts in a new git repository that holds the task's `files`.",
  },
  {
    heading: "A corpus check",
    schema: TaskCheck,
    intro: "A check has a `type`, and passes when this table's sentence is true.",
  },
  {
    heading: "Live questions",
    schema: PUBLISHED.questions,
    intro:
      "This YAML file holds the questions of a [live evaluation](live.md) ([JSON Schema](../live-questions.schema.json)).",
  },
  {
    heading: "A warehouse row",
    schema: PUBLISHED.warehouse,
    intro:
      "The warehouse of a live evaluation is a CSV file with these columns ([JSON Schema](../live-warehouse.schema.json)).",
  },
  {
    heading: "A brief",
    schema: PUBLISHED.brief,
    intro:
      "An agent starts a [market search](market-search.md) with a brief ([JSON Schema](../live-brief.schema.json)).",
  },
  {
    heading: "A market report",
    schema: PUBLISHED.report,
    intro:
      "The command of `live --subject` prints this JSON object ([JSON Schema](../live-report.schema.json)). Other keys are ignored.",
  },
];

/** Each generated file's text, by its path in the project. */
export async function generatedDocs(): Promise<Map<string, string>> {
  const liveNames = Object.keys(PUBLISHED) as (keyof typeof PUBLISHED)[];
  return new Map([
    page("commands", [
      "# Commands and flags",
      "This page lists every command of pdesk with its arguments, as `pdesk COMMAND --help` does. [Formats](formats.md) has the exit codes.",
      ...(await commandBlocks()),
    ]),
    page("scenario", [
      "# The keys of scenario.yaml",
      "A scenario is a folder with a `scenario.yaml`, which names your docs, your API and the tasks to give an agent. `pdesk init` writes one, with a [JSON Schema](../scenario.schema.json) by which an editor shows these descriptions as you type.",
      "Paths start from the folder of the file that holds them. pdesk reports a mistake with its line, its key and a remedy.",
      ...keyBlocks(SCENARIO),
    ]),
    page("files", [
      "# The keys of other files",
      "This page lists the keys of the files that you may write besides [scenario.yaml](scenario.md). [Formats](formats.md) covers the log and the other files that only pdesk writes.",
      ...keyBlocks(FILES),
    ]),
    schemaFile("scenario", scenarioJsonSchema()),
    ...liveNames.map((name) => schemaFile(`live-${name}`, liveJsonSchema(name))),
  ]);
}

function page(name: string, blocks: string[]): [string, string] {
  const notice = "<!-- `make docs` writes this page. Edit the descriptions in src/, or bin/docs/. -->";
  return [`docs/reference/${name}.md`, `${[notice, ...blocks].join("\n\n")}\n`];
}

function schemaFile(name: string, schema: object): [string, string] {
  return [`docs/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`];
}
