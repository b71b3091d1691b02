import type { BuiltApp } from "../../../grade/app/app.ts";
import { ownership } from "../../../grade/app/ownership.ts";
import type { OpenBrowser } from "../../../grade/browser/browser.ts";
import { explorer } from "../../../grade/browser/explorer.ts";
import { person } from "../../../grade/browser/person.ts";
import { openTab } from "../../../grade/browser/tab.ts";
import type { GradingContext } from "../../../grade/grader.ts";
import { subscribe } from "../methods/subscriptions.ts";
import type { WorldCopy } from "../world-copy.ts";
import { type AppFiles, URL_VARIABLE } from "./app-files.ts";
import { chooseCar } from "./car.ts";
import { quote } from "./evidence.ts";
import type { Attempt } from "./outcomes/access.ts";
import { type AppRecord, recordFrom } from "./record.ts";
import type { Walk } from "./walkthrough.ts";

export interface Setting extends Pick<GradingContext, "driver" | "signal" | "onProgress" | "screenshot"> {
  app: BuiltApp;
  browser: OpenBrowser;
  world: WorldCopy;
  files: AppFiles;
  /** Filled in by outcome. */
  pictures: Map<number, string | null>;
  /** Sets the rule for the world's deliveries. */
  allowDeliveries(rule: (url: URL) => boolean): void;
}

/** One start of the app, with its page open. There is no walk if it did not start. */
export interface Visit extends AsyncDisposable {
  attempt: Attempt;
  walk?: Walk;
  isAlive(): boolean;
}

export async function visitApp(setting: Setting, without: readonly string[]): Promise<Visit> {
  const { app, browser, world, files, signal, onProgress } = setting;
  await using stack = new AsyncDisposableStack();
  setting.allowDeliveries(() => false);
  await world.release(() => true);
  world.hold(() => true);
  world.renewDemoCode();
  const record = stack.use(recordFrom(world));
  const evidence = { world, files, record, car: chooseCar(world.world.store.jobs()), views: [], efforts: {} };
  const running = stack.use(await app.copy({ without }).start({ env: { [URL_VARIABLE]: world.url } }));
  if (!running.started) {
    const { observed, output } = running.step;
    const lastWords =
      output.findLast((line) => /error|cannot|not found|missing/i.test(line)) ?? output.at(-1);
    const startFailure = lastWords ? `${observed} It printed ${quote(lastWords)}.` : observed;
    return {
      attempt: { ...evidence, startFailure },
      isAlive: () => false,
      [Symbol.asyncDispose]: async () => undefined,
    };
  }

  const isOwn = ownership(running);
  const reachesApp = (url: URL): boolean => isOwn(url) && isCurrent(url, record, isOwn);
  setting.allowDeliveries(reachesApp);
  const page = await browser.newPage();
  stack.defer(() =>
    page
      .context()
      .close()
      .catch(() => undefined),
  );
  const attended = setting.driver === "human";
  const tab = await openTab(page, { isOwn, attended, signal });
  record.pageOpened();
  await tab.open(running.url);
  await tab.settle();
  const driver = attended
    ? stack.use(person(tab, onProgress))
    : explorer({ tab, home: running.url, isOwn, marks: record.marks });
  const attempt = { ...evidence, views: tab.history, traffic: tab.traffic() };
  const picture = async (outcome: number): Promise<void> => {
    setting.pictures.set(outcome, await setting.screenshot(tab.page(), `outcome-${outcome}`, !attended));
  };
  const owned = stack.move();
  return {
    attempt,
    walk: { tab, driver, evidence: attempt, reachesApp, picture },
    isAlive: running.alive,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** An app that subscribes as it starts has given up the URLs that it tried while it was being built. */
function isCurrent(url: URL, record: AppRecord, isOwn: (url: URL) => boolean): boolean {
  const asked = record.answered(subscribe).map(({ input }) => new URL((input as { url: string }).url));
  return !asked.some(isOwn) || asked.some(({ href }) => href === url.href);
}
