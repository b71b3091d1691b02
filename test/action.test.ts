import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { version } from "../package.json";
import { KNOWN_AGENTS } from "../src/run/agents/index.ts";
import { dependencies as TESTED } from "./peers/package.json";
import { ACTION, runAction } from "./support/action-runner.ts";
import { barePath } from "./support/agents.ts";
import { docsRepository, PARCELS } from "./support/docs-repository.ts";
import { BOT, github, REPOSITORY, TOKEN } from "./support/github.ts";
import { BINARY, CONFINES, folder, PROJECT, until } from "./support/pdesk.ts";

const BROKEN = PARCELS.replace("sort_by", "sortby");
const HARM = { "docs/parcels.md": BROKEN };
const HARMLESS = { "docs/about.md": "# About\n\nWe deliver parcels.\n" };
const MANUAL = readFileSync(join(PROJECT, "docs/reference/github-action.md"), "utf8");

/** A team's repository on the stand-in. `push` and `propose` make commits, and give the job that GitHub would start. */
function team(files, changes) {
  const repo = docsRepository(files, changes);
  const hub = github(repo.root);
  const sha = (ref) => repo.git("rev-parse", ref).trim();
  const commitOn = (branch, edits) => {
    const isNew = repo.git("branch", "--list", branch) === "";
    repo.git("switch", "--quiet", ...(isNew ? ["--create", branch, "main"] : [branch]));
    for (const [name, text] of Object.entries(edits)) repo.write(name, text);
    repo.commit();
    return { before: isNew ? "0".repeat(40) : sha("HEAD^"), after: sha("HEAD") };
  };
  return Object.assign(hub, {
    repo,
    run: (job, more) => runAction(hub, { ...job, ...more }),
    note: (name) => readFileSync(join(hub.notes, name), "utf8"),
    push(edits, branch = "main") {
      const { before, after } = commitOn(branch, edits);
      return { name: "push", commit: after, event: { ref: `refs/heads/${branch}`, before } };
    },
    propose(edits, { from = { full_name: REPOSITORY }, author = "writer", base = sha("main") } = {}) {
      hub.head = commitOn("topic", edits).after;
      repo.git("switch", "--quiet", "--force-create", "merged", "main");
      repo.git("merge", "--quiet", "--no-ff", "--no-edit", "topic");
      const pull = {
        number: 7,
        user: { login: author },
        head: { sha: hub.head, repo: from },
        base: { sha: base },
      };
      return { name: "pull_request", commit: sha("HEAD"), event: { pull_request: pull } };
    },
  });
}

/** A release whose program is this script, for what the real gate cannot be made to do. */
const scripted = (script) => `#!/bin/bash\n${script}\n`;
const PASSING = scripted("echo '## No harm found.'");

describe("a pull request", () => {
  test("gets one comment, which follows it from harm to a pass to an error", async () => {
    await using hub = team();
    const harmful = await hub.run(hub.propose(HARM));
    expect(harmful, harmful.log).toMatchObject({
      code: 1,
      outputs: { verdict: "harm", "exit-code": "1", attempts: "" },
    });
    expect(hub.comments).toHaveLength(1);
    expect(hub.comments[0].body).toMatch(/^<!-- pdesk gate \w+ -->\n\n## Harm found[\s\S]*parcels\.md:6/);
    expect(hub.comments[0].body).toEndWith(harmful.summary);
    expect(harmful.summary).toStartWith(readFileSync(harmful.outputs.report, "utf8"));
    expect(harmful.outputs["comment-url"]).toEndWith("#issuecomment-1");
    expect([harmful.noted, hub.caches, await harmful.git("status", "--porcelain", "--ignored")]).toEqual([
      [],
      [],
      "",
    ]);
    expect(await harmful.git("rev-list", "--count", "HEAD")).toBe("1");

    const mended = hub.propose({ "docs/parcels.md": PARCELS, ...HARMLESS });
    const passed = await hub.run(mended, { inputs: { scenario: "./post/" }, persistCredentials: true });
    expect(passed, passed.log).toMatchObject({ code: 0, outputs: { verdict: "pass" }, commands: [] });
    expect(hub.comments).toEqual([
      expect.objectContaining({ body: expect.stringContaining("## No harm found.") }),
    ]);

    const refused = await hub.run(hub.propose({ "scenario.yaml": "name: [" }));
    expect(refused).toMatchObject({ code: 2, outputs: { verdict: "error", "exit-code": "2" } });
    expect(hub.comments).toHaveLength(1);
    expect(hub.comments[0].body).toMatch(
      /## Error: this change has not been judged\.\n\n {4}.*scenario\.yaml/,
    );
  });

  test("is unfinished if its test server does not start, unless send is false", async () => {
    await using hub = team({ "api.js": "process.exit(1)" });
    const job = hub.propose(HARMLESS);
    expect(await hub.run(job)).toMatchObject({ code: 3, outputs: { verdict: "unfinished" } });
    expect((await hub.run(job, { inputs: { send: "False" } })).code).toBe(0);
  });

  test("is not blamed or credited for later work on its base, whatever is checked out", async () => {
    await using hub = team(HARM);
    const { base } = hub.propose(HARMLESS).event.pull_request;
    hub.push({ "docs/parcels.md": PARCELS, "docs/limits.md": "# Limits\n\n[Gone](gone.md)\n" });
    const about = (text) => ({ "docs/about.md": `# About\n\n${text}\n` });
    const job = hub.propose(about("One."), { base: base.sha });
    const later = hub.propose(about("Two."));
    for (const each of [
      job,
      { ...later, commit: hub.head },
      { ...later, commit: hub.head, depth: 0 },
      { ...later, commit: hub.head, inputs: { base: "origin/main" } },
    ]) {
      const { code, summary, log } = await hub.run(each);
      expect([code, summary], log).toEqual([
        0,
        expect.stringMatching(/Changed since [\da-f]{7}\b[^:]*: \/docs\/about\./),
      ]);
    }
  });

  test("is not passed when its base was checked out in its place", async () => {
    await using hub = team();
    const job = hub.propose(HARM);
    const ran = await hub.run(job, { name: "pull_request_target", commit: job.event.pull_request.base.sha });
    expect([ran.code, hub.comments[0].body]).toEqual([
      2,
      expect.stringContaining("does not hold this pull request"),
    ]);
  });
});

test("a push is judged against what its branch adds, and gets no comment", async () => {
  await using hub = team();
  hub.push(HARM, "side");
  expect((await hub.run(hub.push(HARMLESS, "side"))).code).toBe(1);
  const harmful = hub.push(HARM);
  expect((await hub.run(harmful)).summary).toStartWith("## Harm found");
  const queued = { name: "merge_group", event: { merge_group: { base_sha: harmful.event.before } } };
  expect((await hub.run(harmful, queued)).code).toBe(1);
  expect((await hub.run(hub.push(HARMLESS))).code).toBe(0);
  const byHand = await hub.run(harmful, { name: "workflow_dispatch" });
  expect([byHand.code, byHand.summary]).toEqual([2, expect.stringContaining("Name one in the input base")]);
  expect(hub.requests.filter(({ path }) => path.startsWith("/api/"))).toEqual([]);
});

test.skipIf(!CONFINES)(
  "attempts of the default branch serve a pull request, and are saved when the gate fails too",
  async () => {
    await using hub = team();
    const inputs = {
      agent: hub.repo.agent[1],
      budget: "$5",
      price: "transcript",
      jobs: "2",
      env: "A=b c\r\n\r\n  D=e\r\n",
    };
    const reworded = (word) => ({ "docs/parcels.md": PARCELS.replace("lightest", word) });
    const pushed = await hub.run(hub.push(reworded("least heavy")), { inputs });
    expect([pushed.code, hub.caches.length], pushed.log).toEqual([0, 1]);
    expect(hub.note("words")).toEndWith(
      "--budget=$5\n--price=transcript\n--jobs=2\n--env=A=b c\n--env=D=e\n",
    );
    expect(hub.note("surroundings")).not.toContain(TOKEN);
    expect(pushed.outputs.attempts).not.toStartWith(pushed.workspace);

    const createdAt = Date.now() - 8 * 86_400_000;
    await Bun.write(join(hub.caches[0].copy, "stale/experiment.json"), JSON.stringify({ createdAt }));
    const job = hub.propose(reworded("heaviest"));
    const harmful = await hub.run(job, { inputs });
    expect([harmful.code, hub.caches.length], harmful.log).toEqual([1, 2]);
    expect(existsSync(join(hub.caches[1].copy, "stale"))).toBe(false);
    expect(hub.comments[0].body).toMatch(/\| sort +\| 4 of 4 \(2 reused\) +\| 0 of 4 /);

    expect([(await hub.run(job, { inputs })).code, hub.caches.length]).toEqual([1, 2]);
    expect(hub.comments[0].body).toContain("Cost: nothing.");
  },
  180_000,
);

describe("who is trusted", () => {
  const FORK = { from: { full_name: "visitor/docs" } };
  const marking = (mark) => ({ api: { command: `touch ${mark}`, hosts: ["https://api.post.example"] } });

  test.each([
    ["a fork", FORK, {}],
    ["a deleted fork", { from: null }, {}],
    ["Dependabot's pull request", { author: "dependabot[bot]" }, {}],
    ["a run that Dependabot started", {}, { env: { GITHUB_ACTOR: "dependabot[bot]" } }],
    ["pull_request_target", {}, { name: "pull_request_target" }],
  ])("%s gets the audit, and no agent, command, secret or cache", async (_, source, more) => {
    const mark = join(folder(), "ran");
    await using hub = team({}, marking(mark));
    hub.mayWrite = false;
    const ran = await hub.run(hub.propose(HARM, source), {
      ...more,
      inputs: { agent: "claude", env: "KEY=made-up-secret" },
      env: { ANTHROPIC_API_KEY: "made-up-secret", ...more.env },
    });
    expect(ran, ran.log).toMatchObject({ code: 1, noted: [], outputs: { verdict: "harm", attempts: "" } });
    expect(ran.summary).toMatch(/parcels\.md:6[\s\S]*only the free audit/);
    expect([existsSync(mark), hub.caches]).toEqual([false, []]);
    expect(hub.note("words")).toEndWith("--markdown\n--no-send\n");
    expect(hub.note("surroundings")).toContain("HOME=");
    for (const text of ["made-up-secret", TOKEN, "GITHUB_", `\n${ran.workspace}\n`])
      expect(hub.note("surroundings")).not.toContain(text);
  });

  test("the team's own pull request does run the scenario's command", async () => {
    const mark = join(folder(), "ran");
    await using hub = team({}, marking(mark));
    await hub.run(hub.propose(HARM));
    expect(existsSync(mark)).toBe(true);
  });

  test("a read-only token fails no step", async () => {
    await using hub = team();
    hub.mayWrite = false;
    const forked = await hub.run(hub.propose(HARMLESS, FORK));
    expect(forked).toMatchObject({
      code: 0,
      commands: [expect.stringMatching(/^::notice/)],
      outputs: { "comment-url": "" },
    });
    const own = await hub.run(hub.propose({ "docs/limits.md": "# Limits\n" }));
    expect(own).toMatchObject({
      code: 0,
      commands: [expect.stringMatching(/^::warning.*pull-requests: write/)],
    });
  });

  test("an error about a fork's files stays in the log", async () => {
    await using hub = team();
    const ran = await hub.run(hub.propose({ "scenario.yaml": "name: [" }, FORK));
    expect([ran.code, ran.log]).toEqual([2, expect.stringContaining("scenario.yaml")]);
    expect(hub.comments[0].body).not.toContain("scenario.yaml");
  });

  test("a folder that is dressed as a repository is not taken for one", async () => {
    await using hub = team();
    const dress = {
      HEAD: "ref: refs/heads/main\n",
      "objects/a": "",
      "refs/a": "",
      config: "[core]\nbare = false\n",
    };
    const ran = await hub.run(hub.propose(dress, FORK));
    expect([ran.code, ran.log]).toEqual([2, expect.stringContaining("safe.bareRepository")]);
  });
});

describe("the comment", () => {
  test("is found on a later page, apart from a stranger's copy and from the bot's other comments", async () => {
    await using hub = team();
    hub.release = scripted("echo '## Before'");
    const job = hub.propose(HARMLESS);
    await hub.run(job);
    const { body } = hub.comments[0];
    const others = [
      { user: { login: "visitor" }, body },
      { user: null, body },
      { user: { login: BOT }, body: `Another tool quotes:\n${body}` },
      ...Array.from({ length: 197 }, () => ({ user: { login: "writer" }, body: "Fine." })),
    ].map((each, at) => ({ ...each, id: 1000 + at }));
    hub.comments.unshift(...structuredClone(others));
    hub.release = PASSING;
    await hub.run(job);
    expect(hub.comments).toEqual([
      ...others,
      { id: 1, user: { login: BOT }, body: expect.stringContaining("No harm") },
    ]);

    await hub.run(job, { inputs: { label: "`@team" } });
    await hub.run(job, { inputs: { scenario: "post/docs" } });
    await hub.run(job, { inputs: { label: "quiet", comment: "false" } });
    expect(hub.comments).toHaveLength(203);
    expect(Bun.markdown.html(hub.comments[201].body)).toContain("<code> @team</code>");
  });

  test("is not written by the run of an older commit, nor when the others cannot be listed", async () => {
    await using hub = team();
    hub.release = PASSING;
    const [older, newer] = [hub.propose(HARMLESS), hub.propose(HARM)];
    expect((await hub.run(older)).code).toBe(0);
    hub.outage = { path: /comments$/, status: 403 };
    expect((await hub.run(newer)).commands).toEqual([expect.stringMatching(/^::warning/)]);
    expect(hub.requests.filter(({ verb, path }) => verb !== "GET" && path.includes("comments"))).toEqual([]);
  });

  test("is cut to GitHub's limit at the end of a line, and so is the summary", async () => {
    await using hub = team();
    hub.release = scripted("yes -- '- é and so on' | head -n 100000; exit 1");
    const { summary, code } = await hub.run(hub.propose(HARMLESS));
    expect([code, Buffer.byteLength(summary) < 2 ** 20]).toEqual([1, true]);
    for (const text of [hub.comments[0].body, summary])
      expect(text).toContain("so on\n\nThe rest does not fit");
  });

  test.each([
    ["exit 0", 3],
    ["exit 1", 1],
    ["echo '## No harm found.'; kill -9 $$", 137],
  ])("is an error after a pdesk that does only this: %s", async (script, code) => {
    await using hub = team();
    hub.release = scripted(script);
    expect(await hub.run(hub.propose(HARMLESS))).toMatchObject({ code, outputs: { verdict: "error" } });
    expect(hub.comments[0].body).toContain("## Error");
  });
});

describe("text stays text", () => {
  test("what pdesk prints is no workflow command, and its error is no markup", async () => {
    await using hub = team();
    const lines = ["::error::a", "b ##[error]c", "```", "<img src=x>\r<b>@team"];
    hub.release = scripted(
      `printf '%s\\n' ${lines.map((line) => `'${line}'`).join(" ")} >&2; printf ::warning::d; exit 2`,
    );
    const { commands, log } = await hub.run(hub.propose(HARMLESS));
    expect(log).toContain("::error::a");
    expect(commands).toEqual([expect.stringMatching(/^::error title=pdesk::The gate has not judged/)]);
    expect(Bun.markdown.html(hub.comments[0].body)).toContain(
      "&lt;img src=x&gt;&lt;b&gt;@team\n</code></pre>",
    );
  });

  test.each([
    [{ scenario: "$(touch ran)\n::error::a" }, 2, "which is no folder"],
    [{ scenario: "" }, 2, "which is no folder"],
    [{ send: "no" }, 2, "take true or false"],
    [{ base: "--upload-pack=true" }, 2, "no name to fetch"],
    [{ base: "main:refs/heads/made" }, 2, "no name to fetch"],
    [{ base: "nowhere" }, 3, "could not be fetched"],
    [{ token: "expired" }, 3, "could not be fetched"],
    [{ agent: "cmd:true", budget: "$(touch ran) --json" }, 2, "--budget"],
  ])("the input %j is refused", async (inputs, code, words) => {
    await using hub = team();
    const ran = await hub.run(hub.push(HARMLESS), { inputs });
    expect([ran.code, ran.summary, ran.commands.length]).toEqual([code, expect.stringContaining(words), 1]);
    expect(await ran.git("status", "--porcelain")).toBe("");
  });

  test("no script of action.yml holds an expression", () => {
    expect(ACTION.runs.steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  });
});

test("a cancelled job stops pdesk, and waits for it", async () => {
  await using hub = team();
  const [begun, ended] = ["begun", "ended"].map((name) => join(hub.notes, name));
  hub.release = scripted(
    `trap 'sleep 0.2; touch ${ended}; exit 143' TERM; touch ${begun}; while :; do sleep 0.05; done`,
  );
  const onStep = (id, child) =>
    id === "gate" && until(() => existsSync(begun)).then(() => child.kill("SIGINT"));
  const { outputs } = await hub.run(hub.push(HARMLESS), { onStep });
  expect([existsSync(ended), outputs.verdict]).toEqual([true, "error"]);
});

describe("installing", () => {
  test.each([
    [{ checksum: "0".repeat(64) }, "does not match its checksum"],
    [{ outage: { path: /SHA256SUMS/, status: 403 } }, "could not be downloaded"],
    [{ outage: { path: /tar\.gz/, status: 404 } }, "has no pdesk-"],
  ])("a release that cannot be checked is not run, and the green comment goes: %j", async (fault, words) => {
    await using hub = team();
    const [job, { release }] = [hub.propose(HARMLESS), hub];
    await Object.assign(hub, { release: PASSING }).run(job);
    const ran = await Object.assign(hub, { release }, fault).run(job);
    expect([ran.code, ran.noted, existsSync(join(hub.notes, "words"))]).toEqual([3, [], false]);
    expect(hub.comments).toEqual([expect.objectContaining({ body: expect.stringContaining(words) })]);
  });

  test.each([["main"], [""], [`v${version}`]])("the ref %j, which has no release, is built", async (ref) => {
    await using hub = team();
    if (ref.startsWith("v")) hub.release = undefined;
    const tools = { make: `mkdir "$2/dist" && printf '#!/bin/sh\\nexec ${BINARY} "$@"' > "$2/dist/pdesk"` };
    const ran = await hub.run(hub.push(HARM), { ref, tools });
    expect([ran.code, ran.noted]).toEqual([1, ["make --directory /action build"]]);
  });

  /** The system's programs, without those that the action may install. */
  function bareRunner() {
    const [path, lacking] = [folder(), new Set(["bwrap", "rg", ...KNOWN_AGENTS.map(({ id }) => id)])];
    for (const place of barePath().split(":"))
      for (const name of new Set(readdirSync(place)).difference(lacking)) {
        symlinkSync(join(place, name), join(path, name));
        lacking.add(name);
      }
    return path;
  }
  const path = bareRunner();
  const LIMIT = "kernel.apparmor_restrict_unprivileged_userns";

  test.each(KNOWN_AGENTS)(
    "$id comes at its tested version, with confinement",
    async ({ id: name, builtIn }) => {
      await using hub = team();
      hub.release = PASSING;
      const { noted } = await hub.run(hub.push(HARMLESS), {
        path,
        inputs: { agent: name },
        tools: { sysctl: "echo 1" },
      });
      expect(noted).toContain("apt-get install -y -qq bubblewrap");
      expect(noted).toContain(`sysctl -w ${LIMIT}=0`);
      expect(noted.includes("apt-get install -y -qq ripgrep")).toBe(name === "opencode");
      const npm = builtIn.install.split(" ").at(-1);
      expect(noted.at(-1)).toMatch(/^npm install --global --prefix \/temp\//);
      expect(noted.at(-1)).toEndWith(` ${npm}@${TESTED[npm]}`);
    },
  );

  test("what the runner has is kept, and so is the AppArmor setting of a team's own machine", async () => {
    await using hub = team();
    hub.release = PASSING;
    const tools = { bwrap: "", claude: "", sysctl: "echo 1" };
    const job = { ...hub.push(HARMLESS), path, inputs: { agent: "claude" } };
    expect(await hub.run(job, { tools, env: { RUNNER_ENVIRONMENT: "self-hosted" } })).toMatchObject({
      code: 0,
      noted: [],
    });
    const failed = await hub.run(job, { tools: { "apt-get": "exit 100" } });
    expect([failed.code, failed.summary]).toEqual([
      3,
      expect.stringContaining("bubblewrap could not be installed"),
    ]);
  });
});

test("the manual has every input and output, and names this version", () => {
  const names = Object.keys({ ...ACTION.inputs, ...ACTION.outputs });
  expect(names.filter((name) => !new RegExp(`^\\| [^|]*\`${name}\``, "m").test(MANUAL))).toEqual([]);
  expect(MANUAL).toContain(`uses: OWNER/pdesk@v${version}\n`);
});
