import { type AppRunner, appRunner } from "../../grade/review/app-runner.ts";
import type { BenchOptions } from "../../grade/review/bench.ts";
import { appFolderOf } from "../../record/app-survey.ts";
import { holdTrial } from "../../record/held-trial.ts";
import { readManifest } from "../../record/manifest.ts";
import { progress } from "../../system/log.ts";
import { keepTranscript } from "./keep-transcript.ts";
import { accessTo, adopt, evidenceOf, folderOf, openTrial, type TrialOptions } from "./open-trial.ts";
import { queueOfOne, queueOfRun, type RunAttempt } from "./queue.ts";
import { serveReview } from "./server.ts";

export interface ReviewOptions extends TrialOptions, BenchOptions {
  /** The page's. */
  port: number | undefined;
}

export interface RunningReview extends AsyncDisposable {
  url: string;
  /** The copy of the trial's world, where that is served from the start. */
  sandboxUrl?: string;
  /** Where pdesk started the app of `--app`. */
  appUrl?: string;
}

/** Whatever can refuse does so before the trial is changed. */
export async function reviewLog(
  log: string,
  transcripts: readonly string[],
  options: ReviewOptions,
): Promise<RunningReview> {
  const folder = folderOf(log);
  await using parts = new AsyncDisposableStack();
  await evidenceOf(log, transcripts);
  const isServed = readManifest(folder) !== undefined;
  if (isServed) holdTrial(log)[Symbol.dispose]();
  const access = await accessTo(log, options);
  const apps = parts.use(appRunner(options));
  if (options.app !== undefined) await startGivenApp(options.app, access, apps);
  // Any other sandbox waits for a click, which leaves the trial free for `serve --resume`.
  else if (access.subject && access.isMock) await apps.serveOnly(access.subject);
  const { bench, url: appUrl } = apps.stateOf(log);
  using held = isServed && !bench ? holdTrial(log) : undefined;

  if (!isServed) await adopt(log, folder, options);
  const trial = parts.use(
    await openTrial({ log, access }, options, async () => {
      if (transcripts.length > 0) progress(await keepTranscript(transcripts, folder));
    }),
  );
  const { url } = parts.use(serveReview(queueOfOne(trial), apps, options));
  (bench?.trial ?? held)?.endBuild("review", options.now);
  const running = parts.move();
  return {
    url,
    sandboxUrl: bench?.workbench.url,
    appUrl,
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

async function startGivenApp(
  folder: string,
  { subject, obstacle }: Awaited<ReturnType<typeof accessTo>>,
  apps: AppRunner,
): Promise<void> {
  appFolderOf(folder);
  if (!subject) throw obstacle;
  await apps.order(subject, "start");
  const { failure } = apps.stateOf(subject.log);
  if (failure) throw failure;
}

export async function reviewRun(
  attempts: readonly RunAttempt[],
  options: ReviewOptions,
): Promise<RunningReview> {
  await using parts = new AsyncDisposableStack();
  const queue = parts.use(queueOfRun(attempts, options));
  const { url } = parts.use(serveReview(queue, parts.use(appRunner(options)), options));
  const running = parts.move();
  return { url, [Symbol.asyncDispose]: () => running.disposeAsync() };
}
