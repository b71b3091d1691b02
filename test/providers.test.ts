import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { chatGptLogin, subscription } from "./support/logins.ts";
import { folder, pdesk } from "./support/pdesk.ts";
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

const opencodeConfig = (text) => ({ ".config/opencode/opencode.jsonc": text });

function dryRun(agent, { files, project, env, args = [] }) {
  return pdesk(["run", "--corpus", "core", "--agent", agent, "--dry-run", "--json", ...args], {
    cwd: folder(project),
    env: { PATH, HOME: folder(files), ...env },
  });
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
