import { homedir } from "node:os";
import { join } from "node:path";
import { asObject } from "../../formats/json.ts";
import type { Access } from "../driver.ts";
import type { Login } from "../logins/login.ts";

const OTHER_WAYS_IN =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)))$/;

/** The file also holds the user's logins to MCP servers, which no trial gets. */
const login: Login = {
  source: () => join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), ".credentials.json"),
  target: ".claude/.credentials.json",
  isReplacedBy: (env) =>
    Object.entries(env).some(([name, value]) => value !== "" && OTHER_WAYS_IN.test(name)),
  expiresAt({ claudeAiOauth }) {
    const { expiresAt, refreshToken } = asObject(claudeAiOauth);
    return refreshToken && typeof expiresAt === "number" ? expiresAt : undefined;
  },
  forTrial: ({ claudeAiOauth }) =>
    claudeAiOauth ? { claudeAiOauth: { ...asObject(claudeAiOauth), refreshToken: null } } : {},
  forRenewal: ({ claudeAiOauth }) => ({ claudeAiOauth: { ...asObject(claudeAiOauth), expiresAt: 1 } }),
  renewed(stored, left) {
    const [before, after] = [asObject(stored.claudeAiOauth), asObject(left.claudeAiOauth)];
    const isNew = after.accessToken && after.refreshToken && after.accessToken !== before.accessToken;
    return isNew ? { ...stored, claudeAiOauth: { ...before, ...after } } : undefined;
  },
};

function providerUrls(env: Record<string, string>): string[] {
  if (env.CLAUDE_CODE_USE_BEDROCK) {
    const region = env.AWS_REGION || "us-east-1";
    const aws = (service: string): string => `https://${service}.${region}.amazonaws.com`;
    return [env.ANTHROPIC_BEDROCK_BASE_URL || aws("bedrock-runtime"), aws("bedrock"), aws("sts")];
  }
  if (env.CLAUDE_CODE_USE_VERTEX) {
    const region = env.CLOUD_ML_REGION || "us-east5";
    const host = region === "global" ? "aiplatform.googleapis.com" : `${region}-aiplatform.googleapis.com`;
    return [env.ANTHROPIC_VERTEX_BASE_URL || `https://${host}`, "https://oauth2.googleapis.com"];
  }
  if (env.CLAUDE_CODE_USE_FOUNDRY)
    return [
      env.ANTHROPIC_FOUNDRY_BASE_URL || `https://${env.ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com`,
    ];
  return [env.ANTHROPIC_BASE_URL || "https://api.anthropic.com"];
}

export const CLAUDE_ACCESS: Access = {
  inherits:
    /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL|MODEL|CUSTOM_HEADERS|SMALL_FAST_MODEL|DEFAULT_[A-Z]+_MODEL)|CLAUDE_CODE_OAUTH_TOKEN)$/,
  logins: [login],
  providerUrls,
  loginRemedy:
    "Set ANTHROPIC_API_KEY, or ANTHROPIC_AUTH_TOKEN for a gateway. With a subscription, run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN to what it prints.",
};

export const CLAUDE_VARIABLES = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
  // Otherwise an MCP server's tools are shown or hidden by how many there are, and by the gateway.
  ENABLE_TOOL_SEARCH: "false",
  // A subscription would bring the connectors of the user's account.
  ENABLE_CLAUDEAI_MCP_SERVERS: "false",
};
