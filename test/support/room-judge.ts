import { afterAll, beforeAll } from "bun:test";
import { judgeRoom } from "../../src/builtin/team-room/grader.ts";
import { prepareTabs } from "../../src/builtin/team-room/tab.ts";
import { buildApp } from "../../src/grade/app/app.ts";
import { openBrowser } from "./browser.ts";
import { inLanes } from "./lanes.ts";

const { signal } = new AbortController();

/** Opens one browser for the file's tests, and gives a function that makes the nine checks of a bundled room. */
export function roomJudge() {
  let browser;
  beforeAll(async () => {
    browser = await openBrowser();
  });
  afterAll(() => browser[Symbol.asyncDispose]());
  // A broken app spends most of its time being waited for, so others are judged meanwhile.
  const inTurn = inLanes(4);
  return (folder, variables = "") =>
    inTurn(async () => {
      const options = { start: `${variables}node dist/app.js`, signal };
      await using tabs = prepareTabs(browser, signal);
      await using app = await buildApp({ app: folder, leftOut: [] }, options);
      return await judgeRoom(app, tabs, { ...options, screenshot: async () => null, warn() {} });
    });
}

export const notPassed = (checks) => checks.filter(({ status }) => status !== "pass");
