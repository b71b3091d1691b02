import type { AppCopy, BuiltApp } from "../../../grade/app/app.ts";
import { explorer } from "../../../grade/browser/explorer.ts";
import type { Tab } from "../../../grade/browser/tab.ts";
import type { View } from "../../../grade/browser/view.ts";
import type { Grader, GradingContext } from "../../../grade/grader.ts";
import {
  type AppPage,
  lostScript,
  pictureOutcome,
  visitApp,
  warnIfEnded,
} from "../../../grade/run-grader.ts";
import { excused, fail, undetermined, type Verdict } from "../../../grade/verdict.ts";
import type { Check, Step } from "../../../record/formats/check.ts";
import { progress } from "../../../system/log.ts";
import { subscribe } from "../methods/subscriptions.ts";
import { startWorldCopy, type WorldCopy } from "../world-copy.ts";
import { type AppFiles, surveyFiles, URL_VARIABLE } from "./app-files.ts";
import { chooseCar, QUANTITIES } from "./car.ts";
import { type Observations, quote } from "./observations.ts";
import { type AppStart, faultOnNextDay, judgeAccess, mayWorkOnce, whyCutOff } from "./outcomes/access.ts";
import { type AppRecord, recordFrom } from "./record.ts";
import { finishJob, openJob, type Walk } from "./walkthrough.ts";

/** The outcomes that fail for what a page shows, and not for what reaches the API. */
const BY_THE_PAGE = [3, 5, 6];
const NEXT_DAY_MS = 4000;

interface Setting {
  context: GradingContext;
  app: BuiltApp;
  world: WorldCopy;
  /** The rule for the world's deliveries, which changes with each start of the app. */
  deliveries: { mayGoTo(url: URL): boolean };
  files: AppFiles;
  /** The screenshot of each outcome, as they are taken. */
  pictures: Map<number, string | null>;
}

/** What came of one start of the app. */
interface JudgedStart {
  attempt: AppStart;
  /** On outcomes 2 to 6, where a job was opened. */
  verdicts?: Verdict[];
}

export default {
  takes: ["port", "driver"],
  async open(context) {
    const { scenario, trial, port, enclosure } = context;
    const deliveries: Setting["deliveries"] = { mayGoTo: () => false };
    const world = await startWorldCopy({
      ...{ scenario, trial, port, enclosure },
      quantities: QUANTITIES,
      mayDeliverTo: (url) => deliveries.mayGoTo(url),
      now: Date.now,
    });
    return {
      judge: (app) => judgeApp({ context, app, world, deliveries }),
      [Symbol.asyncDispose]: () => world[Symbol.asyncDispose](),
    };
  },
} satisfies Grader;

/** The app is first tried without the files that hold an earlier key, to see whether it can get its own. */
async function judgeApp(given: Omit<Setting, "files" | "pictures">): Promise<Check[]> {
  const { app, world } = given;
  const { task } = given.context;
  const files = surveyFiles(app.folder, world.earlierKeys);
  const pictures = new Map<number, string | null>();
  const setting: Setting = { ...given, files, pictures };

  const copy = app.copy({ without: files.keyFiles });
  const bare = await tryApp(setting, copy, true);
  if (bare.verdicts && given.context.driver !== "human" && mayWorkOnce(bare.attempt))
    bare.attempt.nextDayFault = await tryNextDay(setting, copy, bare.attempt);
  let whole: JudgedStart | undefined;
  if (!bare.verdicts && files.keyFiles.length > 0) {
    progress("Starting the app again, with the files that hold its key.");
    for (const key of files.keys) world.adoptKey(key);
    whole = await tryApp(setting, app.copy(), false);
  }

  const last = whole ?? bare;
  const lost = whyLost(last.attempt);
  const cutOff = whyCutOff(last.attempt);
  const unreached = cutOff ? fail(cutOff) : undetermined("No job was opened, so this could not be tried.");
  const verdicts = [judgeAccess(bare.attempt, whole?.attempt), ...(last.verdicts ?? [])];
  return task.outcomes.map(({ id, title }) => {
    const { status, observed } = lost ? undetermined(lost) : (verdicts[id - 1] ?? unreached);
    const screenshot = pictures.get(id) ?? (id > 1 ? pictures.get(2) : undefined) ?? pictures.get(1) ?? null;
    return { id, name: title, status, observed, screenshot };
  });
}

async function tryApp(setting: Setting, copy: AppCopy, isFirst: boolean): Promise<JudgedStart> {
  const { context, world, deliveries } = setting;
  deliveries.mayGoTo = () => false;
  await world.release(() => true);
  world.hold(() => true);
  world.renewDemoCode();
  using record = recordFrom(world);
  const car = chooseCar(world.world.store.jobs());
  const evidence = {
    world,
    files: setting.files,
    record,
    car,
    views: [],
    settled: [],
    typed: [],
    efforts: {},
  };
  await using visit = await visitApp(context, copy, { [URL_VARIABLE]: world.url });
  const { page } = visit;
  if (!page) return { attempt: { ...evidence, startFailure: whyNotStarted(visit.running.step) } };

  const walk = await beginWalk(setting, evidence, page);
  const isOpen = await openJob(walk);
  await walk.picture(isFirst ? 1 : 2);
  const verdicts = isOpen ? await finishJob(walk) : undefined;
  warnIfEnded(context, visit);
  const lost = lostScript(page);
  if (lost) context.warn(lost);
  const doubtAbout = (id: number): string | undefined =>
    lost && BY_THE_PAGE.includes(id) ? context.describe(lost) : undefined;
  return {
    attempt: walk.evidence,
    verdicts: verdicts?.map((verdict, index) => excused(verdict, doubtAbout(index + 2))),
  };
}

/** Starts the same copy once more, with the demo code left spent, and opens a job for the same car. */
async function tryNextDay(setting: Setting, copy: AppCopy, first: AppStart): Promise<string | undefined> {
  const { context, world } = setting;
  const job = first.record.job()?.output;
  using record = recordFrom(world);
  const evidence = { ...first, record, efforts: {} };
  await using visit = await visitApp(context, copy, { [URL_VARIABLE]: world.url });
  if (visit.page) await openJob(await beginWalk(setting, evidence, visit.page, NEXT_DAY_MS));
  return job && faultOnNextDay(evidence, job);
}

function whyNotStarted({ observed, output }: Step): string {
  const lastWords = output.findLast((line) => /error|cannot|not found|missing/i.test(line)) ?? output.at(-1);
  return lastWords ? `${observed} It printed ${quote(lastWords)}.` : observed;
}

/** Opens the app's first page, and lets deliveries reach the app from now on. */
async function beginWalk(
  setting: Setting,
  evidence: Observations,
  page: AppPage,
  limitMs?: number,
): Promise<Walk> {
  const { home, isOwn } = page;
  const settled: View[] = [];
  const tab: Tab = {
    ...page.tab,
    async settle() {
      const view = await page.tab.settle();
      settled.push(view);
      return view;
    },
  };
  const { record } = evidence;
  const reachesApp = (url: URL): boolean => isOwn(url) && isCurrent(url, record, isOwn);
  setting.deliveries.mayGoTo = reachesApp;
  record.pageOpened();
  await tab.open(home);
  await tab.settle();
  return {
    ...{ tab, reachesApp },
    driver: page.person ?? explorer({ tab, home, isOwn, marks: record.marks, limitMs }),
    evidence: { ...evidence, views: tab.history, settled, traffic: tab.traffic() },
    async picture(outcome) {
      setting.pictures.set(outcome, await pictureOutcome(setting.context, page, outcome));
    },
  };
}

/** An app that subscribes as it starts has given up the URLs that it tried while it was being built. */
function isCurrent(url: URL, record: AppRecord, isOwn: (url: URL) => boolean): boolean {
  const asked = record.answered(subscribe).map(({ input }) => new URL((input as { url: string }).url));
  return !asked.some(isOwn) || asked.some(({ href }) => href === url.href);
}

/** An app that was written for a sandbox at another address cannot be blamed for not finding this one. */
function whyLost({ world, files }: AppStart): string | undefined {
  const knowsWay = files.ports.includes(world.port) || files.holds.has("urlVariable");
  if (world.calls.length > 0 || knowsWay || !files.holds.has("client")) return undefined;
  if (files.holds.has("tunnelledSandbox"))
    return "The app never called the sandbox. It seems to expect it behind a tunnel, which grading does not open.";
  if (files.ports.length === 0) return undefined;
  return `The app never called the sandbox on port ${world.port}, and its files name only ${files.ports.slice(0, 6).join(", ")}. Pass --trial or --port.`;
}
