import { type PdeskError, usageError } from "../../system/error.ts";
import { asObject, type JsonObject } from "../../system/json.ts";

/** Agents whose files borrow a shape that pdesk reads, while they count tokens or report results in their own way. */
const SIGNS: [agent: string, shows: (row: JsonObject) => boolean][] = [
  [
    "Qwen Code",
    (row) =>
      "qwen_code_version" in row ||
      row.type === "qwen" ||
      ("parentUuid" in row && "parts" in asObject(row.message)),
  ],
  ["Amp", ({ session_id }) => typeof session_id === "string" && session_id.startsWith("T-")],
  [
    "Factory's Droid",
    (row) =>
      (row.type === "completion" && "finalText" in row) || (row.type === "tool_call" && "toolId" in row),
  ],
];

/** The agent that wrote this row, if it is one whose files pdesk does not read. */
export function otherAgentOf(row: JsonObject): string | undefined {
  return SIGNS.find(([, shows]) => shows(row))?.[0];
}

export function otherAgentError(file: string, agent: string): PdeskError {
  return usageError(
    "unknown_transcript",
    `${file} was written by ${agent}, whose files pdesk does not read.`,
    "Convert it to ATIF, or run the agent over ACP.",
  );
}
