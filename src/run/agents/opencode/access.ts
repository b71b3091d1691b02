import { homedir } from "node:os";
import { join } from "node:path";
import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import type { Environment } from "../../../system/process/environment.ts";
import { secretsInLogin } from "../../../system/secrets/find.ts";
import { remember } from "../../../system/secrets/known.ts";
import type { Assignment } from "../agent.ts";
import { NONE_NEEDED, readLogin } from "../logins.ts";
import {
  type Access,
  layered,
  type Provider,
  readSettings,
  requireUrl,
  underGiven,
  unsupported,
} from "../provider.ts";

export const CONFIG = ".config/opencode/opencode.json";

interface Maker {
  name: string;
  url: string;
  key: string;
  /** The variable that leads to a gateway instead. */
  gateway?: string;
}

/** The providers whose address pdesk knows, by opencode's ids. */
const MAKERS = new Map<string, Maker>(
  Object.entries({
    anthropic: {
      name: "Anthropic",
      url: "https://api.anthropic.com",
      key: "ANTHROPIC_API_KEY",
      gateway: "ANTHROPIC_BASE_URL",
    },
    openai: {
      name: "OpenAI",
      url: "https://api.openai.com",
      key: "OPENAI_API_KEY",
      gateway: "OPENAI_BASE_URL",
    },
    google: {
      name: "Google",
      url: "https://generativelanguage.googleapis.com",
      key: "GOOGLE_GENERATIVE_AI_API_KEY",
    },
    openrouter: { name: "OpenRouter", url: "https://openrouter.ai", key: "OPENROUTER_API_KEY" },
    opencode: { name: "OpenCode Zen", url: "https://opencode.ai", key: "OPENCODE_API_KEY" },
  }),
);

const NO_LOGIN =
  "Set the provider's API key, or store one with `opencode auth login`. A subscription cannot be given to a trial.";

/** The user's own files. */
interface Own {
  model?: string;
  /** Each provider's table in the settings, and its stored login. */
  tables: JsonObject;
  logins: JsonObject;
  loginFile: string;
}

function readOwn(): Own {
  const { XDG_CONFIG_HOME, XDG_DATA_HOME, OPENCODE_CONFIG } = process.env;
  const folder = join(XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
  const files = ["config.json", "opencode.json", "opencode.jsonc"].map((name) => join(folder, name));
  const all = [...files, ...(OPENCODE_CONFIG ? [OPENCODE_CONFIG] : [])].map((file) =>
    readSettings(file, Bun.JSONC.parse),
  );
  const loginFile = join(XDG_DATA_HOME || join(homedir(), ".local/share"), "opencode/auth.json");
  return {
    model: all.map(({ model }) => asText(model)).findLast(Boolean),
    tables: Object.assign({}, ...all.map(({ provider }) => asObject(provider))),
    logins: readLogin(loginFile),
    loginFile,
  };
}

/** `line` is the command line that runs it, which may choose any model. `chosen` is `--model`. */
export function opencodeAccess(line: string, chosen?: string): Access {
  const own = readOwn();
  const model = line
    ? /\s(?:-m|--model)[ =]+["']?([\w.-]+\/[^\s"']+)/.exec(line)?.[1]
    : (chosen ?? own.model);
  return {
    providers(given) {
      if (model !== undefined && !model.includes("/"))
        throw unsupported(
          `opencode cannot tell whose model "${model}" is.`,
          "Give --model as PROVIDER/MODEL.",
        );
      const ids = model === undefined ? idsWithLogin(own, given) : model.split("/", 1);
      if (ids.length > 1 && !line)
        throw unsupported(
          `Your opencode can use ${ids.join(" and ")}, and its settings name no model.`,
          "Choose one with --model PROVIDER/MODEL, or set `model` in opencode.json.",
        );
      const found = ids.map((id) => ({ id, ...providerOf(id, own, given) }));
      const config = {
        model: model ?? own.model,
        // With no key at all it would turn to a free model of its maker's.
        enabled_providers: line && model === undefined ? undefined : ids,
        provider: Object.fromEntries(found.map(({ id, table }) => [id, table])),
      };
      const providers =
        found.length > 0 ? found.map(({ provider }) => provider) : [{ name: "none", urls: [], env: {} }];
      return providers.map((provider) => ({ ...provider, model, settings: { [CONFIG]: config } }));
    },
    loginRemedy: `${NO_LOGIN} For a provider that pdesk does not know, open its host with --allow.`,
  };
}

function idsWithLogin({ tables, logins }: Own, given: Assignment["env"]): string[] {
  const env = layered(process.env, given);
  const hasKey = (id: string): boolean => asObject(logins[id]).type === "api" || keyName(id) in env;
  const hasOptions = (id: string): boolean => "options" in asObject(tables[id]);
  const ids = new Set([...MAKERS.keys(), ...Object.keys(tables), ...Object.keys(logins)]);
  return [...ids].filter((id) => hasKey(id) || hasOptions(id));
}

function keyName(id: string): string {
  return MAKERS.get(id)?.key ?? `${id.toUpperCase().replace(/\W/g, "_")}_API_KEY`;
}

/** A provider, and the table that sets it up in the trial. */
function providerOf(
  id: string,
  own: Own,
  given: Assignment["env"],
): { provider: Provider; table: JsonObject } {
  const [maker, variable] = [MAKERS.get(id), keyName(id)];
  const address = maker?.gateway ?? "";
  const all = underGiven(
    layered(process.env),
    given,
    address ? { [address]: new RegExp(`^${variable}$`) } : {},
  );
  const table = filledIn(id, asObject(own.tables[id]), all);
  const options = asObject(table.options);
  const gateway = asText(options.baseURL) ?? all[address];
  // A key in a file is for the address that the user's own opencode sends it to.
  const takesFiles = !given[variable] && (options.baseURL !== undefined || !given[address]);
  const stored = asObject(own.logins[id]);
  const sources = [
    { key: takesFiles && options.apiKey, place: "opencode's settings" },
    { key: takesFiles && stored.type === "api" && stored.key, place: own.loginFile },
    { key: all[variable], place: variable },
  ];
  const source = sources.find(({ key }) => asText(key));
  const whole = { ...table, options: { ...options, baseURL: gateway, apiKey: source?.key } };
  remember(secretsInLogin(whole));
  const urls =
    gateway === undefined ? (maker ? [maker.url] : []) : [requireUrl(gateway, `The address of ${id}`)];
  const keyless = !maker && gateway !== undefined ? NONE_NEEDED : undefined;
  const login = source ? { name: `the API key in ${source.place}` } : keyless;
  const name = maker && gateway ? "a gateway" : (maker?.name ?? id);
  return { provider: { name, urls, gateway, env: {}, login }, table: whole };
}

/** With the value of each `{env:NAME}`, since a trial has few of the user's variables. */
function filledIn(id: string, table: JsonObject, env: Environment): JsonObject {
  const text = JSON.stringify(table);
  if (text.includes("{file:"))
    throw unsupported(
      `Your opencode reads a file for the provider ${id}, which a trial cannot see.`,
      "Use {env:NAME} in place of {file:PATH} in its settings.",
    );
  const value = (_: string, name: string): string => JSON.stringify(env[name] ?? "").slice(1, -1);
  return asObject(JSON.parse(text.replace(/\{env:(\w+)\}/g, value)));
}
