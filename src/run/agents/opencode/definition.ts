import { kindOfStatus } from "../../../record/transcripts/model-error.ts";
import { isOpencodeEvent } from "../../../record/transcripts/opencode/reader.ts";
import { textOf } from "../../../record/transcripts/values.ts";
import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import { shellWord } from "../../../system/shell/word.ts";
import type { BuiltIn, KnownAgent, Output } from "../definition.ts";
import { mcpServersOf } from "../driver.ts";
import type { ReportedError } from "../progress.ts";
import { CONFIG, opencodeAccess } from "./access.ts";
import { exportSessions } from "./database.ts";

/** Without a title it would ask a model for one, and record no usage. Only its log shows a retry. */
const FLAGS = ["--format=json", "--auto", "--title=Task", "--print-logs", "--log-level=ERROR"];
const FAILED_REQUEST = /^timestamp=\S+ level=ERROR .{0,40}message="stream error" .{0,400} mode=primary (.*)/;

/** The names of its errors that say whose doing they are. */
const ERRORS = new Map<unknown, ReportedError["kind"]>([
  ["ProviderAuthError", "auth"],
  ["ContextOverflowError", "own"],
  ["MessageOutputLengthError", "own"],
]);

function mcpSettings(servers: readonly { name: string; url: string }[]): JsonObject {
  return { mcp: Object.fromEntries(servers.map(({ name, url }) => [name, { type: "remote", url }])) };
}

const output: Output = {
  beginsWith: isOpencodeEvent,
  // It prints no result, and may go on after a final message or an error, as when it compacts its context.
  watch({ progress }) {
    let failure: ReportedError | undefined;
    return {
      onRow(row) {
        progress.session ??= asText(row.sessionID);
        if (row.type === "error") {
          const { name, data } = asObject(row.error);
          const { message = name, statusCode } = asObject(data);
          const text = `${statusCode ? `HTTP ${statusCode}, ` : ""}${textOf(message)}`;
          failure = { text, kind: ERRORS.get(name) ?? kindOfStatus(statusCode) };
        } else if (isOpencodeEvent(row)) {
          if (row.type === "step_start") failure = undefined;
          if (row.type === "text") progress.lastWords = textOf(asObject(row.part).text);
          progress.spoke();
        }
      },
      onEnd(exitCode) {
        if (exitCode !== undefined && (failure || (exitCode === 0 && progress.modelSpoke)))
          progress.finished(failure);
      },
    };
  },
  modelErrors: [],
};

const builtIn: BuiltIn = {
  install: "npm install -g opencode-ai",
  // It would download this from GitHub, which a trial cannot reach.
  needs: { rg: "Install ripgrep, which opencode's tools for files and skills run." },
  harbor: { agent: "opencode", maker: "anthropic" },
  startByHand: (server) =>
    `OPENCODE_CONFIG_CONTENT=${shellWord(JSON.stringify(mcpSettings([server])))} opencode`,
  settings: () => ({ flags: FLAGS }),
  launch(program, { model }, context) {
    const { prompt, progress, session } = context;
    return {
      argv: [
        program,
        "run",
        ...FLAGS,
        ...(model === undefined ? [] : [`--model=${model}`]),
        ...(session === undefined ? [] : [`--session=${session}`]),
      ],
      env: { OPENCODE_DISABLE_MODELS_FETCH: "1" },
      settings: { [CONFIG]: mcpSettings(mcpServersOf(context)) },
      input: prompt,
      ...output.watch(context),
      onText(line) {
        const text = FAILED_REQUEST.exec(line)?.[1];
        if (text) progress.retried({ text });
      },
    };
  },
};

export const opencode: KnownAgent = {
  kind: "known",
  id: "opencode",
  name: "opencode",
  program: "opencode",
  statesCost: true,
  builtIn,
  access: opencodeAccess,
  variables: {
    choosing: /^((ANTHROPIC|OPENAI)_(API_KEY|BASE_URL)|(GOOGLE_GENERATIVE_AI|OPENCODE|OPENROUTER)_API_KEY)$/,
    gateways: {},
    passedOn: { toCommands: [], toAcp: [] },
    route: () => ({ urls: [] }),
    model: null,
  },
  home: {
    folder: ".local/share/opencode",
    skills: ".agents/skills",
    instructions: ".config/opencode/AGENTS.md",
    settings: ({ hasSearchTools }) => ({
      [CONFIG]: {
        autoupdate: false,
        share: "disabled",
        permission: { websearch: "deny", codesearch: "deny", ...(hasSearchTools && { webfetch: "deny" }) },
      },
    }),
    env: () => ({}),
  },
  sessions: {
    folder: ".",
    copyPath: (path) => (path === "opencode.db" ? "sessions" : undefined),
    copy: exportSessions,
  },
  output,
  acp: null,
};
