import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { folder, pdesk } from "./pdesk.ts";

const STATUSES = { P: "pass", F: "fail", U: "undetermined", V: "void" };

/** `rows("baseline", { a: "PFVU" })`: a letter an attempt. `more` gives each row further keys, from the row and its index. */
export function rows(arm, tasks, more = () => ({})) {
  const all = Object.entries(tasks).flatMap(([task, letters]) => {
    let attempt = 1;
    return [...letters].map((letter) => ({
      task,
      arm,
      attempt: letter === "V" ? attempt : attempt++,
      status: STATUSES[letter],
    }));
  });
  return all.map((row, index) => ({ ...row, ...more(row, index) }));
}

export const jsonl = (...lists) =>
  lists
    .flat()
    .map((row) => `${JSON.stringify(row)}\n`)
    .join("");

/** The files of an experiment in the folder `name`, for `folder()`. Its arms and tasks are those of the rows. */
export function experiment(name, attempts, { id = name, k, inputs = {} } = {}) {
  const distinct = (key) => [...new Set(attempts.map((row) => row[key]))];
  const manifest = {
    format: 1,
    id,
    createdAt: 1780000000000,
    inputs: {
      kind: "corpus",
      name: "core",
      arms: distinct("arm").map((arm) => ({ name: arm, mode: null, env: {} })),
      tasks: distinct("task").map((task) => ({ id: task, title: task, prompt: task })),
      ...{ digests: {}, agent: { name: "cmd" }, env: {}, timeoutMs: null, repairs: 0, confinement: "none" },
      ...inputs,
    },
    k: k ?? Math.max(...attempts.map((row) => row.attempt)),
    command: ["run", "--corpus", "my tasks.json", "--agent", "cmd:./agent"],
    environment: {},
    warnings: [],
  };
  return {
    [`${name}/experiment.json`]: JSON.stringify(manifest),
    [`${name}/attempts.jsonl`]: jsonl(attempts),
  };
}

/** What `report` prints above its four answers, which ends with the closing sentences. */
export const aboveAnswers = (stdout) => stdout.split("\nCan agents do it?\n")[0].trimEnd();

/** Runs pdesk in a new folder that holds the files. */
export const among = (files, ...args) => pdesk(args, { cwd: folder(files) });

/** Writes a review of the trial whose log is `log`, with a status for each outcome id given. */
export function review(log, statuses, more = {}) {
  const outcomes = Object.fromEntries(
    Object.entries(statuses).map(([id, status]) => [id, { status, note: "" }]),
  );
  const people = { built: "", ran: "", judged: "Kim" };
  const document = {
    format: 1,
    outcomes,
    causes: {},
    clockStoppedAt: null,
    people,
    caveats: "",
    probes: null,
    ...more,
  };
  writeFileSync(join(log.replace(/\.log$/, ".trial"), "review.json"), JSON.stringify(document));
}
