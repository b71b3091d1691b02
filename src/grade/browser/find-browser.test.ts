import { expect, test } from "bun:test";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folder } from "../../../test/support/pdesk.ts";
import { findBrowser } from "./find-browser.ts";

function programs(...paths) {
  const root = folder(Object.fromEntries(paths.map((path) => [path, "#!/bin/sh\n"])));
  for (const path of paths) chmodSync(join(root, path), 0o755);
  return root;
}

test("the setting comes before the PATH, and a wrong setting finds nothing", () => {
  const root = programs("google-chrome", "mine");
  expect(findBrowser({ env: { PATH: root } })).toBe(join(root, "google-chrome"));
  expect(findBrowser({ env: { PATH: root, PDESK_BROWSER: join(root, "mine") } })).toBe(join(root, "mine"));
  expect(findBrowser({ env: { PATH: root, PDESK_BROWSER: join(root, "typo") } })).toBeUndefined();
});

test("a stub that cannot start does not hide a browser that can", () => {
  const PATH = programs("chromium-browser", "google-chrome");
  writeFileSync(join(PATH, "chromium-browser"), "#!/bin/sh\necho Install the snap. >&2; exit 1\n");
  expect(findBrowser({ env: { PATH } })).toBe(join(PATH, "google-chrome"));
});

test("the headless shell comes first, but never for a person's window", () => {
  const env = { PATH: programs("chromium", "chromium-headless-shell") };
  expect(findBrowser({ env })).toBe(join(env.PATH, "chromium-headless-shell"));
  expect(findBrowser({ env, headed: true })).toBe(join(env.PATH, "chromium"));
});

test.skipIf(process.platform === "darwin").each([
  ["darwin", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"],
  [
    "darwin",
    "Library/Caches/ms-playwright/chromium-1200/chrome-mac-arm64/Testing.app/Contents/MacOS/Testing",
  ],
  ["win32", "Google/Chrome/Application/chrome.exe"],
])("on %s it finds %s", (platform, path) => {
  const home = programs(path);
  expect(findBrowser({ env: { HOME: home, LOCALAPPDATA: home }, platform })).toBe(join(home, path));
});

test("takes the newest in Playwright's cache", () => {
  const cache = programs("chromium-999/chrome-linux/chrome", "chromium-1200/chrome-linux64/chrome");
  const found = findBrowser({ env: { HOME: cache, PLAYWRIGHT_BROWSERS_PATH: cache }, platform: "win32" });
  expect(found).toBe(join(cache, "chromium-1200/chrome-linux64/chrome"));
});
