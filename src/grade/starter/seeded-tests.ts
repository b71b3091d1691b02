import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Files, partOf } from "../../record/app-survey.ts";
import { changesTo, layOver, type Starter } from "../../record/starter.ts";
import { decodeText } from "../../system/text/decode.ts";
import { find } from "../../system/workspace-files.ts";
import { type AppCommand, planApp } from "../app/plan/plan.ts";
import { openProject } from "../app/plan/recipe.ts";
import { CODE, looksLikeTest, refersTo } from "./file-names.ts";
import { followCommand, type UsedFile } from "./follow-command.ts";
import { keysDiffer, withSeededKeys } from "./seeded-keys.ts";

const LARGEST_SOURCE = 2 ** 18;
const IN_TEST_FOLDER = /(^|\/)(tests?|__tests__|__snapshots__|__mocks__|testdata)\//;
const PYTHON_TEST = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;
/** These can tell pytest to leave tests out. The app is installed by then, so the whole file can go back. */
const PYTEST_SETTINGS = /(^|\/)(pyproject\.toml|setup\.cfg)$/;

/** A starter's own tests, and what decides them. */
export interface SeededTests {
  command: AppCommand;
  /** Makes them as they were seeded in `copy`, a copy of `app`. It gives the paths that it put back, and those of added tests that it took out. */
  restore(app: Files, copy: string): { restored: string[]; removed: string[] };
}

const known = new WeakMap<Starter, Map<string | undefined, SeededTests | undefined>>();

/** `line` is the task's own command. Undefined where there is none, and the starter has no tests that pdesk can find. */
export function seededTests(starter: Starter, line: string | undefined): SeededTests | undefined {
  return known.getOrInsert(starter, new Map()).getOrInsertComputed(line, () => findTests(starter, line));
}

function findTests(starter: Starter, line: string | undefined): SeededTests | undefined {
  const texts = textsOf(starter);
  const plan = planApp(starter.folder, []);
  const command =
    line === undefined ? (plan.test ?? usualCommand(starter, plan.root, texts)) : { line, cwd: plan.top };
  if (!command) return undefined;

  const { files, finds } = followCommand(command.line, texts, command.cwd);
  const uses = Map.groupBy(
    files.filter((file) => decides(file, texts.get(file.path) ?? "")),
    ({ path }) => path,
  );
  const keysOf = (path: string): string[][] | undefined =>
    uses.get(path)?.every(({ keys }) => keys) ? uses.get(path)?.flatMap(({ keys = [] }) => keys) : undefined;
  const isPytest = finds.some((found) => found.test("conftest.py"));
  const isTest = (path: string): boolean =>
    IN_TEST_FOLDER.test(path) || finds.some((found) => found.test(path));
  const isGuarded = (path: string): boolean =>
    uses.has(path) || IN_TEST_FOLDER.test(path) || (isPytest && PYTEST_SETTINGS.test(path));
  const stemOf = (path: string): string => basename(path).replace(CODE, "");
  const stems = new Set([...texts.keys()].filter(isGuarded).map(stemOf));

  return {
    command,
    restore(app, copy) {
      const { changed, added } = changesTo(starter, app);
      const written = new Set(
        [...changed, ...added].map(({ path }) => path).filter((path) => CODE.test(path) && !isTest(path)),
      );
      const sources = [...textsOf(partOf(app, written)).values()];
      // `api-spec.js` may be a part of the app, and a build may have made `dist/cart.test.js` from a seeded test.
      const isNeeded = (path: string): boolean =>
        sources.some((text) => refersTo(text, path)) || (plan.build.length > 0 && stems.has(stemOf(path)));
      const removed = added
        .map(({ path }) => path)
        .filter((path) => uses.has(path) || (isTest(path) && !isNeeded(path)));
      for (const path of removed)
        if (find(copy, dirname(path)).kind === "folder") rmSync(join(copy, path), { force: true });

      const restored = changed
        .map(({ path }) => path)
        .filter((path) => {
          const keys = keysOf(path);
          return keys ? keysDiffer(keys, texts.get(path), copy, path) : isGuarded(path);
        });
      const merged = restored.flatMap((path) => {
        const keys = keysOf(path);
        return keys ? { path, text: withSeededKeys(keys, texts.get(path), copy, path) ?? "" } : [];
      });
      // They must be newer than whatever the app's build made of its own versions.
      layOver(partOf(starter, new Set(restored)), copy, new Date());
      for (const { path, text } of merged)
        if (find(copy, path).kind === "file") writeFileSync(join(copy, path), text);
      return { restored, removed };
    },
  };
}

/** A command may also run the app itself, which must stay as the agent left it. */
function decides({ path, as }: UsedFile, text: string): boolean {
  if (as !== "script") return as === "test" || as === "setting";
  return looksLikeTest(path) || /\.(ba)?sh$|(^|\/)scripts\//.test(path) || /\bassert\b/.test(text);
}

/** Each file's text by its path. It is empty for a large or binary file, and one whose name held a mask. */
function textsOf({ folder, kept }: Files): Map<string, string> {
  const textOf = (file: string): string => {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? Infinity;
    const bytes = size > LARGEST_SOURCE ? undefined : readFileSync(file);
    return !bytes || bytes.includes(0) ? "" : decodeText(bytes);
  };
  return new Map(
    kept.flatMap(({ type, path }) => (type === "file" ? [[path, textOf(join(folder, path))]] : [])),
  );
}

/** For an app with no `test` script. Each runner is asked to name every test, and to go on after one that fails. */
export function usualCommand(app: Files, cwd: string, texts = textsOf(app)): AppCommand | undefined {
  const project = openProject(join(app.folder, cwd));
  const paths = [...texts.keys()];
  const holding = (path: RegExp, text: RegExp): string[] =>
    paths.filter((each) => path.test(each) && text.test(texts.get(each) ?? ""));
  const has = (path: RegExp, text = /^/): boolean => holding(path, text).length > 0;
  const fetching = (line: string): AppCommand => ({ line, cwd, fetches: true });

  if (project.first("go.mod") && has(/_test\.go$/)) return fetching("go test -v ./...");
  if (project.first("Cargo.toml") && has(/\.rs$/, /#\[(\w+::)?test\]/))
    return fetching("cargo test --no-fail-fast --target-dir target");
  if (project.first("pom.xml") && has(/(^|\/)src\/test\//)) return fetching("mvn --batch-mode test");
  if (/^test\s*:(?!=)/m.test(project.text(project.first("GNUmakefile", "makefile", "Makefile") ?? "")))
    return { line: "make test", cwd };

  const tests = holding(PYTHON_TEST, /\bdef test/);
  const [first] = tests;
  if (first === undefined) return undefined;
  if (
    has(/\.(py|txt|toml|cfg|ini)$/, /\bpytest\b/) ||
    tests.some((path) => !/\bTestCase\b/.test(texts.get(path) ?? ""))
  )
    return { line: "python3 -m pytest -rA --continue-on-collection-errors", cwd };
  // unittest looks only into folders that are packages.
  const folder = ["tests", "test"].find(
    (name) => first.startsWith(`${join(cwd, name)}/`) && !project.first(`${name}/__init__.py`),
  );
  return { line: `python3 -m unittest discover -v${folder ? ` -s ${folder}` : ""}`, cwd };
}
