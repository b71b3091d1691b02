import { usageError } from "../../system/error.ts";
import { readTextFile, requireUtf8 } from "../../system/text/text-file.ts";

export function readPromptFile(path: string): string {
  const prompt = requireUtf8(readTextFile(path, "the prompt file", 1), path, "unreadable_file").trim();
  if (prompt === "") throw usageError("empty_prompt", `${path} is empty.`, "Write the request in it.");
  return prompt;
}
