import { join } from "node:path";
import type { ScenarioConfig } from "../../record/formats/scenario.ts";
import { isFolder } from "../../system/disk-paths.ts";
import type { JsonObject } from "../../system/json.ts";
import type { Api, ApiContext } from "../sandbox/api.ts";
import { EVAL_DATA, readScenarioFile, type ScenarioSource } from "./scenario-file.ts";

/** An API that is built into pdesk. */
export interface Mock {
  openApiDocument(): JsonObject;
  startApi(context: ApiContext): Promise<Api>;
}

/** What loading a scenario needs of a built-in one. */
export interface BuiltinApi {
  mock?(): Promise<Mock>;
  /** The folder, beside its scenario.yaml, of an app that its grader passes. */
  reference: string;
}

export type BuiltinApis = ReadonlyMap<string, BuiltinApi>;

/** The mock that `api.mock` names. */
export async function mockOf(
  { config, mistake }: ScenarioSource,
  builtins: BuiltinApis,
): Promise<Mock | undefined> {
  const id = config.api?.mock;
  if (id === undefined) return undefined;
  const load = builtins.get(id)?.mock;
  if (load) return await load();
  const known = [...builtins].flatMap(([each, { mock }]) => (mock ? each : []));
  throw mistake(["api", "mock"], `names ${id}, and pdesk has no such mock`, `Use ${known.join(" or ")}.`);
}

/**
 * The id of the built-in grader that judges a scenario. Without a `grader` key, a scenario gets the grader of its
 * mock if it lists that grader's outcomes, title for title. With other outcomes it is another task on the same API.
 */
export async function graderIdOf(source: ScenarioSource, builtins: BuiltinApis): Promise<string | undefined> {
  const { config, builtIn, mistake } = source;
  if (config.tasks !== undefined) return undefined;
  const id = config.grader ?? config.api?.mock;
  if (id === undefined || builtIn) return id;
  const builtin = builtins.get(id);
  if (!builtin) {
    const remedy = `Use ${[...builtins.keys()].join(" or ")}, or remove it and give the outcomes \`evidence\`.`;
    throw mistake(["grader"], `names ${id}, and pdesk has no such grader`, remedy);
  }
  const [own, judged] = [titlesOf(config), titlesOf((await readScenarioFile(id)).config)];
  const withEvidence = config.outcomes.findIndex(({ evidence }) => evidence);
  if (config.grader === undefined) return withEvidence === -1 && Bun.deepEquals(own, judged) ? id : undefined;

  if (builtin.mock && config.api?.mock !== id)
    throw mistake(
      ["grader"],
      `names ${id}, which judges only apps of the ${id} mock`,
      `Set api.mock to ${id}, or remove grader and give the outcomes \`evidence\`.`,
    );
  if (!builtin.mock && (config.api ?? config.setup ?? config.teardown))
    throw mistake(
      ["grader"],
      `names ${id}, which starts the app with no API and no account`,
      "Remove api, setup and teardown, or remove grader and give the outcomes `evidence`.",
    );
  if (withEvidence !== -1)
    throw mistake(
      ["outcomes", withEvidence, "evidence"],
      "cannot stand beside grader",
      "Remove one of them.",
    );
  const ids = Object.keys(judged);
  if (Object.keys(own).join() !== ids.join())
    throw mistake(
      ["grader"],
      `names ${id}, which ${ids.length > 0 ? `judges exactly the outcomes ${ids.join(", ")}` : "has checks of its own in place of outcomes"}`,
      `${ids.length > 0 ? "List those outcomes and no others" : "Remove outcomes"}, or remove grader.`,
    );
  return id;
}

/** The title of each outcome, by its number. */
function titlesOf({ outcomes }: ScenarioConfig): Record<number, string> {
  return Object.fromEntries(outcomes.map(({ id, title }, index) => [id ?? index + 1, title]));
}

/** The folder of an app that a built-in grader passes: the one in a copy of its scenario, or else pdesk's own. */
export function referenceOf(
  { folder }: ScenarioSource,
  id: string,
  builtins: BuiltinApis,
): string | undefined {
  const name = builtins.get(id)?.reference;
  if (name === undefined) return undefined;
  const copied = join(folder, name);
  return isFolder(copied) ? copied : join(EVAL_DATA, id, name);
}
