// Runs shellcheck on every shell script, and actionlint on the workflows, the action's steps and the manual's workflow.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import * as v from "valibot";

process.chdir(join(import.meta.dir, ".."));

const ACTIONLINT_VERSION = "1.7.12";
const HOME = resolve(".tools/linters");
const PATH = `${process.env.PATH}:${HOME}/bin:${HOME}/go`;
const env = { ...process.env, PATH, GOBIN: `${HOME}/go` };

const CONDA_FORGE = [
  ...["micromamba", "create", "--quiet", "--yes", "--prefix", HOME],
  ...["--override-channels", "--channel", "conda-forge", `actionlint=${ACTIONLINT_VERSION}`, "shellcheck"],
];
const WAYS_TO_INSTALL = {
  shellcheck: [CONDA_FORGE],
  actionlint: [
    CONDA_FORGE,
    ["go", "install", `github.com/rhysd/actionlint/cmd/actionlint@v${ACTIONLINT_VERSION}`],
  ],
};

const Action = v.object({
  inputs: v.record(v.string(), v.unknown()),
  outputs: v.record(v.string(), v.object({ value: v.string() })),
  runs: v.object({ steps: v.array(v.unknown()) }),
});

async function succeeds(argv: string[], cwd = "."): Promise<boolean> {
  return (await Bun.spawn(argv, { cwd, env, stdio: ["ignore", "inherit", "inherit"] }).exited) === 0;
}

/** Where the linter is missing and cannot be installed, that is said, and in CI it is a failure. */
async function isReady(linter: keyof typeof WAYS_TO_INSTALL): Promise<boolean> {
  const isThere = (program = ""): boolean => Bun.which(program, { PATH }) !== null;
  for (const way of WAYS_TO_INSTALL[linter]) if (!isThere(linter) && isThere(way[0])) await succeeds(way);
  if (isThere(linter)) return true;
  console.error(`${linter} was NOT run, because it could not be installed. Install it, or micromamba.`);
  if (process.env.CI) process.exitCode = 1;
  return false;
}

/** actionlint reads the steps only of a workflow, so the action's are put into one. */
async function lintAction(): Promise<boolean> {
  const text = readFileSync("action.yml", "utf8");
  const action = v.parse(Action, Bun.YAML.parse(text));
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: "string" }]));
  const outputs = Object.fromEntries(
    Object.entries(action.outputs).map(([name, { value }]) => [name, value]),
  );
  const job = { "runs-on": "ubuntu-24.04", outputs, steps: action.runs.steps };
  const manual = /```yaml\n([\s\S]*?)```/.exec(readFileSync("docs/reference/github-action.md", "utf8"));
  const files = {
    ".git/HEAD": "",
    "pdesk/action.yml": text,
    ".github/workflows/manual.yml": manual?.[1]?.replace(/OWNER\/\w+@\S+/, "./pdesk") ?? "",
    ".github/workflows/steps.yml": JSON.stringify(
      { on: { workflow_call: { inputs } }, jobs: { job } },
      null,
      2,
    ),
  };
  const root = mkdtempSync(join(tmpdir(), "pdesk-lint-"));
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return await succeeds(["actionlint"], root);
}

const filesLike = (pattern: string): string[] => [...new Bun.Glob(pattern).scanSync({ dot: true })];
const scripts = [
  ".ci/run",
  ...["action", "bin", "test/peers"].flatMap((folder) => filesLike(`${folder}/*.sh`)),
];
const checks = [
  ...((await isReady("shellcheck")) ? [succeeds(["shellcheck", ...scripts])] : []),
  ...((await isReady("actionlint"))
    ? [succeeds(["actionlint", ...filesLike(".github/workflows/*.yml")]), lintAction()]
    : []),
];
if ((await Promise.all(checks)).includes(false)) process.exitCode = 1;
