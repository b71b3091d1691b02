// The warnings, flags and notes of package discovery, and the one wording of each.
// They are worded as they enter a stored file, and no code reads the words back.

import type { RunWarning } from "../../../show/run-warning.ts";
import type { RegistryStatus } from "../format.ts";

/** What the user should know before a discovery run starts. */
export type DiscoveryWarning =
  | { code: "hermetic_search" }
  | { code: "target_readable"; target: string; inCommandLine: boolean }
  | { code: "target_not_in_registry"; target: string };

export function asRunWarning(warning: DiscoveryWarning): RunWarning {
  return { code: "study", text: warningText(warning) };
}

function warningText(warning: DiscoveryWarning): string {
  switch (warning.code) {
    case "hermetic_search":
      return "This run is hermetic: a stand-in answers its searches, so it says nothing of the real web.";
    case "target_readable":
      return `An agent that is not confined could read the target in the results folder${warning.inCommandLine ? ", or pdesk's command line in `ps`" : ""}. Look at its transcript before you trust a choice of ${warning.target}.`;
    case "target_not_in_registry":
      return `The registry has no package ${warning.target}, so no agent can install it. Check its spelling.`;
  }
}

/** Something odd in what an agent chose, or in what it says that it chose. */
export type ChoiceFlag =
  | {
      code: "not_in_registry";
      by: "app" | "agent";
      name: string;
      version: string | null;
      registry: RegistryStatus;
    }
  | { code: "claimed_unused"; name: string }
  | { code: "claimed_other_version"; name: string; claimed: string; installed: string }
  | { code: "out_of_calls"; most: number };

export function flagText(flag: ChoiceFlag): string {
  switch (flag.code) {
    case "not_in_registry": {
      const opening = `${flag.by === "app" ? "The app depends on" : "The agent names"} ${flag.name}`;
      return flag.registry === "no_package"
        ? `${opening}, which the registry does not have.`
        : `${opening} ${flag.version}, a version that the registry lacks.`;
    }
    case "claimed_unused":
      return `The agent says that it chose ${flag.name}, which the app does not use.`;
    case "claimed_other_version":
      return `The agent says that it took ${flag.name} ${flag.claimed}, and the app has ${flag.installed}.`;
    case "out_of_calls":
      return `The agent was refused more than ${flag.most} searches and pages.`;
  }
}

/** What a reader must know beside what became of the target. */
export const TARGET_NOTES = {
  named_first: "The agent named it before any result did.",
  not_from_search: "No query, result or page named it, so the search did not lead to it.",
  no_app: "It came up, but the agent left no app, and so made no choice.",
  no_search_or_app: "The agent made no search and left no app.",
  unused: "It is in package.json, but only a test uses it, or nothing.",
  bypassed_tools: "The ledger does not name it, but the agent also read the web by other means.",
  in_account: "The agent's own account names it all the same.",
  no_search: "The agent made no search.",
};
export type TargetNote = keyof typeof TARGET_NOTES;
