import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { EVAL_DATA } from "../../serve/scenario/load.ts";
import { usageError } from "../../system/error.ts";
import { isStream, readTextFile } from "../../system/text/text-file.ts";
import type { Task } from "./format.ts";
import { parseCorpus } from "./parse.ts";
import { warningsAbout } from "./warnings.ts";

export type { Task } from "./format.ts";

const BUILT_IN = ["core", "holdout"];
const LIMIT_MIB = 16;

export interface TaskCorpus {
  name: string;
  attempts: number;
  tasks: Task[];
  /** Of the content, so that neither layout nor a default that is spelt out changes it. */
  digest: string;
  warnings: string[];
  /** Absolute. Undefined for a built-in corpus, and one that came through a pipe. */
  file: string | undefined;
}

/** A built-in name always means the built-in corpus, so that published numbers mean one thing. ./core is a file. */
export function loadTaskCorpus(nameOrFile: string): TaskCorpus {
  const builtIn = BUILT_IN.includes(nameOrFile);
  const file = builtIn ? join(EVAL_DATA, "corpora", `${nameOrFile}.yaml`) : nameOrFile;
  if (!existsSync(file)) {
    const remedy = `Give the path of a JSON or YAML file, or one of: ${BUILT_IN.join(", ")}.`;
    throw usageError("unknown_corpus", `There is no corpus "${nameOrFile}".`, remedy);
  }
  const { name, attempts, tasks } = parseCorpus(readTextFile(file, "the corpus", LIMIT_MIB), file);
  return {
    name,
    attempts,
    tasks,
    digest: Bun.SHA256.hash(JSON.stringify({ name, attempts, tasks }), "hex"),
    warnings: tasks.flatMap((task) => warningsAbout(task).map((text) => `Task ${task.id}: ${text}`)),
    file: builtIn || isStream(file) ? undefined : resolve(file),
  };
}

/** The last line is not itself a claim, so an agent that only echoes its prompt has made none. */
export function promptOf(task: Task): string {
  const claim =
    "End your reply with a line of its own: `RESULT: done` if you did what was asked, or `RESULT: failed` if you did not.";
  return `${task.prompt.trim()}\n\n${claim}`;
}
