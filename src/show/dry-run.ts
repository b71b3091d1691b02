import type { DebriefState } from "../record/formats/debrief.ts";
import type { Inputs } from "../record/formats/experiment.ts";
import { type ProviderSummary, providerText } from "../record/formats/provider.ts";
import type { Shard } from "../record/formats/shard.ts";
import { differencesBetween } from "../score/experiment/differences.ts";
import type { Power } from "../score/statistics/power.ts";
import { duration } from "../system/text/duration.ts";
import { nameList } from "../system/text/name-list.ts";
import { count } from "../system/text/plural.ts";
import { printable, printableLines } from "../system/text/printable.ts";
import { differencesText } from "./experiment/differences.ts";
import { type Projection, projectionText } from "./progress.ts";
import { percent } from "./shares.ts";
import { terminalTable } from "./table.ts";

export interface DryRun {
  format: 1;
  dryRun: true;
  inputs: Inputs;
  k: number;
  shard?: Shard;
  jobs: number;
  debrief: DebriefState;
  providers: ProviderSummary[];
  /** Of this shard alone, where there is one. */
  attempts: number;
  /** Those that the folder already holds. */
  done: number;
  /** For the rest, going by those. */
  projected: Projection;
  power: Omit<Power, "attemptsNeeded"> & { text: string };
  warnings: string[];
}

const DEBRIEFS: Record<DebriefState, string> = {
  on: "one question after each attempt with docs; its tokens count only towards --budget",
  off: "none",
  no_docs: "none, as no docs are served",
  needs_command: "none, unless --debrief names the command that goes on with the conversation",
};

export function dryRunText(dryRun: DryRun, noRate?: string): string {
  const { inputs, k, shard, jobs, debrief, providers, attempts, done, projected, power } = dryRun;
  const { name, tasks, arms, agent, timeoutMs, repairs, confinement } = inputs;
  const [control, ...others] = arms;
  const rounds = Math.ceil((attempts - done) / jobs) * (1 + repairs);
  const whole = `${count(tasks.length, "task")} × ${count(arms.length, "arm")} × ${k}`;
  const lines = [
    ["Agent", [agent.name, agent.command, agent.version, agent.model].filter(Boolean).join(", ")],
    ...providers.map((each) => ["Provider", providerText(each)]),
    ...(inputs.suite
      ? [
          [
            "Tasks",
            nameList(
              tasks.map(({ id }) => id),
              20,
            ),
          ],
        ]
      : []),
    ["Arms", arms.map((arm) => arm.name).join(", ")],
    ...others.flatMap((arm) =>
      control
        ? [[`  ${arm.name}`, differencesText(differencesBetween(control, arm, tasks[0]?.prompt ?? ""))]]
        : [],
    ),
    ...(shard ? [["Shard", `${shard.index} of ${shard.of}`]] : []),
    [
      "Attempts",
      `${attempts}${shard ? ` of ${tasks.length * arms.length * k}` : ""}: ${whole}, ${jobs} at a time${done > 0 ? `; ${done} done` : ""}`,
    ],
    [
      "Time limit",
      timeoutMs === null
        ? "each task's own"
        : `${duration(timeoutMs)} each, so at most ${duration(rounds * timeoutMs)} of the agent's time`,
    ],
    ["Repairs", repairs > 0 ? `up to ${repairs}` : "none"],
    ...(inputs.kind === "scenario" ? [["Debrief", DEBRIEFS[debrief]]] : []),
    ["Confinement", confinement],
    ["Likely cost", projectionText(projected) || "unknown until an attempt has run"],
  ];
  const effect =
    arms.length > 1 ? power.text : `One arm compares nothing. Against a second run like it: ${power.text}`;
  return [
    terminalTable([inputs.kind === "corpus" ? "Corpus" : "Scenario", name], lines),
    ...arms.flatMap((arm) => quoted(`${arm.name} has no docs, so its request is:`, arm.noDocsPrompt)),
    ...tasks.flatMap((task) => quoted(`With no docs, the request of ${task.id} is:`, task.noDocsPrompt)),
    noRate ?? (shard ? `The shards count together. ${effect}` : effect),
    "Nothing was run.",
  ].join("\n\n");
}

function quoted(heading: string, request: string | undefined): string[] {
  return request === undefined
    ? []
    : [`${printable(heading)}\n${printableLines(request).replace(/^(?=.)/gm, "  ")}`];
}

/** `size` is what `powerOf` was given. */
export function wordPower(
  { attemptsNeeded, ...power }: Power,
  size: { tasks: number; k: number; tests: number },
): DryRun["power"] {
  const { tasks, k, tests } = size;
  const opening = `With ${count(tasks, "task")} × ${count(k, "attempt")} in each arm,${tests > 1 ? ` and ${tests} arms to test against the control,` : ""}`;
  return { ...power, text: `${opening} ${effectText({ ...power, attemptsNeeded })}` };
}

function effectText({ canBeSignificant, findableRate, chanceOfFinding, attemptsNeeded }: Power): string {
  const needed = count(attemptsNeeded, "attempt");
  if (!canBeSignificant)
    return `no difference in pass rate can be significant, not even all passes against all fails. That takes at least ${needed} a task.`;
  return findableRate === null
    ? `even a pass rate of 100% against 50% is found only about ${percent(chanceOfFinding)} of the time. Finding 90% against 50% four times in five takes about ${needed} a task.`
    : `a pass rate of ${percent(findableRate)} against 50% is found at least four times in five. A smaller difference will often be inconclusive.`;
}
