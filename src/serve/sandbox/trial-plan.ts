import { relative } from "node:path";
import { version } from "../../../package.json";
import type { Mode, Surface } from "../../record/formats/mode.ts";
import type { Manifest } from "../../record/manifest.ts";
import type { ReservedTrial } from "../../record/trial.ts";
import { usageError } from "../../system/error.ts";
import { hasPointer } from "../docs/pointer.ts";
import { ANY_ADDRESS, noDocsPrompt } from "./no-docs-prompt.ts";
import type { Scenario, ServedTask } from "./scenario.ts";

/** What makes one trial the same experiment as another. */
export interface Condition {
  scenario: Scenario;
  task: ServedTask;
  mode: Mode;
  runtimeMcp: boolean;
  /** In place of the task's request. */
  prompt?: string;
  /** In place of the name that the mode gives. */
  arm?: string;
}

export function armOf({ mode, runtimeMcp, arm }: Pick<Condition, "mode" | "runtimeMcp" | "arm">): string {
  if (arm !== undefined) return arm;
  if (!runtimeMcp) return mode.name;
  return mode.name === "none" ? "runtime-mcp" : `${mode.name}+runtime-mcp`;
}

/** The surfaces that will really be served. `full` means all that the scenario has; a list means just that list. */
export function offeredSurfaces({ scenario, mode, runtimeMcp }: Omit<Condition, "task">): Set<Surface> {
  if (runtimeMcp && scenario.runtimePrompt === undefined) {
    throw usageError(
      "no_runtime_mcp",
      `The scenario ${scenario.name} has no runtime MCP.`,
      "Only a scenario with api.mock and a runtimePrompt has one.",
    );
  }
  const offered = new Set(mode.surfaces);
  if (!scenario.corpus.openapi && offered.delete("openapi") && !mode.name.startsWith("full")) {
    const problem = `The scenario ${scenario.name} has no OpenAPI file to serve.`;
    throw usageError("no_openapi", problem, "Set docs.openapi, or leave openapi out of the mode.");
  }
  if (offered.has("skills") && !scenario.corpus.skills?.length) {
    const problem = `The scenario ${scenario.name} has no skills to serve.`;
    throw usageError("no_skills", problem, "Set docs.skills, or leave skills out of the mode.");
  }
  if (offered.has("pointer") && !hasPointer(offered)) {
    const problem = `In the mode ${mode.name}, the pointer has no page to stand on or nothing to lead to.`;
    throw usageError(
      "no_pointer",
      problem,
      "Use html+markdown+llms+pointer, or leave out one of the first three.",
    );
  }
  return offered;
}

/** A trial holds one condition. Going on with another would put two experiments into one row. */
export function checkResumable(
  { manifest, ended }: NonNullable<ReservedTrial["previous"]>,
  condition: Condition,
  logName: string,
  resume: boolean,
): void {
  const remedy = "Pass --fresh to move it aside, or --log with another name.";
  if (manifest.scenario !== condition.scenario.name || manifest.arm !== armOf(condition)) {
    throw usageError(
      "other_trial",
      `${logName} is a trial of ${manifest.scenario} in the arm ${manifest.arm}.`,
      remedy,
    );
  }
  if (manifest.task !== condition.task.id)
    throw usageError(
      "other_trial",
      `${logName} is a trial of the task ${manifest.task ?? manifest.scenario}.`,
      remedy,
    );
  if (condition.prompt !== undefined && condition.prompt !== manifest.promptTemplate) {
    throw usageError("other_trial", `${logName} was begun with another prompt.`, remedy);
  }
  if (ended && !resume) {
    const choice = "Pass --resume to serve its world again, or --fresh to move it aside and start anew.";
    throw usageError("build_ended", `The build in ${logName} has ended.`, choice);
  }
}

export function newManifest(
  condition: Condition,
  now: number,
  folder: string,
): Omit<Manifest, "port" | "localUrl"> {
  const { scenario, task, mode, runtimeMcp } = condition;
  const withoutDocs = runtimeMcp && mode.name === "none";
  return {
    format: 1,
    version,
    createdAt: now,
    scenario: scenario.name,
    scenarioFile: scenario.file && relative(folder, scenario.file),
    task: task.id,
    grader: scenario.grader === scenario.name ? undefined : scenario.grader,
    arm: armOf(condition),
    mode: mode.name,
    runtimeMcp,
    seed: crypto.randomUUID(),
    probeToken: crypto.randomUUID(),
    docsDigest: scenario.corpus.digest,
    outcomes: [...task.outcomes],
    pages: scenario.corpus.pages.map(({ path, source }) => ({ path, source })),
    withheld: scenario.withheld && [...scenario.withheld],
    promptTemplate: condition.prompt ?? (withoutDocs ? scenario.runtimePrompt : undefined) ?? task.prompt,
  };
}

export function baseUrlVariable({ baseUrl }: Pick<Scenario, "baseUrl">, url: string): Record<string, string> {
  return baseUrl ? { [baseUrl.variable]: url + baseUrl.path } : {};
}

/**
 * A request that never says `{url}` gets the URL on a line of its own. An agent with no docs is told so instead, unless
 * it has the runtime MCP in their place.
 * What it is told of its variables is the same in every arm, whatever the arm's request.
 */
export function promptFor(
  { promptTemplate, mode, runtimeMcp }: Pick<Manifest, "promptTemplate" | "mode" | "runtimeMcp">,
  url: string,
  { servesAnything, baseUrl, startApi }: Pick<Scenario, "servesAnything" | "baseUrl" | "startApi">,
  accountVariables: readonly string[] = [],
  publicDocsUrl?: string,
): string {
  const lacksDocs = servesAnything && mode === "none" && !runtimeMcp;
  const request = lacksDocs ? noDocsPrompt(promptTemplate, { startApi }) : promptTemplate.trim();
  const filled = request.replace(ANY_ADDRESS, url);
  const paragraphs = [
    filled,
    !filled.includes(url) && mode !== "none" && servesAnything && `The docs are at ${url}`,
    publicDocsUrl &&
      `A web tool that cannot reach ${url} finds the same docs, at the same paths, under ${publicDocsUrl}. That address has no API.`,
    baseUrl &&
      `The environment variable ${baseUrl.variable} holds the API's base URL, ${url}${baseUrl.path}, now and when the app is started. Send every API call there, also those that an SDK makes.`,
    accountVariables.length > 0 &&
      `Your account is in these environment variables, now and when the app is started: ${accountVariables.toSorted().join(", ")}. Have the app read them from its environment, and copy their values into no file.`,
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}
