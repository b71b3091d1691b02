import { join } from "node:path";
import type { Files } from "../../record/app-survey.ts";
import type { CheckWarning, Step } from "../../record/formats/check.ts";
import { layOver, type Starter } from "../../record/starter.ts";
import type { Environment } from "../../system/process/environment.ts";
import { copyPackageSettings } from "../../system/process/package-settings.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { lastWords } from "../../system/process/shell-run.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { nameList } from "../../system/text/name-list.ts";
import { type AppOptions, type BuiltApp, buildApp } from "../app/app.ts";
import { shownCommand } from "../app/app-process.ts";
import { excerpt } from "../excerpt.ts";
import { errorsIn } from "../steps/error-lines.ts";
import { fail, pass, undetermined, type Verdict } from "../verdict.ts";
import { type SeededTests, usualCommand } from "./seeded-tests.ts";
import { compareTestRuns, readTestRun } from "./test-results.ts";

const LIMIT_SECONDS = 300;
const KEPT_BYTES = 16 * 2 ** 20;
const KILLED = 137;
const MOST_NAMED = 5;

export interface TestRequest {
  starter: Starter;
  tests: SeededTests;
  /** The app as it was sealed, and as it was then built with `options`. */
  source: Files;
  built: BuiltApp;
  options: AppOptions;
  /** What the app is started with. Its code may need that as soon as a test imports it. */
  env: Environment;
  warn(warning: CheckWarning): void;
}

interface Ran {
  /** Null where it ran out of time. */
  code: number | null;
  ms: number;
  output: string;
  /** Its errors, or else its last lines. */
  said: string;
  restored: string[];
}

/**
 * Runs the starter's own tests, as they were seeded, on an app that grew from it. Where they fail, they are run on the
 * untouched starter too, against the same API, and only a test that passes there counts against the app.
 */
export async function judgeOwnTests(request: TestRequest): Promise<Verdict> {
  const { starter, tests, options, warn } = request;
  const after = await runTests(request);
  request.built.steps.push(stepOf(after, request));
  const command = `\`${shownCommand(tests.command)}\``;
  const asSeeded =
    after.restored.length > 0
      ? ` It ran with the starter's own ${nameList(after.restored, MOST_NAMED)}.`
      : "";
  if (after.code === 0) return pass(`${command} passed.${asSeeded}`);
  if (after.code === KILLED) return undetermined(`${command} was killed, perhaps for want of memory.`);

  await using scratch = scratchFolder();
  const untouched = { folder: join(scratch.path, "app"), kept: starter.kept };
  layOver(starter, untouched.folder);
  await using built = await buildApp({ app: untouched.folder, leftOut: [] }, options);
  const before = await runTests({ ...request, source: untouched, built });

  const listed = (names: readonly string[]): string =>
    nameList(
      [...new Set(names)].map((name) => `"${excerpt(name, 100)}"`),
      MOST_NAMED,
    );
  const broke = (names: readonly string[]): Verdict => {
    const how =
      after.code === null
        ? endingOf(after, options)
        : names.length > 0
          ? `no longer passes ${listed(names)}`
          : `${endingOf(after, options)}, which it does not with the untouched starter`;
    return fail(`${command} ${how}.${asSeeded}${after.said && ` It printed: ${after.said}`}`);
  };
  const [earlier, now] = [readTestRun(before.output), readTestRun(after.output)];
  if (after.code === null && before.code !== null && before.ms > after.ms / 2)
    return undetermined(
      `${command} ${endingOf(after, options)}, and takes over half as long on the untouched starter.`,
    );
  if (before.code === 0) return broke(now.failed);
  if (after.code === null && before.code !== null) return broke([]);

  const found = compareTestRuns(earlier, now);
  switch (found.code) {
    case "broken":
      return broke(found.names);
    case "unclear":
      return undetermined(
        `${command} fails ${listed(found.names)}. The untouched starter fails other tests, and its output does not show whether it passes these.${asSeeded}`,
      );
    case "none_broken":
      return pass(
        `${command} fails only what does not pass on the untouched starter either${now.failed.length > 0 ? `: ${listed(now.failed)}` : ""}.${asSeeded}`,
      );
    case "unnamed":
      warn({ code: "starter_tests_unread" });
      return pass(
        `${command} ${endingOf(before, options)} on the untouched starter too, and names no test, so it decides nothing.${before.said && ` It printed: ${before.said}`}`,
      );
  }
}

/** Runs the tests of an app that had no starter's to keep. The agent wrote them, so a failure is only reported. */
export async function reportOwnTests(
  source: Files,
  built: BuiltApp,
  env: Environment,
  warn: TestRequest["warn"],
): Promise<void> {
  const command = built.plan.test ?? usualCommand(source, built.plan.root);
  // A new copy has none of what the build downloaded.
  if (!command || command.fetches) return;
  const { status } = await built.test({ command, env: { ...env, CI: "true" } });
  if (status === "fail") warn({ code: "own_test_failed" });
}

async function runTests({ tests, source, built, options, env: appEnv }: TestRequest): Promise<Ran> {
  const copy = built.copy();
  const { restored, removed } = tests.restore(source, copy.folder);
  // The tests may be compiled, and the app was built with the agent's own.
  const rebuilds =
    restored.length + removed.length > 0 ? built.plan.build.filter(({ fetches }) => !fetches) : [];
  if (tests.command.fetches) await options.packages?.fillHome(copy.home, copy.folder, options.signal);
  // Without CI, several runners wait for a file to change.
  const env = { ...(tests.command.fetches && copyPackageSettings(copy.home)), ...appEnv, CI: "true" };
  const limits = { env, keptBytes: KEPT_BYTES, timeoutMs: 1000 * (options.timeoutSeconds ?? LIMIT_SECONDS) };
  for (const { line, cwd } of rebuilds) await copy.run(line, { ...limits, cwd });
  // The agent may have removed the folder that the tests run in.
  layOver(
    {
      folder: copy.folder,
      kept: tests.command.cwd === "." ? [] : [{ type: "folder", path: tests.command.cwd }],
    },
    copy.folder,
  );
  const began = performance.now();
  const ran = await copy.run(tests.command.line, { ...limits, cwd: tests.command.cwd });
  const clean = (text: string): string => text.replaceAll(`${copy.folder}/`, "./");
  const [stdout, stderr] = [clean(ran.stdout), clean(ran.stderr)];
  const said =
    ran.code === 0
      ? ""
      : (errorsIn(stderr, clean) ?? errorsIn(stdout, clean) ?? excerpt(lastWords({ stdout, stderr }), 400));
  return {
    code: ran.code,
    ms: Math.round(performance.now() - began),
    output: `${stdout}\n${stderr}`,
    said,
    restored,
  };
}

/** The rest of a sentence whose subject is the command. */
function endingOf({ code }: Ran, { timeoutSeconds = LIMIT_SECONDS }: AppOptions): string {
  return code === null ? `did not end within ${timeoutSeconds} s` : `ended with exit code ${code}`;
}

function stepOf(ran: Ran, { tests, options }: TestRequest): Step {
  const lines = ran.output.trim().split("\n").slice(-20);
  return {
    name: "test",
    status: ran.code === 0 ? "pass" : "fail",
    command: shownCommand(tests.command),
    observed: `It ${endingOf(ran, options)}.`,
    ms: ran.ms,
    output: lines.map((line) => maskKeys(line).slice(0, 300).toWellFormed()),
  };
}
