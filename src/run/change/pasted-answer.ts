import { readFileSync, statSync } from "node:fs";
import { diffArrays } from "diff";
import type { Edit } from "../../record/formats/change.ts";
import { listFolder } from "../../serve/docs/source/files.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { taskPaths } from "../../serve/scenario/named-paths.ts";
import { pathFrom } from "../../serve/scenario/scenario-file.ts";
import type { ScenarioTask } from "../../serve/scenario/tasks.ts";
import { isFolder } from "../../system/disk-paths.ts";
import { isObject } from "../../system/json.ts";

/** Two people who write the same call share fewer words in a row than this, once those of the docs are set aside. */
const RUN_OF_WORDS = 10;
const LARGEST_FILE = 2 ** 20;
/** These keys of a step name the API's operations, which the docs are there to name. */
const ABOUT_THE_API = new Set(["calls", "never", "operation"]);

/**
 * Tells whether edits give a task away: whether they copy a run of words from its request, its reference app, its
 * scripts or its hidden tests, or a whole phrase that its evidence runs or looks for. What the docs, the OpenAPI file or
 * the scenario's facts say already is no giveaway. Most of the words must be new, since a sample with one word corrected
 * may well read as the reference app does.
 */
export function answerFinder(scenario: LoadedScenario): (edits: readonly Edit[]) => boolean {
  const { corpus, tasks } = scenario;
  const facts = tasks.flatMap(({ outcomes }) => outcomes.flatMap((outcome) => outcome.facts));
  const open = [
    ...corpus.pages.map((page) => page.markdown()),
    corpus.openapi?.() ?? "",
    ...facts.map((fact) => (typeof fact === "string" ? fact : fact.text)),
  ].map(wordsOf);
  const secret = tasks.flatMap(answersOf).map(wordsOf);
  const phrases = tasks
    .flatMap(({ source }) => source.config.outcomes.flatMap(({ evidence }) => phrasesIn(evidence)))
    .flatMap((phrase) => phrase.split(/\$\{?PDESK_\w+\}?/))
    .filter((phrase) => /\S\s+\S/.test(phrase.trim()))
    .map(wordsOf)
    .filter((words) => words.trim().includes(" "));

  return (edits) => {
    const split = (lines: readonly string[]): string[] =>
      wordsOf(lines.join("\n")).split(" ").filter(Boolean);
    const words = edits.flatMap(({ removed, added }) =>
      diffArrays(split(removed), split(added)).flatMap((part) =>
        part.removed ? [] : part.value.map((word) => ({ word, isNew: part.added })),
      ),
    );
    const mostlyNew = (length: number): string[] =>
      words
        .slice(length - 1)
        .map((_, at) => words.slice(at, at + length))
        .filter((run) => 2 * run.filter(({ isNew }) => isNew).length > length)
        .map((run) => ` ${run.map(({ word }) => word).join(" ")} `);
    return [
      ...mostlyNew(RUN_OF_WORDS).filter((run) => secret.some((answer) => answer.includes(run))),
      ...phrases.filter((phrase) => mostlyNew(phrase.trim().split(" ").length).includes(phrase)),
    ].some((copied) => !open.some((known) => known.includes(copied)));
  };
}

/** Spacing, quotes and letter case are left out, so that a copy is known after it has been tidied. */
function wordsOf(text: string): string {
  return ` ${
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}_]+/gu)
      ?.join(" ") ?? ""
  } `;
}

function answersOf({ prompt, reference, source }: ScenarioTask): string[] {
  const ofEvidence = taskPaths(source.config).filter(({ key }) => key[0] === "outcomes");
  const paths = [
    ...(reference ? [reference] : []),
    ...ofEvidence.map(({ path }) => pathFrom(source.folder, path)),
  ];
  const files = paths.flatMap((path) => (isFolder(path) ? [...listFolder(path).files.values()] : path));
  return [
    prompt,
    ...files.filter((file) => statSync(file).size <= LARGEST_FILE).map((file) => readFileSync(file, "utf8")),
  ];
}

function phrasesIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(phrasesIn);
  return isObject(value)
    ? Object.entries(value).flatMap(([key, each]) => (ABOUT_THE_API.has(key) ? [] : phrasesIn(each)))
    : [];
}
