import type { Page } from "playwright-core";
import { type Check, type CheckWarning, STARTER_TESTS } from "../record/formats/check.ts";
import { environmentError } from "../system/error.ts";
import { isLoopbackHost } from "../system/http/hosts.ts";
import type { Environment } from "../system/process/environment.ts";
import { maskKeys } from "../system/secrets/mask.ts";
import type { AppCopy, BuiltApp, FailedStart, RunningApp, StartOptions } from "./app/app.ts";
import { launchBrowser, type OpenBrowser } from "./browser/browser.ts";
import type { Driver } from "./browser/goal.ts";
import { person } from "./browser/person.ts";
import { picturesIn } from "./browser/screenshot.ts";
import { openTab, type Tab } from "./browser/tab.ts";
import type { Grader, GradingContext } from "./grader.ts";
import type { Verdict } from "./verdict.ts";

const LONGEST_OBSERVATION = 1500;

export type GradingRequest = Omit<GradingContext, "browser" | "screenshot" | "warn">;

export interface OpenedApp {
  app: BuiltApp;
  /** Where the screenshots go. Without it none is taken. */
  folder?: string;
  /** Only a starter's tests give a verdict. Those that the agent wrote decide nothing. */
  judgeOwnTests?(env: Environment, warn: GradingContext["warn"]): Promise<Verdict | undefined>;
}

export interface Graded<Opened> {
  opened: Opened;
  checks: Check[];
  warnings: CheckWarning[];
  /** Its name and version, where one was used. */
  browser: string | undefined;
}

/**
 * Takes any grader through one app. `openApp` installs and builds it, and is called only once the grader and the
 * browser have started, so that a busy port or a missing display is met before anything is sealed.
 */
export async function runGrader<Opened extends OpenedApp>(
  grader: Grader,
  request: GradingRequest,
  openApp: (account: Record<string, string>) => Promise<Opened>,
): Promise<Graded<Opened>> {
  const { enclosure, signal } = request;
  const headed = request.driver === "human";
  await using stack = new AsyncDisposableStack();
  const warnings: CheckWarning[] = [];
  let browser: OpenBrowser | undefined;
  let pictures: GradingContext["screenshot"] | undefined;
  const context: GradingContext = {
    ...request,
    async browser() {
      browser ??= stack.use(await launchBrowser({ headed, enclosure, signal }));
      return browser;
    },
    screenshot: async (...shot) => (await pictures?.(...shot)) ?? null,
    warn: (warning) => void warnings.push(warning),
  };

  try {
    const grading = stack.use(await grader.open(context));
    if (grader.showsPage !== false) await context.browser();
    signal.throwIfAborted();
    const opened = await openApp(grading.account ?? {});
    pictures = opened.folder === undefined ? undefined : picturesIn(opened.folder);
    const judged = await grading.judge(opened.app);
    // A person may close the window to give up.
    if (browser && !headed && judged.some(({ status }) => status !== "pass")) requireConnected(browser);
    // These come last, so that what they call is no evidence for an outcome.
    const tested = await opened.judgeOwnTests?.(grading.appEnv ?? {}, context.warn);
    const next = 1 + Math.max(0, ...judged.map(({ id }) => id));
    if (tested) judged.push({ id: next, name: STARTER_TESTS, ...tested, screenshot: null });
    const checks = judged.map((check) => ({
      ...check,
      observed: maskKeys(check.observed).slice(0, LONGEST_OBSERVATION).toWellFormed(),
    }));
    return { opened, checks, warnings, browser: browser?.name };
  } finally {
    // Ctrl-C closes the browser under the grader, and what it makes of that is no verdict.
    signal.throwIfAborted();
  }
}

/** To a grader, a browser that has died looks like an app that shows nothing. */
function requireConnected({ playwright }: OpenBrowser): void {
  if (playwright.isConnected()) return;
  const remedy = "Free some memory and check again.";
  throw environmentError("browser_failed", "The browser ended during the checks.", remedy);
}

/** A running app, in a tab of its own. */
export interface AppPage {
  browser: OpenBrowser;
  tab: Tab;
  home: string;
  isOwn(url: URL): boolean;
  /** Who works the page, under `--driver human`. */
  person: Driver | undefined;
}

/** One start of an app. Disposing of it closes the tab and stops the app. */
export interface AppVisit extends AsyncDisposable {
  running: RunningApp | FailedStart;
  /** Undefined where the app did not start, or has no page. */
  page: AppPage | undefined;
}

/** Starts a copy of the app, and gives it a tab that is still blank. */
export async function visitApp(
  context: GradingContext,
  copy: AppCopy,
  env: Environment,
  options: Pick<StartOptions, "onLine" | "hasNoPage"> = {},
): Promise<AppVisit> {
  await using stack = new AsyncDisposableStack();
  const running = stack.use(await copy.start({ env, ...options }));
  let page: AppPage | undefined;
  if (running.started && !options.hasNoPage) {
    const [browser, isOwn, attended] = [
      await context.browser(),
      ownership(running),
      context.driver === "human",
    ];
    const blank = stack.adopt(await browser.newPage({ timezoneId: env.TZ }), closeContext);
    const tab = await openTab(blank, { isOwn, attended, signal: context.signal });
    const worker = attended ? stack.use(person(tab)) : undefined;
    page = { browser, tab, isOwn, home: running.url, person: worker };
  }
  const owned = stack.move();
  return { running, page, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

function closeContext(page: Page): Promise<void> {
  return page
    .context()
    .close()
    .catch(() => undefined);
}

/** Whether a URL is the app's. Asking the system is slow, and a port that was the app's stays so for the length of a check. */
function ownership(app: RunningApp): (url: URL) => boolean {
  const known = new Set<number>();
  return ({ hostname, port }) => {
    if (!isLoopbackHost(hostname)) return false;
    if (!known.has(Number(port))) for (const socket of app.listeners()) known.add(socket.port);
    return known.has(Number(port));
  };
}

/** Pictures the page for an outcome. A whole-page picture would resize the window under a person's hands. */
export function pictureOutcome(
  { screenshot, driver }: GradingContext,
  page: AppPage | undefined,
  id: number,
): Promise<string | null> {
  return screenshot(page?.tab.page(), `outcome-${id}`, driver !== "human");
}

export function warnIfEnded({ warn }: GradingContext, { running }: AppVisit): void {
  if (running.started && !running.alive()) warn({ code: "app_ended" });
}

/** A script from another machine that did not load is this machine's doing, and the page may look otherwise with it. */
export function lostScript({ tab }: AppPage): CheckWarning | undefined {
  const origin = [...tab.traffic().missingScripts].find((each) => !isLoopbackHost(new URL(each).hostname));
  return origin === undefined ? undefined : { code: "script_not_loaded", origin };
}
