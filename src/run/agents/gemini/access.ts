import { homedir } from "node:os";
import { join } from "node:path";
import { asObject } from "../../../system/json.ts";
import { loginIn, readLogin } from "../logins.ts";
import { type Access, layered, matching, underGiven, unsupported } from "../provider.ts";

export const GEMINI_URL = "https://generativelanguage.googleapis.com";
export const GEMINI_GATEWAY = { GOOGLE_GEMINI_BASE_URL: /^(GEMINI|GOOGLE)_API_KEY$/ };
export const SETTINGS = ".gemini/settings.json";

/** Left to choose, it takes a gateway's address for a kind of login, and then refuses that kind. */
const BY_KEY = { [SETTINGS]: { security: { auth: { selectedType: "gemini-api-key" } } } };

export function geminiAccess(): Access {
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
      const login = loginIn(env, { GEMINI_API_KEY: "the API key" });
      const [name, urls] = [gateway ? "a gateway" : "Google", [gateway ?? GEMINI_URL]];
      return [{ name, urls, gateway, model, env, login, ...(login && { settings: BY_KEY }) }];
    },
    loginRemedy: "Set GEMINI_API_KEY. A Google login cannot be given to a trial.",
  };
}
