import type { Arm, Inputs } from "../../../record/formats/experiment.ts";
import type { ReportData } from "../../../score/experiment/report.ts";
import { asText } from "../../../system/json.ts";
import { andList } from "../../../system/text/name-list.ts";
import { count } from "../../../system/text/plural.ts";
import { brief, ifRoom, needed, type Sentence } from "./word-limit.ts";

const MOST_NAMED = 3;
/** The label that pdesk makes up for a command. */
const COMMAND_LABEL = /^cmd(?:-\d+)?$/;

function scriptOf({ scripts }: Inputs["agent"]): string | undefined {
  return scripts && typeof scripts === "object" ? Object.keys(scripts)[0] : undefined;
}

/** A command is known by its script, unless another agent among the arms runs one of that name. */
export function agentName({ label, about }: NonNullable<Arm["agent"]>, among: readonly Arm[]): string {
  const script = COMMAND_LABEL.test(label) ? scriptOf(about) : undefined;
  const isShared = among.some(
    ({ agent }) => agent && agent.label !== label && scriptOf(agent.about) === script,
  );
  return script && !isShared ? script : label;
}

function agentsOf({ arms, agent: only }: Inputs): string[] {
  const several = arms.flatMap(({ agent }) => (agent ? agentName(agent, arms) : []));
  if (several.length > 0) return several;
  const name = only.name === "cmd" ? (scriptOf(only) ?? "a command") : asText(only.name);
  return name ? [[name, asText(only.model)].filter(Boolean).join(" ")] : [];
}

/** What was asked, and of whom, as far as an experiment recorded it. */
export function subjectOf({ sides }: ReportData): Sentence[] {
  const inputs = [...new Set(sides.flatMap(({ run }) => run.experiment?.inputs ?? []))];
  const tried = new Set(sides.flatMap(({ attempts }) => attempts.map(({ row }) => row.task)));
  // A scenario with one request has its API's title, which does not say what to do.
  const told = inputs.flatMap(({ kind, suite, tasks }) =>
    tasks
      .filter(({ id }) => tried.has(id))
      .map(({ title, prompt }) => (kind === "scenario" && !suite ? prompt : title || prompt))
      .map(
        (text) =>
          text
            .trim()
            .split(/(?<=[.?!])\s|\n\s*\n/)[0]
            ?.replace(/\.$/, "") ?? "",
      ),
  );
  const tasks = [...new Set(told)].filter(Boolean);
  const quoted = (words: number): string | false =>
    tasks.length > 0 &&
    tasks.length <= MOST_NAMED &&
    `${tasks.length > 1 ? "Tasks" : "Task"}: ${andList(tasks.map((task) => `“${brief(task, words)}”`))}.`;
  const agents = [...new Set(inputs.flatMap(agentsOf))].map((name) => brief(name));
  return [
    needed(quoted(24), quoted(12), quoted(8), tried.size > 0 && `${count(tried.size, "task")}.`),
    ifRoom(
      10,
      agents.length > 0 &&
        agents.length <= MOST_NAMED &&
        `${agents.length > 1 ? "Agents" : "Agent"}: ${andList(agents)}.`,
      agents.length > 1 && `${count(agents.length, "agent")}.`,
    ),
  ];
}
