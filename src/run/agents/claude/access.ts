import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import { orElse } from "../../../system/or-else.ts";
import { shellCommand } from "../../../system/process/child.ts";
import type { Environment } from "../../../system/process/environment.ts";
import { secretsInEnvironment } from "../../../system/secrets/find.ts";
import { remember } from "../../../system/secrets/known.ts";
import type { Assignment } from "../agent.ts";
import {
  endOfToken,
  keyCommand,
  type Loan,
  type Login,
  loginIn,
  NONE_NEEDED,
  storedLogin,
} from "../logins.ts";
import {
  type Access,
  layered,
  matching,
  type Provider,
  readSettings,
  refuseOwnFolder,
  requireUrl,
  underGiven,
  unsupported,
} from "../provider.ts";
import { cloudOf, isOn } from "./clouds.ts";

export const ANTHROPIC_URL = "https://api.anthropic.com";
export const CLAUDE_SETTINGS = ".claude/settings.json";
const LONG_LIVED =
  "Run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN to what it prints, or set ANTHROPIC_API_KEY.";
const MANAGED =
  process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

/** What any provider may need. */
const COMMON =
  /^(ANTHROPIC_(MODEL|SMALL_FAST_MODEL|DEFAULT_([A-Z]+_)?MODEL|CUSTOM_HEADERS|BETAS)|CLAUDE_CODE_(SUBAGENT_MODEL|DISABLE_EXPERIMENTAL_BETAS|CLIENT_(CERT|KEY|KEY_PASSPHRASE))|NODE_EXTRA_CA_CERTS)$/;
const KEYS = {
  ANTHROPIC_AUTH_TOKEN: "the token",
  ANTHROPIC_API_KEY: "the API key",
  CLAUDE_CODE_OAUTH_TOKEN: "the subscription's token",
};
const DIRECT = /^(ANTHROPIC_(BASE_URL|AUTH_TOKEN|API_KEY)|CLAUDE_CODE_OAUTH_TOKEN)$/;
/** The helper is a setting and no variable, but its key is for the gateway as theirs are. */
export const ANTHROPIC_GATEWAY = {
  ANTHROPIC_BASE_URL:
    /^(ANTHROPIC_(AUTH_TOKEN|API_KEY|CUSTOM_HEADERS)|CLAUDE_CODE_OAUTH_TOKEN|apiKeyHelper)$/,
};
/** These decide where a request goes. */
const ROUTING =
  /^(ANTHROPIC_(\w+_)?BASE_URL|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+))$/;
const OTHER_PROVIDERS = /^CLAUDE_CODE_USE_(MANTLE|GATEWAY|ANTHROPIC_\w+)$/;
const OTHER_LOGINS = /^ANTHROPIC_(PROFILE|FEDERATION_RULE_ID|UNIX_SOCKET)$/;

export function claudeAccess(): Access {
  const moved = process.env.CLAUDE_CONFIG_DIR;
  const folder = moved || join(homedir(), ".claude");
  const statePath = join(moved || homedir(), ".claude.json");
  const user = readSettings(join(folder, "settings.json"));
  const managed = managedFiles().map((file) => readSettings(file));
  const settings: JsonObject = Object.assign({}, user, ...managed);
  const projects = ["settings.json", "settings.local.json"]
    .map((name) => resolve(".claude", name))
    .map((path) => ({ path, project: readSettings(path) }));
  // As in Claude Code, a setting wins over the shell's variable.
  const own = layered(process.env, asObject(readSettings(statePath).env), asObject(user.env));
  remember(secretsInEnvironment(own));

  const line = asText(settings.apiKeyHelper);
  const helper =
    line === undefined ? undefined : keyCommand("Claude Code's apiKeyHelper", shellCommand(line));
  const stored =
    storedLogin("the subscription", join(folder, ".credentials.json"), LONG_LIVED, subscriptionIn) ??
    storedLogin("the API key", statePath, LONG_LIVED, ({ primaryApiKey: key }) =>
      typeof key === "string" && key ? { env: { ANTHROPIC_API_KEY: key } } : undefined,
    );

  /** Claude Code sends the helper's key in each header that no variable fills. */
  const helped = (env: Environment): Login | undefined =>
    helper && {
      name: "the key from apiKeyHelper",
      async lend(signal) {
        const key = await helper(signal);
        const { ANTHROPIC_AUTH_TOKEN = key, ANTHROPIC_API_KEY = key } = env;
        return { env: { ANTHROPIC_AUTH_TOKEN, ANTHROPIC_API_KEY }, endsAt: endOfToken(key) };
      },
    };

  function provider(given: Assignment["env"]): Provider {
    refuseOwnFolder(given, "CLAUDE_CONFIG_DIR");
    const chosen = underGiven(layered(own, { apiKeyHelper: line }), given, ANTHROPIC_GATEWAY);
    const all = layered(chosen, ...managed.map(({ env }) => asObject(env)));
    refuseUnknown(all, settings);
    for (const { path, project } of projects) refuseProject(path, project, all, given, line);

    const cloud = cloudOf(all);
    const env = matching(all, COMMON, cloud?.variables ?? DIRECT);
    const { ANTHROPIC_BASE_URL: address } = env;
    const urls = cloud?.urls ?? [requireUrl(address ?? ANTHROPIC_URL, "ANTHROPIC_BASE_URL")];
    const gateway = cloud ? urls[0] : address;
    // Elsewhere a model has the provider's own name, and Claude Code's default may not be there at all.
    const model = env.ANTHROPIC_MODEL ?? (gateway === undefined ? undefined : asText(settings.model));
    const byKey = (): Login | undefined => (all.apiKeyHelper ? helped(env) : undefined) ?? loginIn(env, KEYS);
    const byHeaders = env.ANTHROPIC_CUSTOM_HEADERS
      ? { name: "the headers in ANTHROPIC_CUSTOM_HEADERS" }
      : NONE_NEEDED;
    return {
      name: cloud?.name ?? (address ? "a gateway" : "Anthropic"),
      ...{ urls, gateway, model },
      env: layered(env, { ANTHROPIC_MODEL: model }),
      settings: { [CLAUDE_SETTINGS]: { modelOverrides: settings.modelOverrides } },
      login: cloud ? (cloud.skipsLogin ? (byKey() ?? byHeaders) : cloud.login(given)) : (byKey() ?? stored),
    };
  }

  return {
    providers: (given) => [provider(given)],
    loginRemedy:
      "Set ANTHROPIC_API_KEY, or the key of your gateway or cloud. With a subscription, run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN to what it prints.",
  };
}

function managedFiles(): string[] {
  const more = join(MANAGED, "managed-settings.d");
  const names = orElse(() => readdirSync(more), []).filter((name) => /^[^.].*\.json$/.test(name));
  return [join(MANAGED, "managed-settings.json"), ...names.sort().map((name) => join(more, name))];
}

/** The file also holds the refresh token and the user's logins to MCP servers, so fields are taken by name. */
function subscriptionIn(stored: JsonObject): Loan | undefined {
  const { accessToken, refreshToken, expiresAt, scopes, subscriptionType, rateLimitTier } = asObject(
    stored.claudeAiOauth,
  );
  if (!accessToken) return undefined;
  const claudeAiOauth = {
    accessToken,
    refreshToken: null,
    expiresAt,
    scopes,
    subscriptionType,
    rateLimitTier,
  };
  return {
    files: { ".claude/.credentials.json": { claudeAiOauth } },
    endsAt: typeof expiresAt === "number" ? expiresAt : refreshToken ? Number.NaN : undefined,
  };
}

function refuseUnknown(env: Environment, { forceLoginMethod }: JsonObject): void {
  const hasKey = Object.keys(KEYS).some((name) => env[name]);
  const setting =
    Object.keys(env).find(
      (name) => (OTHER_PROVIDERS.test(name) && isOn(env[name])) || (OTHER_LOGINS.test(name) && !hasKey),
    ) ?? (forceLoginMethod === "gateway" ? "forceLoginMethod" : undefined);
  if (setting)
    throw unsupported(
      `Your Claude Code is set up with ${setting}, which pdesk cannot give to a trial.`,
      "Use Anthropic, a gateway at ANTHROPIC_BASE_URL, Bedrock, Vertex AI or Foundry.",
    );
}

/** A repository's files could send the user's key anywhere, so they are not followed. Nor may they be passed over. */
function refuseProject(
  path: string,
  project: JsonObject,
  env: Environment,
  given: Assignment["env"],
  helper: string | undefined,
): void {
  const routes = Object.entries(matching(layered(asObject(project.env)), ROUTING));
  const hasOwnKey = helper !== undefined || Object.keys(KEYS).some((name) => env[name]);
  const setting =
    routes.find(([name, value]) => !(name in given) && env[name] !== value)?.[0] ??
    (project.apiKeyHelper && !hasOwnKey ? "apiKeyHelper" : undefined);
  if (setting)
    throw unsupported(
      `${path} sets ${setting}, and pdesk takes no provider or login from a project's files.`,
      "Put it in your own settings.json or your shell, or run pdesk from another folder.",
    );
}
