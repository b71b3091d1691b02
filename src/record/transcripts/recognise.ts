import { type PdeskError, usageError } from "../../system/error.ts";
import { decodeText } from "../../system/text/decode.ts";
import { fileChunks } from "../../system/text/file-chunks.ts";
import { acp } from "./acp/reader.ts";
import { atif } from "./atif/reader.ts";
import { claudeSession, claudeStream } from "./claude/reader.ts";
import { codexExec } from "./codex/exec.ts";
import { codexRollout } from "./codex/rollout.ts";
import { copilot } from "./copilot/reader.ts";
import { cursorSession } from "./cursor/session.ts";
import { cursorStream } from "./cursor/stream.ts";
import { geminiSession } from "./gemini/session.ts";
import { geminiStream } from "./gemini/stream.ts";
import { opencode } from "./opencode/reader.ts";
import { otherAgentError, otherAgentOf } from "./other-agents.ts";
import type { Format } from "./reading.ts";
import { fileRows } from "./rows/file-rows.ts";
import type { Row } from "./rows/row.ts";

/** An agent's own record comes before what it printed, and both before another program's account of it. */
export const FORMATS: readonly Format[] = [
  claudeSession,
  codexRollout,
  geminiSession,
  opencode,
  copilot,
  // Its saved file has no results, and its printed rows would pass for Claude Code's.
  cursorStream,
  cursorSession,
  claudeStream,
  codexExec,
  geminiStream,
  acp,
  atif,
];

const ROWS_TRIED = 5000;

export interface Source {
  file: string;
  format: Format;
  /** The row that gave the format away. */
  first: Row;
}

export function recognise(file: string): Source | undefined {
  let tried = 0;
  for (const first of fileRows(file)) {
    if ("value" in first) {
      if (otherAgentOf(first.value)) return undefined;
      const format = FORMATS.find((each) => each.recognises(first));
      if (format) return { file, format, first };
    }
    if (++tried >= ROWS_TRIED) break;
  }
  return undefined;
}

const KNOWN =
  "pdesk reads the JSON that Claude Code, Codex, Gemini CLI, opencode, Copilot CLI and Cursor save or print, ACP captures and ATIF.";

/** The opening of a file, the likely cause, and the remedy. The first match wins. */
const CAUSES: [RegExp, string, string][] = [
  [/^\s*$/, "it is empty", "Check that the agent started, and that its output went to this file."],
  [
    /^(?:\p{Cc}\uFFFD|PK\p{Cc}|\(\uFFFD\/\uFFFD|BZh\d|\uFFFD7zXZ)/u,
    "it looks compressed",
    "Unpack it first.",
  ],
  [/^\0?(?:[^\0]\0){4}/, "it looks like UTF-16 with no byte-order mark", "Save it as UTF-8."],
  [/\0/, "it is not a text file", KNOWN],
  [
    /\\?"evt\\?":/,
    "it is a pdesk log",
    "Give the log as an argument, and the agent's own file as --transcript.",
  ],
  [
    /"type": ?"(?:summary|queue-operation|file-history-snapshot)"/,
    "it is a Claude Code session with no messages",
    "Give the session in which the agent worked.",
  ],
  [
    /^\{"(?:display|session_id)".*"(?:pastedContents|ts)":/,
    "it is a history of prompts",
    "Give the session's own file.",
  ],
  [/^\s*[{[]/, "its JSON is damaged or in no known format", KNOWN],
];

export function unknownFormatError(file: string): PdeskError {
  for (const row of fileRows(file).take(ROWS_TRIED)) {
    const agent = "value" in row && otherAgentOf(row.value);
    if (agent) return otherAgentError(file, agent);
  }
  let opening = "";
  for (const chunk of fileChunks(file)) {
    opening = decodeText(chunk.subarray(0, 8192));
    break;
  }
  const [, cause, remedy] = CAUSES.find(([pattern]) => pattern.test(opening)) ?? [
    undefined,
    "it is plain text, perhaps what the agent showed on screen",
    "Give the agent's session file, or run it with `--output-format stream-json` (Codex: `exec --json`).",
  ];
  return usageError("unknown_transcript", `${file} is not a transcript: ${cause}.`, remedy);
}
