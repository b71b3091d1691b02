import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findBrowser } from "../src/grade/browser/find-browser.ts";
import { barePath, programs } from "./support/agents.ts";
import { subscription } from "./support/logins.ts";
import { CONFINES, folder, LINUX, pdesk } from "./support/pdesk.ts";

const prints = (text) => `#!/bin/sh\necho "${text}"\n`;
const fails = (text) => `#!/bin/sh\necho "${text}" >&2\nexit 1\n`;
const WORKING = programs({
  claude: prints("2.1.3 (Claude Code)"),
  codex: prints("codex-cli 0.9.1"),
  gemini: prints("0.7.2"),
  opencode: prints("1.2.3"),
  rg: "",
  copilot: prints("GitHub Copilot CLI 1.0.4."),
  cloudflared: prints("cloudflared version 2026.1.2 (built 2026-01-20)"),
  node: prints(""),
  npm: prints(""),
  git: prints(""),
});
const SECRET = "made-up-7f3a9c1e5b2d";

async function doctor(args, env) {
  const result = await pdesk(["doctor", ...args, "--json"], { env: { PATH: WORKING, ...env } });
  expect(result.stdout + result.stderr).not.toContain(SECRET);
  const { checks, ...rest } = result.json();
  return {
    ...rest,
    code: result.code,
    checks,
    of: Object.fromEntries(checks.map((check) => [check.id, check])),
  };
}

test("on a machine that has it all, the browser and the sandbox are really started", async () => {
  const { format, code, checks, of } = await doctor([], {
    PATH: barePath(WORKING, dirname(Bun.which("bwrap") ?? "/usr/bin/bwrap")),
    PDESK_BROWSER: findBrowser(),
    ANTHROPIC_AUTH_TOKEN: SECRET,
    ANTHROPIC_BASE_URL: `http://user:${SECRET}@127.0.0.1:9/v1`,
    OPENAI_API_KEY: SECRET,
    GEMINI_API_KEY: SECRET,
    COPILOT_GITHUB_TOKEN: SECRET,
    PARALLEL_API_KEY: SECRET,
  });
  expect(checks.filter(({ status }) => status !== "ok").map(({ id }) => id)).toEqual(
    CONFINES ? [] : ["bubblewrap"],
  );
  expect([format, code]).toEqual([1, of.bubblewrap.status === "broken" ? 1 : 0]);
  expect(of.browser.observed).toMatch(/ \d+\.[\d.]+ started and opened a page/);
  expect(of.claude.observed).toBe(
    "claude 2.1.3 started. It would use a gateway (127.0.0.1:9), with the token in ANTHROPIC_AUTH_TOKEN.",
  );
  expect(of.copilot.observed).toStartWith("copilot 1.0.4 started.");
  expect(of.codex.observed).toBe(
    "codex 0.9.1 started. It would use OpenAI (api.openai.com, chatgpt.com), with the API key in OPENAI_API_KEY.",
  );
  expect(of.cloudflared.observed).toContain("2026.1.2");
});

test.if(LINUX)("what is missing has a remedy, and fails only when it is named", async () => {
  const env = { PATH: folder(), PDESK_BROWSER: "no-such-browser" };
  const { code, passed, checks } = await doctor([], env);
  expect([code, passed]).toEqual([0, true]);
  expect(checks.map(({ id, status, remedy }) => [id, status, remedy])).toEqual(
    Object.entries({
      browser: "PDESK_BROWSER",
      node: "Install",
      git: "Install git",
      bubblewrap: "install bubblewrap",
      claude: "@anthropic-ai/claude-code",
      codex: "@openai/codex",
      gemini: "@google/gemini-cli",
      opencode: "opencode-ai",
      copilot: "@github/copilot",
      cloudflared: "cloudflared-linux",
      search: "parallel.ai",
    }).map(([id, remedy]) => [id, "missing", expect.stringContaining(remedy)]),
  );

  const named = await pdesk(["doctor", "Cloudflared", "search"], { env });
  expect(named.code).toBe(1);
  expect(named.stdout).toMatch(
    /^search +missing +PARALLEL_API_KEY is not set.*\n +Needed for: .*\n +Remedy: /m,
  );
  expect(named.stdout).not.toContain("browser");
  const tunnel = await pdesk(["tunnel", "9"], { env });
  const { observed, remedy } = checks.find(({ id }) => id === "cloudflared");
  expect(tunnel.stderr).toContain(`${observed} ${remedy}`);
});

test.if(LINUX)(
  "a program that is there but does not work is broken, in its own words less any secret",
  async () => {
    const PATH = programs({
      chromium: fails("libnss3.so is missing"),
      bwrap: fails("bwrap: No permissions to create new namespace"),
      nsenter: fails("never reached"),
      claude: fails("bad install"),
      codex: "#!/no/such/node\n",
      cloudflared: fails("cannot use $SERVICE_TOKEN"),
    });
    const { code, passed, checks, of } = await doctor([], {
      PATH,
      PDESK_BROWSER: "chromium",
      SERVICE_TOKEN: SECRET,
    });
    expect([code, passed]).toEqual([1, false]);
    expect(checks.filter(({ status }) => status === "broken").map(({ id }) => id)).toEqual([
      "browser",
      "bubblewrap",
      "claude",
      "codex",
      "cloudflared",
    ]);
    expect(of.browser.observed).toContain("did not start");
    expect(of.bubblewrap.observed).toContain("No permissions to create new namespace");
    expect(of.claude.observed).toContain("bad install");
    expect(of.cloudflared.observed).toContain("cannot use");
  },
);

test("a login file counts only if it holds a token for the model, and is left as it was", async () => {
  const claude = JSON.stringify({
    claudeAiOauth: { accessToken: SECRET, refreshToken: SECRET, expiresAt: Date.now() + 3_600_000 },
  });
  const HOME = folder({
    ".claude/.credentials.json": claude,
    "elsewhere/auth.json": JSON.stringify({ tokens: { access_token: SECRET }, last_refresh: new Date() }),
  });
  const found = await doctor(["claude", "codex"], { HOME, CODEX_HOME: join(HOME, "elsewhere") });
  expect(found.code).toBe(0);
  expect(found.of.claude.observed).toContain(join(HOME, ".claude/.credentials.json"));
  expect(found.of.codex.observed).toContain(join(HOME, "elsewhere/auth.json"));
  expect(readFileSync(join(HOME, ".claude/.credentials.json"), "utf8")).toBe(claude);

  const none = await doctor(["claude", "codex"], {
    ANTHROPIC_API_KEY: "",
    HOME: folder({
      ".claude/.credentials.json": JSON.stringify({ mcpOAuth: { docs: { accessToken: SECRET } } }),
      ".codex/auth.json": '{"OPENAI_API_KEY":null}',
    }),
  });
  expect([none.code, none.of.claude.status, none.of.codex.status]).toEqual([1, "missing", "missing"]);
  expect(none.of.claude.remedy).toContain("claude setup-token");
});

test("a login that has ended is missing, and a provider that no trial can use is named", async () => {
  const HOME = folder({ ...subscription(-1), ".codex/config.toml": 'model_provider = "amazon-bedrock"' });
  expect((await doctor(["claude", "codex"], { HOME })).checks).toMatchObject([
    { status: "missing", observed: expect.stringContaining("has ended") },
    { status: "unsupported", observed: expect.stringContaining("amazon-bedrock") },
  ]);
});

test("an unknown check is bad usage", async () => {
  const { code, stderr } = await pdesk(["doctor", "chrome"], { env: { PATH: WORKING } });
  expect([code, stderr]).toEqual([2, expect.stringContaining("Use any of: browser,")]);
});
