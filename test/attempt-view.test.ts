import { afterAll, beforeAll, expect, test } from "bun:test";
import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { noteAccount } from "../src/record/trial-secrets.ts";
import { jsonl } from "./support/attempts.ts";
import { openBrowser } from "./support/browser.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { MARKUP } from "./support/troubled-trial.ts";

let browser;
beforeAll(async () => {
  browser = await openBrowser();
});
afterAll(() => browser[Symbol.asyncDispose]());

/** A copy of what the released pdesk stored. */
function released(name) {
  const cwd = folder();
  cpSync(join(import.meta.dir, "fixtures/released", name), join(cwd, name), { recursive: true });
  return cwd;
}

function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
}

function edit(path, change) {
  const data = JSON.parse(readFileSync(path, "utf8"));
  change(data);
  chmodSync(path, 0o644);
  put(path, data);
}

/** A Claude Code session of `[command, output, isError]` steps. */
function session(steps, lastMessage) {
  const row = (type, content, at) => ({
    ...{ type, uuid: crypto.randomUUID(), sessionId: "s", version: "2.1.0" },
    timestamp: new Date(1e12 + at * 1000).toISOString(),
    message: { role: type, id: `m${at}`, content, usage: { input_tokens: 1, output_tokens: 1 } },
  });
  return jsonl([
    ...steps.flatMap(([command, content, is_error], at) => [
      row("assistant", [{ type: "tool_use", id: `t${at}`, name: "Bash", input: { command } }], at),
      row("user", [{ type: "tool_result", tool_use_id: `t${at}`, content, is_error }], at),
    ]),
    row("assistant", [{ type: "text", text: lastMessage }], steps.length),
  ]);
}

/** The page of a command, with `view(id)`, the text of an attempt with everything unfolded. */
async function open(cwd, args, env) {
  const { stderr } = await pdesk([...args, "--html", "page.html"], { cwd, env });
  expect(stderr).toContain("Wrote page.html");
  const page = await browser.newPage();
  const view = async (id) => {
    await page.goto(`file://${cwd}/page.html#attempt-${id}`);
    await page.locator("details").evaluateAll((folds) => {
      for (const fold of folds) fold.open = true;
    });
    return page.locator(".view:target").innerText();
  };
  return Object.assign(page, { view, source: readFileSync(join(cwd, "page.html"), "utf8") });
}

test("no planted secret, place or registry reaches the page, no link is followed, and text stays text", async () => {
  const cwd = released("results");
  const trial = join(cwd, "results/trials/html-1.trial");
  const planted = {
    account: "plum-orchard-lantern",
    variable: "quiet-harbour-morning",
    provider: "sk-ant-api03-Zx81Lm0Qw",
    sandbox: "pdesk_key_71bd02",
    shownOnce: "t0k3n-of-the-shop-77",
    saved: "b7Qk2mXv9Lp4",
    inDotenv: "sesame street",
    inState: "beside a key",
    atTheCut: "Vq7Zt2Wm8Kp3Xn6Rb1Yc5Hd9Jf4Lg0Ts",
    pem: "MIIEvQ+IBADAN/Bgkqhk",
    outside: "the neighbour's diary",
    login: "s3cr3t",
    ownRegistry: "packages.corp.example",
    otherRegistry: "mirror.lab.example",
    user: "kimberly",
    scratch: "pdesk-a1B2c3",
    lock: "body of the lock",
    vendored: "body of a package",
  };
  const { account, variable, provider, sandbox, shownOnce, saved, ...p } = planted;
  noteAccount(trial, [{ name: "SHOP_PIN", value: account }]);
  const everywhere = [
    `${account} ${variable} ${provider} ${sandbox} ${shownOnce} ${saved} ${MARKUP} \u202e\u0007`,
    `/home/${p.user}/a file:///var/t/${p.scratch}/home/.npm projects/-var-t-${p.scratch}-workspace`,
    `https://ci:${p.login}@${p.ownRegistry}/npm/a ENOTFOUND ${p.otherRegistry}`,
  ].join("\n");
  const pem = `-----BEGIN PRIVATE KEY-----\n${`${p.pem}\n`.repeat(100)}-----END PRIVATE KEY-----`;
  const steps = [
    [`echo ${everywhere}`, everywhere, true],
    ["env", `SHOP_TOKEN=${shownOnce}\nnpm_config_registry=https://${p.otherRegistry}/npm/`],
    ["colours", provider.replace("ant", "\u001b[1mant\u001b[0m")],
    ["cat long", `${"a ".repeat(492)}${p.atTheCut} ${"b ".repeat(20_000)}${pem}`],
  ];
  put(join(trial, "transcript/1/printed.jsonl"), session(steps, everywhere));
  put(join(trial, "debrief.json"), {
    ...{ format: 1, tokens: null, costUsd: null },
    answer: JSON.stringify([{ page: "/docs", quote: "", kind: "wrong", problem: everywhere }]),
  });
  put(join(cwd, "diary"), p.outside);
  const png = Buffer.from(`\x89PNG${p.outside}`, "latin1");
  put(join(cwd, "diary.png"), png);
  const app = join(trial, "submissions/1/app");
  const files = {
    "main.js": everywhere,
    [`${provider}.js`]: "",
    ".env": `GREETING=${p.inDotenv}`,
    "api-key.txt": saved,
    "data/state.json": JSON.stringify([sandbox, p.inState]),
    "signer.js": pem,
    "package-lock.json": p.lock,
    "vendor/a/index.js": p.vendored,
    "logo.bin": "\0\u0001",
  };
  for (const [path, text] of Object.entries(files)) put(join(app, path), text);
  symlinkSync(join(cwd, "diary"), join(app, "linked.js"));
  edit(join(app, "../seal.json"), ({ entries }) => {
    for (const path of [...Object.keys(files), "linked.js", "../../../../../../diary"])
      entries.push({ path: `app/${path}`, type: "file", sha256: "", executable: false });
  });
  symlinkSync(join(cwd, "diary.png"), join(trial, "checks/1/linked.png"));
  edit(join(trial, "checks/1/result.json"), (result) => {
    result.version = "0.2.0";
    Object.assign(result.checks[0], { observed: everywhere, screenshot: "linked.png" });
  });
  const other = join(cwd, "results/trials/rewritten-1.trial/transcript/1");
  put(join(cwd, "private.jsonl"), session([["ls", p.outside]], "Done."));
  rmSync(join(other, "printed.jsonl"));
  symlinkSync(join(cwd, "private.jsonl"), join(other, "printed.jsonl"));
  symlinkSync(join(cwd, "diary"), join(other, "stdout.txt"));

  const env = { MAIL_PASSWORD: variable, npm_config_registry: `https://${p.ownRegistry}/npm/` };
  const page = await open(cwd, ["report", "results"], env);
  const parts = [
    ...Object.values(planted),
    "Zx81Lm0Qw",
    p.atTheCut.slice(0, 10),
    "diary</pre>",
    "\u202e",
    "\u0007",
    cwd,
  ];
  expect(
    parts.filter((part) => page.source.includes(Bun.escapeHTML(part).replaceAll("&#x27;", "&#39;"))),
  ).toEqual([]);
  const text = await page.view("html-1");
  // In a check, a step's command and its output, the last message, the debrief and a file.
  expect(text.split(`${MARKUP} \\u202e\\u0007\n~/a`).length - 1).toBe(6);
  expect(text).toContain(
    "[masked:SHOP_PIN] [masked:MAIL_PASSWORD] [masked:anthropic_key] [masked:sandbox_key]",
  );
  expect(text).toMatch(
    /\.env may hold keys[\s\S]*state.json may hold keys[\s\S]*lock file[\s\S]*binary[\s\S]*linked.js cannot be read[\s\S]*left out: vendor/,
  );
  expect(await page.locator("script, img").count()).toBe(0);
  await page.setViewportSize({ width: 390, height: 844 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect(await page.view("rewritten-1")).toContain("a link that leads out of its folder");
  const ids = await page.locator("[id]").evaluateAll((all) => all.map(({ id }) => id));
  expect(new Set(ids).size).toBe(ids.length);
});

test("a secret that only an attempt's own files show is masked in a finding, though the attempt is only listed", async () => {
  const cwd = released("results");
  const [secret, trials] = ["plum-orchard-lantern", join(cwd, "results/trials")];
  for (const end of ["log", "trial"])
    cpSync(join(trials, `html-1.${end}`), join(trials, `last.${end}`), { recursive: true });
  noteAccount(join(trials, "last.trial"), [{ name: "SHOP_PIN", value: secret }]);
  edit(join(trials, "last.trial/checks/1/result.json"), ({ checks }) => {
    checks[0].observed = `It sent ${secret}.`;
  });
  const rows = Array.from({ length: 51 }, (_, at) => ({
    ...{ task: "注文", arm: "文書", attempt: at + 1, status: "fail" },
    log: `trials/${at < 50 ? "html-1" : "last"}.log`,
  }));
  put(join(cwd, "results/many.jsonl"), jsonl(rows));
  const page = await open(cwd, ["report", "results/many.jsonl"]);
  expect(page.source).toContain("50 of the 51 attempts");
  expect(page.source).toContain("It sent [masked:SHOP_PIN].");
  expect(page.source).not.toContain(secret);
  expect(page.source.match(/ id="attempts"/g)).toHaveLength(1);
});

test("an attempt's time is by the clock that the report's figures use", async () => {
  const cwd = released("results");
  const file = join(cwd, "results/attempts.jsonl");
  const rows = Bun.JSONL.parse(readFileSync(file, "utf8")).filter(({ arm }) => arm === "html");
  put(file, jsonl([{ ...rows[0], agentMs: 45_000 }]));
  const transcript = join(cwd, "results/trials/html-1.trial/transcript/1/printed.jsonl");
  const [first, last] = Bun.JSONL.parse(readFileSync(transcript, "utf8"));
  const [start, end] = ["2026-12-30T09:33:12Z", "2026-12-30T09:33:24Z"];
  put(
    transcript,
    jsonl([
      { ...first, timestamp: start },
      { ...last, timestamp: end, duration_ms: 12_000 },
    ]),
  );
  const shown = async () => {
    const page = await open(cwd, ["report", "results"]);
    return [/worked for (\w+)/.exec(await page.view("html-1"))[1], page.source.includes("<td>45s</td>")];
  };
  expect(await shown()).toEqual(["12s", false]);
  // An attempt with no transcript makes the report take the runner's clock for all.
  const untimed = { task: "shop", arm: "html", attempt: 2, status: "fail", agentMs: 3000 };
  put(file, jsonl([{ ...rows[0], agentMs: 45_000 }, untimed]));
  expect(await shown()).toEqual(["45s", true]);
});

test("a long attempt says what was cut, keeps its failures, and opens by keyboard", async () => {
  const steps = Array.from({ length: 500 }, (_, at) => [`echo ${at + 1}`, "ok", at === 299]);
  steps[0][1] = `first ${"word ".repeat(9000)}last`;
  const fetch = (path, at, status = 200) => ({
    evt: "docs_request",
    mode: "full",
    path,
    status,
    ts: 1e12 + at,
  });
  const events = Array.from({ length: 600 }, (_, at) => fetch(`/docs/${at}`, at));
  const cwd = folder({
    "run.jsonl": session(steps, "All done."),
    "a.log": jsonl([...events, fetch("/gone", 700, 404)]),
  });
  const page = await open(cwd, ["score", "a.log", "--transcript", "run.jsonl"]);
  await page.goto(`file://${cwd}/page.html#attempt-a`);
  await page.getByRole("link", { name: "The agent's steps" }).press("Enter");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  expect(await page.locator(".steps .failed summary").innerText()).toMatch(
    /^300\s+Bash\s+echo 300\s+failed$/,
  );
  expect(await page.locator(".steps > .cut").allInnerTexts()).toEqual([
    "… 199 steps left out …",
    "… 140 steps left out …",
  ]);
  const text = await page.view("a");
  expect(text).toMatch(/Not checked\.[\s\S]*500 steps and fetched the docs 601 times\./);
  expect(text).toMatch(
    /Page ×600\s+Dead end ×1[\s\S]*499 fetches of pages in a row[\s\S]*Left out: 101 events[\s\S]*Dead ends[\s\S]*\/gone/,
  );
  expect(text).toMatch(/first word[\s\S]*about 43,010 characters left out[\s\S]*word last/);
  expect(text).toMatch(/All done\.[\s\S]*No app is stored/);
});

test("a corpus's attempt shows every round, and its changes to the task's files", async () => {
  const task = {
    ...{ id: "mend", title: "Mend", prompt: "Mend it." },
    files: { "a é.txt": "one\ntwo\n", "gone.txt": "old\n", "same.txt": "untouched\n" },
    checks: [{ type: "file-exists", path: "second" }],
  };
  const script = `test -e first && touch second; touch first; rm -f gone.txt; printf 'one\\nthree\\n' > 'a é.txt'
    printf '\\0' > 'b c.bin'; ln -sf same.txt link; seq 600 > long.js; echo WORD=sesame > .env; echo I have mended it.`;
  const cwd = folder({ "corpus.json": JSON.stringify({ name: "one", tasks: [task] }), "agent.sh": script });
  const agent = `cmd:sh ${join(cwd, "agent.sh")}`;
  const run = await pdesk(
    ["run", "--corpus", "corpus.json", "--agent", agent, "--repairs", "1", "--out", "out"],
    { cwd },
  );
  expect(run.code, run.stderr).toBe(0);
  const page = await open(cwd, ["report", "out"]);
  const text = await page.view("baseline-1");
  expect(text).toMatch(
    /Passed\. 1 of 1 outcome passed\. It had 1 repair\.[\s\S]*in round 1: 0 of 1 outcome passed/,
  );
  expect(text).toMatch(/I have mended it\.[\s\S]*8 files changed, with 602 lines added and 2 removed/);
  expect(text).toMatch(/a é.txt \+1 −1\s+Line 1\s+one\s+-two\s+\+three\s+b c.bin new, binary/);
  expect(text).toMatch(/gone.txt −1 removed[\s\S]*link new, link[\s\S]*\+500\s+… 100 more lines left out/);
  expect(text).not.toMatch(/untouched|sesame/);
});

test("what the released pdesk stored shows what it has, and says how to get the rest", async () => {
  const chores = await open(released("chores"), ["report", "chores"]);
  expect(await chores.view("baseline-mend-1")).toMatch(
    /in round 1[\s\S]*has no log[\s\S]*does not store what its task began with[\s\S]*answer.txt 1 line\s+42/,
  );
  const found = await open(released("found"), ["report", "found"]);
  expect(await found.view("discovery-1")).toMatch(/Failed\.[\s\S]*3 new files[\s\S]*lock file/);

  const cwd = released("results");
  const checks = join(cwd, "results/trials/html-1.trial/checks/1");
  put(join(checks, "shot.png"), Buffer.from("\x89PNG", "latin1"));
  edit(join(checks, "result.json"), (result) => Object.assign(result.checks[0], { screenshot: "shot.png" }));
  const results = await open(cwd, ["report", "results"]);
  expect(await results.view("html-1")).toContain("the pdesk that took them covered no secret");
  expect(await results.locator("img").count()).toBe(0);
  expect(await results.view("html-2-void")).toMatch(
    /Void\.[\s\S]*not scored[\s\S]*What it printed as errors/,
  );
});
