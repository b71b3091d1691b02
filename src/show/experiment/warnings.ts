import { changedInputName } from "../../record/runs/changed-inputs.ts";
import { RESULTS_FILES, trialFolderOf } from "../../record/trial-paths.ts";
import type { AttemptNote, UnreadLog } from "../../score/experiment/judge.ts";
import { sharedBy } from "../../score/experiment/remarks.ts";
import type { Unfinished } from "../../score/experiment/run.ts";
import type { Warning } from "../../score/experiment/warnings.ts";
import { shellWord } from "../../system/shell/word.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { scoreWarningText, trialWarningText } from "../score-warnings.ts";

/** How many different notes on single attempts are shown. */
const MOST_NOTES = 20;
const KIND_NAMES = {
  surfaces: "its surfaces",
  docs: "its docs",
  installs: "what it installs",
  prompt: "its prompt",
  env: "its variables",
  agent: "its agent or model",
};

/** The warnings of a report or a comparison, each sentence once. */
export function warningTexts(warnings: readonly Warning[]): string[] {
  return [...new Set(warnings.flatMap(warningText))];
}

function warningText(warning: Warning): string | string[] {
  switch (warning.code) {
    case "cut_off_row":
      return `${warning.place}: it is cut off, as when a run is killed, and is not counted.`;
    case "partial_rewards":
      return `${warning.path}: a reward between 0 and 1 counts as a fail, in ${count(warning.count, warning.unit)}.`;
    case "repeated_rows":
      return `Not counted again: ${count(warning.places.length, "row")} that an earlier row repeats (${nameList(warning.places, 1)}).`;
    case "names_differ_in_case":
      return `These ${warning.of}s differ only in letter case, and are counted apart: ${nameList(warning.names)}.`;
    case "not_shards":
      return `These are no shards, and are left out: ${nameList(warning.folders, 3)}.`;
    case "copied_run":
      return `${warning.path} is the same run as ${warning.original}. Each attempt is counted once.`;
    case "stored":
      return warning.text;
    case "harbor_stand_in":
      return `${warning.job}: Harbor's ${warning.agent} tests the tasks. Its results say nothing of an agent or the docs.`;
    case "harbor_versions":
      return `${warning.job}: its trials ran several versions of ${warning.agent}: ${nameList(warning.versions)}.`;
    case "harbor_trajectory":
      return `${warning.error} Harbor's own token counts stand in for it.`;

    case "unfinished":
      return `${unfinishedText(warning)} ${howToFinish(warning)}`;
    case "unplanned":
      return `These are counted, but ${RESULTS_FILES.experiment} did not plan them, so they may be of another run: ${nameList(warning.attempts, 3)}.`;
    case "reviewer_caveats":
      return onceEach(warning.attempts, ({ caveats }) =>
        caveats.map((text) => `the reviewer notes: ${text}`),
      );
    case "attempt_notes": {
      const lines = onceEach(warning.attempts, ({ notes }) => notes.map(noteText));
      if (lines.length <= MOST_NOTES) return lines;
      const more = count(lines.length - MOST_NOTES, "more warning");
      return [
        ...lines.slice(0, MOST_NOTES),
        `${more} on single attempts: \`pdesk score\` on an attempt's log shows its own.`,
      ];
    }
    case "mixed_access":
      return scoreWarningText(warning);

    case "separate_runs":
      return `These are ${warning.runs} separate runs, so they are neither pooled nor tested against each other. See --pool and \`pdesk compare\`.`;
    case "pooled":
      return `${warning.runs} runs are pooled, as if their attempts were made in one.`;
    case "pooled_alike":
      return `${warning.path} has the same rows as ${warning.earlier}. If it is a copy, they count twice.`;
    case "repeat_alike":
      return `${warning.path} has the same rows for ${warning.arm} as ${warning.earlier}. If it is a copy, it is no repeat.`;
    case "selected_tasks":
      return `${warning.part} has only some of the tasks of ${warning.whole}. If they were picked for how they did there, a p-value over both is too small: compare ${warning.part} alone.`;

    case "several_arms":
      return `${warning.path} has ${warning.arms} arms. This p-value does not allow for testing several; \`pdesk report\` gives one that does.`;
    case "tasks_in_one_arm":
      return `Only ${warning.arm} has scored attempts at ${nameList(warning.tasks)}, so the comparison leaves ${warning.tasks.length > 1 ? "them" : "it"} out.`;
    case "unequal_attempts":
      return `${warning.base} and ${warning.candidate} have unequal attempts at ${nameList(warning.tasks)}. Rates weigh tasks equally, while the p-value and tokens per success weigh them by their attempts.`;
    case "not_interleaved": {
      const changed = warning.changed.map(changedInputName).join("; ");
      return `${warning.base} and ${warning.candidate} were not interleaved in one experiment, so whatever changed between the runs counts as the candidate's doing.${changed && ` Their inputs differ in ${changed}.`}`;
    }
    case "confounded": {
      const { base, candidate, kinds, instead } = warning;
      const remedy = instead
        ? ` For one alone, give \`pdesk compare\` --base ${shellWord(instead.base)} --candidate ${shellWord(instead.candidate)}.`
        : "";
      return `${candidate} differs from ${base} in ${kinds.map((kind) => KIND_NAMES[kind]).join(" and in ")}, so its result cannot be put down to one of them.${remedy}`;
    }
  }
}

/** A line for each different text, after the names of the attempts that it is true of. */
function onceEach<Attempt extends { name: string }>(
  attempts: readonly Attempt[],
  textsOf: (attempt: Attempt) => string[],
): string[] {
  return sharedBy(attempts, textsOf, ({ name }) => name).map(
    ({ item, attempts: names }) => `${nameList(names, 2)}: ${item}`,
  );
}

function noteText(note: AttemptNote): string {
  switch (note.code) {
    case "unread":
      return `${unreadText(note.why)}, so only its row in the attempts file counts, and no review of it.`;
    case "contradicted":
      return `it counts as ${note.status}, as when it was run, but its latest check says ${note.latest}. A review would decide it.`;
    case "beyond_review":
      return `a review made it a pass, though this had failed and is no outcome: ${note.check}.`;
    case "trial":
      // The trial's folder is left out of a file's path, so that trials which share a warning share its line.
      return trialWarningText(note.warning).replace(`${trialFolderOf(note.log)}/`, "");
  }
}

function unreadText(why: UnreadLog): string {
  switch (why.code) {
    case "outside":
      return "its log is outside the experiment's folder";
    case "not_a_file":
      return "its log is not a file";
    case "several_modes":
      return "its log holds several modes";
    case "missing":
      return "its log is missing or cannot be read";
    case "damaged":
      return why.error.replace(/\.$/, "");
  }
}

export function unfinishedText({ path, done, planned, shards }: Unfinished): string {
  const text = `${path} is unfinished, with ${grouped(done)} of ${count(planned, "attempt")} scored.`;
  if (!shards?.missing.length) return text;
  const { missing, of } = shards;
  const numbers = nameList(missing.map(String), 20);
  return `${text} ${missing.length > 1 ? `Shards ${numbers} of ${of} are` : `Shard ${numbers} of ${of} is`} missing.`;
}

function howToFinish({ byHarbor, shards, unfinishedShards }: Warning & { code: "unfinished" }): string {
  if (byHarbor)
    return "`harbor jobs resume` finishes it, and with `-f ERROR` runs the trials that ended in that error again.";
  if (!shards) return "The command that began it resumes it.";
  return [
    shards.missing.length > 0 && "Name every shard's folder.",
    unfinishedShards.length > 0 &&
      `Resume shard ${nameList(unfinishedShards.map(String), 20)} with the command that began it.`,
  ]
    .filter(Boolean)
    .join(" ");
}
