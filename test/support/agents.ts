import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { folder, pdesk } from "./pdesk.ts";

const SYSTEM = ["/usr/bin", "/bin"];
// On macOS and on GitHub's runners, Node.js is in a folder that may also hold agents.
if (!Bun.which("node", { PATH: SYSTEM.join(":") })) {
  SYSTEM.push(folder());
  for (const name of ["node", "npm", "npx"]) symlinkSync(Bun.which(name), join(SYSTEM.at(-1), name));
}

/** No folder of the user's is on it, so no agent of the user's can be started. */
export function barePath(...folders) {
  return [...folders, ...SYSTEM].join(":");
}

/** A new folder of files that can all be run. */
export function programs(files) {
  const root = folder(files);
  for (const name of Object.keys(files)) chmodSync(join(root, name), 0o755);
  return root;
}

export function task(id, more) {
  return { id, title: id, prompt: `Do ${id}.`, checks: [{ type: "file-exists", path: "made" }], ...more };
}

/** Runs `pdesk run` with a HOME of its own, apart from the folder that it is started in. */
export async function run(args, { cwd = folder(), home = folder(), env } = {}) {
  const result = await pdesk(["run", ...args, "--out", "results"], {
    cwd,
    env: { PATH: barePath(), HOME: home, ...env },
  });
  const out = join(cwd, "results");
  const lines = existsSync(join(out, "attempts.jsonl"))
    ? readFileSync(join(out, "attempts.jsonl"), "utf8")
    : "";
  const attempts = Bun.JSONL.parse(lines);
  const fileOf = (attempt, name) =>
    filesUnder(join(out, attempt.trial))
      .filter((path) => path.endsWith(`/${name}`))
      .map((path) => readFileSync(path, "utf8"))[0];
  return { ...result, out, attempts, fileOf, of: (id) => attempts.filter((attempt) => attempt.task === id) };
}

/** Each task once. */
export function runTasks(agent, tasks, { args = [], ...options } = {}) {
  const corpus = join(
    folder({ "corpus.json": JSON.stringify({ name: "tasks", attempts: 1, tasks }) }),
    "corpus.json",
  );
  return run(["--corpus", corpus, "--agent", agent, ...args], options);
}

export function filesUnder(root) {
  return readdirSync(root, { recursive: true })
    .map((name) => join(root, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** The files in which a secret can be read, as it is or by decoding base64. */
export function filesShowing(root, secret) {
  return filesUnder(root).filter((path) => {
    const text = readFileSync(path, "latin1");
    const runs = text.replace(/\\+n|\n/g, "").match(/[A-Za-z\d+/]{24,}/g) ?? [];
    const decoded = runs.flatMap((each) =>
      [0, 1, 2, 3].map((skip) => Buffer.from(each.slice(skip), "base64").toString("latin1")),
    );
    return [text, ...decoded].some((each) => each.includes(secret));
  });
}
