import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { trialReaders } from "../src/record/trial-reader.ts";
import { barePath, filesShowing, run } from "./support/agents.ts";
import { folder, launch, PROJECT, pdesk, until } from "./support/pdesk.ts";
import { attemptsIn, spending } from "./support/puppet.ts";

const SCENARIO = folder({
  "scenario.yaml": JSON.stringify({ name: "shop", prompt: "Build on {url}.", docs: { folder: "docs" } }),
  "docs/index.md": "# Shop\n\nPrices are in dollars.\n",
});
const WORK = `curl -sL $PDESK_SANDBOX_URL/docs/ >/dev/null; echo $PDESK_SANDBOX_URL > url; echo mine > ~/memory`;

const argsFor = (work, flags) => [SCENARIO, "--agent", `cmd:${work}`, "--arms", "html", ...flags];
const attempt = (work, flags, options) => run(argsFor(work, flags), options);
const debriefOf = async (out, { log }) => (await trialReaders([join(out, log)], [])[0].files()).debrief;

/** The lines with which a command prints a transcript that has this last message. */
const saying = (words, tokens) =>
  spending(tokens).replace('"is_error"', `"result":${JSON.stringify(words)},"is_error"`);

test.concurrent("a command is asked in its own HOME and folder, and nothing that it does then is counted", async () => {
  const secret = folder({ "secret.txt": "of the user's" });
  const meddling = [
    "cat > ~/question",
    "grep -q 'JSON array' ~/question && ! grep -qi 'undetermined' ~/question || exit 1",
    `seen="$(cat ~/memory) $(curl -s -o /dev/null -w '%{http_code}' $(cat url)/docs/) $(cat ${secret}/secret.txt)"`,
    "echo late > late.txt",
  ].join("\n");
  const command = meddling + saying("SEEN", 500).replace("SEEN", `'"$seen"'`);
  const work = WORK + saying("Built.", 1000);
  const home = folder();
  const [asked, plain] = await Promise.all([
    attempt(work, ["--debrief", command], { home }),
    attempt(work, []),
  ]);

  const [row] = asked.attempts;
  expect(await debriefOf(asked.out, row), asked.stderr).toEqual({
    format: 1,
    answer: "mine 000",
    tokens: 500,
    costUsd: null,
  });
  expect(asked.fileOf(row, "url")).toBeDefined();
  expect(asked.fileOf(row, "late.txt")).toBeUndefined();
  expect((await pdesk(["verify", asked.out], { env: { HOME: home } })).code).toBe(0);
  expect(await debriefOf(plain.out, plain.attempts[0])).toBeUndefined();
  expect(plain.stderr).not.toContain("debrief");

  const figuresOf = async ({ out, attempts: [{ log, agentMs, startedAt, elapsedMs, ...rest }] }) => {
    const [{ tokens, docs, iterations }] = (await pdesk(["score", join(out, log), "--json"])).json().rows;
    const { lastMessages } = await trialReaders([join(out, log)], [])[0].transcript(() => null);
    return { ...rest, scored: tokens, docs, iterations, lastMessages };
  };
  const figures = await figuresOf(asked);
  expect(figures).toMatchObject({ tokens: 1000, docs: { fetches: 1 }, lastMessages: ["Built."] });
  expect(figures).toEqual(await figuresOf(plain));
});

test.concurrent("a plain answer is kept whole, with its secrets masked", async () => {
  const key = "made-up-key-81f3b7c2d9";
  const command = `printf '[\\n{"quote":"a"},\\n{"quote":"%s"}\\n]\\n' $SHOP_KEY; echo noise >&2`;
  const { out, attempts } = await attempt(WORK, ["--debrief", command, "--env", `SHOP_KEY=${key}`]);
  const { answer, tokens } = await debriefOf(out, attempts[0]);
  expect([JSON.parse(answer), tokens]).toEqual([[{ quote: "a" }, { quote: "[masked:SHOP_KEY]" }], null]);
  expect(filesShowing(out, key)).toEqual([]);
});

test.concurrent("pdesk's own files in HOME are written anew, and not through a link that the work left", async () => {
  const mine = folder({ profile: "mine" });
  const work = `ln -sf ${mine}/profile ~/.profile; rm -r ~/.claude; ln -s ${mine} ~/.claude`;
  const { out, attempts } = await attempt(`true\n${work}`, ["--debrief", "cut -c1-11 ~/.profile"]);
  expect((await debriefOf(out, attempts[0])).answer).toBe("export PATH");
  expect([readFileSync(join(mine, "profile"), "utf8"), existsSync(join(mine, "settings.json"))]).toEqual([
    "mine",
    false,
  ]);
});

test.concurrent.each([
  ["fails", "echo half; exit 1", [], "The agent gave no answer."],
  ["exits as a void would", "exit 75", [], "no debrief."],
  ["never ends", "sleep 600", ["--timeout", "3"], "No answer came in 3"],
])("a debrief that %s is a line of progress", async (_, command, flags, line) => {
  const { code, stderr, out, attempts } = await attempt("echo made > app.js", [
    "--debrief",
    command,
    ...flags,
  ]);
  expect([code, stderr]).toEqual([0, expect.stringContaining(line)]);
  expect(attempts).toMatchObject([{ status: "undetermined", claim: "done", timedOut: false }]);
  expect(await debriefOf(out, attempts[0])).toBeUndefined();
});

test.concurrent("neither a void nor an arm with no docs is debriefed", async () => {
  const flags = ["--debrief", "echo []"];
  const [voided, bare] = await Promise.all([
    attempt("exit 75", flags),
    run([SCENARIO, "--agent", "cmd:true", "--arms", "html,none", ...flags]),
  ]);
  expect(voided.attempts[0].status).toBe("void");
  expect(voided.stderr).not.toContain("asking");
  const answers = bare.attempts.map(async (row) => [row.arm, (await debriefOf(bare.out, row))?.answer]);
  expect(Object.fromEntries(await Promise.all(answers))).toEqual({ html: "[]", none: undefined });
});

test.concurrent.each(["SIGINT", "SIGKILL"])("%s during a debrief loses no attempt", async (signal) => {
  const cwd = folder();
  const args = argsFor(WORK, ["--debrief", "sleep 600", "--out", "results"]);
  const child = launch(["run", ...args], { cwd, env: { PATH: barePath(), HOME: folder() } });
  const said = [];
  child.stderr
    .pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => void said.push(text) }));
  await until(() => said.join("").includes("asking the agent"));
  child.kill(signal);
  await child.exited;
  const before = attemptsIn(cwd, "results");
  const again = await attempt(WORK, ["--no-debrief"], { cwd });
  expect([again.code, again.stderr]).toEqual([0, expect.stringContaining("1 of 1 attempt")]);
  expect(again.attempts).toEqual(before);
});

test.concurrent("after a repair it is asked once, in the repair's HOME", async () => {
  const agent = ["--agent", "cmd:head -c 17 > ~/heard", "--debrief", "cat ~/heard"];
  const { out, attempts, stderr } = await run(["parts-desk", ...agent, "--arms", "html", "--repairs", "1"]);
  expect(attempts, stderr).toMatchObject([{ status: "fail", repairs: { rounds: 1 } }]);
  expect((await debriefOf(out, attempts[0])).answer).toBe("This folder holds");
  expect(stderr.match(/asking the agent/g)).toHaveLength(1);
});

test.concurrent("a budget counts debriefs, also those of an earlier start", async () => {
  const [cwd, work] = [folder(), WORK + spending(100)];
  const flags = ["--k", "5", "--jobs", "1", "--budget", "2500", "--debrief", `true${saying("[]", 900)}`];
  expect((await attempt(work, flags, { cwd })).attempts).toHaveLength(2);
  const again = await attempt(work, flags, { cwd });
  expect([again.attempts.length, again.stderr]).toEqual([2, expect.stringContaining("token budget")]);
});

const adapter = () => folder({ "adapter.cjs": readFileSync(join(PROJECT, "test/support/acp-agent.cjs")) });
const acp = (flags) =>
  run([SCENARIO, "--agent", `acp:${process.execPath} adapter.cjs`, "--arms", "html", ...flags], {
    cwd: adapter(),
  });

test.concurrent("an ACP agent is debriefed if it can load its session, unless that is switched off", async () => {
  const loads = ["--env", "LOADS=1"];
  const [able, off, unable] = await Promise.all([acp(loads), acp([...loads, "--no-debrief"]), acp([])]);
  expect(await debriefOf(able.out, able.attempts[0]), able.stderr).toMatchObject({ answer: "Loaded s" });
  for (const { out, attempts } of [off, unable]) expect(await debriefOf(out, attempts[0])).toBeUndefined();
  expect(unable.stderr).toContain("no session that it can take up again");
  expect(able.attempts).toMatchObject([{ tokens: 77, claim: "done" }]);
});

test.concurrent("a dry run says whether there will be one, and the inputs are the same either way", async () => {
  const dry = async (...flags) => (await attempt("true", ["--dry-run", "--json", ...flags])).json();
  const all = await Promise.all([dry("--debrief", "cat"), dry("--no-debrief"), dry()]);
  expect(all.map(({ debrief }) => debrief)).toEqual(["on", "off", "needs_command"]);
  expect(all[0].inputs).toEqual(all[1].inputs);
  expect((await attempt("true", ["--dry-run"])).stdout).toMatch(/Debrief +none, unless --debrief/);
});

test.concurrent.each([
  [["--debrief", " "], 2, "names no command"],
  [["--debrief", "cat", "--no-debrief"], 2, "do not go together"],
  [["--debrief", "./gone.sh"], 3, "gone.sh, does not exist"],
])("%j is refused before the first attempt", async (flags, code, problem) => {
  expect(await attempt("true", flags)).toMatchObject({
    code,
    attempts: [],
    stderr: expect.stringContaining(problem),
  });
});
