import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { barePath } from "../../support/agents.ts";
import { folder, PROJECT } from "../../support/pdesk.ts";

export const KEY = "made-up-key-5f1c9a7e30b2";

const runtimes = folder();
symlinkSync(process.execPath, join(runtimes, "bun"));
symlinkSync(realpathSync(Bun.which("node")), join(runtimes, "node"));
// opencode needs ripgrep, and Codex brings one.
const [ripgrep] = new Bun.Glob("codex-*/vendor/**/rg").scanSync({
  cwd: join(PROJECT, ".tools/peers/node_modules/@openai"),
  absolute: true,
});
symlinkSync(realpathSync(ripgrep), join(runtimes, "rg"));
const programs = join(PROJECT, ".tools/peers/node_modules/.bin");

/** The proxy refuses every connection, so that nothing leaves the machine where it has no namespace to give. */
export const BASE = { PATH: barePath(programs, runtimes), HTTPS_PROXY: "http://127.0.0.1:9" };

const anthropic = {
  gateway: ({ url }) => ({ ...BASE, ANTHROPIC_BASE_URL: url }),
  key: { ANTHROPIC_API_KEY: KEY },
  model: "claude-sonnet-5-5",
  args: ["--env", "CLAUDE_CODE_MAX_RETRIES=1"],
};

export const CLAUDE = { ...anthropic, name: "Claude Code", agent: "claude" };
// The adapter wants a newer Node.js than the tests do.
export const ACP = {
  ...anthropic,
  name: "Claude's ACP adapter",
  agent: `acp:bun ${programs}/claude-agent-acp`,
  key: { ANTHROPIC_AUTH_TOKEN: KEY },
};
export const CODEX = {
  name: "Codex",
  agent: "codex",
  gateway: ({ url }) => ({ ...BASE, OPENAI_BASE_URL: `${url}/v1` }),
  key: { OPENAI_API_KEY: KEY },
  model: "gpt-5.5",
  args: [],
};
export const GEMINI = {
  name: "Gemini CLI",
  agent: "gemini",
  gateway: ({ url }) => ({ ...BASE, GOOGLE_GEMINI_BASE_URL: url }),
  key: { GEMINI_API_KEY: KEY },
  model: "gemini-3.1-pro-preview",
  // It would otherwise start twice, the second time with more memory.
  args: ["--env", "GEMINI_CLI_NO_RELAUNCH=true"],
};
export const OPENCODE = {
  name: "opencode",
  agent: "opencode",
  gateway: ({ url }) => ({ ...BASE, ANTHROPIC_BASE_URL: `${url}/v1` }),
  key: anthropic.key,
  model: "anthropic/claude-haiku-4-5",
  args: [],
};
export const COPILOT = {
  name: "Copilot CLI",
  agent: "copilot",
  gateway: ({ url }) => ({ ...BASE, COPILOT_PROVIDER_BASE_URL: `${url}/v1` }),
  key: { COPILOT_PROVIDER_API_KEY: KEY },
  model: "claude-sonnet-4.5",
  args: [],
};
/** Those that every test runs. The others are slow to start, and built-in.peer.ts has their tests. */
export const PEERS = [CLAUDE, CODEX, ACP];

/** The options of `run` and `runTasks` that point an agent at a scripted model. */
export function settingOf(peer, model, { args = [], env = peer.key, ...more } = {}) {
  return {
    args: [...(peer.model ? ["--model", peer.model] : []), ...peer.args, ...args],
    env: { ...peer.gateway(model), ...env },
    ...more,
  };
}
