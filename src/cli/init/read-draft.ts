import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { type Files, partOf, reasonToLeaveOut, surveyApp } from "../../record/app-survey.ts";
import type { TaskConfig } from "../../record/formats/scenario.ts";
import { parseTask } from "../../record/formats/scenario-parser.ts";
import type { EvidenceStep } from "../../record/formats/scenario-step.ts";
import { layOver } from "../../record/starter.ts";
import { type PdeskError, usageError } from "../../system/error.ts";
import { findKnown } from "../../system/secrets/known.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import type { ParsedYaml } from "../../system/text/yaml-file.ts";
import type { NewTask } from "./add-task.ts";

const TASK_FILE = "task.yaml";
const MOST_FILES = 500;
const MOST_MIB = 20;
const MOST_WRONG = 10;

/** Those that act only within the app's confinement. A key that pdesk gains later is refused until it is listed here. */
const CONFINED_KEYS: ReadonlySet<string> = new Set<keyof EvidenceStep>([
  ...(["hidden", "run", "stdin", "exit", "request", "headers", "body", "status", "webhook", "file"] as const),
  ...(["open", "fill", "press", "for", "via", "calls", "never", "keep", "timeoutSeconds"] as const),
  ...(["text", "absent", "notBeside", "inOrder", "json"] as const),
  ...(["let", "misbehave", "nothingElse", "rows", "notRows", "onlyRows", "listedAs", "unless"] as const),
]);

export interface DraftRules {
  /** False where the task is to use the team's own codebase. */
  hasOwnStarter: boolean;
  /** Whether a value that pdesk masks is one that every agent is shown anyway. */
  isPublished(secret: string): boolean;
}

/**
 * Copies what an agent drafted to `folder`, where no agent can change it. All of it is untrusted, so pdesk decides the
 * task's paths itself. Whatever is refused is thrown as a usage error, in words for that agent.
 */
export function readDraft(
  workspace: string,
  folder: string,
  rules: DraftRules,
): NewTask & ParsedYaml<TaskConfig> {
  const parts = ["reference", "wrong", "hidden", ...(rules.hasOwnStarter ? ["starter"] : [])];
  const all = copyPlainFiles(workspace, folder, [TASK_FILE, ...parts], rules);
  const paths = all.kept.flatMap(({ type, path }) => (type === "file" ? path : []));
  const holdsFiles = (part: string): boolean => paths.some((path) => path.startsWith(`${part}/`));
  if (!paths.includes(TASK_FILE))
    throw refusal(`There is no ${TASK_FILE}.`, "Write it at the top of this folder.");

  const { config, mistake } = parseTask(readTextFile(join(folder, TASK_FILE), "the task", 1), TASK_FILE);
  const { id, title, prompt, outcomes, ...others } = config;
  const [other] = Object.entries(others).find(([, value]) => value !== undefined) ?? [];
  if (other) throw mistake([other], "is not for a draft to set", "Take it out: pdesk fills it in.");
  if (id === undefined) throw mistake(["id"], "is missing", "Give a short name, such as export-orders.");
  const hidden = hiddenFolders({ config, mistake });

  const wrong = all.kept.flatMap(({ path }) => (/^wrong\/[^/]+$/.test(path) && holdsFiles(path) ? path : []));
  if (wrong.length === 0 || wrong.length > MOST_WRONG)
    throw refusal(
      `The draft has ${wrong.length} wrong apps.`,
      `Write 1 to ${MOST_WRONG}, each in a folder wrong/NAME.`,
    );
  const starter = rules.hasOwnStarter ? "starter" : undefined;
  const used = [...(starter ? [starter] : []), "reference", ...wrong, ...hidden];
  const empty = used.find((part) => !holdsFiles(part));
  if (empty) throw refusal(`There is no file in ${empty}/.`, "Write its files there.");
  return {
    config: { id, title, prompt, starter, reference: "reference", wrong, outcomes },
    files: partOf(all, new Set(paths.filter((path) => used.some((part) => path.startsWith(`${part}/`))))),
    mistake,
  };
}

function copyPlainFiles(
  workspace: string,
  folder: string,
  parts: readonly string[],
  rules: DraftRules,
): Files {
  let [files, bytes] = [0, 0];
  const survey = surveyApp(workspace, [], (path, stats) => {
    if (!parts.includes(path.split("/")[0] ?? "") || reasonToLeaveOut(join(workspace, path), stats))
      return true;
    if (stats.isSymbolicLink())
      throw refusal(`${path} is a link.`, "Put a plain file or folder in its place.");
    // Elsewhere a backslash parts folders, and .GIT is git's own.
    if (/[\\\p{Cc}]|(^|\/)\.git$/iu.test(path))
      throw refusal(`${JSON.stringify(path)} is no plain name.`, "Rename it.");
    bytes += stats.size;
    if (++files > MOST_FILES || bytes > MOST_MIB << 20)
      throw refusal(
        `The draft is over the limit of ${MOST_FILES} files or ${MOST_MIB} MiB at ${path}.`,
        "Keep it small, and remove what a build made.",
      );
    return false;
  });
  layOver(survey, folder);
  for (const { path } of survey.kept.filter(({ type }) => type === "file")) {
    const content = readFileSync(join(folder, path));
    if (findKnown(content).some(({ secret }) => !rules.isPublished(secret.value)))
      throw refusal(`${path} holds a key or another secret value.`, "Read it from the environment.");
  }
  return { folder, kept: survey.kept };
}

/** Refuses each step that could reach beyond the app, and gives the folders of hidden tests that the others name. */
function hiddenFolders({ config, mistake }: ParsedYaml<TaskConfig>): string[] {
  const folders = new Set<string>();
  for (const [index, { evidence }] of config.outcomes.entries()) {
    if (!evidence) throw mistake(["outcomes", index], "has no evidence", "Give every outcome some.");
    for (const [at, step] of evidence.entries()) {
      const place = ["outcomes", index, "evidence", at];
      const refused = Object.keys(step).find((key) => !CONFINED_KEYS.has(key));
      if (refused)
        throw mistake(
          [...place, refused],
          "is not allowed in a draft, as it would run unconfined",
          "Use run, with keep for what it prints.",
        );
      // Kept values become variables of the programs that start a step, and a prefix such as LD would steer those.
      if (step.keep !== undefined && /[A-Z]|^_/.test(step.keep))
        throw mistake([...place, "keep"], "is not a word in lower case", "Write one such as order.");
      if (step.hidden === undefined) continue;
      step.hidden = posix.normalize(`${step.hidden}/.`);
      if (!/^hidden(\/\w[\w.-]*)*$/.test(step.hidden))
        throw mistake(
          [...place, "hidden"],
          "is not within hidden/",
          "Put the tests in a folder hidden/NAME.",
        );
      folders.add(step.hidden);
    }
  }
  return [...folders];
}

function refusal(problem: string, remedy: string): PdeskError {
  return usageError("bad_draft", problem, remedy);
}
