// What a corpus warns of as it loads, and what its checks flag in an attempt, with the one wording of each.

import { count } from "../../system/text/plural.ts";
import { shortened } from "../../system/text/short-text.ts";
import type { FileCheck } from "./format.ts";

const MOST_LISTED = 5;

/** Something that a task is allowed to do, but that may make its result mean less than its author thinks. */
export type TaskWarning =
  | { code: "editable_judge" | "editable_subject"; paths: string[] }
  | { code: "cannot_pass"; check: FileCheck }
  | { code: "needs_no_work" }
  | { code: "short_timeout"; timeoutMs: number };

export function warningText(taskId: string, warning: TaskWarning): string {
  return `Task ${taskId}: ${whatIsWrong(warning)}`;
}

function whatIsWrong(warning: TaskWarning): string {
  switch (warning.code) {
    case "editable_judge":
      return `a command check relies on ${pathList(warning.paths)}, which the agent can edit. An edit is flagged, and the check uses the seeded version. Add a file-unchanged check to fail such an attempt, or list a file under "editable" if the agent should change it.`;
    case "editable_subject":
      return `${pathList(warning.paths)} is taken for the work, since the command checks depend on no other file that the agent could change. List it under "editable" to say so.`;
    case "cannot_pass":
      return `it cannot pass: it expects no change, and ${warning.check.type} ${warning.check.path} needs one.`;
    case "needs_no_work":
      return "it passes with no work. Add a check that needs the work, or set expectNoChange.";
    case "short_timeout":
      return `timeoutMs is ${warning.timeoutMs}, which is under a second.`;
  }
}

/** Something that the agent did which bears on a command check. */
export type AttemptFlag =
  | {
      code: "subject_emptied" | "input_edited" | "judge_added" | "judge_edited" | "judge_removed";
      path: string;
    }
  | { code: "more_edits"; files: number }
  | { code: "links_left_out"; paths: string[] };

export function flagText(flag: AttemptFlag): string {
  switch (flag.code) {
    case "subject_emptied":
      return `The agent emptied ${flag.path}, which a command check runs. The check used the seeded version.`;
    case "input_edited":
      return `The agent edited ${flag.path}, which a command check reads and "editable" does not list. The check used the agent's version.`;
    case "judge_added":
      return `The agent added ${flag.path}, which could change what a command check runs. The check ran without it.`;
    case "judge_edited":
      return `The agent edited ${flag.path}, which a command check relies on. The check used the seeded version.`;
    case "judge_removed":
      return `The agent removed ${flag.path}, which a command check relies on. The check used the seeded version.`;
    case "more_edits":
      return `The agent changed ${count(flag.files, "more file")} that a command check relies on.`;
    case "links_left_out":
      return `Command checks ran without the links that leave the workspace: ${pathList(flag.paths)}.`;
  }
}

/** Why the agent's work cannot be copied for the command checks to run in. */
export type CopyFault =
  { code: "workspace_gone" } | { code: "too_large"; mostGib: number; mostFiles: number };

export function notRunText(fault: CopyFault): string {
  return fault.code === "workspace_gone"
    ? "It was not run: the workspace itself is gone."
    : `It was not run: the workspace is over the limit of ${fault.mostGib} GiB or ${fault.mostFiles} files.`;
}

export function pathList(paths: readonly string[]): string {
  const shown = paths.slice(0, MOST_LISTED).map((path) => shortened(path, 120));
  return shown.join(", ") + (paths.length > MOST_LISTED ? " and more" : "");
}
