import { dirname, relative } from "node:path";
import { STARTER_TESTS } from "../record/formats/check.ts";
import type { TasksResult, TaskWarning, TestedApp, TestedTask } from "../record/formats/task-check.ts";
import { EVAL_DATA } from "../serve/scenario/scenario-file.ts";
import { nameList } from "../system/text/name-list.ts";
import { count } from "../system/text/plural.ts";
import { printable } from "../system/text/printable.ts";
import { shortened } from "../system/text/short-text.ts";

const WIDTH = 100;
const INDENT = " ".repeat(10);
/** Of what a check saw in an app that failed as it should. */
const LONGEST_EXPECTED = 240;
const GIVEN_AWAY = { operation: "the operation", field: "the field", fact: "the fact" };

export function wordedTasks({ warnings, ...result }: TasksResult<TaskWarning>): TasksResult {
  return { ...result, warnings: warnings.map(taskWarningText) };
}

export function taskWarningText(warning: TaskWarning): string {
  const { task } = warning;
  switch (warning.code) {
    case "no_reference":
      return `${task} has no reference, so nothing shows that a right app passes. Name a folder with one in \`reference\`.`;
    case "no_wrong_app":
      return `${task} has no wrong app, so nothing shows that a likely mistake fails. List folders with such apps in \`wrong\`.`;
    case "no_evidence":
      return `No outcome of ${task} lists evidence, so no app of it can pass or fail.`;
    case "starter_tests_fail":
      return `The starter of ${task} fails its own tests before any change. Only those that it passes count against an attempt.`;
    case "starter_omits":
      return `The starter of ${task} is copied without ${nameList(warning.paths)}, which .gitignore names or the scenario is made from.`;
    case "quoted_variables":
      return `A command of ${task} has ${nameList(warning.variables)} in single quotes, where the shell replaces no variable. Use double quotes, or give the text to \`run\` as \`stdin\`.`;
    case "giveaway":
      return `The prompt of ${task} gives away ${GIVEN_AWAY[warning.kind]} "${warning.text}", which an agent should have to find in the docs.`;
  }
}

/** Warnings are the caller's to print. */
export function tasksForTerminal({ tasks, passed }: TasksResult, cwd: string): string {
  const apps = tasks.flatMap((task) => task.apps);
  const wrong = tasks.filter((task) => task.apps.some(({ ok }) => !ok)).map(({ task }) => task);
  const untested = tasks.filter((task) => task.apps.length === 0).map(({ task }) => task);
  const headline =
    apps.length === 0
      ? "Nothing was tested, as there is no reference, starter or wrong app."
      : passed
        ? `${apps.length === 1 ? "The one app did as it" : `All ${apps.length} apps did as they`} must.${untested.length > 0 ? ` Not tested: ${nameList(untested)}.` : ""}`
        : `${apps.filter(({ ok }) => !ok).length} of ${count(apps.length, "app")} did not do as expected. Mend the evidence or the apps of ${nameList(wrong)} before you measure.`;
  return [...tasks.map((task) => taskLines(task, cwd).join("\n")), printable(headline)].join("\n\n");
}

function taskLines({ task, apps, neverFailed }: TestedTask, cwd: string): string[] {
  const canTell = apps.some(({ expected }) => expected === "fail") && neverFailed.length > 0;
  return [
    printable(task),
    ...(apps.length === 0 ? ["  It has no app to test it with."] : []),
    ...apps.flatMap((app) => appLines(app, cwd)),
    ...(canTell
      ? [
          `  No app fails outcome ${neverFailed.join(", ")}, so nothing shows that ${neverFailed.length === 1 ? "it" : "they"} can fail.`,
        ]
      : []),
  ];
}

function appLines(
  { role, folder, status, ok, caughtBy, checks, error, warnings }: TestedApp,
  cwd: string,
): string[] {
  const place = relative(folder.startsWith(EVAL_DATA) ? dirname(EVAL_DATA) : cwd, folder) || ".";
  const name = {
    reference: "The reference",
    starter: "The untouched starter",
    wrong: `The wrong app ${place}`,
  }[role];
  const did = { pass: "passes", fail: "fails", undetermined: "is undetermined" }[status];
  const told = checks.filter(
    (check) => caughtBy.includes(check.id) || (!ok && check.status === "undetermined"),
  );
  const shared = checks.flatMap((check) =>
    check.status === "fail" && !caughtBy.includes(check.id) ? check.id : [],
  );
  const details = [
    ...told.map(({ id, name: title, status: own, observed }) =>
      ok
        ? `Caught by ${id}. ${title}${role === "wrong" ? `: ${shortened(observed, LONGEST_EXPECTED)}` : ""}`
        : `${own === "fail" ? "Failed" : "Undetermined"} ${id}. ${title}: ${observed}`,
    ),
    ...(!ok && status === "pass"
      ? [
          role === "starter" ? "An agent that does nothing would pass." : "No outcome catches its mistake.",
          ...checks
            .filter((check) => check.name !== STARTER_TESTS)
            .map(({ id, name: title, observed }) => `Passed ${id}. ${title}: ${observed}`),
        ]
      : []),
    ...(!ok && shared.length > 0 ? [`It fails ${shared.join(", ")}, but so does the reference.`] : []),
    ...(error ? [error] : []),
    ...(ok ? [] : warnings),
  ];
  return [
    `  ${(ok ? "ok" : "WRONG").padEnd(7)}${printable(`${name} ${did}${ok ? "" : `, and must ${role === "reference" ? "pass" : "fail"}`}.`)}`,
    ...details.flatMap((text) =>
      Bun.wrapAnsi(printable(text), WIDTH - INDENT.length)
        .split("\n")
        .map((line) => ` ${INDENT}${line}`),
    ),
  ];
}
