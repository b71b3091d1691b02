import { describe, expect, test } from "bun:test";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTasks, task } from "./support/agents.ts";
import { headersOf, SUPPLIER } from "./support/parts-desk.ts";
import { folder, launch, pdesk, serve, until } from "./support/pdesk.ts";
import { attemptsIn } from "./support/puppet.ts";
import {
  agentOf,
  COUNTER,
  leaks,
  madeUp,
  PASTE,
  runAndShow,
  SEEDED,
  shelf,
  textOf,
} from "./support/secrets.ts";
import { writing } from "./support/shop.ts";

describe.concurrent("a known secret is in nothing that is stored or printed", () => {
  test("by any route to the agent, in any form, and the app that pasted two of one length passes", async () => {
    const scenario = shelf();
    const [inline, inUrl, given, own, registry] = ["inline", "url", "given", "own", "registry"].map(madeUp);
    const home = folder({
      ".npmrc": `registry=https://packages.test/\n//packages.test/:_authToken=${registry}\n`,
    });
    const spill = `
      const all = [process.env.INLINE_KEY, new URL(process.env.BASE).searchParams.get("api_key"), process.env.GIVEN_TOKEN,
        process.env.SHELF_KEY, process.env.SHELF_PIN, fs.readFileSync(".env"), fs.readFileSync(process.env.HOME + "/.npmrc")].join(" ");
      const forms = [all, encodeURIComponent(all), JSON.stringify(all).replaceAll("/", "\\\\/"), btoa(all), btoa("a" + all)].join("\\n");
      console.log(forms); console.error(forms); console.log(JSON.stringify({ forms }));
      fs.writeFileSync("notes.txt", forms);
      fs.writeFileSync("wide.txt", all, "utf16le");`;
    const script = `${writing({ "count.js": COUNTER, "spill.txt": spill, ".env": `MAIL_PASSWORD=${own}\n` })}${PASTE}
      node -e "$(cat spill.txt)"; tar czf backup.tgz notes.txt .env; base64 notes.txt > wrapped.txt
      touch "$SHELF_PIN.txt"; ln -s "$SHELF_PIN.txt" link
      curl -s "$SHELF_URL/docs/$SHELF_KEY" -A "$INLINE_KEY" -H "accept: $GIVEN_TOKEN" > /dev/null`;
    const flags = ["--agent", agentOf(script, `INLINE_KEY=${inline} `), "--env", "GIVEN_TOKEN"];
    const { cwd, ran, outputs, trial, options } = await runAndShow(
      scenario.path,
      [...flags, "--env", `BASE=https://api.example/v1?api_key=${encodeURIComponent(inUrl)}`],
      { HOME: home, GIVEN_TOKEN: given },
    );
    const planted = { inline, inUrl, given, own, registry };
    expect(leaks({ ...planted, ...scenario.secrets() }, cwd, outputs)).toEqual([]);
    expect(attemptsIn(cwd), ran.stderr).toMatchObject([{ status: "pass" }]);

    const app = join(trial, "submissions/1/app");
    expect(textOf(app, "keys.json")).toMatch(
      /^\{"key":"MASKED_SHELF_KEY_x+_","pin":"MASKED_SHELF_PIN_x+_"\}\n$/,
    );
    for (const name of ["INLINE_KEY", "BASE_api_key", "GIVEN_TOKEN", "dotenv_MAIL_PASSWORD", "package_login"])
      expect(textOf(trial, "transcript/1/stdout.txt")).toContain(`MASKED_${name}_x`);
    expect(textOf(cwd, "out/trials/html-1.log")).toContain('"path":"/docs/[masked:SHELF_KEY]"');
    expect(JSON.parse(textOf(trial, "submissions/1/seal.json")).masked).toContainEqual({
      path: "keys.json",
      names: ["SHELF_KEY", "SHELF_PIN"],
    });
    expect((await pdesk(["verify", "out"], options)).code).toBe(0);

    // The stored app is graded again, with a new account whose values go where the masks name them.
    const again = await pdesk(
      ["check", scenario.path, app, "--trial", "out/trials/html-1.log", "--port", "0", "--json"],
      options,
    );
    expect(again.code, again.stderr).toBe(0);
    expect(again.json().checks).toMatchObject([{ status: "pass" }]);
    expect(scenario.accounts()).toHaveLength(2);
    expect(leaks(scenario.secrets(), cwd, [again])).toEqual([]);
  });

  test("when the API's command prints the user's token, and one from the scenario's .env, and fails", async () => {
    const [token, local] = [madeUp("token"), madeUp("local")];
    const api = { command: '. ./.env; echo "cannot use $USER_TOKEN or $ADMIN_KEY"; exit 1', paths: ["/v1"] };
    const scenario = shelf({ api }, { ".env": `ADMIN_KEY=${local}\n` });
    const { cwd, outputs } = await runAndShow(scenario.path, ["--agent", "cmd:true"], { USER_TOKEN: token });
    expect(leaks({ token, local }, cwd, outputs)).toEqual([]);
    expect(attemptsIn(cwd)[0].reason).toContain(
      "cannot use [masked:USER_TOKEN] or [masked:dotenv_ADMIN_KEY]",
    );
  });

  test.each([
    [
      "a scenario of the user's",
      () => shelf({ outcomes: [{ title: "Shows", pages: ["index.md"], evidence: [{ text: "Hi" }] }] }).path,
    ],
    ["Parts Desk", () => "parts-desk"],
  ])("when an app for %s prints a key from its .env as it dies", async (_, scenario) => {
    const key = madeUp("dying");
    const dies = `console.error("It holds " + require("fs").readFileSync(".env", "utf8").split("=")[1]); process.exit(1)`;
    const script = writing({ ".env": `PAY_KEY=${key}\n`, "server.js": dies, "package.json": "{}" });
    const { cwd, outputs } = await runAndShow(scenario(), ["--agent", agentOf(script), "--arms", "html"]);
    expect(leaks({ key }, cwd, outputs)).toEqual([]);
    expect(JSON.stringify(attemptsIn(cwd)[0].checks)).toContain("It holds [masked:dotenv_PAY_KEY]");
  });

  test("in what is added to a trial that was served by hand: its transcript, and its app with a .env", async () => {
    const scenario = shelf();
    const cwd = folder();
    const sandbox = await serve([scenario.path, "--arm", "html", "--log", "hand.log"], { cwd });
    await sandbox.stop();
    const [{ SHELF_KEY: key, SHELF_PIN: pin }] = scenario.accounts();
    const [token, own] = [madeUp("token"), madeUp("own")];
    const [issued, exported] = [`npm_${"a1B2".repeat(9)}`, "c0ffee-0123-4567-89ab"];
    const said = `I saw\n${issued}, ${key}, ${btoa(key)} and ${token}. DEPLOY_TOKEN=${exported}, so ${exported}.`;
    const row = (type, message) => JSON.stringify({ type, sessionId: "s", uuid: type, message });
    const outside = folder({
      "run.jsonl": `${row("user", { role: "user", content: "Go" })}\n${row("assistant", { id: "m", role: "assistant", content: [{ type: "text", text: said }] })}\n`,
      "app/count.js": COUNTER,
      "app/keys.json": JSON.stringify({ key, pin }),
      "app/.env": `MAIL_PASSWORD=${own}\nPORT=3000\n`,
    });
    const options = { cwd, env: { HOME: folder(), USER_TOKEN: token } };
    const checked = await pdesk(
      ["check", scenario.path, join(outside, "app"), "--trial", "hand.log"],
      options,
    );
    expect(checked.code, checked.stdout + checked.stderr).toBe(0);
    expect(textOf(cwd, "hand.trial/submissions/1/app/.env")).toMatch(
      /^MAIL_PASSWORD=MASKED_\w+\nPORT=3000\n$/,
    );
    expect(textOf(outside, "app/.env")).toContain(own);

    const reviewing = launch(
      ["review", "hand.log", "--transcript", join(outside, "run.jsonl"), "--json"],
      options,
    );
    await reviewing.stdout.getReader().read();
    reviewing.kill();
    await reviewing.exited;
    expect(
      Bun.JSONL.parse(textOf(cwd, "hand.trial/transcript/run.jsonl"))[1].message.content[0].text,
    ).toStartWith("I saw\nMASKED_npm_token_x");
    expect(
      leaks({ token, own, issued, exported, ...scenario.secrets() }, cwd, [checked, sandbox.output]),
    ).toEqual([]);
  });
});

describe.concurrent("the state of the API", () => {
  test("holds no token that the app put in a webhook's URL", async () => {
    const token = "hook-7f3a-91c0-5e2d";
    const subscribe = `fetch(process.argv[2] + "/__webhooks/subscribe", { method: "POST", headers: ${JSON.stringify(headersOf(SUPPLIER))},
      body: '{"url":"http://127.0.0.1:1/hook?token=${token}"}' }).then(({ status }) => console.log(status))`;
    const script = `url=$(grep -o 'http://127[0-9.:]*[0-9]' | head -1)
      ${writing({ ".env": `HOOK_TOKEN=${token}`, "join.txt": subscribe })}node - "$url" < join.txt`;
    const cwd = folder();
    const ran = await pdesk(
      ["run", "parts-desk", "--arms", "html", "--agent", agentOf(script), "--out", "out"],
      { cwd },
    );
    expect(textOf(cwd, "out/trials/html-1.trial/world.sqlite")).toContain("/hook?token=MSK~");
    expect(leaks({ token }, cwd, [ran])).toEqual([]);
  });

  test("that a killed run left is masked with no further command, and the run can be resumed", async () => {
    const [scenario, cwd] = [shelf(), folder()];
    const args = [
      "run",
      scenario.path,
      "--agent",
      agentOf('[ "$WAIT_TOKEN" = made-up-1 ] && sleep 60; true'),
      "--out",
      "out",
      "--env",
      "WAIT_TOKEN",
    ];
    const first = launch(args, { cwd, env: { WAIT_TOKEN: "made-up-1" } });
    await until(() => existsSync(join(cwd, "out/trials/html-1.log")));
    first.kill("SIGKILL");
    await first.exited;
    await until(() => leaks(scenario.secrets(), cwd).length === 0);
    expect(textOf(cwd, "out/trials/html-1.trial/api/db.json")).toContain("MASKED_SHELF_KEY_x");
    const resumed = await pdesk(args, { cwd, env: { WAIT_TOKEN: "made-up-2" } });
    expect(textOf(cwd, "out/set-aside/1/html-1.trial/api/db.json")).toContain("MASKED_SHELF_KEY_x");
    expect(leaks(scenario.secrets(), cwd, [resumed])).toEqual([]);
  });
});

describe.concurrent("masks", () => {
  test("a key that the scenario's own files hold works again when the trial is resumed", async () => {
    const setup = `echo SHELF_KEY=$(grep -o 'seeded[^"]*' server/db.json); echo SHELF_PIN=${SEEDED.SHELF_PIN}`;
    const [scenario, cwd] = [shelf({ setup }), folder()];
    const headers = { authorization: `Bearer ${SEEDED.SHELF_KEY}`, pin: SEEDED.SHELF_PIN };
    for (const books of [1, 2]) {
      const sandbox = await serve([scenario.path, "--arm", "html", "--log", "hand.log"], { cwd });
      expect(await (await sandbox.get("/v1/books", { method: "POST", headers })).text()).toBe(
        `Books: ${books}`,
      );
      await sandbox.stop();
      expect(leaks(SEEDED, cwd)).toEqual([]);
    }
  });

  test("a word that setup prints is masked in what the agent wrote, and spoils none of pdesk's own records", async () => {
    const scenario = shelf({ setup: "echo FORMAT=markdown; echo PLAN=pro", arms: ["markdown"] });
    const script =
      'echo $FORMAT $PLAN; curl -s $SHELF_URL/docs/index.md -H "accept: text/markdown" > /dev/null';
    const cwd = folder();
    const { json } = await pdesk(
      ["run", scenario.path, "--agent", agentOf(script), "--out", "out", "--json"],
      { cwd },
    );
    expect(textOf(cwd, "out/trials/markdown-1.trial/transcript/1/stdout.txt")).toBe("MASKED_FORMAT_x_ pro\n");
    expect(textOf(cwd, "out/trials/markdown-1.log")).toContain(
      '"accept":"text/markdown","format":"markdown"',
    );
    expect(json().arms).toMatchObject([{ name: "markdown" }]);
  });

  test("one that names a secret of the user's is not filled in, and leaves a failure undetermined", async () => {
    const token = madeUp("token");
    const backwards = `console.log([..."MASKED_USER_TOKEN_xxxx_"].reverse().join("")); process.exit(1)`;
    const cwd = folder({ "app/count.js": backwards });
    const { json } = await pdesk(["check", shelf().path, "app", "--port", "0", "--json"], {
      cwd,
      env: { USER_TOKEN: token },
    });
    expect(json().checks).toMatchObject([{ status: "undetermined" }]);
    expect(json().checks[0].observed).toMatch(/_xxxx_NEKOT_RESU_DEKSAM.*holds masks in place of USER_TOKEN/s);
  });

  test("a nameless one, as older trials hold, is refused by the API and leaves the outcome undetermined", async () => {
    const mask = "MASKED".padEnd(28, "x");
    const cwd = folder({
      "app/count.js": COUNTER,
      "app/keys.json": JSON.stringify({ key: mask, pin: mask }),
    });
    const { json } = await pdesk(["check", shelf().path, "app", "--port", "0", "--json"], { cwd });
    expect(json().checks).toMatchObject([
      { status: "undetermined", observed: expect.stringContaining("has a new one") },
    ]);
  });

  test("a repair and a corpus's checks meet the work as the agent left it", async () => {
    const token = madeUp("token");
    const checks = [{ type: "command", command: "test $(cat a) = $(rev b)" }];
    const agent = agentOf(
      'if [ -e a ]; then rev a > b; else echo "$API_KEY" > a; echo "$API_KEY" | rev | tr z y > b; fi',
    );
    const { attempts, out, fileOf } = await runTasks(agent, [task("copy", { checks })], {
      args: ["--env", `API_KEY=${token}`, "--repairs", "1"],
    });
    expect(attempts).toMatchObject([
      { status: "pass", flags: ["A secret was masked in the sealed copy of a (API_KEY)."] },
    ]);
    expect(textOf(out, attempts[0].trial, "submissions/2/app/b").trim()).toBe([...token].reverse().join(""));
    expect(fileOf(attempts[0], "a")).toMatch(/^MASKED_API_KEY_x+_\n$/);
  });
});

describe.concurrent("work that cannot be sealed", () => {
  test("SIGTERM ends a run in the middle of masking a large file", async () => {
    const cwd = folder();
    writeFileSync(
      join(cwd, "tasks.json"),
      JSON.stringify({ name: "big", attempts: 1, tasks: [task("big")] }),
    );
    const child = launch(
      ["run", "--corpus", "tasks.json", "--agent", agentOf("truncate -s 4000M large"), "--out", "out"],
      {
        cwd,
        env: { USER_TOKEN: madeUp("token") },
      },
    );
    const copy = join(cwd, "out/trials/baseline-big-1.trial/unsealed/1/large");
    await until(() => existsSync(copy));
    child.kill();
    await child.exited;
    // The copy gets its length last.
    expect([statSync(copy).size, textOf(cwd, "out/attempts.jsonl")]).toEqual([0, ""]);
  });
});
