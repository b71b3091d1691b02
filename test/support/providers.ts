import { barePath, programs } from "./agents.ts";

export const KEY = "made-up-key-5f1c9a7e30b2";
export const OTHER_KEY = "made-up-key-of-another-tool-77c1";

/** Stands for either agent: it shows all that it was given, where no mask can hide what should not be there. */
const showing = (result) => `#!/bin/sh
[ "$1" = --version ] && exec echo 9.8.7
(env; cat ~/.claude/*.json ~/.claude/.*.json ~/.codex/*.* ~/.config/opencode/*.json) 2>/dev/null | rev > made
echo '${result.map((row) => JSON.stringify(row)).join("\n")}'
`;
export const PATH = barePath(
  programs({
    claude: showing([{ type: "result", subtype: "success", usage: { output_tokens: 1 } }]),
    codex: showing([{ type: "turn.completed" }]),
    gemini: showing([]),
    opencode: showing([{ type: "text", sessionID: "s", part: { text: "OK" } }]),
    rg: "",
    copilot: showing([{ type: "result", exitCode: 0 }]),
  }),
);

export const settings = (values) => ({ ".claude/settings.json": JSON.stringify(values) });
export const config = (text) => ({ ".codex/config.toml": text });
export const providerTable = (more) =>
  `model_provider = "corp"\n[model_providers.corp]\nbase_url = "https://llm.corp.example/v1"\n${more}\n`;
export const opencodeLogins = (logins) => ({ ".local/share/opencode/auth.json": JSON.stringify(logins) });
export const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_REGION: "eu-west-1" };
export const GATEWAY = { ANTHROPIC_BASE_URL: "https://gw.example", ANTHROPIC_AUTH_TOKEN: OTHER_KEY };
export const ELSEWHERE = { OPENAI_BASE_URL: "https://router.example/v1", OPENAI_API_KEY: OTHER_KEY };
