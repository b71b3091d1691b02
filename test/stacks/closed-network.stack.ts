import { describe, expect, test } from "bun:test";
import { scenario } from "../support/acme.ts";
import { site } from "../support/closed-network.ts";
import { CONFINES, folder, pdesk } from "../support/pdesk.ts";
import { localServer } from "../support/webhooks.ts";

describe.if(CONFINES)("a trial's network", () => {
  test.concurrent("is closed to an app that is checked by hand, and to its page, with the user's files", async () => {
    await using upstream = localServer(() => Response.json([]));
    await using other = site("OTHER");
    const home = folder({ "notes.txt": "PRIVATE" });
    const app = folder({
      "server.js": `const fs = require("fs");
        const read = () => { try { return fs.readFileSync("${home}/notes.txt", "utf8"); } catch { return "no file"; } };
        require("http").createServer(async (_, answer) => {
          const other = await fetch("${other.url}/from-server").then((got) => got.text(), () => "no server");
          await fetch(process.env.ACME_URL + "/v1/orders");
          answer.setHeader("content-type", "text/html");
          answer.end(read() + ", " + other + '<img src="${other.url}/from-page">');
        }).listen(3000);`,
    });
    const acme = scenario({
      api: { upstream: upstream.url, baseUrlVariable: "ACME_URL" },
      config: {
        outcomes: [
          { title: "Says what it reached", pages: ["index.md"], evidence: [{ text: "no file, no server" }] },
        ],
      },
    });
    const checked = await pdesk(["check", acme, app, "--port", "0", "--json"], { env: { HOME: home } });
    expect(checked.json(), checked.stdout).toMatchObject({ passed: true, confinement: "bubblewrap" });
    expect(other.paths).toEqual([]);

    const opened = await pdesk(["check", acme, app, "--port", "0", "--json", "--allow", other.url], {
      env: { HOME: home },
    });
    expect(opened.json().passed).toBe(false);
    expect(new Set(other.paths)).toEqual(new Set(["/from-server", "/from-page"]));
  });
});
