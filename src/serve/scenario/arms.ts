import { findMode, type Mode, SURFACES } from "../../record/formats/mode.ts";
import type { ScenarioConfig } from "../../record/formats/scenario.ts";
import type { ArmEntry, DeclaredArm } from "../../record/formats/scenario-arm.ts";
import { listOf } from "../../record/formats/scenario-fields.ts";
import { type PdeskError, usageError } from "../../system/error.ts";
import type { KeyPath } from "../../system/json.ts";
import { findPage } from "../docs/find-page.ts";
import { offeredSurfaces } from "../sandbox/trial-plan.ts";
import { installsOf } from "./installs.ts";
import type { LoadedScenario } from "./load.ts";

const DEFAULT_ARMS = ["html", "full"];
const PRESETS = new Map<string, Omit<Wanted, "key">[]>([
  ["ship", ["html", "html+llms", "html+mcp"].map((mode) => ({ name: mode, mode }))],
  [
    "llms-hint",
    [{ name: "llms-hint", mode: "html+llms", hint: "The docs have an index for agents at {url}/llms.txt." }],
  ],
]);
/** All that the pointer leads to is on in the control, so that each arm of `signposts` adds one thing. */
const SIGNPOSTED = "html+markdown+llms";
/** A scenario that was written for 0.1.0 may have an arm of its own by one of these names, and must still load. */
const MAY_BE_REUSED = /^(pointer|skills|signposts)$/i;
const WITHOUT = /^without: *(.+)$/i;
const WORDS = `html, full, none, a list such as html+mcp made of ${SURFACES.join(", ")}, or ship, signposts, llms-hint or without:PAGE`;

export interface ScenarioArm extends Pick<DeclaredArm, "agent" | "model"> {
  name: string;
  mode: Mode;
  /** With this arm's docs. */
  scenario: LoadedScenario;
  /** A request in place of the task's, and a sentence to add to either. */
  prompt?: string;
  hint?: string;
  env: Record<string, string>;
}

/** `key` is its place in scenario.yaml, if it has one. */
type Wanted = DeclaredArm & { key?: KeyPath };

/** The arms that the words name, the control first. With no words they are those that the scenario lists. */
export async function resolveArms(
  scenario: LoadedScenario,
  words: readonly string[] | undefined,
): Promise<ScenarioArm[]> {
  const listed = listedArms(scenario);
  const wanted =
    words?.flatMap((word) => {
      const own = listed.find(({ name }) => name.toLowerCase() === word.toLowerCase());
      const found = own ? [own] : armsCalled(word, scenario.source.config);
      if (found) return found;
      const names = listed
        .filter(({ name }) => !armsCalled(name, scenario.source.config))
        .map(({ name }) => `${name}, `);
      throw usageError(
        "unknown_mode",
        `Unknown docs mode or arm "${word}".`,
        `Use ${names.join("")}${WORDS}.`,
      );
    }) ?? listed;
  const twice = repeated(wanted);
  if (twice) throw usageError("usage", `--arms names ${twice.name} twice.`, "Name each arm once.");
  const arms: ScenarioArm[] = [];
  for (const arm of wanted) arms.push(await resolved(scenario, arm));
  return arms;
}

export async function resolveArm(scenario: LoadedScenario, word: string): Promise<ScenarioArm> {
  const [arm, ...others] = await resolveArms(scenario, [word]);
  if (arm && others.length === 0) return arm;
  throw usageError(
    "usage",
    `${word} stands for several arms.`,
    `Name one of: ${[arm, ...others].map((each) => each?.name).join(", ")}.`,
  );
}

function listedArms({ source: { config, mistake } }: LoadedScenario): Wanted[] {
  const entries: ArmEntry[] = config.arms ?? DEFAULT_ARMS;
  const listed = entries.flatMap((entry, index): Wanted[] => {
    const key = ["arms", index];
    if (typeof entry !== "string") {
      // Published numbers for html or ship must mean one thing.
      if (!armsCalled(entry.name, config) || MAY_BE_REUSED.test(entry.name)) return [{ ...entry, key }];
      throw mistake(
        [...key, "name"],
        `is ${entry.name}, which already means something`,
        "Give it another name.",
      );
    }
    const found = armsCalled(entry, config);
    if (!found) throw mistake(key, `is "${entry}", which is no arm`, `Use ${WORDS}.`);
    return found.map((arm) => ({ ...arm, key }));
  });
  const twice = repeated(listed);
  if (twice) throw mistake(twice.key ?? [], `repeats the arm ${twice.name}`, "List each arm once.");
  return listed;
}

function signposts(skills: DeclaredArm["skills"]): Wanted[] {
  const modes = [SIGNPOSTED, `${SIGNPOSTED}+pointer`, ...(skills ? [`${SIGNPOSTED}+skills`] : [])];
  return [
    ...modes.map((mode) => ({ name: mode, mode })),
    ...(skills ? [{ name: "installed-skills", mode: SIGNPOSTED, skills }] : []),
  ];
}

function armsCalled(word: string, { docs }: ScenarioConfig): Wanted[] | undefined {
  if (word.trim().toLowerCase() === "signposts") return signposts(docs?.skills);
  const mode = findMode(word)?.name;
  if (mode) return [{ name: mode, mode }];
  const page = WITHOUT.exec(word.trim())?.[1];
  return page ? [{ name: `without:${page}`, withhold: page }] : PRESETS.get(word.trim().toLowerCase());
}

function repeated(arms: readonly Wanted[]): Wanted | undefined {
  const names = arms.map(({ name }) => name.toLowerCase());
  return arms.find(({ name }, index) => names.indexOf(name.toLowerCase()) !== index);
}

async function resolved(base: LoadedScenario, arm: Wanted): Promise<ScenarioArm> {
  const { name, key, docs, edits, prompt, hint } = arm;
  const refusal = (field: string, problem: string, remedy: string): PdeskError =>
    key
      ? base.source.mistake([...key, field], problem, remedy)
      : usageError("bad_arm", `The arm ${name} ${problem}.`, remedy);
  const mode = findMode(arm.mode ?? "html");
  if (!mode)
    throw refusal(
      "mode",
      `is "${arm.mode}", which is no docs mode`,
      "Use html, full, none, or a list such as html+mcp.",
    );

  const edited = (docs ?? edits) ? await base.withDocs({ docs, edits, key }) : base;
  const { corpus, docsMcp } = edited;
  const withheld = listOf(arm.withhold).map((reference) => {
    const page = findPage(corpus, reference);
    if (page && page !== corpus.home) return page.path;
    const problem = page
      ? "names the home page, where every agent starts"
      : `names ${reference}, which is no page`;
    throw refusal(
      "withhold",
      problem,
      "Give another page's path or source file, as `pdesk trace --json` lists them.",
    );
  });
  const leak =
    (mode.surfaces.has("mcp") && docsMcp && "your own docs MCP") ||
    (mode.surfaces.has("llms") && corpus.llmsFull !== undefined && "your own llms-full.txt");
  if (leak && withheld.length > 0)
    throw refusal(
      "withhold",
      `cannot take a page out of ${leak}`,
      "Leave that surface out of the arm's mode.",
    );
  const served = withheld.length > 0 ? await base.withDocs({ docs, edits, key, withheld }) : edited;
  const installs = installsOf(served, arm, key ?? []);
  if (installs && mode.name === "none")
    throw refusal(
      "mode",
      "is none, which tells the agent that it has no docs, though the arm installs some",
      "Give it the mode of the arm that it is compared with.",
    );
  const scenario = installs ? { ...served, installs } : served;
  offeredSurfaces({ scenario, mode, runtimeMcp: false });

  const env = Object.fromEntries(Object.entries(arm.env ?? {}).map(([each, value]) => [each, String(value)]));
  return { name, mode, scenario, prompt, hint, agent: arm.agent, model: arm.model, env };
}
