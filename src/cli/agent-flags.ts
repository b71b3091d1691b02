import type { Prices } from "../record/formats/money.ts";
import { agentLabels } from "../run/agents/labels.ts";
import type { AgentSettings, RunRequest } from "../run/plan.ts";
import { usageError } from "../system/error.ts";
import { textFlag } from "./command.ts";
import { parseVariable, splitLabel } from "./flag-values.ts";

const PRICE_NAMES = new Map<string, keyof Prices>([
  ["input", "input"],
  ["output", "output"],
  ["cache-read", "cacheRead"],
  ["cache-write", "cacheWrite"],
]);

/** For every command that has an agent make attempts. */
export const AGENT_FLAGS = {
  env: textFlag(
    "NAME=VALUE",
    "Give the agent this variable too; NAME alone passes yours on, and AGENT:NAME gives it to one agent. May be repeated",
  ),
  timeout: textFlag("seconds", "The agent's time limit. Default: the task's own, or 30m"),
  jobs: textFlag("n", "Attempts at once. Default: one for each core, up to 4"),
  budget: textFlag(
    "tokens|'$N'",
    "Start no attempt that is likely to pass this much in all, such as 20m or '$20'",
  ),
  price: textFlag(
    "prices",
    "Dollars for a million tokens, as in [AGENT:]input=3,output=15,cache-read=0.3, where the transcript has no cost",
  ),
  debrief: textFlag("command", "Goes on with a cmd: agent's conversation, to ask what was wrong in the docs"),
  "no-debrief": { type: "boolean", description: "Ask the agent nothing once its work is graded" },
} as const;

/** citty reads --no-debrief as a value of --debrief. */
export function parseDebrief(
  all: (flag: "debrief" | "no-debrief") => string[],
  misuse: (problem: string) => Error,
): Pick<AgentSettings, "debrief"> {
  const [debriefs, noDebrief] = [all("debrief"), all("no-debrief").length > 0];
  if (debriefs.some((line) => line.trim() === "")) throw misuse("--debrief names no command.");
  if (debriefs.length > 0 && noDebrief) throw misuse("--debrief and --no-debrief do not go together.");
  return noDebrief ? { debrief: false } : {};
}

/** The flags that hold for every agent, unless their value begins with one's label, as in `--model codex:gpt-5`. */
export function parseAgentFlags(
  agents: readonly string[],
  all: (flag: "env" | "model" | "debrief" | "price") => string[],
): AgentSettings & Pick<RunRequest, "byAgent"> {
  const shared: AgentSettings = { env: {} };
  const byAgent = new Map<string, AgentSettings>();
  const settingsOf = (label: string | undefined): AgentSettings =>
    label === undefined ? shared : byAgent.getOrInsert(label, { env: {} });
  const setOnce = <Key extends keyof AgentSettings>(
    flag: "model" | "debrief" | "price",
    label: string | undefined,
    key: Key,
    value: AgentSettings[Key],
  ): void => {
    const settings = settingsOf(label);
    if (settings[key] !== undefined)
      throw usageError(
        "usage",
        `--${flag} takes one value${label ? ` for ${label}` : ""}, and was given ${label ? "more" : all(flag).length}.`,
        `With several agents, begin each with an agent's name, as in --${flag} claude:VALUE.`,
      );
    settings[key] = value;
  };

  for (const { label, rest } of all("env").map(splitLabel)) {
    const { name, value } = parseVariable("env", rest);
    settingsOf(label).env[name] = value;
  }
  for (const { label, rest } of all("price").map(splitLabel))
    setOnce("price", label, "prices", parsePrices(rest));
  // A model or a command may have a colon of its own, as llama3:8b does.
  const labels = agents.length > 1 ? agentLabels(agents) : [];
  for (const flag of ["model", "debrief"] as const)
    for (const text of all(flag)) {
      const { label, rest } = splitLabel(text);
      if (label !== undefined && labels.includes(label)) setOnce(flag, label, flag, rest);
      else setOnce(flag, undefined, flag, text);
    }
  return { ...shared, byAgent };
}

/** Most of an agent's tokens are read from the cache, so a guess at that price would decide the total. */
function parsePrices(text: string): Prices | "transcript" {
  if (text.trim().toLowerCase() === "transcript") return "transcript";
  const refusal = (problem: string): Error =>
    usageError(
      "usage",
      `--price ${problem}.`,
      "Give dollars for a million tokens with no $ sign, as in input=3,output=15,cache-read=0.3,cache-write=3.75.",
    );
  const found: Partial<Prices> = {};
  for (const part of text.split(",")) {
    const [, name = "", amount] = /^([a-z-]+)=(\d{1,6}(?:\.\d{1,9})?)$/.exec(part.trim().toLowerCase()) ?? [];
    const kind = PRICE_NAMES.get(name);
    if (!kind) throw refusal(`cannot have "${part}"`);
    if (kind in found) throw refusal(`gives ${name} twice`);
    found[kind] = Number(amount);
  }
  const { input, output, cacheRead, cacheWrite } = found;
  if (input !== undefined && output !== undefined && cacheRead !== undefined)
    return { input, output, cacheRead, cacheWrite: cacheWrite ?? input };
  throw refusal("needs input, output and cache-read");
}
