import { homedir } from "node:os";
import { join } from "node:path";
import { asArray, asObject, asText, type JsonObject } from "../../../system/json.ts";
import type { Environment } from "../../../system/process/environment.ts";
import { secretsInEnvironment, secretsInLogin } from "../../../system/secrets/find.ts";
import { remember } from "../../../system/secrets/known.ts";
import type { Assignment } from "../agent.ts";
import {
  endOfToken,
  keyCommand,
  type Loan,
  type Login,
  loginIn,
  NONE_NEEDED,
  readLogin,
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
import { type CodexFlags, codexFlagsIn } from "./flags.ts";

export const OPENAI_URL = "https://api.openai.com";
export const CODEX_CONFIG = ".codex/config.toml";
const CHATGPT = "https://chatgpt.com";
const AUTH = ".codex/auth.json";
const USE_A_KEY = "Set CODEX_API_KEY to an API key.";
const RENEW = `${USE_A_KEY} A new \`codex login\` also gives a token that lasts for days.`;
/** Codex's own age limit for tokens that state no end. */
const RENEWS_AFTER_MS = 8 * 24 * 3_600_000;
const LOCAL_PORTS: Record<string, number> = { ollama: 11434, lmstudio: 1234 };
const ACCOUNT = /^OPENAI_(ORGANIZATION|PROJECT)$/;
const KEYS = { CODEX_API_KEY: "the API key", OPENAI_API_KEY: "the API key" };
export const OPENAI_GATEWAY = { OPENAI_BASE_URL: /^OPENAI_API_KEY$/ };
/** Holds what a provider's `auth` command printed. */
const PRINTED_KEY = "PDESK_PROVIDER_KEY";

/** `line` is that of a `cmd:` or `acp:` agent, whose flags win over Codex's settings. */
export function codexAccess(line: string): Access {
  const flags = codexFlagsIn(line);
  const { profile } = flags;
  const folder = process.env.CODEX_HOME || join(homedir(), ".codex");
  const config = readConfig(folder, flags);
  const id = flags.oss ? localProvider(flags, config) : (asText(config.model_provider) ?? "openai");
  const { auth, ...table } = asObject(asObject(config.model_providers)[id]);
  const { command, args, cwd } = asObject(auth);
  const argv = [command, ...asArray(args)].map(String);
  const helper = command
    ? keyCommand(`The auth command of Codex's provider ${id}`, argv, asText(cwd))
    : undefined;
  const headers = Object.entries(asObject(table.http_headers));
  remember([
    ...secretsInLogin(table),
    ...secretsInEnvironment(
      layered(Object.fromEntries(headers.map(([name, value]) => [name.replaceAll("-", "_"), value]))),
    ),
  ]);

  const path = join(folder, "auth.json");
  const mode = modeOf(readLogin(path));
  const isInFile = !["keyring", "ephemeral"].includes(String(config.cli_auth_credentials_store));
  const [storedKey, chatGpt] = isInFile
    ? [
        storedLogin("the API key", path, USE_A_KEY, keyIn),
        storedLogin("the ChatGPT login", path, RENEW, chatGptIn),
      ]
    : [];

  const isChatGpt = ({ login }: Pick<Provider, "login">): boolean => login !== undefined && login === chatGpt;

  /** `env` holds only the keys that are meant for the address at hand. */
  function openAiLogin(env: Environment): Pick<Provider, "env" | "login"> {
    const key = env.CODEX_API_KEY ?? env.OPENAI_API_KEY;
    if (key)
      return {
        env: { ...matching(env, ACCOUNT, /^OPENAI_API_KEY$/), CODEX_API_KEY: key },
        login: loginIn(env, KEYS),
      };
    const other = env.CODEX_ACCESS_TOKEN
      ? "CODEX_ACCESS_TOKEN"
      : isInFile && !/^(apikey|chatgpt)$/.test(mode) && mode;
    if (other)
      throw unsupported(`Your Codex logs in with ${other}, which pdesk cannot give to a trial.`, USE_A_KEY);
    return { env: matching(env, ACCOUNT), login: storedKey ?? chatGpt };
  }

  /** Codex itself does not read OPENAI_BASE_URL, which may be set for another tool. So no stored login goes there. */
  function byVariable(
    address: string,
    { CODEX_API_KEY, ...rest }: Environment,
    given: Assignment["env"] = {},
  ): Provider {
    // Of two keys, the one that is named like the address goes with it.
    const env = rest.OPENAI_API_KEY && !given.CODEX_API_KEY ? rest : layered(rest, { CODEX_API_KEY });
    return {
      ...gateway(requireUrl(address, "OPENAI_BASE_URL")),
      env: layered(matching(env, ACCOUNT, /^OPENAI_(API_KEY|BASE_URL)$/), {
        CODEX_API_KEY: env.CODEX_API_KEY ?? env.OPENAI_API_KEY,
      }),
      login: loginIn(env, KEYS),
    };
  }

  function openAi(env: Environment): Provider {
    const { OPENAI_BASE_URL: address, OPENAI_API_KEY: itsKey, ...own } = env;
    const configured = asText(config.openai_base_url);
    if (configured)
      return {
        ...gateway(requireUrl(configured, "Codex's openai_base_url")),
        ...openAiLogin(own),
        ...chosenModel(),
      };
    if (address) {
      if (env.CODEX_API_KEY ? env.CODEX_API_KEY !== itsKey : storedKey || !isInFile)
        throw unsupported(
          "OPENAI_BASE_URL is set, but Codex does not read it and has a login of its own, so pdesk cannot tell which of them you mean.",
          "Add --env OPENAI_BASE_URL to use that address, or unset it to use OpenAI.",
        );
      if (env.CODEX_API_KEY || !openAiLogin(own).login) return byVariable(address, env);
    }
    // Nor does Codex read OPENAI_API_KEY, so that stands in only for a login that it lacks. OPENAI_API_BASE is the
    // name by which other tools are told whose key it is.
    const way = openAiLogin(address || env.OPENAI_API_BASE || storedKey || chatGpt ? own : env);
    // With a key too, Codex takes its list of models from chatgpt.com.
    return { name: "OpenAI", urls: isChatGpt(way) ? [] : [OPENAI_URL, CHATGPT], ...way };
  }

  function local(port: number, env: Environment): Provider {
    const address = env.CODEX_OSS_BASE_URL ?? `http://localhost:${env.CODEX_OSS_PORT ?? port}/v1`;
    return {
      ...{ name: id, urls: [requireUrl(address, "CODEX_OSS_BASE_URL")], gateway: address },
      env: matching(env, /^CODEX_OSS_(BASE_URL|PORT)$/),
      settings: { [CODEX_CONFIG]: { model_provider: id, oss_provider: id } },
      login: NONE_NEEDED,
      // With --oss, Codex passes over the model in its settings.
      ...(!flags.oss && chosenModel()),
    };
  }

  function custom({ OPENAI_API_KEY: _, ...own }: Environment, env: Environment): Provider {
    const address = asText(table.base_url);
    if (!address || table.aws || table.gateway_oauth)
      throw unsupported(
        `Your Codex uses the provider ${id}, which pdesk cannot give to a trial.`,
        "Use OpenAI, Ollama, LM Studio, or a provider with a base_url and a key.",
      );
    const keyName = asText(table.env_key);
    const names = [keyName, ...Object.values(asObject(table.env_http_headers))];
    const named = Object.fromEntries(Object.entries(env).filter(([name]) => names.includes(name)));
    const ownLogin = (): Login | undefined => {
      if (helper)
        return {
          name: "the key from its auth command",
          lend: (signal) =>
            helper(signal).then((key) => ({ env: { [PRINTED_KEY]: key }, endsAt: endOfToken(key) })),
        };
      if (keyName) return loginIn(env, { [keyName]: "the key" });
      const isInTable =
        table.experimental_bearer_token || headers.length > 0 || Object.keys(named).length > 0;
      return isInTable ? { name: "the token or headers in config.toml" } : NONE_NEEDED;
    };
    if (keyName && env[keyName])
      remember(
        secretsInEnvironment({ [PRINTED_KEY]: env[keyName] }).map(({ value }) => ({ name: keyName, value })),
      );
    const hasOwn = helper || keyName || table.experimental_bearer_token;
    const shared = table.requires_openai_auth && !hasOwn ? openAiLogin(own) : undefined;
    // With a key of its own, an adapter must not wait for a login to OpenAI.
    const forTrial = {
      ...table,
      requires_openai_auth: shared !== undefined,
      ...(helper && { env_key: PRINTED_KEY }),
    };
    return {
      ...{
        name: `${id}, from Codex's config.toml`,
        urls: [requireUrl(address, `The base_url of Codex's provider ${id}`)],
        gateway: address,
      },
      env: { ...named, ...shared?.env },
      settings: { [CODEX_CONFIG]: { model_provider: id, model_providers: { [id]: forTrial } } },
      login: shared ? shared.login : ownLogin(),
      ...chosenModel(),
    };
  }

  /** Elsewhere a model has the provider's own name, and Codex's default may not be there at all. */
  const chosenModel = (): Pick<Provider, "model"> => ({ model: asText(config.model) });

  function provider(given: Assignment["env"]): Provider {
    refuseOwnFolder(given, "CODEX_HOME");
    const env = underGiven(layered(process.env), given, OPENAI_GATEWAY);
    if (given.OPENAI_BASE_URL && !flags.oss) return byVariable(given.OPENAI_BASE_URL, env, given);
    // A key that is passed on by name is meant for this agent, whatever else is set.
    const meant = layered({ CODEX_API_KEY: given.OPENAI_API_KEY }, env);
    if (id === "openai") return openAi(meant);
    return Object.hasOwn(LOCAL_PORTS, id) ? local(LOCAL_PORTS[id] ?? 0, env) : custom(meant, env);
  }

  // Otherwise OPENAI_API_KEY may be left out, and setting it would mend nothing.
  const isPlain =
    id === "openai" && !(config.openai_base_url || storedKey || chatGpt || process.env.OPENAI_API_BASE);
  return {
    providers(given) {
      const found = provider(given);
      const { model, env, urls } = found;
      const chatgpt_base_url = isChatGpt(found) ? asText(config.chatgpt_base_url) : undefined;
      const settings = {
        [CODEX_CONFIG]: { ...found.settings?.[CODEX_CONFIG], model, chatgpt_base_url },
        // Only `codex exec` reads the variable. Behind a gateway, an adapter would go on with no key at all.
        ...(env.CODEX_API_KEY && { [AUTH]: { OPENAI_API_KEY: env.CODEX_API_KEY } }),
        ...(profile && { [`.codex/${profile}.config.toml`]: {} }),
      };
      return [{ ...found, settings, urls: isChatGpt(found) ? [...urls, chatgpt_base_url ?? CHATGPT] : urls }];
    },
    loginRemedy: table.env_key
      ? `Set ${table.env_key}.`
      : `Set ${isPlain ? "OPENAI_API_KEY" : "CODEX_API_KEY"}, or run \`codex -c cli_auth_credentials_store=file login\`.`,
  };
}

/** The system's settings, the user's, the profile's, the command line's and the administrator's, each over the one before. */
function readConfig(folder: string, flags: CodexFlags): JsonObject {
  const user = readSettings(join(folder, "config.toml"));
  const profile = flags.profile ?? asText(user.profile);
  const layers = [
    readSettings("/etc/codex/config.toml"),
    user,
    // Older versions keep a profile in a table, and newer ones in a file.
    ...(profile
      ? [asObject(asObject(user.profiles)[profile]), readSettings(join(folder, `${profile}.config.toml`))]
      : []),
    ...flags.settings,
    readSettings("/etc/codex/managed_config.toml"),
  ];
  const providers: Record<string, JsonObject> = {};
  for (const [id, table] of layers.flatMap((layer) => Object.entries(asObject(layer.model_providers))))
    providers[id] = { ...providers[id], ...asObject(table) };
  return Object.assign({}, ...layers, { model_providers: providers });
}

function localProvider(flags: CodexFlags, config: JsonObject): string {
  const id = flags.localProvider ?? asText(config.oss_provider);
  if (id === undefined)
    throw unsupported(
      "Codex is started with --oss, and no local provider is chosen.",
      "Add --local-provider ollama or lmstudio.",
    );
  return id;
}

/** The built-in provider would try WebSockets first, which few gateways speak. */
function gateway(address: string): Omit<Provider, "env"> {
  const table = { name: "gateway", base_url: address, wire_api: "responses", requires_openai_auth: true };
  return {
    ...{ name: "a gateway", urls: [address], gateway: address },
    settings: { [CODEX_CONFIG]: { model_provider: "gateway", model_providers: { gateway: table } } },
  };
}

function modeOf(stored: JsonObject): string {
  return asText(stored.auth_mode)?.toLowerCase() ?? (stored.OPENAI_API_KEY ? "apikey" : "chatgpt");
}

function keyIn(stored: JsonObject): Loan | undefined {
  const { OPENAI_API_KEY } = stored;
  return modeOf(stored) === "apikey" && OPENAI_API_KEY
    ? { files: { [AUTH]: { OPENAI_API_KEY } } }
    : undefined;
}

function chatGptIn(stored: JsonObject): Loan | undefined {
  const { id_token, access_token, account_id } = asObject(stored.tokens);
  if (modeOf(stored) !== "chatgpt" || !access_token) return undefined;
  const tokens = { id_token, access_token, account_id, refresh_token: "" };
  return {
    files: { [AUTH]: { auth_mode: "chatgpt", tokens, last_refresh: new Date().toISOString() } },
    endsAt: endOfToken(access_token) ?? Date.parse(String(stored.last_refresh)) + RENEWS_AFTER_MS,
  };
}
