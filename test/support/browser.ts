import { launchBrowser } from "../../src/grade/browser/browser.ts";

/**
 * A headless Chromium. `await using browser = await openBrowser()`, then `await browser.newPage()` for a
 * Playwright page in a context of its own. Starting one takes about a second, so share it within a file.
 */
export function openBrowser() {
  return launchBrowser();
}
