import { parseArgs } from "node:util";
import type { JsonObject } from "../../../system/json.ts";
import { orElse } from "../../../system/or-else.ts";
import { invocationsOf } from "../../../system/shell/invocations.ts";

const OPTIONS = {
  profile: { type: "string", short: "p" },
  config: { type: "string", short: "c", multiple: true },
  oss: { type: "boolean" },
  "local-provider": { type: "string" },
} as const;

/** What a command line tells Codex about its provider. */
export interface CodexFlags {
  profile?: string;
  /** One for each `-c KEY=VALUE`. */
  settings: JsonObject[];
  oss: boolean;
  localProvider?: string;
}

export function codexFlagsIn(line: string): CodexFlags {
  const args = invocationsOf(line).flatMap(({ program, args }) => {
    const at = [program, ...args].findIndex((word) => /\bcodex\b/.test(word));
    return at === -1 ? [] : args.slice(at);
  });
  const { values } = parseArgs({ args, options: OPTIONS, strict: false });
  const name = (value: unknown): string | undefined =>
    /^[\w-]+$/.exec(typeof value === "string" ? value : "")?.[0];
  return {
    profile: name(values.profile),
    settings: (values.config ?? []).flatMap((pair) => settingOf(String(pair))),
    oss: values.oss === true,
    localProvider: name(values["local-provider"]),
  };
}

/** Codex reads a value as TOML, or else as text. One that the shell has yet to fill in is unknown. */
function settingOf(pair: string): JsonObject[] {
  const [, key, value] = /^([^=]+)=([^$`]*)$/.exec(pair) ?? [];
  const parsed = (toml: string): JsonObject[] => orElse(() => [Bun.TOML.parse(toml) as JsonObject], []);
  return key ? [...parsed(pair), ...parsed(`${key}=${JSON.stringify(value)}`)].slice(0, 1) : [];
}
