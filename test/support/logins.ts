export const HOUR = 3_600_000;

export function madeUpJwt(name, endsInMs) {
  const claims = {
    name,
    exp: Math.round((Date.now() + endsInMs) / 1000),
    "https://api.openai.com/auth": { chatgpt_account_id: "account", chatgpt_plan_type: "plus" },
  };
  return [{ alg: "none" }, claims, `signature of ${name}`]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
}

/** The files of a HOME in which Claude Code is logged in. */
export function subscription(endsInMs = 8 * HOUR) {
  const claudeAiOauth = {
    accessToken: "made-up-access-81c2f07d",
    refreshToken: "made-up-refresh-4be9d113",
    expiresAt: Date.now() + endsInMs,
    scopes: ["user:inference"],
    subscriptionType: "max",
  };
  const mcpOAuth = { other: { accessToken: "made-up-mcp-login-77" } };
  return { ".claude/.credentials.json": JSON.stringify({ claudeAiOauth, mcpOAuth }) };
}

/** The files of a HOME in which Codex is logged in. */
export function chatGptLogin(endsInMs = 240 * HOUR) {
  const tokens = {
    id_token: madeUpJwt("id", HOUR),
    access_token: madeUpJwt("access", endsInMs),
    refresh_token: "made-up-refresh-first-1",
    account_id: "account",
  };
  const last_refresh = new Date().toISOString();
  return {
    ".codex/auth.json": JSON.stringify({ auth_mode: "chatgpt", OPENAI_API_KEY: null, tokens, last_refresh }),
  };
}
