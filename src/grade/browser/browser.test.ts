import { expect, test } from "bun:test";
import { processesWith } from "../../../test/support/processes.ts";
import { launchBrowser } from "./browser.ts";

test("our list of disabled features keeps all of Playwright's, and no process is left", async () => {
  const browser = await launchBrowser();
  const session = await browser.playwright.newBrowserCDPSession();
  const { commandLine } = await session.send("SystemInfo.getInfo");
  const profile = /--user-data-dir=(\S+)/.exec(commandLine)[1];
  const [main] = processesWith(profile).filter((line) => !line.includes("--type="));
  await browser[Symbol.asyncDispose]();

  const [theirs, ours] = main.match(/(?<=--disable-features=)\S+/g).map((list) => list.split(","));
  expect(ours).toEqual(expect.arrayContaining(theirs.filter((name) => !name.startsWith("ms"))));
  expect(processesWith(profile)).toEqual([]);
});
