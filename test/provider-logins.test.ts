import { describe, expect, test } from "bun:test";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { filesShowing, filesUnder, run, runTasks, task } from "./support/agents.ts";
import { liveRun } from "./support/live.ts";
import { chatGptLogin, HOUR, madeUpJwt, subscription } from "./support/logins.ts";
import { CONFINES, folder } from "./support/pdesk.ts";
import {
  BEDROCK,
  config,
  ELSEWHERE,
  GATEWAY,
  KEY,
  OTHER_KEY,
  opencodeLogins,
  PATH,
  providerTable,
  settings,
} from "./support/providers.ts";
import { puppet } from "./support/puppet.ts";

/** What one trial of the agent could see. */
async function seenBy(agent, { files, env, args }) {
  const result = await runTasks(agent, [task("look")], { home: folder(files), env: { PATH, ...env }, args });
  expect(result.attempts, result.stderr).toMatchObject([{ status: "pass" }]);
  const lines = result.fileOf(result.attempts[0], "made").split("\n");
  return { ...result, seen: lines.map((line) => [...line].reverse().join("")).join("\n") };
}

describe("a trial gets what its provider needs, and no other login or setting", () => {
  test.concurrent("on Bedrock, neither Anthropic's key nor the account's access keys", async () => {
    const env = {
      ...BEDROCK,
      AWS_BEARER_TOKEN_BEDROCK: KEY,
      ANTHROPIC_API_KEY: OTHER_KEY,
      AWS_SECRET_ACCESS_KEY: OTHER_KEY,
    };
    const files = {
      ...subscription(),
      ...settings({ model: "eu.model", env: { MINE: OTHER_KEY }, hooks: { Stop: [] } }),
    };
    const { seen, stderr, out } = await seenBy("claude", { env, files });
    expect(seen).toContain(`AWS_BEARER_TOKEN_BEDROCK=${KEY}`);
    expect(seen).toContain("ANTHROPIC_MODEL=eu.model");
    expect(seen).not.toMatch(/another-tool|made-up-access|hooks/);
    expect(stderr).toStartWith("Provider: Amazon Bedrock (bedrock-runtime.eu-west-1.amazonaws.com");
    expect(JSON.parse(readFileSync(join(out, "experiment.json"), "utf8")).inputs.agent).toMatchObject({
      gateway: "bedrock-runtime.eu-west-1.amazonaws.com",
      model: "eu.model",
    });
  });

  test.concurrent("with a ChatGPT login, neither its refresh token nor another tool's address and key", async () => {
    const files = { ...chatGptLogin(), ...config('[mcp_servers.mine]\ncommand = "mine"') };
    const { seen } = await seenBy("codex", { env: ELSEWHERE, files });
    expect(seen).toContain(JSON.parse(files[".codex/auth.json"]).tokens.access_token);
    expect(seen).not.toMatch(/made-up-refresh|router\.example|another-tool|mcp_servers/);
  });

  test.concurrent("with OPENAI_BASE_URL passed on, no stored login", async () => {
    const { seen } = await seenBy("codex", {
      files: chatGptLogin(),
      args: ["--env", "OPENAI_BASE_URL=https://router.example/v1"],
    });
    expect(seen).toContain("router.example");
    expect(seen).not.toContain("access_token");
  });

  test.concurrent("with OPENAI_BASE_URL passed on, its key and not Codex's own", async () => {
    const env = { ...ELSEWHERE, CODEX_API_KEY: KEY };
    const { seen } = await seenBy("codex", { env, args: ["--env", "OPENAI_BASE_URL"] });
    expect(seen).toContain(`CODEX_API_KEY=${OTHER_KEY}`);
    expect(seen).not.toContain(KEY);
  });

  test.concurrent("at another address than the user's gateway, not that gateway's token", async () => {
    const args = ["--env", "ANTHROPIC_BASE_URL=https://flag.example", "--env", `ANTHROPIC_API_KEY=${KEY}`];
    const { seen } = await seenBy("claude", { env: GATEWAY, args });
    expect(seen).toContain(`ANTHROPIC_API_KEY=${KEY}`);
    expect(seen).not.toContain(OTHER_KEY);
  });

  test.concurrent("Codex's key is also where its adapters look for it", async () => {
    expect((await seenBy("codex", { env: ELSEWHERE })).seen).toContain(`{"OPENAI_API_KEY":"${OTHER_KEY}"}`);
  });

  test.concurrent("a key from the user's settings is masked, whatever its name", async () => {
    const files = config(providerTable(`env_key = "CORP"\nhttp_headers = { "X-Api-Key" = "${OTHER_KEY}" }`));
    const { out, fileOf, attempts } = await runTasks(
      "cmd:(env; cat ~/.codex/config.toml) | tee made; codex --version",
      [task("look")],
      {
        home: folder(files),
        env: { PATH, CORP: KEY },
      },
    );
    expect(fileOf(attempts[0], "made")).toMatch(/CORP=.*X-Api-Key/s);
    expect([KEY, OTHER_KEY].flatMap((key) => filesShowing(out, key))).toEqual([]);
  });
});

describe("a login is lent only where it outlasts the attempt", () => {
  const soon = madeUpJwt("soon", HOUR / 10);
  const withNoEnd = {
    ".claude/.credentials.json": JSON.stringify({ claudeAiOauth: { accessToken: KEY, refreshToken: KEY } }),
  };

  test.concurrent.each([
    ["claude", { files: subscription(-HOUR) }, "has ended.*claude setup-token"],
    ["claude", { files: subscription(HOUR), args: ["--timeout", "1h"] }, "must last 1h 10m"],
    [
      "claude",
      { files: subscription(HOUR), args: ["--timeout", "20m", "--repairs", "2"] },
      "must last 1h 20m",
    ],
    ["cmd:claude -p", { files: withNoEnd }, "does not say when it ends"],
    ["claude", { files: settings({ apiKeyHelper: `echo ${soon}` }) }, "apiKeyHelper, ends in"],
    ["claude", { files: settings({ apiKeyHelper: "exit 4" }) }, "apiKeyHelper ended with status 4"],
    [
      "claude",
      {
        env: {
          ...BEDROCK,
          AWS_ACCESS_KEY_ID: KEY,
          AWS_SECRET_ACCESS_KEY: KEY,
          AWS_CREDENTIAL_EXPIRATION: "2020-01-01T00:00:00+00:00",
        },
      },
      "has ended",
    ],
    ["codex", { files: chatGptLogin(HOUR / 10) }, "ChatGPT login.*CODEX_API_KEY"],
  ])("%s is not started: case %#", async (agent, { files, env, args }, words) => {
    const home = folder(files);
    const { code, stderr, attempts } = await runTasks(agent, [task("look")], {
      home,
      env: { PATH, ...env },
      args,
    });
    expect([code, attempts, stderr]).toEqual([3, [], expect.stringMatching(words)]);
    for (const [file, text] of Object.entries(files ?? {}))
      expect(readFileSync(join(home, file), "utf8")).toBe(text);
  });

  test.concurrent("what an agent writes to its copy never reaches the user's file", async () => {
    const home = folder(subscription());
    const file = join(home, ".claude/.credentials.json");
    chmodSync(file, 0o400);
    const before = [readFileSync(file, "utf8"), statSync(file).ctimeMs];
    const renewed = subscription(99 * HOUR)[".claude/.credentials.json"];
    const agent = `cmd:claude -p; echo '${renewed}' > ~/.claude/.credentials.json`;
    const { attempts, fileOf } = await runTasks(agent, [task("look")], { home, env: { PATH } });
    const seen = [...fileOf(attempts[0], "made")].reverse().join("");
    expect(seen).toContain("made-up-access");
    expect(seen).not.toMatch(/made-up-(refresh|mcp)/);
    expect([readFileSync(file, "utf8"), statSync(file).ctimeMs]).toEqual(before);
    expect(filesUnder(join(home, ".claude"))).toEqual([file]);
  });

  test.concurrent("a run that meets its end midway stops with nothing scored, and goes on with a key", async () => {
    const [home, cwd] = [folder(subscription()), folder()];
    await using agent = puppet((_, index) => {
      const [[file, text]] = Object.entries(subscription(HOUR / 10));
      if (index === 1) writeFileSync(join(home, file), text);
      return "touch made";
    });
    const [flag, line, ...more] = agent.flag;
    writeFileSync(join(cwd, "corpus.json"), JSON.stringify({ name: "tasks", tasks: [task("look")] }));
    const args = [
      "--corpus",
      "corpus.json",
      flag,
      `${line}; claude --version`,
      ...more,
      "--k",
      "4",
      "--jobs",
      "1",
    ];

    const first = await run(args, { cwd, home, env: { PATH } });
    expect([first.code, first.attempts.map(({ status }) => status)]).toEqual([3, ["pass", "pass"]]);
    expect(first.stderr).toMatch(/ends in .*claude setup-token.*The same command/);
    const second = await run(args, { cwd, home, env: { PATH, CLAUDE_CODE_OAUTH_TOKEN: KEY } });
    expect([second.code, second.attempts.map(({ status }) => status)]).toEqual([0, Array(4).fill("pass")]);
  });
});

test.concurrent.if(CONFINES)(
  "a folder that is shown to the agent does not show the login in it",
  async () => {
    const home = folder({ ...subscription(), ...chatGptLogin(), ".claude/notes": "shown" });
    const args = ["--env", `A=${home}/.claude`, "--env", `B=${home}/.codex`];
    const agent = 'cmd:cat "$A/notes" "$A/.credentials.json" "$B/auth.json" > made';
    const { attempts, fileOf } = await runTasks(agent, [task("look")], { home, args });
    expect(fileOf(attempts[0], "made")).toBe("shown");
  },
);

test.concurrent("live names the provider, and spends no question on a login that would end", async () => {
  const live = liveRun({ a: "One?", b: "Two?" }, ["--agent", "claude", "--web", "off"], {
    PATH,
    HOME: folder(subscription(HOUR / 10)),
  });
  const { code, stderr } = await live.step();
  expect([code, stderr]).toEqual([3, expect.stringMatching(/Provider: Anthropic.*never renews a login/s)]);
  expect(live.files().filter((file) => file.includes("capture"))).toEqual([]);
});

test.concurrent.each([
  ["another maker's key", { env: { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: OTHER_KEY } }],
  [
    "a stored key, where the run leads to another host",
    {
      files: opencodeLogins({ anthropic: { type: "api", key: OTHER_KEY } }),
      env: { ANTHROPIC_API_KEY: KEY },
      args: ["--env", "ANTHROPIC_BASE_URL=https://gw.example"],
    },
  ],
  [
    "a subscription",
    {
      files: opencodeLogins({ anthropic: { type: "oauth", refresh: OTHER_KEY } }),
      env: { ANTHROPIC_API_KEY: KEY },
    },
  ],
])("opencode's trial is not given %s", async (_, { args = [], ...setting }) => {
  const { seen } = await seenBy("opencode", { ...setting, args: ["--model", "anthropic/m", ...args] });
  expect([seen.includes(KEY), seen.includes(OTHER_KEY)]).toEqual([true, false]);
});

test.concurrent("Copilot CLI's trial gets its own token, and not the one that opens the user's repositories", async () => {
  const { seen, stderr } = await seenBy("copilot", {
    env: { COPILOT_GITHUB_TOKEN: KEY, GH_TOKEN: OTHER_KEY },
  });
  expect([seen.includes(KEY), seen.includes(OTHER_KEY)]).toEqual([true, false]);
  expect(stderr).toContain("GitHub Copilot (api.githubcopilot.com,");
});
