import { shellCommand } from "../../../system/process/child.ts";
import type { Environment } from "../../../system/process/environment.ts";
import type { Assignment } from "../agent.ts";
import { keyCommand, type Login, loginIn, NONE_NEEDED } from "../logins.ts";
import {
  type Access,
  layered,
  matching,
  type Provider,
  refuseOwnFolder,
  requireUrl,
  underGiven,
  unsupported,
} from "../provider.ts";

export const COPILOT_GATEWAY = {
  COPILOT_PROVIDER_BASE_URL: /^COPILOT_PROVIDER_(API_KEY|API_KEY_COMMAND|BEARER_TOKEN|HEADERS)$/,
};

/** GitHub's API checks the token, and names the host of the account's plan. */
const GITHUB_URLS = [
  ...["api", "api.individual", "api.business", "api.enterprise"].map(
    (host) => `https://${host}.githubcopilot.com`,
  ),
  "https://api.github.com",
];

export function copilotAccess(): Access {
  return {
    providers(given) {
      refuseOwnFolder(given, "COPILOT_HOME");
      const all = underGiven(layered(process.env), given, COPILOT_GATEWAY);
      const gateway = all.COPILOT_PROVIDER_BASE_URL;
      return [{ model: all.COPILOT_MODEL, ...(gateway ? ownProvider(gateway, all) : gitHub(all, given)) }];
    },
    loginRemedy:
      "Set COPILOT_GITHUB_TOKEN to a fine-grained token that has only the Copilot Requests permission, or set COPILOT_PROVIDER_BASE_URL, its key and a model.",
  };
}

function ownProvider(gateway: string, all: Environment): Provider {
  const { COPILOT_PROVIDER_API_KEY_COMMAND: command, ...env } = matching(all, /^COPILOT_(MODEL$|PROVIDER_)/);
  const keys = { COPILOT_PROVIDER_BEARER_TOKEN: "the token", COPILOT_PROVIDER_API_KEY: "the API key" };
  const login = command ? keyFrom(command) : (loginIn(env, keys) ?? NONE_NEEDED);
  return {
    name: "your own provider",
    urls: [requireUrl(gateway, "COPILOT_PROVIDER_BASE_URL")],
    gateway,
    env,
    login,
  };
}

function keyFrom(command: string): Login {
  const key = keyCommand("COPILOT_PROVIDER_API_KEY_COMMAND", shellCommand(command));
  return {
    name: "the key that COPILOT_PROVIDER_API_KEY_COMMAND prints",
    lend: async (signal) => ({ env: { COPILOT_PROVIDER_API_KEY: await key(signal) } }),
  };
}

function gitHub(all: Environment, given: Assignment["env"]): Provider {
  const host = all.COPILOT_GH_HOST ?? all.GH_HOST ?? "github.com";
  if (!/^(https:\/\/)?github\.com\/?$/i.test(host))
    throw unsupported(
      `Your Copilot CLI logs in at ${host}, whose addresses pdesk does not know.`,
      "Use an account at github.com with COPILOT_GH_HOST=github.com, or set COPILOT_PROVIDER_BASE_URL.",
    );
  // The other two usually open the user's repositories, so a trial has them only if they are passed.
  const env = {
    ...matching(all, /^COPILOT_(MODEL|GITHUB_TOKEN)$/),
    ...matching(layered(given), /^(GH|GITHUB)_TOKEN$/),
  };
  const login = loginIn(env, {
    COPILOT_GITHUB_TOKEN: "the token",
    GH_TOKEN: "the token",
    GITHUB_TOKEN: "the token",
  });
  return { name: "GitHub Copilot", urls: GITHUB_URLS, env, login };
}
