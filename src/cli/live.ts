import { parse } from "node:path";
import { agentChoices } from "../run/agents/index.ts";
import { openLiveFolder } from "../studies/live/folder.ts";
import { liveJsonSchema } from "../studies/live/format.ts";
import { prepareLive, refuseChanged } from "../studies/live/prepare.ts";
import { type RunbookState, runRunbook } from "../studies/live/runbook.ts";
import { answerText } from "../studies/live/show/answer.ts";
import { summaryText } from "../studies/live/show/summary.ts";
import { EXIT, type ExitCode } from "../system/error.ts";
import { tell, warn } from "../system/log.ts";
import { command, misuseOf, textFlag } from "./command.ts";
import { CONFINEMENT_FLAGS, parseConfinement } from "./confinement-flags.ts";
import { parseList, parseMilliseconds, parseVariables } from "./flag-values.ts";
import { unlessStopped, watchForInterrupt } from "./interrupt.ts";
import { terminalScorer } from "./live-scorer.ts";
import { print, printJson } from "./output.ts";

const misuse = misuseOf("live");

export default command({
  name: "live",
  description: "Put sealed questions to a market search once, check its evidence, and take your scores",
  args: {
    questions: {
      type: "positional",
      required: false,
      description: "A questions file, or starter for the built-in six",
    },
    agent: textFlag("agent", `${agentChoices()}, which is given the market search as tools`),
    model: textFlag("name", "The agent's model"),
    subject: textFlag(
      "command",
      "Your own system: the question on stdin, its report (see --schema) on stdout. It searches through PARALLEL_BASE_URL or PDESK_SEARCH_MCP_URL, which pdesk sets",
    ),
    env: textFlag("NAME=VALUE", "Give the agent or subject this variable too. May be repeated"),
    warehouse: textFlag("file", "Your own records as CSV, in place of those that the questions name"),
    web: { type: "enum", options: ["on", "off"], description: "With off, only the warehouse is searched" },
    out: textFlag(
      "dir",
      "Where the dated capture goes. The same command resumes there. Default: QUESTIONS.live",
    ),
    score: textFlag("LABEL=N", "Score the answer that waits from 1 to 10, and go on"),
    useful: textFlag("numbers", "With --score, its useful candidates: 1,3 or 1-4, all, none"),
    note: textFlag("text", "With --score, a remark"),
    retry: textFlag("label", "Ask that question again, as a new, labelled observation"),
    reason: textFlag("text", "With --retry, why"),
    timeout: textFlag("seconds", "The time limit for a question. Default: 10m"),
    "allow-host": textFlag("name", "Also open citations on this host, at any address; may be repeated"),
    schema: {
      type: "enum",
      options: ["questions", "report", "warehouse", "brief"],
      description: "Print that JSON Schema",
    },
    ...CONFINEMENT_FLAGS,
    json: { type: "boolean", description: "Print the answer that waits, or the summary, as JSON" },
  },
  repeatable: ["env", "allow", "useful", "allow-host"],
  examples: [
    "pdesk live starter --agent claude --warehouse accounts.csv",
    "pdesk live questions.yaml --subject ./my-search",
    "pdesk live questions.yaml --subject ./my-search --score q1=7 --useful 1,3,4",
  ],
  async run(args, all) {
    const { questions, agent, model, subject: line, warehouse, useful, reason } = args;
    if (args.schema) {
      print(JSON.stringify(liveJsonSchema(args.schema), null, 2));
      return EXIT.done;
    }
    if (!questions) throw misuse("Missing QUESTIONS.");
    const subject = agent ? { agent, model } : line?.trim() ? { command: line } : undefined;
    if (!subject || (agent && line !== undefined)) throw misuse("Give either --agent or --subject.");
    for (const [flag, needed] of [
      ["model", "agent"],
      ["useful", "score"],
      ["note", "score"],
      ["reason", "retry"],
    ] as const)
      if (args[flag] !== undefined && args[needed] === undefined)
        throw misuse(`--${flag} needs --${needed}.`);
    const [, label, usefulness = ""] = /^\s*([^=\s]+)\s*=(.*)$/.exec(args.score ?? "") ?? [];
    if (args.score !== undefined && !label) throw misuse("--score names the answer too, as in --score q1=7.");

    const { signal } = watchForInterrupt();
    const out = args.out || `${parse(questions).name}.live`;
    try {
      const { setup, asked } = await prepareLive({
        ...{ questions, subject, warehouse, out, signal },
        ...parseConfinement(all("allow"), args.unconfined),
        web: args.web && args.web === "on",
        env: parseVariables(all("env")),
        timeoutMs: parseMilliseconds(args.timeout) ?? 10 * 60_000,
        now: Date.now,
      });
      using folder = await openLiveFolder(out, asked, Date.now);
      refuseChanged(folder.sealed, asked, folder.path);
      if (folder.captures.length === 0) for (const warning of asked.warnings) warn(warning);
      using scorer =
        process.stdin.isTTY && process.stdout.isTTY && !args.json ? terminalScorer(signal) : undefined;
      const state = await runRunbook(folder, setup, {
        score: label
          ? { label, usefulness, useful: useful && all("useful").join(), note: args.note }
          : undefined,
        retry: args.retry === undefined ? undefined : { label: args.retry, reason },
        allowedHosts: parseList(all("allow-host")) ?? [],
        async present(capture) {
          if (!args.json) print(`${answerText(capture)}\n`);
          return scorer?.marksFor(capture.yield.candidates.length);
        },
      });
      signal.throwIfAborted();
      return conclude(state, folder.path, args.json === true);
    } catch (error) {
      throw unlessStopped(error, signal, "run", "The same command resumes it, and asks nothing twice.");
    }
  },
});

function conclude(state: RunbookState, folder: string, json: boolean): ExitCode {
  if ("awaiting" in state) {
    const { awaiting: capture } = state;
    const useful = capture.yield.candidates.length > 0 ? " --useful NUMBERS" : "";
    if (json) printJson({ format: 1, state: "awaiting score", kind: capture.kind, folder, capture });
    tell(`To go on, give the same command with --score ${capture.label}=N${useful} (N from 1 to 10).`);
    return EXIT.done;
  }
  const { summary } = state;
  if (json) printJson({ ...summary, state: "done", folder });
  else print(summaryText(summary, folder));
  return summary.verdict === "passed" ? EXIT.done : EXIT.failed;
}
