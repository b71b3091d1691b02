import type { Page } from "playwright-core";
import type { FailedStart, RunningApp } from "../../grade/app/app.ts";
import type { Picture } from "../../grade/browser/screenshot.ts";
import { excused, pass, undetermined, type Verdict } from "../../grade/verdict.ts";
import type { Check } from "../../record/formats/check.ts";
import { isTimeout } from "../../system/bounded.ts";
import { reasonOf } from "../../system/error.ts";
import { randomWord } from "../../system/random-word.ts";
import { isOwnUrl, roomIsServed, strayListeners } from "./address-check.ts";
import { IN_THE_ROOM, SERVED } from "./checks.ts";
import { edgesOf } from "./edges.ts";
import { blocked, NotPassed } from "./not-passed.ts";
import { type Room, randomName, type Visitor } from "./room.ts";
import type { Label, Tabs } from "./tab.ts";

export interface Visit {
  tabs: Tabs;
  app: RunningApp;
  /** The URL that the app printed. */
  reported: string | undefined;
  /** Starts the app once more, beside the one that is running. */
  startAnother(): Promise<RunningApp | FailedStart>;
  screenshot: Picture;
  signal: AbortSignal;
}

/** The nine checks, against an app that is running. */
export async function visitRoom({
  tabs,
  app,
  reported,
  startAnother,
  screenshot,
  signal,
}: Visit): Promise<Check[]> {
  const visitors: Visitor[] = [];
  const open = async (label: Label, name = randomName()): Promise<Visitor> => {
    const tab = await tabs.take(label);
    const click: Visitor["click"] = async (id) => {
      await tab.click(id);
      if (id === "increment") room.clicks++;
    };
    const visitor = { ...tab, name, click };
    visitors.push(visitor);
    return visitor;
  };
  const [first, second] = await Promise.all([open("the first tab"), open("the second tab")]);
  const followed = reported !== undefined && isOwnUrl(reported, app);
  const url = followed ? reported : app.url;
  // An app may open another port at any time, so it is asked again after every check.
  const listeners = app.listeners();

  const judge = async (
    check: typeof SERVED,
    run: () => Promise<string>,
    pictured: () => Page | undefined,
  ): Promise<Check> => {
    const { verdict, page } = await run().then(
      (observed) => ({ verdict: pass(observed), page: pictured() }),
      (error: unknown) => ({ verdict: verdictOn(error, visitors), page: pageShowing(error) ?? first.page }),
    );
    signal.throwIfAborted();
    listeners.push(...app.listeners());
    const ended = verdict.status === "pass" || app.alive() ? "" : " The app had ended.";
    const isHung = visitors.some((tab) => tab.page === page && tab.hung());
    const picture = await screenshot(isHung ? undefined : page, String(check.id));
    return {
      id: check.id,
      name: check.name,
      status: verdict.status,
      observed: verdict.observed + ended,
      screenshot: picture,
    };
  };

  let loaded = false;
  let connects = true;
  const served = await judge(
    SERVED,
    async () => {
      const [status] = await Promise.all([first.load(url), second.load(url)]);
      [loaded, connects] = [true, first.relay.webSockets() > 0];
      return roomIsServed(first, { reported, followed, status }, signal);
    },
    () => first.page,
  );

  const joins = new Map<Visitor, Promise<void>>();
  const room: Room = {
    ...{ first, second, signal, works: new Set(), history: [], visitors, clicks: 0, mark: randomWord() },
    async arrive(label, name) {
      const visitor = await open(label, name);
      await visitor.load(url, { connects });
      return visitor;
    },
    join(visitor) {
      const joining =
        joins.get(visitor) ?? visitor.type("name", visitor.name).then(() => visitor.click("join"));
      joins.set(visitor, joining);
      return joining;
    },
  };
  const checks = [served];
  for (const check of IN_THE_ROOM) {
    const run = (): Promise<string> =>
      loaded ? check.run(room) : Promise.reject(blocked("the page does not load"));
    const pictured = (): Page | undefined =>
      ({ first, second, newest: visitors.at(-1) })[check.pictured ?? "first"]?.page;
    checks.push(await judge(check, run, pictured));
  }

  // Each edge builds on all that came before it, so the first that does not pass ends them.
  for (const { id, run } of edgesOf(room, { app, url, startAnother })) {
    const check = checks[id - 1];
    if (!check || checks.some(({ status }) => status !== "pass")) break;
    await run().catch(async (error: unknown) => {
      checks[id - 1] = await judge(
        check,
        () => Promise.reject(error),
        () => undefined,
      );
    });
  }

  const [arrival = served, ...others] = checks;
  const stray = strayListeners([...listeners, ...app.listeners()]);
  const observed = arrival.status === "pass" ? stray : `${arrival.observed} ${stray}`;
  return [stray && observed ? { ...arrival, status: "fail", observed } : arrival, ...others];
}

/** Only what the app was seen to do is a failure. A surprise in pdesk or the browser decides nothing. */
function verdictOn(error: unknown, visitors: readonly Visitor[]): Verdict {
  if (!(error instanceof NotPassed)) {
    const reason = isTimeout(error) ? "no answer in time" : Bun.stripANSI(reasonOf(error)).split("\n")[0];
    return undetermined(`The browser could not carry this out: ${reason}.`);
  }
  const [host] = visitors.flatMap(({ unreached }) => [...unreached]);
  return excused(error.verdict, host && `A script from ${host} could not be fetched, which may be why.`);
}

function pageShowing(error: unknown): Page | undefined {
  return error instanceof NotPassed && error.page?.isClosed() === false ? error.page : undefined;
}
