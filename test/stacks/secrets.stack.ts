import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { runTasks, task } from "../support/agents.ts";
import { folder, pdesk } from "../support/pdesk.ts";
import { attemptsIn } from "../support/puppet.ts";
import { agentOf, COUNTER, leaks, PASTE, runAndShow, shelf, textOf } from "../support/secrets.ts";
import { writing } from "../support/shop.ts";

describe.concurrent("a known secret is in nothing that is stored or printed", () => {
  test("in a screenshot: two accounts give the same picture, and the rest of the page is in it", async () => {
    const page = (greeting) => `require("node:http").createServer((_, response) => {
      const { SHELF_KEY: key, SHELF_PIN: pin } = process.env;
      response.setHeader("content-type", "text/html");
      response.end(\`<h1>Hi ${greeting}</h1><p><b>\${key.slice(0, 9)}</b>\${key.slice(9)}</p><input value="\${pin}">
        <p>sk_live_\${require("node:crypto").randomUUID().slice(0, 8)}</p><pre>at \${__filename}</pre>
        <iframe srcdoc="<p>\${pin}</p>"></iframe><div><template shadowrootmode="open"><p>\${key}</p></template></div>\`);
    }).listen(0, "127.0.0.1");`;
    const scenario = shelf({
      outcomes: [{ title: "Shows", pages: ["index.md"], evidence: [{ text: "Hi" }] }],
    });
    const pictures = [];
    for (const greeting of ["Ann", "Ann", "Bob"]) {
      const cwd = folder({ "app/server.js": page(greeting), "app/package.json": "{}" });
      const { code, stderr } = await pdesk(["check", scenario.path, "app", "--port", "0"], { cwd });
      expect(code, stderr).toBe(0);
      pictures.push(Bun.hash(readFileSync(join(cwd, "app.checks/checks/1/outcome-1.png"))));
    }
    expect(pictures.map((picture) => picture === pictures[0])).toEqual([true, true, false]);
  });
});

describe.concurrent("work that cannot be sealed", () => {
  test.each([
    [
      "21,000 files",
      "mkdir data; cd data; seq 21000 | xargs touch",
      "over the limit of 20,000 files",
      21_000,
    ],
    ["a Latin-1 name", `mkdir data; echo $SHELF_KEY > data/$(printf 'caf\\351')`, "is not UTF-8", 1],
  ])("is kept and masked, and the report says where: %s", async (_, more, why, count) => {
    const scenario = shelf();
    const script = `${writing({ "count.js": COUNTER })}${PASTE}mkdir node_modules; touch node_modules/a; ${more}`;
    const { cwd, outputs, trial } = await runAndShow(scenario.path, ["--agent", agentOf(script)]);
    const kept = join(trial, "unsealed/1");
    expect(readdirSync(kept).sort()).toEqual(["count.js", "data", "keys.json"]);
    expect([textOf(kept, "count.js"), readdirSync(join(kept, "data")).length]).toEqual([COUNTER, count]);
    expect(attemptsIn(cwd)).toMatchObject([{ status: "undetermined", reason: expect.stringContaining(why) }]);
    for (const shown of [outputs[0].stdout, outputs[1].stdout, textOf(cwd, "report.html")])
      expect(shown.replace(/\s+/g, " ")).toContain("kept unsealed in trials/html-1.trial/unsealed/1");
    expect(leaks(scenario.secrets(), cwd, outputs)).toEqual([]);
  });

  test("a file past the limit of masking is named and left out, and the rest is kept", async () => {
    const { attempts, out } = await runTasks(
      agentOf("touch made; truncate -s 5G huge; truncate -s 600M large"),
      [task("big")],
    );
    expect(attempts).toMatchObject([{ status: "pass" }]);
    expect(attempts[0].flags.at(-1)).toBe("Not kept, as unreadable or past the limit of 4 GiB: huge.");
    const kept = join(out, attempts[0].trial, "unsealed/1");
    expect([readdirSync(kept).sort(), statSync(join(kept, "large")).size]).toEqual([
      ["large", "made"],
      600 * 2 ** 20,
    ]);
  });
});
