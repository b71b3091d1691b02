import { describe, expect, test } from "bun:test";
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:net";
import { join } from "node:path";
import { filesShowing, runTasks, task } from "../support/agents.ts";
import { chatGptLogin, subscription } from "../support/logins.ts";
import { CONFINES, folder } from "../support/pdesk.ts";
import { scriptedModel } from "./support/model.ts";
import { ACP, BASE, CLAUDE, CODEX, KEY, PEERS, settingOf } from "./support/peers.ts";

const OTHER_KEY = "made-up-key-of-another-tool-77c1";
const WORK = { chore: [{ shell: "env; cat ~/.codex/config.toml; touch made" }, { say: "Done." }] };

const settings = (values) => ({ ".claude/settings.json": JSON.stringify(values) });
const corp = (url, more) => ({
  ".codex/config.toml": `model = "corp-model"\nmodel_provider = "corp"\n[model_providers.corp]\nname = "Corp"\nbase_url = "${url}/corp"\n${more}`,
});

describe("the request goes where the user's own settings send it, with that provider's key alone", () => {
  const gateway = (url) => ({
    files: settings({ env: { ANTHROPIC_BASE_URL: `${url}/gw`, ANTHROPIC_API_KEY: KEY } }),
  });
  const bedrock = (url) => ({
    env: { CLAUDE_CODE_USE_BEDROCK: "1", ANTHROPIC_BEDROCK_BASE_URL: url, AWS_BEARER_TOKEN_BEDROCK: KEY },
  });

  test.concurrent.each([
    ["a gateway in settings.json", CLAUDE, gateway, "^/gw/v1/messages"],
    ["that gateway, through the adapter", ACP, gateway, "^/gw/v1/messages"],
    [
      "apiKeyHelper, which reads the user's own files",
      CLAUDE,
      (url) => ({
        env: { ANTHROPIC_API_KEY: "" },
        files: { key: KEY, ...settings({ apiKeyHelper: "cat ~/key", env: { ANTHROPIC_BASE_URL: url } }) },
      }),
      "^/v1/messages",
    ],
    ["Bedrock", CLAUDE, bedrock, "^/model/.*anthropic"],
    ["Bedrock, through the adapter", ACP, bedrock, "^/model/.*anthropic"],
    [
      "Bedrock, with a model of the settings' own",
      CLAUDE,
      (url) => ({
        ...bedrock(url),
        files: settings({
          model: "claude-sonnet-4-6",
          modelOverrides: { "claude-sonnet-4-6": "corp-profile" },
        }),
      }),
      "^/model/corp-profile/",
    ],
    [
      "Vertex AI",
      CLAUDE,
      (url) => ({
        files: settings({
          env: {
            ...{
              CLAUDE_CODE_USE_VERTEX: "1",
              CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
              ANTHROPIC_VERTEX_BASE_URL: url,
            },
            ...{
              ANTHROPIC_VERTEX_PROJECT_ID: "corp",
              CLOUD_ML_REGION: "europe-west1",
              ANTHROPIC_API_KEY: "",
            },
            ANTHROPIC_CUSTOM_HEADERS: `Authorization: Bearer ${KEY}`,
          },
        }),
      }),
      "/projects/corp/locations/europe-west1/",
    ],
    [
      "Foundry",
      CLAUDE,
      (url) => ({
        env: {
          CLAUDE_CODE_USE_FOUNDRY: "1",
          ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic`,
          ANTHROPIC_FOUNDRY_API_KEY: KEY,
        },
      }),
      "^/anthropic/v1/messages",
    ],
    [
      "Codex's provider with env_key",
      CODEX,
      (url) => ({ env: { CORP: KEY }, files: corp(url, 'env_key = "CORP"') }),
      "^/corp/responses",
    ],
    [
      "one with a token in the file",
      CODEX,
      (url) => ({ files: corp(url, `experimental_bearer_token = "${KEY}"`) }),
      "^/corp/responses",
    ],
    [
      "one with a command",
      CODEX,
      (url) => ({
        files: { key: KEY, ...corp(url, 'auth = { command = "sh", args = ["-c", "cat ~/key"] }') },
      }),
      "^/corp/responses",
    ],
    [
      "a profile that a command names",
      { agent: "cmd:codex exec --json --profile work -s danger-full-access -" },
      (url) => ({
        env: { CORP: KEY },
        files: { ".codex/work.config.toml": corp(url, 'env_key = "CORP"')[".codex/config.toml"] },
      }),
      "^/corp/responses",
    ],
  ])("%s", async (_, { agent }, setUp, path) => {
    using model = scriptedModel(WORK);
    const { env, files } = setUp(model.url);
    const others = {
      ANTHROPIC_API_KEY: OTHER_KEY,
      OPENAI_API_KEY: OTHER_KEY,
      OPENAI_BASE_URL: `${model.url}/other`,
    };
    const { attempts, stderr, out } = await runTasks(agent, [task("chore")], {
      home: folder({ ...subscription(), ...chatGptLogin(), ...files }),
      env: { ...BASE, ...others, ...env },
    });

    expect(attempts, stderr).toMatchObject([{ status: "pass", tokens: model.tokens("chore") }]);
    expect(attempts[0].refusedHosts).toBeUndefined();
    expect(stderr).toStartWith("Provider: ");
    for (const request of model.of("chore"))
      expect([request.path, request.key]).toEqual([
        expect.stringMatching(path),
        expect.stringContaining(KEY),
      ]);
    expect(JSON.stringify(model.requests)).not.toMatch(/another-tool|made-up-(access|refresh)|eyJhbGci/);
    expect(filesShowing(out, KEY)).toEqual([]);
  });
});

describe.if(CONFINES)(
  "with no address given, the host that the agent asks for is the one that is opened",
  () => {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const account = {
      type: "service_account",
      client_email: "a@corp.example",
      private_key: privateKey.export({ type: "pkcs8", format: "pem" }),
    };
    const vertex = { CLAUDE_CODE_USE_VERTEX: "1", ANTHROPIC_VERTEX_PROJECT_ID: "corp" };
    const unsigned = { ...vertex, CLAUDE_CODE_SKIP_VERTEX_AUTH: "1" };

    test.concurrent.each([
      ["api.anthropic.com", CLAUDE, { ANTHROPIC_API_KEY: KEY }],
      [
        "bedrock-runtime.eu-west-1.amazonaws.com",
        CLAUDE,
        {
          CLAUDE_CODE_USE_BEDROCK: "1",
          AWS_DEFAULT_REGION: "eu-west-1",
          AWS_ACCESS_KEY_ID: KEY,
          AWS_SECRET_ACCESS_KEY: KEY,
        },
      ],
      ["us-east5-aiplatform.googleapis.com", CLAUDE, unsigned],
      ["aiplatform.eu.rep.googleapis.com", CLAUDE, { ...unsigned, CLOUD_ML_REGION: "eu" }],
      [
        "oauth2.googleapis.com",
        CLAUDE,
        { ...vertex, GOOGLE_APPLICATION_CREDENTIALS: join(folder({ key: JSON.stringify(account) }), "key") },
      ],
      [
        "corp.services.ai.azure.com",
        CLAUDE,
        { CLAUDE_CODE_USE_FOUNDRY: "1", ANTHROPIC_FOUNDRY_RESOURCE: "corp", ANTHROPIC_FOUNDRY_API_KEY: KEY },
      ],
      ["api.openai.com", CODEX, { CODEX_API_KEY: KEY }],
      ["chatgpt.com", CODEX, { OPENAI_BASE_URL: "https://router.example/v1" }],
    ])("%s", async (host, peer, env) => {
      // pdesk leaves by the user's proxy. This one notes each host, and connects to none.
      const asked = new Set();
      await using proxy = createServer((socket) =>
        socket
          .on("error", () => {})
          .once("data", (head) => {
            asked.add(/^CONNECT ([^:]+)/.exec(head.toString())?.[1]);
            socket.end("HTTP/1.1 403 No\r\n\r\n");
          }),
      ).listen(0, "127.0.0.1");
      await new Promise((listening) => proxy.once("listening", listening));
      const { code, stderr, attempts } = await runTasks(peer.agent, [task("chore")], {
        home: folder(chatGptLogin()),
        args: [
          ...peer.args,
          "--env",
          "METADATA_SERVER_DETECTION=none",
          "--env",
          "AWS_EC2_METADATA_DISABLED=true",
        ],
        env: { ...BASE, HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, ...env },
      });
      expect([code, attempts]).toEqual([3, []]);
      expect([...asked], stderr).toContain(host);
      const named = /^Provider: .*?\((.*?)\)/.exec(stderr)[1].split(", ");
      expect(named).toEqual(expect.arrayContaining([...asked]));
    });
  },
);

describe("an agent's own web search is off", () => {
  const offersSearch = ({ body }) =>
    /"(name|type)":"(WebSearch|web_search\w*)"|\\nWebSearch\\n|web__run/.test(JSON.stringify(body));
  const claude = (flags) => `cmd:claude -p ${flags}`;
  const codex = (flags) => `cmd:codex exec ${flags} -`;

  test.concurrent.each([
    ...PEERS.map((peer) => [peer.name, peer, peer.agent, false]),
    ["Claude Code in a command", CLAUDE, claude(""), false],
    ["Codex in a command", CODEX, codex(`-m ${CODEX.model}`), false],
    // These turn it on again, to show that the test would see it.
    ["but not Claude Code told to pass over its settings", CLAUDE, claude("--setting-sources project"), true],
    ["but not Codex told to search", CODEX, codex(`-m ${CODEX.model} -c web_search=live`), true],
  ])("%s", async (_, peer, agent, isOffered) => {
    using model = scriptedModel({ chore: [{ say: "No." }] });
    const { stderr } = await runTasks(agent, [task("chore")], settingOf(peer, model));
    expect(model.of("chore").map(offersSearch), stderr).toEqual([isOffered]);
  });

  // Its default model has the search as a function for its scripts, and only from OpenAI's own provider.
  test.concurrent.each([
    ["codex", false],
    [codex(""), false],
    [codex("-c web_search=live"), true],
  ])("with Codex's default model, in %s", async (agent, isOffered) => {
    using model = scriptedModel({ chore: [{ say: "No." }] });
    const files = {
      ".codex/config.toml": `model_provider = "p"\n[model_providers.p]\nname = "OpenAI"\nbase_url = "${model.url}/v1"\nrequires_openai_auth = true`,
    };
    const { stderr } = await runTasks(agent, [task("chore")], {
      home: folder(files),
      env: { ...BASE, CODEX_API_KEY: KEY },
    });
    expect(
      model.of("chore").map(({ body }) => JSON.stringify(body).includes("web__run")),
      stderr,
    ).toEqual([isOffered]);
  });
});

test.concurrent.each([CLAUDE, ACP])(
  "$name may write .npmrc, and keeps its temporary files in its HOME",
  async (peer) => {
    using model = scriptedModel({
      chore: [
        { tool: "Write", input: { file_path: ".npmrc", content: "fund=false\n" } },
        { shell: 'mkdir web; echo fund=false > web/.npmrc; ls -d "$HOME"/tmp/claude-* && touch made' },
        { say: "Done." },
      ],
    });
    const checks = [".npmrc", "web/.npmrc", "made"].map((path) => ({ type: "file-exists", path }));
    // With TMPDIR elsewhere, only CLAUDE_CODE_TMPDIR can have led it there.
    const { attempts, stderr } = await runTasks(
      peer.agent,
      [task("chore", { checks })],
      settingOf(peer, model, { args: ["--env", "TMPDIR=/tmp"] }),
    );
    expect(attempts, stderr).toMatchObject([{ status: "pass" }]);
  },
);
