import { homedir } from "node:os";
import { join } from "node:path";
import { textOf } from "../../../record/transcripts/values.ts";
import { asObject, type JsonObject } from "../../../system/json.ts";
import type { KnownAgent } from "../definition.ts";
import { loginIn, readLogin } from "../logins.ts";
import type { Progress } from "../progress.ts";
import { type Access, layered, matching, underGiven, unsupported } from "../provider.ts";

const GEMINI_URL = "https://generativelanguage.googleapis.com";
const GEMINI_GATEWAY = { GOOGLE_GEMINI_BASE_URL: /^(GEMINI|GOOGLE)_API_KEY$/ };
const SETTINGS = ".gemini/settings.json";

export const gemini: KnownAgent = {
  kind: "known",
  id: "gemini",
  name: "Gemini CLI",
  program: "gemini",
  statesCost: false,
  builtIn: null,
  access: geminiAccess,
  variables: {
    choosing: /^(GEMINI|GOOGLE)_(\w+_)?(BASE_URL|API_KEY|TOKEN)$/,
    gateways: GEMINI_GATEWAY,
    passedOn: { toCommands: [], toAcp: [/^(GEMINI_API_KEY|GOOGLE_GEMINI_BASE_URL)$/] },
    route: (env) => ({ urls: [env.GOOGLE_GEMINI_BASE_URL ?? GEMINI_URL] }),
    model: null,
  },
  home: {
    folder: ".gemini",
    skills: ".agents/skills",
    instructions: ".gemini/GEMINI.md",
    // Google's servers do the fetching as well as the searching.
    settings: () => ({ [SETTINGS]: { tools: { exclude: ["google_web_search", "web_fetch"] } } }),
    env: () => ({}),
  },
  sessions: {
    folder: "tmp",
    copyPath: (path) => (/\/chats\/.*\.jsonl?$/.test(path) ? path : undefined),
  },
  output: {
    beginsWith: (row) => row.type === "init" && "session_id" in row,
    watch: ({ progress }) => ({ onRow: (row) => watchRow(progress, row) }),
    modelErrors: [/^\W*API Error\b/],
  },
  acp: null,
};

function geminiAccess(): Access {
  const { security } = readLogin(join(homedir(), SETTINGS));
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

/** Follows what Gemini CLI prints as `stream-json`. */
function watchRow(progress: Progress, row: JsonObject): void {
  if (row.role === "assistant" || row.type === "tool_use") progress.spoke();
  else if (row.type === "result")
    progress.finished(row.status === "success" ? undefined : { text: textOf(asObject(row.error).message) });
}
