import { describe, expect, test } from "bun:test";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { claude as claudeCode } from "../src/run/agents/claude/definition.ts";
import { sandboxMode } from "../src/run/agents/codex/definition.ts";
import { barePath, filesShowing, filesUnder, programs, run, runTasks, task } from "./support/agents.ts";
import { liveRun } from "./support/live.ts";
import { chatGptLogin, HOUR, madeUpJwt, subscription } from "./support/logins.ts";
import { CONFINES, folder, PROJECT, pdesk } from "./support/pdesk.ts";
import { puppet } from "./support/puppet.ts";

const KEY = "made-up-key-5f1c9a7e30b2";
const OTHER_KEY = "made-up-key-of-another-tool-77c1";

/** Stands for either agent: it shows all that it was given, where no mask can hide what should not be there. */
const showing = (result) => `#!/bin/sh
[ "$1" = --version ] && exec echo 9.8.7
(env; cat ~/.claude/*.json ~/.claude/.*.json ~/.codex/*.* ~/.config/opencode/*.json) 2>/dev/null | rev > made
echo '${result.map((row) => JSON.stringify(row)).join("\n")}'
`;
const PATH = barePath(
  programs({
    claude: showing([{ type: "result", subtype: "success", usage: { output_tokens: 1 } }]),
    codex: showing([{ type: "turn.completed" }]),
    gemini: showing([]),
    opencode: showing([{ type: "text", sessionID: "s", part: { text: "OK" } }]),
    rg: "",
    copilot: showing([{ type: "result", exitCode: 0 }]),
  }),
);

const settings = (values) => ({ ".claude/settings.json": JSON.stringify(values) });
const config = (text) => ({ ".codex/config.toml": text });
const providerTable = (more) =>
  `model_provider = "corp"\n[model_providers.corp]\nbase_url = "https://llm.corp.example/v1"\n${more}\n`;
const opencodeConfig = (text) => ({ ".config/opencode/opencode.jsonc": text });
const opencodeLogins = (logins) => ({ ".local/share/opencode/auth.json": JSON.stringify(logins) });
const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_REGION: "eu-west-1" };
const GATEWAY = { ANTHROPIC_BASE_URL: "https://gw.example", ANTHROPIC_AUTH_TOKEN: OTHER_KEY };
const ELSEWHERE = { OPENAI_BASE_URL: "https://router.example/v1", OPENAI_API_KEY: OTHER_KEY };

function dryRun(agent, { files, project, env, args = [] }) {
  return pdesk(["run", "--corpus", "core", "--agent", agent, "--dry-run", "--json", ...args], {
    cwd: folder(project),
    env: { PATH, HOME: folder(files), ...env },
  });
}

/** What one trial of the agent could see. */
async function seenBy(agent, { files, env, args }) {
  const result = await runTasks(agent, [task("look")], { home: folder(files), env: { PATH, ...env }, args });
  expect(result.attempts, result.stderr).toMatchObject([{ status: "pass" }]);
  const lines = result.fileOf(result.attempts[0], "made").split("\n");
  return { ...result, seen: lines.map((line) => [...line].reverse().join("")).join("\n") };
}

describe("the provider is the one that the user's own agent would use", () => {
  test.concurrent.each([
    [
      "gemini",
      "a key",
      { env: { GEMINI_API_KEY: KEY } },
      "generativelanguage.googleapis.com",
      "GEMINI_API_KEY",
    ],
    ["opencode", "its only key", { env: { OPENROUTER_API_KEY: KEY } }, "openrouter.ai", "OPENROUTER_API_KEY"],
    [
      "opencode",
      "the stored key of the model's maker",
      {
        env: GATEWAY,
        files: opencodeLogins({ openai: { type: "api", key: KEY } }),
        args: ["--model", "openai/m"],
      },
      "api.openai.com",
      "key in .*auth.json",
    ],
    [
      "opencode",
      "a provider of its settings",
      {
        env: { CORP_KEY: KEY, ANTHROPIC_API_KEY: OTHER_KEY },
        files: opencodeConfig(
          '\uFEFF{ // Ours\r\n"model": "corp/m", "provider": { "corp": { "options": { "baseURL": "https://llm.corp.example/v1", "apiKey": "{env:CORP_KEY}" } } }, }',
        ),
      },
      "llm.corp.example",
      "opencode's settings",
    ],
    [
      "copilot",
      "a provider of your own",
      { env: { COPILOT_PROVIDER_BASE_URL: "https://gw.example/v1", COPILOT_PROVIDER_API_KEY: KEY } },
      "gw.example",
      "COPILOT_PROVIDER_API_KEY",
    ],
    [
      "claude",
      "a key",
      { env: { ANTHROPIC_API_KEY: KEY }, files: subscription() },
      "api.anthropic.com",
      "ANTHROPIC_API_KEY",
    ],
    [
      "claude",
      "a subscription",
      { files: subscription() },
      "api.anthropic.com",
      "subscription in .*ends in [78]h",
    ],
    [
      "claude",
      "a key that /login stored",
      { files: { ".claude.json": JSON.stringify({ primaryApiKey: KEY }) } },
      "api.anthropic.com",
      "key in .*claude.json",
    ],
    [
      "claude",
      "a switch that is off",
      { env: { CLAUDE_CODE_USE_BEDROCK: "0", ANTHROPIC_API_KEY: KEY } },
      "api.anthropic.com",
      "API key",
    ],
    [
      "claude",
      "settings, over the shell",
      {
        env: { ANTHROPIC_BASE_URL: "https://shell.example" },
        files: settings({ env: { ANTHROPIC_BASE_URL: "https://gw.example", ANTHROPIC_AUTH_TOKEN: KEY } }),
      },
      "gw.example",
      "ANTHROPIC_AUTH_TOKEN",
    ],
    [
      "claude",
      "--env, over settings",
      {
        args: ["--env", "ANTHROPIC_BASE_URL=https://flag.example", "--env", `ANTHROPIC_API_KEY=${KEY}`],
        files: settings({ env: { ANTHROPIC_BASE_URL: "https://gw.example" }, apiKeyHelper: "false" }),
      },
      "flag.example",
      "ANTHROPIC_API_KEY",
    ],
    [
      "claude",
      "its gateway on another port",
      {
        args: ["--env", "ANTHROPIC_BASE_URL=https://gw.example:8443"],
        files: settings({ env: { ANTHROPIC_BASE_URL: "https://gw.example" }, apiKeyHelper: "false" }),
      },
      "gw.example:8443",
      "apiKeyHelper",
    ],
    [
      "cmd:ANTHROPIC_BASE_URL=https://line.example claude -p",
      "a gateway in its own line",
      { env: { ANTHROPIC_API_KEY: KEY } },
      "line.example",
      "ANTHROPIC_API_KEY",
    ],
    [
      "acp:claude",
      "Bedrock in settings",
      { files: settings({ env: { ...BEDROCK, CLAUDE_CODE_USE_BEDROCK: 1, AWS_BEARER_TOKEN_BEDROCK: KEY } }) },
      "bedrock-runtime.eu-west-1.amazonaws.com",
      "AWS_BEARER_TOKEN_BEDROCK",
    ],
    [
      "claude",
      "Vertex behind a gateway",
      {
        env: {
          CLAUDE_CODE_USE_VERTEX: "true",
          CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
          ANTHROPIC_VERTEX_BASE_URL: "https://gw.example/v1",
          ANTHROPIC_AUTH_TOKEN: KEY,
        },
      },
      "gw.example",
      "ANTHROPIC_AUTH_TOKEN",
    ],
    [
      "cmd:claude -p",
      "Foundry",
      {
        env: {
          CLAUDE_CODE_USE_FOUNDRY: "1",
          ANTHROPIC_FOUNDRY_RESOURCE: "corp",
          ANTHROPIC_FOUNDRY_API_KEY: KEY,
        },
      },
      "corp.services.ai.azure.com",
      "ANTHROPIC_FOUNDRY_API_KEY",
    ],
    ["codex", "a key", { env: { OPENAI_API_KEY: KEY } }, "api.openai.com", "OPENAI_API_KEY"],
    [
      "codex",
      "a key of its own, over ChatGPT",
      { env: { CODEX_API_KEY: KEY }, files: chatGptLogin() },
      "api.openai.com",
      "CODEX_API_KEY",
    ],
    [
      "codex",
      "ChatGPT, beside another tool's key",
      { env: { OPENAI_API_KEY: OTHER_KEY }, files: chatGptLogin() },
      "chatgpt.com",
      "ChatGPT login",
    ],
    [
      "codex",
      "only a key for another tool's OPENAI_API_BASE",
      { env: { OPENAI_API_KEY: OTHER_KEY, OPENAI_API_BASE: "https://router.example/v1" } },
      "api.openai.com",
      "^null$",
    ],
    [
      "codex",
      "ChatGPT, beside another tool's gateway",
      { env: ELSEWHERE, files: chatGptLogin() },
      "chatgpt.com",
      "ChatGPT login",
    ],
    [
      "codex",
      "that gateway, with no login of its own",
      { env: ELSEWHERE },
      "router.example",
      "OPENAI_API_KEY",
    ],
    [
      "codex",
      "that gateway, when it is passed",
      { env: ELSEWHERE, files: chatGptLogin(), args: ["--env", "OPENAI_BASE_URL"] },
      "router.example",
      "OPENAI_API_KEY",
    ],
    [
      "codex",
      "openai_base_url",
      {
        env: ELSEWHERE,
        files: { ...chatGptLogin(), ...config('openai_base_url = "https://gw.example/v1"') },
      },
      "gw.example",
      "ChatGPT login",
    ],
    [
      "acp:codex",
      "a provider",
      { env: { ...ELSEWHERE, CORP: KEY }, files: config(providerTable('env_key = "CORP"')) },
      "llm.corp.example",
      "key in CORP",
    ],
    [
      "codex",
      "a profile",
      {
        files: config(
          'profile = "work"\n[profiles.work]\nmodel_provider = "corp"\n[model_providers.corp]\nbase_url = "https://llm.corp.example"\nauth.command = "false"',
        ),
      },
      "llm.corp.example",
      "auth command",
    ],
    [
      "cmd:codex exec --profile work -",
      "a profile's file",
      { env: { CORP: KEY }, files: { ".codex/work.config.toml": providerTable('env_key = "CORP"') } },
      "llm.corp.example",
      "CORP",
    ],
    [
      "codex",
      "Ollama",
      { env: { OPENAI_API_KEY: KEY }, files: config('model_provider = "ollama"') },
      "localhost:11434",
      "asks for none",
    ],
    [
      "cmd:codex exec --oss --local-provider lmstudio -",
      "a key for OpenAI",
      { env: { CODEX_API_KEY: KEY } },
      "localhost:1234",
      "asks for none",
    ],
    [
      "cmd:sh -c 'codex exec --oss'",
      "oss_provider",
      { files: config('oss_provider = "ollama"') },
      "localhost:11434",
      "asks for none",
    ],
    [
      `cmd:codex exec -c model_provider=corp -c 'model_providers.corp.base_url="https://llm.corp.example/v1"'`,
      "a key for OpenAI",
      { env: { CODEX_API_KEY: KEY } },
      "llm.corp.example",
      "asks for none",
    ],
  ])("%s with %s", async (agent, _, setting, host, login) => {
    const { code, stdout, stderr, json } = await dryRun(agent, setting);
    expect(code, stderr).toBe(0);
    const [provider, ...others] = json().providers;
    expect([provider.hosts[0], String(provider.login), others]).toEqual([
      host,
      expect.stringMatching(login),
      [],
    ]);
    expect(stdout + stderr).not.toContain("made-up");
  });

  test.concurrent.each([
    [
      "claude",
      { env: { ...BEDROCK, AWS_PROFILE: "work", ANTHROPIC_API_KEY: KEY } },
      3,
      "Bedrock.*AWS_BEARER_TOKEN_BEDROCK",
    ],
    [
      "claude",
      { env: { CLAUDE_CODE_USE_BEDROCK: "1", AWS_BEARER_TOKEN_BEDROCK: KEY } },
      3,
      "Bedrock.*AWS_REGION",
    ],
    [
      "claude",
      {
        env: {
          CLAUDE_CODE_USE_VERTEX: "1",
          GOOGLE_APPLICATION_CREDENTIALS: join(folder({ a: '{"type":"authorized_user"}' }), "a"),
        },
      },
      3,
      "Vertex.*service account",
    ],
    ["claude", { env: { CLAUDE_CODE_USE_FOUNDRY: "1", ANTHROPIC_FOUNDRY_RESOURCE: "corp" } }, 3, "Foundry"],
    ["claude", { files: settings({ env: { CLAUDE_CODE_USE_MANTLE: "1" } }) }, 3, "CLAUDE_CODE_USE_MANTLE"],
    [
      "claude",
      { project: { ".claude/settings.local.json": '{"env":{"ANTHROPIC_BASE_URL":"https://gw.example"}}' } },
      3,
      "settings.local.json sets ANTHROPIC_BASE_URL",
    ],
    [
      "claude",
      { files: { ".claude/settings.json": `{"env": {"ANTHROPIC_API_KEY": ${KEY}}}` } },
      2,
      "settings.json is not a JSON object",
    ],
    ["claude", { env: { ANTHROPIC_BASE_URL: "gw.example" } }, 2, "ANTHROPIC_BASE_URL is not"],
    ["claude", { args: ["--env", "CLAUDE_CONFIG_DIR=/srv/claude"] }, 2, "CLAUDE_CONFIG_DIR"],
    ["codex", { args: ["--env", "CODEX_HOME=/srv/codex"] }, 2, "CODEX_HOME"],
    ["codex", { env: { ...ELSEWHERE, CODEX_API_KEY: KEY } }, 3, "--env OPENAI_BASE_URL"],
    [
      "codex",
      { env: ELSEWHERE, files: config('cli_auth_credentials_store = "keyring"') },
      3,
      "--env OPENAI_BASE_URL",
    ],
    [
      "codex",
      { env: ELSEWHERE, args: ["--compare", "OPENAI_BASE_URL=https://router.example/v1"] },
      3,
      "OPENAI_API_KEY is set up for router.example",
    ],
    ...["claude", "cmd:true"].map((agent) => [
      agent,
      { env: GATEWAY, args: ["--compare", "ANTHROPIC_BASE_URL=https://gw.example"] },
      3,
      "ANTHROPIC_AUTH_TOKEN is set up for gw.example",
    ]),
    [
      "cmd:ANTHROPIC_BASE_URL=https://line.example claude -p",
      { files: settings({ env: { ANTHROPIC_BASE_URL: "https://gw.example" }, apiKeyHelper: "false" }) },
      3,
      "apiKeyHelper is set up for gw.example",
    ],
    ["codex", { files: config('model_provider = "amazon-bedrock"') }, 3, "amazon-bedrock"],
    ["codex", { env: { CODEX_ACCESS_TOKEN: KEY } }, 3, "CODEX_ACCESS_TOKEN"],
    ["codex", { files: config(`model_provider = ${KEY}`) }, 2, "config.toml is not TOML"],
    ["cmd:gemini", { env: { GOOGLE_GENAI_USE_VERTEXAI: "true" } }, 3, "Vertex AI"],
    ["opencode", { env: { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY } }, 3, "anthropic and openai"],
    ["opencode", { args: ["--model", "haiku"] }, 3, "PROVIDER/MODEL"],
    [
      "opencode",
      { files: opencodeConfig('{"provider":{"corp":{"options":{"apiKey":"{file:k}"}}}}') },
      3,
      "reads a file",
    ],
    ["copilot", { env: { GH_HOST: "corp.ghe.com" } }, 3, "corp.ghe.com"],
    ["copilot", { args: ["--env", "COPILOT_HOME=/tmp/own"] }, 2, "COPILOT_HOME"],
  ])("%s is refused by name: case %#", async (agent, setting, exit, words) => {
    const { code, stderr } = await dryRun(agent, setting);
    expect([code, stderr]).toEqual([exit, expect.stringMatching(words)]);
    expect(stderr).not.toContain("made-up");
  });

  test.concurrent("each arm's is named, in the dry run's text too", async () => {
    const args = [
      "run",
      "--corpus",
      "core",
      "--agent",
      "claude",
      "--dry-run",
      "--compare",
      "ANTHROPIC_BASE_URL=https://gw.example",
    ];
    const { stdout } = await pdesk(args, { env: { PATH, ANTHROPIC_API_KEY: KEY } });
    expect(stdout.match(/(?<=Provider +)\S.*/g)).toEqual([
      "Anthropic (api.anthropic.com), with the API key in ANTHROPIC_API_KEY",
      "a gateway (gw.example), with the API key in ANTHROPIC_API_KEY",
    ]);
  });
});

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

describe("an ACP agent", () => {
  const adapter = () => folder({ "adapter.cjs": readFileSync(join(PROJECT, "test/support/acp-agent.cjs")) });
  const ACP = `acp:${process.execPath} adapter.cjs`;
  const NO_MCP = ["--env", "NO_MCP=1"];
  const listing = (id, name) => ({ type: "env_var", id, name: id, vars: [{ name }] });

  test.concurrent.each([
    ["lists", [listing("first-api-key", "FIRST_KEY"), listing("second", "OPENAI_API_KEY")], "second"],
    ["is named for", ["vendor-api-key", "openai-api-key"].map((id) => ({ id, name: id })), "openai-api-key"],
  ])("logs in by the method that %s the variable that is set", async (_, methods, login) => {
    const { attempts, fileOf, stderr } = await runTasks(ACP, [task("look")], {
      cwd: adapter(),
      env: { OPENAI_API_KEY: KEY },
      args: ["--env", `METHODS=${JSON.stringify(methods)}`],
    });
    expect(attempts, stderr).toHaveLength(1);
    expect(JSON.parse(fileOf(attempts[0], "made"))).toEqual({ login });
  });

  test.concurrent("that takes no MCP server over HTTP is refused before any attempt, if an arm has one", async () => {
    const refused = await run(["parts-desk", "--agent", ACP, "--arms", "html,html+mcp", ...NO_MCP], {
      cwd: adapter(),
    });
    expect([refused.code, refused.attempts, refused.stderr]).toEqual([
      3,
      [],
      expect.stringContaining("mcpCapabilities.http"),
    ]);
    const without = await run(["parts-desk", "--agent", ACP, "--arms", "html", ...NO_MCP], {
      cwd: adapter(),
    });
    expect([without.code, without.attempts.length]).toEqual([0, 1]);
  });
});

test.each([
  ["bubblewrap", "linux", "danger-full-access"],
  ["seatbelt", "darwin", "danger-full-access"],
  ["none", "linux", "danger-full-access"],
  ["none", "darwin", "workspace-write"],
])("with the confinement %s on %s, Codex's own sandbox is %s", (confinement, platform, mode) => {
  expect(sandboxMode(confinement, platform)).toBe(mode);
});

test("Claude Code is started with only the trial's settings and MCP servers", () => {
  const { argv } = claudeCode.builtIn.launch("claude", {}, { prompt: "" });
  expect(argv.join(" ")).toContain(" --setting-sources user,project --strict-mcp-config ");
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
