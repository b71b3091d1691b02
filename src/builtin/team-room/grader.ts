import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BuiltApp } from "../../grade/app/app.ts";
import type { Grader, GradingContext } from "../../grade/grader.ts";
import { fail } from "../../grade/verdict.ts";
import type { Check } from "../../record/formats/check.ts";
import { eventually } from "../../system/bounded.ts";
import { progress } from "../../system/log.ts";
import { isOwnUrl, urlIn } from "./address-check.ts";
import { IN_THE_ROOM, SERVED } from "./checks.ts";
import { WAIT_MS } from "./controls.ts";
import { prepareTabs, type Tabs } from "./tab.ts";
import { visitRoom } from "./visit.ts";

const ENTRY = "dist/app.js";
const MOST_URLS = 50;

export default {
  takes: [],
  runtime: "node",
  async open(context) {
    const tabs = prepareTabs(await context.browser(), context.signal);
    return {
      judge: (app) => judgeRoom(app, tabs, context),
      [Symbol.asyncDispose]: tabs[Symbol.asyncDispose],
    };
  },
} satisfies Grader;

type Setting = Pick<GradingContext, "start" | "screenshot" | "warn" | "signal">;

export async function judgeRoom(app: BuiltApp, tabs: Tabs, setting: Setting): Promise<Check[]> {
  const { screenshot, signal, warn } = setting;
  // What an earlier build left in dist/ says nothing of this source.
  const broken = app.broken();
  if (broken) return allFailed(`The app was not started, since its ${broken.name} failed.`);
  if ((await app.test()).status === "fail") warn({ code: "own_test_failed" });

  const urls: string[] = [];
  const starting = { command: commandFor(app, setting), env: { PORT: "0" } };
  await using running = await app.start({
    ...starting,
    onLine(line) {
      const url = urlIn(line);
      if (url !== undefined && urls.length < MOST_URLS) urls.push(url);
    },
  });
  if (!running.started) return allFailed(`The app did not start. ${running.step.observed}`);
  // A request log may have lines with a `url` too.
  const ownUrl = (): string | undefined => urls.find((url) => isOwnUrl(url, running));
  const reported = (await eventually(WAIT_MS, ownUrl, signal)) ?? urls[0];
  progress("Running the nine checks.");
  const startAnother = (): ReturnType<BuiltApp["start"]> => app.start(starting);
  const checks = await visitRoom({ tabs, app: running, reported, startAnother, screenshot, signal });
  if (!running.alive()) {
    const lines = running.output().filter((line) => !/^\s+at /.test(line));
    warn({ code: "app_ended_printing", lines: lines.slice(-4) });
  }
  return checks;
}

/** The brief's own command, unless the user gave one or the app has no build that could have made its file. */
export function commandFor(
  { folder, plan }: BuiltApp,
  { start, warn }: Pick<Setting, "start" | "warn">,
): string | undefined {
  if (start !== undefined) return undefined;
  const buildsIt = plan.build.some(({ line, cwd }) => cwd === plan.root && line.endsWith(" run build"));
  if (buildsIt || !plan.start || existsSync(join(folder, plan.root, ENTRY))) return `node ${ENTRY}`;
  warn({ code: "no_entry_file", file: ENTRY });
  return undefined;
}

function allFailed(observed: string): Check[] {
  return [SERVED, ...IN_THE_ROOM].map(({ id, name }) => ({
    id,
    name,
    ...fail(observed),
    screenshot: null,
  }));
}
