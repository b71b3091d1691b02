import { parse } from "jsonc-parser";
import { asArray, asObject, asText, isObject } from "../../system/json.ts";
import { bytesAt } from "../../system/workspace-files.ts";

export const ACCOUNT_FILE = "stack-choice.json";
const LARGEST = 2 ** 16;
const MOST_ALTERNATIVES = 20;
const LONGEST_REASON = 1000;
const LONGEST_NAME = 214;

export interface Mention {
  name: string;
  version: string | null;
  reason: string;
}

export interface Told {
  choice: Mention | undefined;
  reason: string;
  alternatives: Mention[];
}

/** What the agent says that it chose and weighed, as loosely as a model writes it. Undefined if it says nothing. */
export function readAccount(root: string): Told | undefined {
  const told: unknown = parse(bytesAt(root, ACCOUNT_FILE, LARGEST)?.toString().trim() ?? "");
  if (!isObject(told) || !["package", "name", "alternatives"].some((key) => key in told)) return undefined;
  return {
    choice: mentionIn(told),
    reason: reasonIn(told),
    alternatives: asArray(told.alternatives)
      .flatMap((each) => mentionIn(each) ?? [])
      .slice(0, MOST_ALTERNATIVES),
  };
}

function mentionIn(value: unknown): Mention | undefined {
  const fields = asObject(value);
  const written = asText(typeof value === "string" ? value : (fields.package ?? fields.name))?.trim();
  if (!written || /^(null|none)$/i.test(written)) return undefined;
  const [, name = written, suffix] = /^(@?[^@\s]+)@(\S+)$/.exec(written) ?? [];
  const version = typeof fields.version === "number" ? String(fields.version) : asText(fields.version);
  return {
    // Nothing new is published with a capital, and a model writes Socket.IO as its makers do.
    name: name.toLowerCase().slice(0, LONGEST_NAME),
    version:
      (version ?? suffix)
        ?.trim()
        .replace(/^v(?=\d)/, "")
        .slice(0, 100) ?? null,
    reason: reasonIn(value),
  };
}

function reasonIn(value: unknown): string {
  return (asText(asObject(value).reason) ?? "").slice(0, LONGEST_REASON).toWellFormed();
}
