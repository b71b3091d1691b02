import { shellWord } from "../system/shell/word.ts";
import { nameList } from "../system/text/name-list.ts";
import { count } from "../system/text/plural.ts";

/** What the user should know before a run starts, or of an export to Harbor. The manifest stores each as its sentence. */
export type RunWarning =
  | { code: "no_grader"; scenario: string }
  | { code: "no_outcomes"; task: string | undefined }
  | { code: "outcomes_without_evidence"; task: string | undefined; ids: readonly number[] }
  | { code: "same_arms"; arm: string; control: string }
  /** `arm` is absent for the scenario's own docs. `problems` are those that `pdesk trace` gives. */
  | { code: "trace_fails"; arm?: string; problems: string[] }
  | { code: "arms_split"; rounds: number; shards: number }
  | { code: "one_at_a_time"; because: keyof typeof ONE_AT_A_TIME }
  | { code: "ports_shared" | "webhooks_undelivered" }
  /** A study words its own warnings. */
  | { code: "study"; text: string }
  | { code: "no_reference"; task: string | undefined }
  | { code: "variables_not_passed"; names: string[] }
  /** `keys` are those of scenario.yaml whose commands name localhost. */
  | { code: "commands_name_localhost"; keys: string[] };

const ONE_AT_A_TIME = {
  shared: "they share the state of your API. Give the scenario a setup or an api.command",
  "fixed port":
    "each starts your API on the same port. Have api.command listen on $PORT, and remove api.upstream",
  "no own ports": "this system cannot give each a network of its own",
};

export function runWarningText(warning: RunWarning): string {
  switch (warning.code) {
    case "no_grader":
      return `No outcome of ${warning.scenario} lists evidence, so each attempt is undetermined until you judge it with \`pdesk review\`.`;
    case "no_outcomes":
      return `The ${warning.task === undefined ? "scenario" : `task ${warning.task}`} lists no outcomes, so no review can decide an attempt. Add them first, unless you want only fetches and tokens.`;
    case "outcomes_without_evidence":
      return `No evidence is listed for outcome ${warning.ids.join(", ")}${warning.task === undefined ? "" : ` of ${warning.task}`}, so no attempt passes until you judge that with \`pdesk review\`.`;
    case "same_arms":
      return `The arm ${warning.arm} differs from ${warning.control} in nothing, so any difference between them is chance.`;
    case "trace_fails":
      return `The docs${warning.arm === undefined ? "" : ` of ${warning.arm}`} fail \`pdesk trace\`, and what fails for that reason is not the agent's fault: ${warning.problems.slice(0, 3).join("; ")}.`;
    case "arms_split":
      return `With ${count(warning.rounds, "round")} for ${warning.shards} shards, the arms run on different machines, and a difference between the machines counts as the arms' doing. Raise --k, or use fewer shards.`;
    case "one_at_a_time":
      return `Trials run one at a time, since ${ONE_AT_A_TIME[warning.because]}.`;
    case "ports_shared":
      return "Unconfined agents that run at once share this machine's ports, and may get in each other's way.";
    case "webhooks_undelivered":
      return "While several trials run, your API cannot deliver webhooks to their apps. If the task needs that, use --jobs 1.";
    case "study":
      return warning.text;
    case "no_reference":
      return warning.task === undefined
        ? "The scenario names no `reference` app, so the tasks have no oracle to test them with."
        : `The task ${warning.task} names no \`reference\` app, so it has no oracle to test it with.`;
    case "variables_not_passed":
      return `The scenario's commands use ${warning.names.join(", ")}, which no container will have without --env.`;
    case "commands_name_localhost":
      return `This machine is named in ${nameList(warning.keys)}. In a container, no server of yours listens there.`;
  }
}

/** `lacking` is how many of the tasks have no reference or no wrong app. */
export interface CheckAdvice {
  scenario: string;
  lacking: number;
  of: number;
}

export function checkAdviceText({ scenario, lacking, of }: CheckAdvice): string {
  const command = `\`pdesk check ${shellWord(scenario)}\``;
  if (lacking === 0) return `If you have changed the evidence, ${command} tests it with no agent.`;
  const subject =
    of === 1 ? "The task lacks" : `${lacking} of ${of} tasks ${lacking === 1 ? "lacks" : "lack"}`;
  return `${subject} a \`reference\` or a \`wrong\` app, so nothing shows that the evidence tells the two apart. Add them, and ${command} tests that with no agent.`;
}
