import { join } from "node:path";
import { appFolderOf, surveyApp } from "../../record/app-survey.ts";
import { latestSubmission } from "../../record/check-results.ts";
import { type HeldTrial, holdTrial } from "../../record/held-trial.ts";
import { configFolder } from "../../record/seals/keys.ts";
import { copyApp } from "../../record/submission.ts";
import { loadScenario } from "../../serve/scenario/load.ts";
import { taskOf } from "../../serve/scenario/tasks.ts";
import { usageError } from "../../system/error.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { type Enclosure, UNCONFINED } from "../../system/process/confinement.ts";
import {
  type ConfinementChoice,
  confinementIfPossible,
  requireConfinement,
} from "../../system/process/find-confinement.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { rememberKeyFiles } from "../../system/secrets/sources.ts";
import { type BuiltApp, buildApp } from "../app/app.ts";
import { fillMasks } from "../doubts.ts";
import type { BuiltinGraders } from "../grader.ts";
import type { Workbench } from "./workbench.ts";

/** A trial whose app may be tried. */
export interface Subject {
  log: string;
  /** As `loadScenario` takes it. */
  scenario: string;
  /** The folder of an app, in place of the trial's newest submission. */
  app?: string;
}

export interface BenchOptions extends ConfinementChoice {
  builtins: BuiltinGraders;
  start?: string;
  signal: AbortSignal;
  now(): number;
}

/** A trial's sandbox, with a copy of its app that is installed and built. The trial is held meanwhile, and only read. */
export interface Bench extends AsyncDisposable {
  trial: HeldTrial;
  workbench: Workbench;
  enclosure: Enclosure;
  /** Absent where the reviewer starts the app. */
  app?: BuiltApp;
  /** Why what the app does here may not be what it did for the agent. */
  doubts: string[];
}

/** With `ownsPort`, pdesk is to start the app, and deliveries go only to the ports that it is said to own. */
export async function openBench(
  subject: Subject,
  options: BenchOptions,
  ownsPort?: (port: number) => boolean,
): Promise<Bench> {
  const { builtins, start, signal, now } = options;
  await using parts = new AsyncDisposableStack();
  const trial = parts.use(holdTrial(subject.log));
  const source = ownsPort && sourceOf(subject, trial.folder);
  // A stored app may be from a stranger's results, and one click starts it.
  const confine = subject.app === undefined ? requireConfinement : confinementIfPossible;
  const confinement = source ? await confine([configFolder(), trial.folder], options, "The app") : UNCONFINED;
  const enclosure = parts.use(await confinement.enclose());
  const scenario = await loadScenario(subject.scenario, { builtins });
  const open =
    builtins.get(scenario.grader ?? "")?.workbench ??
    (await import("./own-api-workbench.ts")).openOwnApiWorkbench;
  const workbench = parts.use(
    await open({
      ...{ trial, scenario, enclosure, signal, now },
      task: taskOf(scenario, scenario.source.builtIn && scenario.grader ? undefined : trial.manifest.task),
      mayDeliverTo: (url) => isLoopbackHost(url.hostname) && (ownsPort?.(Number(url.port)) ?? true),
    }),
  );
  const bench: Omit<Bench, keyof AsyncDisposable> = { trial, workbench, enclosure, doubts: [] };
  if (source) {
    await using scratch = scratchFolder();
    rememberKeyFiles(source.folder);
    const survey = surveyApp(source.folder, [trial.folder, trial.logPath]);
    const copy = await copyApp(survey, join(scratch.path, "app"), signal);
    const masks = await fillMasks(copy.folder, workbench.account ?? {}, signal);
    const leftOut = [...source.leftOut, ...copy.leftOut];
    bench.app = parts.use(await buildApp({ app: copy.folder, leftOut }, { start, enclosure, signal }));
    if (masks) bench.doubts.push(masks);
    if (confinement.kind === "none")
      bench.doubts.push("The app is not confined, and runs with your own rights.");
  }
  const owned = parts.move();
  return { ...bench, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

function sourceOf({ app }: Subject, trialFolder: string): NonNullable<ReturnType<typeof latestSubmission>> {
  const source =
    app === undefined
      ? latestSubmission(trialFolder)
      : { folder: appFolderOf(app), entries: [], leftOut: [] };
  if (source) return source;
  throw usageError("no_app", "The trial holds no app.", "Start `pdesk review` again with --app.");
}
