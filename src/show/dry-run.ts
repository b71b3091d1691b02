import type { DebriefState } from "../record/formats/debrief.ts";
import { controlOf, type Inputs } from "../record/formats/experiment.ts";
import { type ProviderSummary, providerText } from "../record/formats/provider.ts";
import type { Shard } from "../record/formats/shard.ts";
import { differencesBetween } from "../score/experiment/differences.ts";
import type { Power } from "../score/statistics/power.ts";
import { duration } from "../system/text/duration.ts";
import { nameList } from "../system/text/name-list.ts";
import { count, grouped } from "../system/text/plural.ts";
import { printable, printableLines } from "../system/text/printable.ts";
import { differencesText } from "./experiment/differences.ts";
import { type Projection, projectionText } from "./progress.ts";
import { dollars } from "./score-cells.ts";
import { percent } from "./shares.ts";
import { terminalTable } from "./table.ts";

/** Results on which an estimate rests. */
export interface EstimateBasis {
  /** Its label, or null in a run of one agent. */
  agent: string | null;
  path: string;
  /** The scenario or corpus that they are of. */
  name: string | null;
  /** The scored attempts in them of the same agent and model. */
  attempts: number;
}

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
  /** For the rest, going by `basis`. */
  projected: Projection;
  basis: EstimateBasis[];
  /** `spent` is what those that are done count for. */
  budget: { unit: "tokens" | "costUsd"; amount: number; spent: number } | null;
  power: Omit<Power, "attemptsNeeded"> & { text: string };
  warnings: string[];
}

const DEBRIEFS: Record<DebriefState, string> = {
  on: "one question after each attempt with docs; it counts only towards --budget and the total cost",
  some: "one question after each attempt with docs, except for a command that --debrief does not go on with",
  off: "none",
  no_docs: "none, as no docs are served",
  needs_command: "none, unless --debrief names the command that goes on with the conversation",
};

export function dryRunText(dryRun: DryRun, noRate?: string): string {
  const { inputs, k, shard, jobs, debrief, providers, attempts, done, power } = dryRun;
  const { name, tasks, arms, agent, timeoutMs, repairs, confinement } = inputs;
  const tested = arms.filter((arm) => controlOf(arms, arm) !== arm);
  const agents = new Map(arms.map((arm) => [arm.agent?.label, arm.agent?.about ?? agent]));
  const rounds = Math.ceil((attempts - done) / jobs) * (1 + repairs);
  const whole = `${count(tasks.length, "task")} × ${count(arms.length, "arm")} × ${k}`;
  const lines = [
    ...Array.from(agents, ([label, about]) => [
      label ? `Agent ${label}` : "Agent",
      [about.name, about.command, about.version, about.model].filter(Boolean).join(", "),
    ]),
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
    ...tested.map((arm) => [
      `  ${arm.name}`,
      differencesText(differencesBetween(controlOf(arms, arm), arm, tasks[0]?.prompt ?? "")),
    ]),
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
    ...costLines(dryRun),
  ];
  const effect =
    tested.length > 0 ? power.text : `One arm compares nothing. Against a second run like it: ${power.text}`;
  return [
    terminalTable([inputs.kind === "corpus" ? "Corpus" : "Scenario", name], lines),
    ...new Set(
      arms.flatMap((arm) =>
        quoted(`${arm.gridRow ?? arm.name} has no docs, so its request is:`, arm.noDocsPrompt),
      ),
    ),
    ...tasks.flatMap((task) => quoted(`With no docs, the request of ${task.id} is:`, task.noDocsPrompt)),
    noRate ?? (shard ? `The shards count together. ${effect}` : effect),
    "Nothing was run.",
  ].join("\n\n");
}

function costLines({ projected, basis, budget, inputs }: DryRun): string[][] {
  const likely = projectionText(projected);
  const lacksMoney = projected.tokens !== null && projected.costUsd === null;
  const lines = [
    [
      "Likely cost",
      likely
        ? `${likely}${lacksMoney ? "; for money, give --price" : ""}`
        : "unknown until an attempt has run, or --estimate-from names results of the same agent and model",
    ],
    ...basis.map(({ agent, path, name, attempts }) => {
      if (attempts === 0)
        return [
          "  going by",
          `nothing in ${path}, which has no attempt of ${agent ?? "this agent"} with the same model`,
        ];
      const other =
        name !== null && name !== inputs.name
          ? `, which are of ${name} and may cost quite another amount`
          : "";
      return ["  going by", `${count(attempts, "attempt")}${agent ? ` of ${agent}` : ""} in ${path}${other}`];
    }),
  ];
  if (!budget) return lines;
  const { unit, amount, spent } = budget;
  const show = (sum: number): string => (unit === "tokens" ? `${grouped(sum)} tokens` : dollars(sum));
  const rest = projected[unit];
  const parts = [
    show(amount),
    spent > 0 && `${show(spent)} spent`,
    rest !== null && (spent + rest > amount ? "likely to stop the run early" : "likely to be enough"),
  ];
  return [...lines, ["Budget", parts.filter(Boolean).join("; ")]];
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
