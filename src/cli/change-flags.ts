import type { ParsedArgs } from "citty";
import { BUILTINS } from "../builtin/index.ts";
import { agentChoices } from "../run/agents/index.ts";
import type { ChangeRequest } from "../run/change/gate.ts";
import { AGENT_FLAGS, parseAgentFlags, parseDebrief } from "./agent-flags.ts";
import { misuseOf, textFlag } from "./command.ts";
import { CONFINEMENT_FLAGS, parseConfinement } from "./confinement-flags.ts";
import { parseBudget, parseCount, parseMilliseconds, parseSend } from "./flag-values.ts";
import { watchForInterrupt } from "./interrupt.ts";

const FOR_AN_AGENT = {
  model: textFlag("name", "The agent's model"),
  arm: textFlag("name", "The arm in which the tasks run. Default: the scenario's first that serves docs"),
  ...AGENT_FLAGS,
  ...CONFINEMENT_FLAGS,
} as const;

/** Those that `gate` and `fix` share. */
export const CHANGE_FLAGS = {
  agent: textFlag("agent", agentChoices({ withHelp: true })),
  ...FOR_AN_AGENT,
  send: { type: "boolean", description: "Also send the docs' requests to the scenario's api.upstream" },
  "no-send": { type: "boolean", description: "The audit starts no test server, and sends nothing" },
  json: { type: "boolean", description: "Print JSON" },
  markdown: { type: "boolean", description: "Print Markdown, for a pull request" },
} as const;

export const CHANGE_REPEATABLE = ["results", "env", "allow"] as const;

export function parseChangeFlags(
  name: "gate" | "fix",
  args: ParsedArgs<typeof CHANGE_FLAGS> & { scenario: string },
  all: (flag: keyof typeof CHANGE_FLAGS | "results") => string[],
): ChangeRequest {
  const misuse = misuseOf(name);
  const agents = all("agent");
  const stray = (Object.keys(FOR_AN_AGENT) as (keyof typeof FOR_AN_AGENT)[]).find(
    (flag) => all(flag).length > 0,
  );
  if (stray && agents.length === 0) throw misuse(`--${stray} needs --agent.`);
  if (args.json && args.markdown) throw misuse("Choose one of --json and --markdown.");
  const send = parseSend(all, misuse);
  // The binary is built to optimise late, and here the same code runs for every page.
  Bun.unsafe.setJITPolicy(1);
  return {
    scenario: args.scenario,
    arm: args.arm,
    results: all("results"),
    send,
    run: {
      ...parseConfinement(all("allow"), args.unconfined),
      ...parseAgentFlags(agents, all),
      ...parseDebrief(all, misuse),
      ...{ agents, builtins: BUILTINS, repairs: 0, command: [name, args.scenario] },
      jobs: parseCount("jobs", args.jobs, 1, 256),
      budget: parseBudget(args.budget),
      timeoutMs: parseMilliseconds(args.timeout),
      signal: watchForInterrupt().signal,
      now: Date.now,
    },
  };
}
