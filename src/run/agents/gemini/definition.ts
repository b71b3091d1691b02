import { kindOfStatus } from "../../../record/transcripts/model-error.ts";
import { textOf } from "../../../record/transcripts/values.ts";
import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import { shellWord } from "../../../system/shell/word.ts";
import type { BuiltIn, KnownAgent } from "../definition.ts";
import { type Launch, mcpServersOf } from "../driver.ts";
import type { Progress } from "../progress.ts";
import { GEMINI_GATEWAY, GEMINI_URL, geminiAccess, SETTINGS } from "./access.ts";

/** In a folder that it does not trust, it would ask for approvals and connect to no MCP server. */
const FLAGS = ["--approval-mode=yolo", "--skip-trust", "--output-format=stream-json"];

const builtIn: BuiltIn = {
  install: "npm install -g @google/gemini-cli",
  needs: {},
  harbor: { agent: "gemini-cli", maker: "google" },
  // It takes a server from no flag, so this one goes into the settings of the folder, which it must trust, and out again.
  startByHand: ({ name, url }) =>
    `(export GEMINI_CLI_TRUST_WORKSPACE=true; gemini mcp add -t http ${name} ${shellWord(url)} && gemini; gemini mcp remove ${name})`,
  settings: () => ({ flags: FLAGS }),
  launch(program, { model }, context) {
    const { prompt, progress, session } = context;
    const servers = mcpServersOf(context).map(({ name, url }) => [name, { httpUrl: url }]);
    return {
      argv: [
        program,
        ...FLAGS,
        ...(model === undefined ? [] : [`--model=${model}`]),
        ...(session === undefined ? [] : [`--resume=${session}`]),
      ],
      env: {},
      settings: { [SETTINGS]: { mcpServers: Object.fromEntries(servers) } },
      input: prompt,
      ...watchGemini(progress),
    };
  },
};

export const gemini: KnownAgent = {
  kind: "known",
  id: "gemini",
  name: "Gemini CLI",
  program: "gemini",
  statesCost: false,
  builtIn,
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
    settings: () => ({
      [SETTINGS]: {
        tools: { exclude: ["google_web_search", "web_fetch"] },
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
      },
    }),
    env: () => ({}),
  },
  sessions: {
    folder: "tmp",
    copyPath: (path) => (/\/chats\/.*\.jsonl?$/.test(path) ? path : undefined),
  },
  output: {
    beginsWith: (row) => row.type === "init" && "session_id" in row,
    watch: ({ progress }) => watchGemini(progress),
    modelErrors: [/^\W*API Error\b/],
  },
  acp: null,
};

/** Follows what Gemini CLI prints as `stream-json`. */
function watchGemini(progress: Progress): Pick<Launch, "onRow" | "onText" | "onEnd"> {
  let said = "";
  let complaint = "";
  let logged: number | undefined;

  function onRow(row: JsonObject): void {
    if (row.type === "init") progress.session ??= asText(row.session_id);
    else if (row.type === "error") complaint = textOf(row.message);
    else if (row.type === "result") {
      const { type, message = complaint } = asObject(row.error);
      const kind = /QuotaError$/.test(String(type)) ? "quota" : undefined;
      progress.finished(row.status === "success" ? undefined : { text: textOf(message), kind });
    } else if (row.role === "assistant" || row.type === "tool_use") {
      // A message comes in pieces, and a call ends it.
      said = row.type === "tool_use" ? "" : said + textOf(row.content);
      progress.lastWords = said || progress.lastWords;
      logged = undefined;
      progress.spoke();
    }
  }

  function onText(line: string): void {
    if (/^Attempt \d+ failed/.test(line)) progress.retried({ text: line });
    logged = Number(/^ {2}status: (\d{3}),?$/.exec(line)?.[1]) || logged;
  }

  /** Its result has no HTTP status. It logs that, and exits with it, of which the system keeps the last byte. */
  function onEnd(exitCode: number | undefined): void {
    const error = progress.result?.error;
    const status = exitCode === undefined ? logged : 256 + exitCode;
    if (!error || status === undefined || status < 400) return;
    error.kind ??= kindOfStatus(status);
    error.text = `HTTP ${status}, ${error.text}`;
  }

  return { onRow, onText, onEnd };
}
