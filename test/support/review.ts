import { afterAll, beforeAll } from "bun:test";
import { cpSync } from "node:fs";
import { openBrowser } from "./browser.ts";
import { folder, start } from "./pdesk.ts";
import { troubledTrial } from "./troubled-trial.ts";

export const LOG = "html-only.log";

/** A finished trial and a browser for one test file. `trial` is filled in before its first test. */
export function reviewSetting() {
  const [original, trial] = [folder(), {}];
  let browser;
  beforeAll(async () => {
    browser = await openBrowser();
    Object.assign(trial, await troubledTrial(original));
  });
  afterAll(() => browser[Symbol.asyncDispose]());
  return {
    original,
    trial,
    copy() {
      const cwd = folder();
      cpSync(original, cwd, { recursive: true });
      return cwd;
    },
    /** Beside another page, it is a second tab of the same browser profile. */
    async open(url, beside) {
      const page = await (beside?.context() ?? browser).newPage();
      await page.goto(url);
      return page;
    },
  };
}

export async function review(cwd, ...args) {
  const running = await start(
    ["review", ...(args.includes("--port") ? [] : ["--port", "0"]), ...args, "--json"],
    { cwd },
  );
  const [{ url, sandbox }] = running.lines();
  const key = async () => /data-trial="(\w+)"/.exec(await (await fetch(url)).text())[1];
  const send = async (route, body, headers = {}) =>
    fetch(`${url}${route}?trial=${await key()}`, {
      method: "POST",
      headers: { origin: new URL(url).origin, "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  return { ...running, url, sandbox, key, send };
}
