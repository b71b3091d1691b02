import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import * as v from "valibot";
import { ScenarioFile } from "../../record/formats/scenario.ts";
import type { ParsedScenario } from "../../record/formats/scenario-parser.ts";
import { usageError } from "../../system/error.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import { parseYaml } from "../../system/text/yaml.ts";
import type { KeyPath } from "../../system/text/yaml-file.ts";

export const SCENARIO_FILE = "scenario.yaml";
export const EVAL_DATA = join(import.meta.dir, Bun.isStandaloneExecutable ? "." : "../../..", "eval-data");

export interface ScenarioSource extends ParsedScenario {
  folder: string;
  /** Its files are then inside the binary, where only pdesk can read them. */
  builtIn: boolean;
  /** The whole path of what a key names. It is a mistake if there is no such thing. */
  onDisk(key: KeyPath, path: string, kind: "file" | "folder"): string;
}

/** A scenario.yaml by its folder, its own path, or the name of a built-in one. */
export async function readScenarioFile(name: string): Promise<ScenarioSource> {
  const file = locate(name);
  const folder = resolve(dirname(file));
  const builtIn = file.startsWith(EVAL_DATA);
  const text = readTextFile(file, "the scenario", 1);
  // The parser that finds a user's mistakes by line takes a quarter of the start, and a built-in file has none.
  const { config, mistake } = builtIn
    ? parseBuiltIn(text, file)
    : (await import("../../record/formats/scenario-parser.ts")).parseScenario(text, file);
  return {
    ...{ config, mistake, folder, builtIn },
    onDisk(key, path, kind) {
      const full = resolve(folder, path.replaceAll("\\", "/").replace(/^~(?=\/)/, homedir()));
      if (statSync(full, { throwIfNoEntry: false })?.isDirectory() === (kind === "folder")) return full;
      const remedy = `Give a path from the folder of ${SCENARIO_FILE}.`;
      throw mistake(key, `names ${path}, and there is no such ${kind}`, remedy);
    },
  };
}

function parseBuiltIn(text: string, file: string): ParsedScenario {
  return {
    config: v.parse(ScenarioFile, parseYaml(text)),
    mistake: (key, problem, remedy) =>
      usageError("bad_scenario", `${file}: ${key.join(".")} ${problem}.`, remedy),
  };
}

function locate(name: string): string {
  const own = [
    join(name, SCENARIO_FILE),
    join(name, "scenario.yml"),
    ...(/\.(ya?ml|json)$/i.test(name) ? [name] : []),
  ];
  const builtIn = readdirSync(EVAL_DATA).filter((entry) => existsSync(join(EVAL_DATA, entry, SCENARIO_FILE)));
  // A built-in name always means the built-in scenario, so that published numbers mean one thing. ./NAME is a folder.
  const found = builtIn.includes(name)
    ? join(EVAL_DATA, name, SCENARIO_FILE)
    : own.find((path) => existsSync(path));
  if (found) return found;
  const remedy = `Give a folder that holds a ${SCENARIO_FILE} (\`pdesk init\` writes one), or one of: ${builtIn.join(", ")}.`;
  throw usageError("unknown_scenario", `There is no scenario "${name}".`, remedy);
}
