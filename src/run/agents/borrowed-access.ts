import { homedir } from "node:os";
import { join } from "node:path";
import { asObject } from "../../system/json.ts";
import { assignmentsIn } from "../../system/secrets/find.ts";
import { ANTHROPIC_GATEWAY, claudeAccess } from "./claude/access.ts";
import { cloudOf } from "./claude/clouds.ts";
import { codexAccess, OPENAI_GATEWAY } from "./codex/access.ts";
import { loginIn, readLogin } from "./logins/lend.ts";
import { type Access, layered, matching, underGiven, unsupported } from "./provider.ts";

const GEMINI_URL = "https://generativelanguage.googleapis.com";
const GATEWAY = /^ANTHROPIC_(MODEL|BASE_URL|AUTH_TOKEN)$/;
/** Each key comes with the address that it is for. */
const API_KEYS = /^((ANTHROPIC|OPENAI|GEMINI)_API_KEY|(OPENAI|GOOGLE_GEMINI)_BASE_URL)$/;
const GEMINI_GATEWAY = { GOOGLE_GEMINI_BASE_URL: /^(GEMINI|GOOGLE)_API_KEY$/ };
/** What a command line may set to choose a provider or a login. */
const CHOOSING =
  /^((ANTHROPIC|CLAUDE_CODE|OPENAI|CODEX|GEMINI|GOOGLE)_(\w+_)?(BASE_URL|API_KEY|TOKEN)|CLAUDE_CODE_USE_\w+|AWS_(REGION|BEARER_TOKEN_BEDROCK))$/;
const CODEX_PROFILE = /\bcodex\b[^;&|\n]*?\s(?:-p|--profile)[ =]+["']?([\w-]+)/;

const KNOWN_AGENTS: Record<string, (line: string) => Access> = {
  claude: claudeAccess,
  codex: (line) => codexAccess(CODEX_PROFILE.exec(line)?.[1]),
  gemini: geminiAccess,
};

/** The known agents that a command line names as a program or a package, and not just as a folder on the way. */
export function agentsNamedIn(line: string): string[] {
  return Object.keys(KNOWN_AGENTS).filter((name) =>
    new RegExp(`(?<![\\w.-])${name}(?:-(?:agent|code|acp|cli)[\\w-]*\\b|(?![\\w/.-]))`).test(line),
  );
}

/** A command that runs a known agent gets that agent's way in. `orKeys` offers any other the usual API keys. */
export function accessFor(line: string, orKeys: boolean): Access {
  const named = agentsNamedIn(line).flatMap((name) => KNOWN_AGENTS[name]?.(line) ?? []);
  const [first = unknownAccess(orKeys), ...others] = named;
  const inline = matching(layered(Object.fromEntries(assignmentsIn(line))), CHOOSING);
  return {
    providers: (given) => [first, ...others].flatMap((access) => access.providers({ ...given, ...inline })),
    loginRemedy: first.loginRemedy,
  };
}

function geminiAccess(): Access {
  const { security } = readLogin(join(homedir(), ".gemini/settings.json"));
  const choseVertex = asObject(asObject(security).auth).selectedType === "vertex-ai";
  return {
    providers(given) {
      const all = underGiven(layered(process.env), given, GEMINI_GATEWAY);
      if (choseVertex || all.GOOGLE_GENAI_USE_VERTEXAI === "true")
        throw unsupported(
          "Your Gemini CLI uses Vertex AI, which pdesk cannot give to a trial.",
          "Choose the Gemini API in it, and set GEMINI_API_KEY.",
        );
      const env = matching(all, /^(GEMINI_(API_KEY|MODEL)|GOOGLE_(API_KEY|GEMINI_BASE_URL))$/);
      const { GOOGLE_GEMINI_BASE_URL: gateway, GEMINI_MODEL: model } = env;
      const login = loginIn(env, { GEMINI_API_KEY: "the API key", GOOGLE_API_KEY: "the API key" });
      return [
        { name: gateway ? "a gateway" : "Google", urls: [gateway ?? GEMINI_URL], gateway, model, env, login },
      ];
    },
    loginRemedy: "Set GEMINI_API_KEY.",
  };
}

/** No settings or stored login are read for a program that pdesk does not know. It may reach what its variables name. */
function unknownAccess(orKeys: boolean): Access {
  return {
    providers(given) {
      const own = matching(layered(process.env), GATEWAY, ...(orKeys ? [API_KEYS] : []));
      const env = underGiven(own, given, { ...ANTHROPIC_GATEWAY, ...OPENAI_GATEWAY, ...GEMINI_GATEWAY });
      const keys = Object.keys(matching(env, /^[A-Z]+_(API_KEY|AUTH_TOKEN)$/));
      return [
        {
          name: "the program's own choice",
          urls: [
            ...(cloudOf(env)?.urls ?? [env.ANTHROPIC_BASE_URL ?? "https://api.anthropic.com"]),
            env.OPENAI_BASE_URL ?? "https://api.openai.com",
            env.GOOGLE_GEMINI_BASE_URL ?? GEMINI_URL,
          ],
          gateway: env.ANTHROPIC_BASE_URL ?? env.OPENAI_BASE_URL,
          model: env.ANTHROPIC_MODEL,
          env: matching(env, GATEWAY, API_KEYS),
          login: keys.length > 0 ? { name: keys.join(", ") } : undefined,
        },
      ];
    },
    loginRemedy:
      "It starts with a new HOME, so pass the variable that holds its key with --env, or set ANTHROPIC_AUTH_TOKEN for a gateway.",
  };
}
