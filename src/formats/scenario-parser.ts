import * as v from "valibot";
import { type Document, isNode, LineCounter, parseDocument } from "yaml";
import { type PdeskError, reasonOf, usageError } from "./error.ts";
import { dotted, isObject } from "./json.ts";
import { type ScenarioConfig, ScenarioFile } from "./scenario.ts";
import { scenarioJsonSchema } from "./scenario-schema.ts";
import { explainIssues } from "./schema-mistake.ts";

export type KeyPath = (string | number)[];

export interface ParsedScenario {
  config: ScenarioConfig;
  /** An error that names a key of this file and its line. */
  mistake(key: KeyPath, problem: string, remedy: string): PdeskError;
}

export function parseScenario(text: string, name: string): ParsedScenario {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number | undefined): string =>
    offset === undefined ? name : `${name}, line ${lineCounter.linePos(offset).line}`;
  const mistake: ParsedScenario["mistake"] = (key, problem, remedy) =>
    usageError(
      "bad_scenario",
      `${at(offsetOf(document, key))}: ${dotted(key) || "the file"} ${problem}.`,
      remedy,
    );
  const notYaml = (error: unknown, offset?: number): PdeskError =>
    usageError(
      "bad_scenario",
      `${at(offset)}: not valid YAML: ${reasonOf(error)}.`,
      "Indent with spaces, give each key once, and quote text that holds a colon or starts with a symbol.",
    );

  const [syntax] = document.errors;
  if (syntax) throw notYaml(syntax, syntax.pos[0]);
  let data: unknown;
  try {
    // A key left with nothing after it, as when its entries are commented out, counts as absent.
    data = document.toJS({ reviver: (_key, value) => value ?? undefined });
  } catch (error) {
    throw notYaml(error);
  }
  if (!isObject(data)) throw mistake([], "holds no keys", "Run `pdesk init` for a file to start from.");
  if (typeof data.format === "number" && data.format > 1) {
    throw mistake(["format"], `is ${data.format}, which is newer than this pdesk`, "Update pdesk.");
  }

  const result = v.safeParse(ScenarioFile, data);
  if (!result.success) throw mistake(...explainIssues(result.issues, scenarioJsonSchema()));
  checkCombinations(result.output, mistake);
  return { config: result.output, mistake };
}

function checkCombinations(
  { docs, api, outcomes }: ScenarioConfig,
  mistake: ParsedScenario["mistake"],
): void {
  if (docs && [docs.folder, docs.site].filter(Boolean).length !== 1) {
    throw mistake(
      ["docs"],
      "needs exactly one of folder and site",
      "Use folder for Markdown, site for HTML.",
    );
  }
  if (api?.mock && (api.upstream || api.command)) {
    throw mistake(["api", "mock"], "cannot stand beside upstream or command", "Remove one of them.");
  }
  if (api?.files && !api.command) {
    throw mistake(["api", "files"], "has no command to run in it", "Add api.command, or remove api.files.");
  }
  const ids = outcomes.map(({ id }, index) => id ?? index + 1);
  const repeat = ids.findIndex((id, index) => ids.indexOf(id) !== index);
  if (repeat !== -1) {
    throw mistake(["outcomes", repeat, "id"], `repeats ${ids[repeat]}`, "Give each outcome its own number.");
  }
}

function offsetOf(document: Document, key: KeyPath): number | undefined {
  for (let length = key.length; length > 0; length--) {
    const node = document.getIn(key.slice(0, length), true);
    if (isNode(node)) return node.range?.[0];
  }
  return undefined;
}
