import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { version } from "../../package.json";
import { barePath, programs } from "./agents.ts";
import { REPOSITORY, TOKEN } from "./github.ts";
import { folder, PROJECT } from "./pdesk.ts";

export const ACTION = Bun.YAML.parse(readFileSync(join(PROJECT, "action.yml"), "utf8"));

const NODE = (await Bun.$`node -p process.execPath`.text()).trim();
/** No test may change the machine, so these only note their words. */
const NOTED = ["apt-get", "sysctl", "npm", "make"];

/** As much of GitHub's expressions as action.yml uses. Anything else is an error. */
function evaluate(expression, context) {
  const terms = expression.split("&&").map((term) => term.trim());
  if (terms.length > 1) return terms.every((term) => evaluate(term, context));
  if (terms[0] === "!cancelled()") return true;
  const [, path, operator, text] = /^([\w.-]+)(?: ([!=]=) '(\w*)')?$/.exec(terms[0]);
  const [name, key, , output] = path.split(".");
  const value = name === "steps" ? (context.steps[key]?.[output] ?? "") : context[name][key];
  if (value === undefined) throw new Error(`There is no ${path}.`);
  return operator ? (value === text) === (operator === "==") : value;
}

function filled(texts = {}, context) {
  const fill = (text) => text.replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression, context));
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text)]));
}

/** The lines that the runner would obey. It takes the old `##[` form anywhere in a line. */
function commandsIn(log) {
  let resume;
  const commands = log.split(/[\r\n]/).filter((line) => {
    if (resume !== undefined) {
      if (line === resume) resume = undefined;
      return false;
    }
    if (line.startsWith("::stop-commands::")) resume = `::${line.split("::")[2]}::`;
    return resume === undefined && /^\s*::|##\[/.test(line);
  });
  if (resume !== undefined) throw new Error(`A step left commands switched off:\n${log}`);
  return commands;
}

function useCache(caches, { uses }, { path, key, "restore-keys": prefix }) {
  if (uses.startsWith("actions/cache/save@")) {
    if (caches.some((each) => each.key === key)) throw new Error(`The cache has ${key} already.`);
    caches.push({ key, path, copy: folder() });
    return cpSync(path, caches.at(-1).copy, { recursive: true, preserveTimestamps: true });
  }
  if (!uses.startsWith("actions/cache/restore@")) throw new Error(`There is no stand-in for ${uses}.`);
  const found = caches.findLast((each) => each.path === path && each.key.startsWith(prefix));
  if (found) cpSync(found.copy, path, { recursive: true, preserveTimestamps: true });
}

/** One job on a new machine: checks out `commit` as actions/checkout does, and then runs the steps of action.yml. */
export async function runAction(hub, job) {
  const { name, event, commit, inputs, env, tools, depth = 1, ref = `v${version}` } = job;
  const machine = join(hub.notes, "machine");
  rmSync(machine, { recursive: true, force: true });
  const [workspace, temp, home, action] = ["work", "temp", "home", "action"].map((each) =>
    join(machine, each),
  );
  for (const each of [workspace, temp, home]) mkdirSync(each, { recursive: true });
  for (const path of [
    "action",
    "bin/install.sh",
    "src/run/change/reuse-limit.json",
    "package.json",
    "test/peers/package.json",
  ])
    cpSync(join(PROJECT, path), join(action, path), { recursive: true });
  const file = (base, text = "") => {
    writeFileSync(join(machine, base), text);
    return join(machine, base);
  };
  const noted = file("noted");
  const scripts = {
    ...Object.fromEntries(NOTED.map((each) => [each, ""])),
    ...tools,
  };
  const stubs = programs({
    ...Object.fromEntries(
      Object.entries(scripts).map(([each, more]) => [
        each,
        `#!/bin/sh\necho ${each} "$@" >> ${noted}\n${more}\n`,
      ]),
    ),
    sudo: '#!/bin/sh\nshift\nexec "$@"\n',
  });
  const variables = {
    PATH: job.path ? `${stubs}:${job.path}` : barePath(stubs, dirname(NODE)),
    HOME: home,
    RUNNER_TEMP: temp,
    RUNNER_OS: "Linux",
    RUNNER_ARCH: "X64",
    RUNNER_ENVIRONMENT: "github-hosted",
    GITHUB_ACTION_PATH: action,
    GITHUB_ACTOR: "writer",
    GITHUB_EVENT_NAME: name,
    GITHUB_EVENT_PATH: file("event", JSON.stringify({ repository: { default_branch: "main" }, ...event })),
    GITHUB_REF: event.ref ?? "refs/pull/7/merge",
    GITHUB_SHA: commit,
    GITHUB_RUN_ID: "1",
    GITHUB_REPOSITORY: REPOSITORY,
    GITHUB_SERVER_URL: hub.url,
    GITHUB_API_URL: `${hub.url}/api`,
    GITHUB_GRAPHQL_URL: `${hub.url}/api/graphql`,
    GITHUB_STEP_SUMMARY: file("summary"),
    ...env,
  };

  const git = async (...words) =>
    (await Bun.$`git ${words}`.cwd(workspace).env({ PATH: process.env.PATH }).text()).trim();
  const login = [`http.${hub.url}/.extraheader`, `AUTHORIZATION: Basic ${btoa(`x-access-token:${TOKEN}`)}`];
  await git("init", "--quiet");
  await git("remote", "add", "origin", `${hub.url}/${REPOSITORY}`);
  await git(
    "-c",
    login.join("="),
    "fetch",
    "--quiet",
    ...(depth ? [`--depth=${depth}`] : []),
    "origin",
    commit,
  );
  await git("checkout", "--quiet", commit);
  if (job.persistCredentials) await git("config", ...login);

  const context = { steps: {}, github: { token: TOKEN, action_repository: "OWNER/pdesk", action_ref: ref } };
  const defaults = Object.entries(ACTION.inputs).map(([each, input]) => [each, input.default ?? ""]);
  context.inputs = { ...filled(Object.fromEntries(defaults), context), scenario: "post", ...inputs };
  const result = { code: 0, log: "", commands: [] };
  for (const step of ACTION.runs.steps) {
    const condition = step.if?.replace(/^\$\{\{|\}\}$/g, "");
    if (result.code !== 0 && !condition?.includes("cancelled()")) continue;
    if (condition && !evaluate(condition, context)) continue;
    if (step.uses) {
      useCache(hub.caches, step, filled(step.with, context));
      continue;
    }
    const files = { GITHUB_OUTPUT: file("output"), GITHUB_PATH: file("path") };
    const child = Bun.spawn(["bash", "--noprofile", "--norc", "-eo", "pipefail", file("step", step.run)], {
      cwd: workspace,
      env: { ...variables, ...files, ...filled(step.env, context) },
      stderr: "pipe",
    });
    job.onStep?.(step.id, child);
    const logs = await Promise.all([child.stdout.text(), child.stderr.text()]);
    result.code = (await child.exited) || result.code;
    result.log += logs.join("");
    result.commands.push(...logs.flatMap(commandsIn));
    const lines = (path) => readFileSync(path, "utf8").split("\n").filter(Boolean);
    context.steps[step.id] = Object.fromEntries(
      lines(files.GITHUB_OUTPUT).map((line) => line.split(/=(.*)/, 2)),
    );
    for (const path of lines(files.GITHUB_PATH)) variables.PATH = `${path}:${variables.PATH}`;
  }
  const outputs = Object.entries(ACTION.outputs).map(([each, { value }]) => [each, value]);
  return {
    ...{ ...result, workspace, git },
    outputs: filled(Object.fromEntries(outputs), context),
    summary: readFileSync(variables.GITHUB_STEP_SUMMARY, "utf8"),
    noted: readFileSync(noted, "utf8").replaceAll(machine, "").split("\n").filter(Boolean),
  };
}
