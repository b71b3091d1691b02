// Keeps the target's name from reaching the agent by any way but a search.

import { tmpdir } from "node:os";
import { resolve } from "node:path";
import type { Exposed } from "../../run/agents/agent.ts";
import type { RunRequest } from "../../run/plan.ts";
import { realPathToBe } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import { ancestorCommands, hideOwnArguments } from "../../system/process/command-lines.ts";
import { realOrSame } from "../../system/process/places.ts";
import searchRequest from "./request.txt" with { type: "text" };
import type { DiscoveryWarning } from "./show/messages.ts";
import type { Target } from "./spellings.ts";

interface AgentInput extends Exposed {
  remedy?: string;
}

/** Refuses a run if any of these names the target. The text is never quoted, as it may hold a secret. */
export function refuseIfNamed({ name, hintIn }: Target, places: readonly AgentInput[]): void {
  const leak = places.find(({ text }) => hintIn(text) !== undefined);
  if (!leak) return;
  throw usageError(
    "target_leaks",
    `The target ${name} could reach the agent: it is named in ${leak.place}.`,
    leak.remedy ?? "Take it out of there, in every spelling.",
  );
}

/**
 * An unconfined agent can run `ps`. This hides pdesk's own arguments, refuses a run whose parent processes
 * name the target, and gives a warning of what is left.
 */
export function hideFromProcessList(target: Target): DiscoveryWarning {
  const isHidden = hideOwnArguments();
  refuseIfNamed(
    target,
    ancestorCommands().map(({ pid, line }) => ({
      place: `the command line of process ${pid}, which started pdesk and shows in \`ps\``,
      text: line,
      remedy: "Start pdesk straight from your shell or from a script file, or leave out --unconfined.",
    })),
  );
  return { code: "target_readable", target: target.name, inCommandLine: !isHidden };
}

/** What the user gave that reaches the agent. Its own settings are checked later, once it has been prepared. */
export function userInputs(
  { promptFile, env, agents, model = "", out }: RunRequest,
  prompt: string,
): AgentInput[] {
  const folder = (place: string, path: string, remedy: string): AgentInput => ({
    place: `${place}, ${path}`,
    text: `${path}\n${realPathToBe(path)}`,
    remedy,
  });
  const builtIn = { place: "pdesk's own request", remedy: "Discovery cannot test a package by that name." };
  return [
    promptFile === undefined
      ? { ...builtIn, text: prompt }
      : { place: `the prompt file ${promptFile}`, text: prompt },
    { ...builtIn, text: searchRequest },
    ...Object.entries(env).map(([name, value]) => ({ place: `--env ${name}`, text: `${name}=${value}` })),
    { place: "--agent", text: agents.join(" ") },
    { place: "--model", text: model },
    folder("the working folder", process.cwd(), "Run pdesk from another folder."),
    folder("the temporary folder", realOrSame(tmpdir()), "Set TMPDIR to another folder."),
    ...(out === undefined
      ? []
      : [folder("--out", resolve(out), "Choose another name, and rename it afterwards.")]),
  ];
}
