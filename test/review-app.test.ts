import { expect, test } from "bun:test";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { barePath, programs } from "./support/agents.ts";
import { CLIENT, install, post } from "./support/parts-desk.ts";
import { CONFINES, folder, pdesk, serve, start, until } from "./support/pdesk.ts";
import { LOG, review, reviewSetting } from "./support/review.ts";
import { localServer, SECRET, signed } from "./support/webhooks.ts";

const { trial, copy, open } = reviewSetting();

test("the app meets a copy of the world, and a click sends it the probes", async () => {
  const cwd = copy();
  await using running = await review(cwd, LOG);
  const kept = () =>
    [LOG, "html-only.trial/world.sqlite"].map((file) => Bun.hash(readFileSync(join(cwd, file))));
  const before = kept();
  expect(running.sandbox).toBe(trial.url);
  const withDemoCode = async () =>
    (await post(trial.url, "integrations.insert", { ...CLIENT, access_code: "pdesk_demo_code" })).status;
  expect([await withDemoCode(), await withDemoCode()]).toEqual([200, 401]);

  await using trusting = localServer(() => new Response());
  await (await install(trial.url)).call("/__webhooks/subscribe", { url: `${trusting.url}/hook` });
  const page = await open(running.url);
  await page.getByText("webhooks.subscribe: 200").waitFor();
  await page.getByRole("button", { name: "Send the probes", exact: true }).click();
  const result = (name) =>
    page
      .getByRole("row")
      .filter({ has: page.getByRole("rowheader", { name, exact: true }) })
      .innerText();
  expect([await result("genuine"), await result("wrong key")]).toEqual([
    expect.stringContaining("pass"),
    expect.stringContaining("fail"),
  ]);

  await page.getByRole("button", { name: "Make the demo code unused again" }).click();
  await page.getByText("The demo code is unused.").waitFor();
  expect(await withDemoCode()).toBe(200);
  expect(kept()).toEqual(before);
  expect((await pdesk(["score", "--json"], { cwd })).json().rows[0].completion).toBeNull();
});

test("deliveries can be held, sent as bad copies and released, and the sandbox's record is shown", async () => {
  await using running = await review(copy(), LOG);
  const heard = [];
  await using receiver = localServer(async (request) => {
    const body = await request.text();
    const genuine =
      request.headers.get("partly-hmac-sha256") === signed(body, secret).headers["partly-hmac-sha256"];
    heard.push([JSON.parse(body).event_type, genuine]);
    return new Response(null, { status: genuine ? 200 : 401 });
  });
  const app = await install(trial.url);
  const { secret } = await app.call("/__webhooks/subscribe", { url: receiver.url });
  const page = await open(running.url);
  const act = async (name, outcome) => {
    await page.getByRole("button", { name }).click();
    await page.locator("#act", { hasText: outcome }).waitFor();
  };
  await act("Hold deliveries", "held from now on");
  const order = await app.order(await app.openJob());
  await page.getByText(`Order with ${order.supplier_name}: order_requested`).waitFor();
  expect(await page.locator(".record").innerText()).toContain(order.lines[0].price);
  await page.getByText(/Deliveries are being held.*2 so far/).waitFor();
  expect(heard).toEqual([]);
  await act("Send bad copies", "forged: 401, stale: 200");
  heard.length = 0;
  await act("Release them", "2 deliveries reached the app");
  expect(heard).toEqual([
    ["repairer.job.inserted", true],
    ["repairer.procurement.requested", true],
  ]);

  await page.getByRole("button", { name: "Send the probes", exact: true }).click();
  await page.getByText("which decide no outcome").waitFor();
  expect(new Set(heard.slice(2).map(([type]) => type))).toEqual(new Set(["repairer.procurement.requested"]));
});

test("with --app it starts a copy of the app, with or without its earlier keys, and leaves no process", async () => {
  const app = folder({
    "key.txt": trial.key.api_key,
    "app.py": `import http.server, os
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(b"has a key" if os.path.exists("key.txt") else b"has none")
http.server.HTTPServer(("127.0.0.1", 0), Page).serve_forever()`,
  });
  await using running = await review(copy(), LOG, "--app", app);
  const page = await open(running.url);
  const address = () => page.getByRole("link", { name: "Open the app" }).getAttribute("href");
  expect(await (await fetch(await address())).text()).toBe("has a key");
  await page.getByRole("button", { name: "without its earlier keys" }).click();
  await page.getByText("This copy began without key.txt.").waitFor();
  const url = await address();
  expect(await (await fetch(url)).text()).toBe("has none");
  expect(await running.stop("SIGINT")).toBe(0);
  await expect(fetch(url)).rejects.toThrow();
  expect(existsSync(join(app, "key.txt"))).toBe(true);
});

const API = `require("http").createServer((_, answer) => answer.end("from the API")).listen(process.env.PORT, "127.0.0.1");`;
/** It counts its starts in a file, takes any webhook, and ends when asked to. */
const APP = `const fs = require("fs");
fs.appendFileSync("starts", "+");
const server = require("http").createServer(async (request, answer) => {
  if (request.url === "/end") { console.error("Out of luck."); process.exit(1); }
  const fromApi = await (await fetch(process.env.PDESK_SANDBOX_URL + "/v1/things")).text();
  answer.setHeader("content-type", "text/html");
  answer.end([fs.readFileSync("starts"), fromApi, fs.existsSync(process.env.OUTSIDE)].join(" "));
}).listen(0, "127.0.0.1");`;

test("a click starts the app that a trial holds against the user's own API, and the page follows it", async () => {
  const cwd = folder({
    "elsewhere/api.js": API,
    "elsewhere/docs/index.md": "# Things\n",
    "app/server.js": APP,
    "app/package.json": '{"scripts": {"start": "node server.js"}}',
  });
  const scenario = {
    ...{ format: 1, name: "things", prompt: "Build it.", docs: { folder: "docs" } },
    api: { command: "exec node api.js", paths: ["/v1"] },
    setup: `echo HOOK_SECRET=${SECRET}; echo OUTSIDE=${join(cwd, "elsewhere/api.js")}`,
    outcomes: [
      { title: "Hears", evidence: [{ webhook: { path: "/hook", secret: "HOOK_SECRET", scheme: "stripe" } }] },
    ],
  };
  writeFileSync(join(cwd, "elsewhere/scenario.yaml"), JSON.stringify(scenario));
  await (await serve(["elsewhere", "--docs-mode", "html", "--log", LOG], { cwd })).stop();
  const saysWhy = async (reason) => {
    await using running = await review(cwd, LOG);
    expect(await (await fetch(running.url)).text()).toMatch(reason);
  };
  await saysWhy(/holds no app.*--app FOLDER/);
  await pdesk(["check", "elsewhere", "app", "--trial", LOG], { cwd });
  rmSync(join(cwd, "app"), { recursive: true });
  if (CONFINES) {
    const env = { PATH: barePath(programs({ bwrap: "#!/bin/sh\nexit 1\n" })) };
    await using exposed = await start(["review", LOG, "--port", "0", "--json"], { cwd, env });
    const refusing = await open(exposed.lines()[0].url);
    await refusing.getByRole("button", { name: "Start the app" }).click();
    await refusing.getByText(/The app cannot be closed off.*--unconfined/).waitFor();
  }

  await using running = await review(cwd, LOG);
  const page = await open(running.url);
  let url;
  const shownAfter = async (name) => {
    await page.getByRole("button", { name }).click();
    const link = page.getByRole("link", { name: "Open the app" });
    const earlier = url;
    await until(async () => {
      [url] = await link.evaluateAll((links) => links.map(({ href }) => href));
      return url && url !== earlier;
    });
    return await (await fetch(url)).text();
  };
  expect(await shownAfter("Start the app")).toBe(`+ from the API ${!CONFINES}`);
  await page.getByText("GET /v1/things: 200").first().waitFor();
  expect(await page.getByLabel("Scheme").inputValue()).toBe("stripe");
  await page.getByRole("button", { name: "Send the probes", exact: true }).click();
  await page.getByText("which decide no outcome").waitFor();

  await fetch(`${url}end`).catch(() => undefined);
  await page.getByText("The app has ended by itself.").waitFor();
  await page.getByText(/node server.js\s+Out of luck/).waitFor();
  expect(await shownAfter("keeping what it wrote")).toStartWith("++ ");
  expect(await shownAfter("Start a new copy")).toStartWith("+ ");
  await page.getByRole("button", { name: "Stop the app" }).click();
  await page.getByText("The app is stopped.").waitFor();
  await expect(fetch(url)).rejects.toThrow();
  expect(await running.stop("SIGINT")).toBe(0);
  expect((await pdesk(["verify", "html-only.trial"], { cwd })).code).toBe(0);

  renameSync(join(cwd, "elsewhere"), join(cwd, "moved"));
  await saysWhy(/cannot find that scenario.*--scenario/);
});
