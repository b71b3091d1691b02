import { CLAUDE_ACCESS } from "./claude/access.ts";
import { CODEX_ACCESS } from "./codex/access.ts";
import type { Access } from "./driver.ts";

const GEMINI_ACCESS: Access = {
  inherits: /^(GEMINI_(API_KEY|MODEL)|GOOGLE_(API_KEY|GEMINI_BASE_URL))$/,
  logins: [],
  loginRemedy: "Set GEMINI_API_KEY.",
  providerUrls: (env) => [env.GOOGLE_GEMINI_BASE_URL || "https://generativelanguage.googleapis.com"],
};
const GATEWAY = /^ANTHROPIC_(MODEL|BASE_URL|AUTH_TOKEN)$/;
const API_KEYS = /^((ANTHROPIC|OPENAI|GEMINI)_API_KEY|OPENAI_BASE_URL)$/;

const KNOWN_AGENTS = { claude: CLAUDE_ACCESS, codex: CODEX_ACCESS, gemini: GEMINI_ACCESS };

/** The known agents that a command line names as a program or a package, and not just as a folder on the way. */
export function agentsNamedIn(line: string): string[] {
  return Object.keys(KNOWN_AGENTS).filter((name) =>
    new RegExp(`(?<![\\w.-])${name}(?:-(?:agent|code|acp|cli)[\\w-]*\\b|(?![\\w/.-]))`).test(line),
  );
}

/** A command that runs a known agent gets that agent's way in. `orKeys` offers any other the usual API keys. */
export function accessFor(line: string, orKeys: boolean): Access {
  const names = agentsNamedIn(line);
  const named = Object.entries(KNOWN_AGENTS).flatMap(([name, access]) =>
    names.includes(name) ? access : [],
  );
  const patterns = [
    GATEWAY,
    ...named.map(({ inherits }) => inherits),
    ...(orKeys && named.length === 0 ? [API_KEYS] : []),
  ];
  return {
    inherits: new RegExp(patterns.map(({ source }) => source).join("|")),
    logins: named.flatMap(({ logins }) => logins),
    providerUrls: (env) =>
      (named.length > 0 ? named : Object.values(KNOWN_AGENTS)).flatMap((access) => access.providerUrls(env)),
    loginRemedy:
      named[0]?.loginRemedy ??
      "It starts with a new HOME, so pass the variable that holds its key with --env, or set ANTHROPIC_AUTH_TOKEN for a gateway.",
  };
}
