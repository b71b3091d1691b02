import type { Page } from "playwright-core";
import type { RunningApp } from "../../grade/app/app.ts";
import type { Picture } from "../../grade/browser/screenshot.ts";
import type { Check } from "../../record/formats/check.ts";
import { isTimeout } from "../../system/bounded.ts";
import { environmentError, reasonOf } from "../../system/error.ts";
import { isOwnUrl, roomIsServed, strayListeners } from "./address-check.ts";
import { IN_THE_ROOM, SERVED } from "./checks.ts";
import { blocked, Finding } from "./finding.ts";
import { type Room, randomName, type Visitor } from "./room.ts";
import type { Label, Tabs } from "./tabs.ts";

export interface Visit {
  tabs: Tabs;
  app: RunningApp;
  /** The URL that the app printed. */
  reported: string | undefined;
  screenshot: Picture;
  signal: AbortSignal;
}

/** The nine checks, against an app that is running. */
export async function visitRoom({ tabs, app, reported, screenshot, signal }: Visit): Promise<Check[]> {
  const visitors: Visitor[] = [];
  const open = async (label: Label, name = randomName()): Promise<Visitor> => {
    const visitor = { ...(await tabs.take(label)), name };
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
    const outcome = await run().catch((error: unknown) => findingOf(error, visitors));
    signal.throwIfAborted();
    if (!tabs.browser.playwright.isConnected())
      throw environmentError(
        "browser_failed",
        "The browser ended during the checks.",
        "Free some memory and check again.",
      );
    listeners.push(...app.listeners());
    const { id, name } = check;
    const picture = (page: Page | undefined): Promise<string | null> =>
      screenshot(visitors.some((tab) => tab.page === page && tab.hung()) ? undefined : page, String(id));
    if (typeof outcome === "string")
      return { id, name, status: "pass", observed: outcome, screenshot: await picture(pictured()) };
    const observed = app.alive() ? outcome.message : `${outcome.message} The app had ended.`;
    const page = outcome.page?.isClosed() === false ? outcome.page : first.page;
    return { id, name, status: outcome.status, observed, screenshot: await picture(page) };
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
    ...{ first, second, signal, works: new Set(), history: [] },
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
  const checks: Check[] = [];
  for (const check of IN_THE_ROOM) {
    const run = (): Promise<string> =>
      loaded ? check.run(room) : Promise.reject(blocked("the page does not load"));
    const pictured = (): Page | undefined =>
      ({ first, second, newest: visitors.at(-1) })[check.pictured ?? "first"]?.page;
    checks.push(await judge(check, run, pictured));
  }

  const stray = strayListeners(listeners);
  const observed = served.status === "pass" ? stray : `${served.observed} ${stray}`;
  return [stray && observed ? { ...served, status: "fail", observed } : served, ...checks];
}

/** Only what the app was seen to do is a failure. A surprise in pdesk or the browser decides nothing. */
function findingOf(error: unknown, visitors: readonly Visitor[]): Finding {
  if (!(error instanceof Finding)) {
    const reason = isTimeout(error) ? "no answer in time" : Bun.stripANSI(reasonOf(error)).split("\n")[0];
    return new Finding("undetermined", `The browser could not carry this out: ${reason}.`);
  }
  const [host] = visitors.flatMap(({ unreached }) => [...unreached]);
  if (host === undefined || error.status !== "fail") return error;
  return new Finding(
    "undetermined",
    `${error.message} A script from ${host} could not be fetched, which may be why.`,
    error.page,
  );
}
