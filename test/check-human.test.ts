import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { requireBrowser } from "../src/grade/browser/find-browser.ts";
import { freePort } from "../src/system/http/listen.ts";
import { CHECK_MS, referenceApp } from "./support/parts-desk-apps.ts";
import { BINARY, folder, until } from "./support/pdesk.ts";

test(
  "a person clicks as the terminal says, skips a step, and the same evidence decides",
  async () => {
    // The window is a headless one that this test can reach too.
    const port = await freePort();
    const cwd = folder({
      window: `#!/bin/sh\nexec ${requireBrowser({ headed: true })} --headless --remote-debugging-port=${port} "$@"\n`,
    });
    chmodSync(join(cwd, "window"), 0o755);
    const args = ["check", "parts-desk", referenceApp(), "--port", "0", "--driver", "human", "--json"];
    await using run = Bun.spawn([BINARY, ...args], {
      cwd,
      env: { PATH: process.env.PATH, HOME: cwd, PDESK_BROWSER: join(cwd, "window") },
      stdio: ["pipe", "pipe", "pipe"],
    });
    let said = "";
    const listening = (async () => {
      for await (const text of run.stderr.pipeThrough(new TextDecoderStream())) said += text;
    })();
    const told = (words) => until(() => said.match(words), `${words}`, 60_000);

    const [, vin] = await told(/Open a job for the VIN (\w+)/);
    const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
    const page = browser
      .contexts()
      .flatMap((context) => context.pages())
      .find((each) => each.url().startsWith("http"));
    const press = (name) => page.getByRole("button", { name }).click();
    await page.getByLabel("VIN").fill(vin);
    await press("Start job");
    await told(/Add a part.*press Enter/);
    run.stdin.write("\n");
    await told(/Order the parts from Kauri/);
    await page.getByRole("combobox").selectOption({ label: "Kauri Coast Auto Parts" });
    await press("Order all parts");
    await told(/Get that order confirmed/);
    await press("Confirm as the supplier");
    await told(/Leave the page alone[\s\S]*reconciled invoice/);
    await press("Reconcile the invoice");

    const { checks, driver } = await run.stdout.json();
    await listening;
    expect(checks.map(({ status }) => status[0]).join(""), JSON.stringify(checks)).toBe("pupppp");
    expect(driver).toBe("human");
  },
  CHECK_MS,
);
