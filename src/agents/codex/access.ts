import { homedir } from "node:os";
import { join } from "node:path";
import { asObject, type JsonObject, parseJson } from "../../formats/json.ts";
import type { Access } from "../driver.ts";
import { readLogin } from "../logins/files.ts";
import type { Login } from "../logins/login.ts";

/** Codex's own age limit for tokens that state no end. */
const RENEWS_AFTER_MS = 8 * 24 * 3_600_000;

function claimsOf(token: unknown): JsonObject {
  return asObject(parseJson(Buffer.from(String(token).split(".")[1] ?? "", "base64url").toString()));
}

/** Codex reads the token's own end before it renews, and does not check the signature. */
function asExpired(token: unknown): unknown {
  if (claimsOf(token).exp === undefined) return token;
  const claims = Buffer.from(JSON.stringify({ ...claimsOf(token), exp: 1 })).toString("base64url");
  return String(token).split(".").with(1, claims).join(".");
}

const login: Login = {
  source: () => join(process.env.CODEX_HOME || join(homedir(), ".codex"), "auth.json"),
  target: ".codex/auth.json",
  isReplacedBy: (env) => Boolean(env.CODEX_API_KEY || env.OPENAI_API_KEY),
  expiresAt(stored) {
    const tokens = asObject(stored.tokens);
    const { exp } = claimsOf(tokens.access_token);
    const end =
      typeof exp === "number" ? exp * 1000 : Date.parse(String(stored.last_refresh)) + RENEWS_AFTER_MS;
    return tokens.refresh_token && !Number.isNaN(end) ? end : undefined;
  },
  forTrial: (stored) =>
    stored.tokens
      ? {
          ...stored,
          tokens: { ...asObject(stored.tokens), refresh_token: "" },
          last_refresh: new Date().toISOString(),
        }
      : stored,
  forRenewal(stored) {
    const tokens = asObject(stored.tokens);
    return {
      ...stored,
      tokens: { ...tokens, access_token: asExpired(tokens.access_token) },
      last_refresh: new Date(0).toISOString(),
    };
  },
  renewed(stored, left) {
    const [before, after] = [asObject(stored.tokens), asObject(left.tokens)];
    const isNew = after.access_token && after.refresh_token && Date.parse(String(left.last_refresh)) > 0;
    return isNew
      ? { ...stored, tokens: { ...before, ...after }, last_refresh: left.last_refresh }
      : undefined;
  },
};

export const CODEX_ACCESS: Access = {
  inherits: /^(CODEX_API_KEY|OPENAI_(API_KEY|BASE_URL|ORGANIZATION|PROJECT))$/,
  logins: [login],
  providerUrls(env) {
    if (env.OPENAI_BASE_URL) return [env.OPENAI_BASE_URL];
    const isChatGpt = !login.isReplacedBy(env) && readLogin(login.source()).tokens;
    return [isChatGpt ? "https://chatgpt.com" : "https://api.openai.com"];
  },
  loginRemedy: "Set OPENAI_API_KEY, or run `codex -c cli_auth_credentials_store=file login`.",
};
