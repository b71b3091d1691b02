import { statSync } from "node:fs";
import { environmentError, type PdeskError, usageError } from "../../system/error.ts";
import { isObject, type JsonObject } from "../../system/json.ts";
import { orElse } from "../../system/or-else.ts";
import type { Environment } from "../../system/process/environment.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import type { Assignment } from "./agent.ts";
import type { Login } from "./logins.ts";

const LARGEST_MIB = 64;

/** Who serves an agent's model, and all that a trial needs to get there. */
export interface Provider {
  /** As it reads in a sentence, such as "Amazon Bedrock". */
  name: string;
  /** What the trial's network opens for it, the model's own address first. Only the scheme, host and port count. */
  urls: string[];
  /** The model's address, where that is not its maker's own. It is part of what an experiment records. */
  gateway?: string;
  /** The model that the user's variables or settings choose. */
  model?: string;
  /** The user's variables that reach the trial. */
  env: Environment;
  /** For the agent's settings files, by their paths from the trial's HOME. */
  settings?: Record<string, JsonObject>;
  /** Absent where none was found. */
  login?: Login;
}

/** How an agent gets to its model. The user's settings are read once, so that no edit can move a run midway. */
export interface Access {
  /**
   * What the user's own agent would use, with `given` (`--env` and the arm's variables) laid over their settings.
   * There is one for each agent that a command names. Throws where a trial cannot use it.
   */
  providers(given: Assignment["env"]): Provider[];
  /** What to do when it is not let in. */
  loginRemedy: string;
}

/** The variables that have a value, each layer over the one before. Undefined takes one away. */
export function layered(...layers: Record<string, unknown>[]): Environment {
  return Object.fromEntries(
    Object.entries(Object.assign({}, ...layers)).flatMap(([name, value]) =>
      ["string", "number", "boolean"].includes(typeof value) && value !== "" ? [[name, String(value)]] : [],
    ),
  );
}

/**
 * The user's variables under `given`. `gateways` has, for each variable that names a gateway, the keys that go with it.
 * The user's own keys are for the user's own gateway, so where `given` leads elsewhere it must bring a key too.
 */
export function underGiven(
  own: Environment,
  given: Assignment["env"],
  gateways: Record<string, RegExp>,
): Environment {
  const hostIn = (env: Environment, address: string): string | undefined =>
    URL.parse(env[address] ?? "")?.hostname;
  const leftBehind = Object.entries(gateways).flatMap(([address, keys]) => {
    const [host, held] = [hostIn(own, address), Object.keys(matching(own, keys))];
    if (!host || held.length === 0 || host === hostIn(layered(own, given), address)) return [];
    if (Object.keys(matching(layered(given), keys)).length > 0) return held;
    throw unsupported(
      `Your ${held[0]} is set up for ${host}, and this run changes ${address}, which would send that key elsewhere.`,
      `Give the key for the other address with --env or in the arm's env, or take ${address} and its key out of your own set-up.`,
    );
  });
  return layered(own, Object.fromEntries(leftBehind.map((name) => [name, undefined])), given);
}

export function matching(env: Environment, ...names: RegExp[]): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.some((each) => each.test(name))));
}

/** An agent's own JSON or TOML file, empty where there is none. One that cannot be read may name a provider, so it stops pdesk. */
export function readSettings(path: string, parseJson: (text: string) => unknown = JSON.parse): JsonObject {
  if (!orElse(() => statSync(path).isFile(), false)) return {};
  const text = readTextFile(path, "the agent's settings", LARGEST_MIB);
  const [format, parse] = path.endsWith(".toml") ? ["TOML", Bun.TOML.parse] : ["a JSON object", parseJson];
  // A parser's complaint may quote a key.
  const settings = text.trim() === "" ? {} : orElse<unknown>(() => parse(text), undefined);
  if (isObject(settings)) return settings;
  const problem = `${path} is not ${format}, so pdesk cannot tell which provider your agent uses.`;
  throw usageError("bad_settings", problem, "Mend the file.");
}

/** For a provider or login that the user's own agent has and a trial cannot be given. Another is never used in its place. */
export function unsupported(problem: string, remedy: string): PdeskError {
  return environmentError("unsupported_provider", problem, remedy);
}

/** The provider's hosts. An address that is none could not be opened, and the agent might fall back on its maker's. */
export function requireUrl(url: string, setting: string): string {
  if (/^https?:$/.test(URL.parse(url)?.protocol ?? "")) return url;
  throw usageError("bad_settings", `${setting} is not an http or https URL.`, "Mend it, or remove it.");
}

/** An agent that was shown its own folder would find the refresh token there, spend it, and log the user out. */
export function refuseOwnFolder(given: Assignment["env"], variable: string): void {
  if (!given[variable]) return;
  throw usageError(
    "own_folder",
    `A trial cannot be given ${variable}, since that folder holds your login.`,
    "Set it for pdesk itself, which takes the provider and the login from there.",
  );
}

/** A gateway as it is recorded. A local one may come back on another port and still be the same one. */
export function gatewayName(address: string): string | null {
  const url = URL.parse(address);
  return url && maskKeys(url.hostname + url.pathname.replace(/\/$/, ""));
}
