import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { judgeTask } from "../../src/studies/corpus/checks.ts";
import { loadTaskCorpus } from "../../src/studies/corpus/load.ts";
import { seedWorkspace } from "../../src/studies/corpus/workspace.ts";
import { UNCONFINED } from "../../src/system/process/confinement.ts";
import { folder } from "./pdesk.ts";

export function loadText(text, name = "corpus.json") {
  return loadTaskCorpus(join(folder({ [name]: text }), name));
}

/** A corpus of one task, with these fields. */
export function loadTask(fields) {
  const task = { id: "one", title: "One", prompt: "Make it work.", ...fields };
  const { tasks, warnings } = loadText(JSON.stringify({ name: "made", tasks: [task] }));
  return { task: tasks[0], warnings };
}

/** A seeded workspace. In `write`, null removes a file and a function edits the seeded text. */
export async function attemptAt(task) {
  const root = join(folder(), "workspace");
  const seeded = await seedWorkspace(task, root);
  return {
    root: seeded.root,
    write(files) {
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        if (text === null) rmSync(join(root, path));
        else writeFileSync(join(root, path), typeof text === "function" ? text(task.files[path]) : text);
      }
    },
    sh(line) {
      const env = { PATH: process.env.PATH, HOME: folder() };
      const { stdout, stderr, exitCode } = Bun.spawnSync(["sh", "-ec", line], { cwd: root, env });
      if (exitCode !== 0) throw new Error(`${line}: ${stderr}`);
      return stdout.toString();
    },
    judge: (options) =>
      judgeTask(task, root, seeded, {
        confinement: UNCONFINED,
        signal: new AbortController().signal,
        ...options,
      }),
  };
}

export async function judgeWork(task, files) {
  const attempt = await attemptAt(task);
  attempt.write(files);
  return await attempt.judge();
}

/** Undefined takes a variable away. */
export function withEnvironment(variables) {
  const set = (pairs) => {
    for (const [name, value] of pairs) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  };
  const before = Object.keys(variables).map((name) => [name, process.env[name]]);
  set(Object.entries(variables));
  return { [Symbol.dispose]: () => set(before) };
}
