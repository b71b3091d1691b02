import { acp } from "./acp/definition.ts";
import { claude } from "./claude/definition.ts";
import { codex } from "./codex/definition.ts";
import { command } from "./command/definition.ts";
import { copilot } from "./copilot/definition.ts";
import type { AgentDefinition, CommandAgent, KnownAgent } from "./definition.ts";
import { gemini } from "./gemini/definition.ts";
import { opencode } from "./opencode/definition.ts";

/** Every agent, in the order of the help. */
const AGENTS: readonly AgentDefinition[] = [claude, codex, gemini, opencode, copilot, acp, command];

export const KNOWN_AGENTS = AGENTS.filter((agent) => agent.kind === "known");
/** The one that examples show. */
export const EXAMPLE_AGENT: KnownAgent = claude;
const COMMAND_AGENTS = AGENTS.filter((agent) => agent.kind === "command");

/** Takes apart an `--agent` such as `cmd:./agent.sh`. Undefined if it has no such prefix. */
export function commandIn(text: string): { agent: CommandAgent; line: string } | undefined {
  const agent = COMMAND_AGENTS.find(({ id }) => text.startsWith(`${id}:`));
  return agent && { agent, line: text.slice(agent.id.length + 1) };
}

/** What `--agent` takes, for a help text or a remedy: "claude, codex, acp:COMMAND or cmd:COMMAND". */
export function agentChoices({ withHelp = false } = {}): string {
  const choices = [
    ...KNOWN_AGENTS.map(({ id }) => id),
    ...COMMAND_AGENTS.map(({ id, help }) => `${id}:COMMAND${withHelp && help ? ` (${help})` : ""}`),
  ];
  return `${choices.slice(0, -1).join(", ")}${withHelp ? "," : ""} or ${choices.at(-1)}`;
}

/** The variables that `--model` sets for a command line. */
export const MODEL_VARIABLES = KNOWN_AGENTS.flatMap(({ variables }) => variables.model ?? []);
