import type { FileCheck, Task } from "./format.ts";
import { relianceOf } from "./scripts/guards.ts";
import { holdsAsSeeded } from "./seeded-state.ts";
import { listed } from "./wording.ts";

/** What is allowed in a task, and may still make its figure mean something else than its author thinks. */
export function warningsAbout(task: Task): string[] {
  const onFiles = task.checks.filter((check): check is FileCheck => check.type !== "command");
  const unmet = onFiles.find((check) => !holdsAsSeeded(check, task));
  const warnings = scriptWarnings(task);
  if (task.expectNoChange && unmet)
    warnings.push(`it cannot pass: it expects no change, and ${unmet.type} ${unmet.path} needs one.`);
  if (!task.expectNoChange && !unmet && onFiles.length === task.checks.length)
    warnings.push("it passes with no work. Add a check that needs the work, or set expectNoChange.");
  if (task.timeoutMs < 1000) warnings.push(`timeoutMs is ${task.timeoutMs}, which is under a second.`);
  return warnings;
}

function scriptWarnings(task: Task): string[] {
  const open = relianceOf(task).guards.filter(
    ({ path, declared }) => !declared && Object.hasOwn(task.files, path),
  );
  const [judges = [], subjects = []] = ["judge", "subject"].map((wanted) =>
    open.filter(({ role }) => role === wanted).map(({ path }) => path),
  );
  return [
    judges.length > 0 &&
      `a command check relies on ${listed(judges)}, which the agent can edit. An edit is flagged, and the check uses the seeded version. Add a file-unchanged check to fail such an attempt, or list a file under "editable" if the agent should change it.`,
    subjects.length > 0 &&
      `a command check runs ${listed(subjects)}, which the agent seems meant to work on, so an edit that only satisfies the check would pass. Any edit is flagged. List a file under "editable" if that is meant, or add a file-unchanged check if not.`,
  ].filter((warning) => warning !== false);
}
