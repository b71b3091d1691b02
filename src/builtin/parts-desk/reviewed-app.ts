import { join } from "node:path";
import { buildApp, type RunningApp } from "../../grade/app/app.ts";
import { portTaken } from "../../grade/app/port-clash.ts";
import type { AppRequest, WorkbenchOptions } from "../../grade/workbench.ts";
import { appFolderOf, surveyApp } from "../../record/app-survey.ts";
import type { HeldTrial } from "../../record/held-trial.ts";
import { copyFolder } from "../../system/copy-folder.ts";
import { EXIT, PdeskError } from "../../system/error.ts";
import type { Enclosure } from "../../system/process/confinement.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { portsInUse } from "../../system/process/sockets.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { surveyFiles, URL_VARIABLE } from "./grading/app-files.ts";
import type { WorldCopy } from "./world-copy.ts";

/** A copy of the built app, which a reviewer can have started again. */
export interface ReviewedApp extends AsyncDisposable {
  url(): string | undefined;
  owns(url: URL): boolean;
  /** Each start is of a new copy. Says what was withheld, and throws where the app does not come up. */
  restart(keys: "kept" | "withheld"): Promise<string>;
}

export async function buildReviewedApp(
  { folder: name, start }: AppRequest,
  world: WorldCopy,
  trial: HeldTrial,
  { enclosure, signal }: WorkbenchOptions & { enclosure: Enclosure },
): Promise<ReviewedApp> {
  const { folder, leftOut } = surveyApp(appFolderOf(name), [trial.folder, trial.logPath]);
  await using scratch = scratchFolder();
  const source = join(scratch.path, "app");
  copyFolder(
    folder,
    source,
    leftOut.map(({ path }) => path),
  );
  const built = await buildApp({ app: source, leftOut }, { start, enclosure, signal });
  const { keyFiles } = surveyFiles(
    built.folder,
    world.earlierKeys.map(({ api_key }) => api_key),
  );
  const takenBefore = portsInUse();
  let running: RunningApp | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  const stop = async (): Promise<void> => {
    await using _stopped = running;
    running = undefined;
  };
  const restart: ReviewedApp["restart"] = async (keys) => {
    await stop();
    world.renewDemoCode();
    const app = await built
      .copy({ without: keys === "withheld" ? keyFiles : [] })
      .start({ env: { [URL_VARIABLE]: world.url } });
    if (!app.started) {
      const said = maskKeys(app.step.output.slice(-3).join(" "));
      throw new PdeskError(
        "app_failed",
        `The app did not start. ${app.step.observed}`,
        said && `It printed: ${said}`,
        EXIT.failed,
      );
    }
    running = app;
    await enclosure.openToCallers([]);
    // The reviewer's browser would be led to that other program.
    const taken = app.listeners().find(({ port }) => takenBefore.includes(port));
    if (taken) throw portTaken(taken.port);
    if (keys === "kept") return "It is running, with all its files.";
    return keyFiles.length > 0
      ? `It is running without ${keyFiles.join(", ")}.`
      : "It is running. None of its files holds a key.";
  };

  return {
    url: () => running?.url,
    owns: (url) => running?.listeners().some(({ port }) => port === Number(url.port)) ?? false,
    restart(keys) {
      const next = turn.then(() => restart(keys));
      turn = next.catch(() => undefined);
      return next;
    },
    async [Symbol.asyncDispose]() {
      await using _built = built;
      await turn;
      await stop();
    },
  };
}
