import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { providerNotice } from "../../record/formats/provider.ts";
import type { AgentChoice } from "../../run/agents/agent.ts";
import { commandIn } from "../../run/agents/index.ts";
import { prepareAgent } from "../../run/agents/prepare.ts";
import { withoutSearchKey } from "../../run/agents/search-key.ts";
import { faultRemedy, faultText } from "../../show/fault.ts";
import { environmentError, type PdeskError } from "../../system/error.ts";
import { dotted, isObject, isTooDeep, parseJson } from "../../system/json.ts";
import { tell } from "../../system/log.ts";
import { inherited } from "../../system/process/environment.ts";
import { type ConfinementChoice, requireConfinement } from "../../system/process/find-confinement.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { lastWords, runToEnd } from "../../system/process/shell-run.ts";
import { explainIssues } from "../../system/text/schema-mistake.ts";
import { searchFault } from "../search/attempt-fault.ts";
import { leaksOf, type Redaction } from "../search/redaction.ts";
import type { ToolServer } from "../search/tool-server.ts";
import { liveJsonSchema, type Observation, type QuestionSlot } from "./format.ts";
import { MarketReport } from "./market/format.ts";
import instructions from "./market/instructions.txt" with { type: "text" };
import { type LiveWarning, type SubjectFault, subjectFaultText } from "./show/messages.ts";

interface SubjectRequest {
  slot: QuestionSlot;
  tools: ToolServer;
  /** The variables that send the provider's SDK through pdesk. */
  relayVariables: Record<string, string>;
  /** A folder for what the subject printed. It is no part of the capture. */
  record: string;
  redaction: Redaction;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface SubjectReply
  extends Partial<Pick<Observation, "costUsd" | "tokens" | "contamination" | "leaks">> {
  /** A report that it printed. One that it submitted through the tools is known already. */
  report?: MarketReport;
  /** What went wrong, whether or not there is a report. */
  trouble?: SubjectFault;
  /** Why there is no report, if none was submitted. */
  whyNoReport?: SubjectFault;
  /** A fault that the next question would meet too. */
  fault?: PdeskError;
}

/** What is being evaluated: an agent with pdesk's tools, or the user's own system. */
export interface Subject {
  name: string;
  /** Equal for two starts with the same subject. */
  identity: unknown;
  warnings: LiveWarning[];
  /** Before each question. Throws exit 3 where it could not answer, so that no question is spent on finding that out. */
  checkReady(asking: Pick<SubjectRequest, "timeoutMs" | "signal">): Promise<void>;
  /** Throws only when the signal aborts. */
  ask(asking: SubjectRequest): Promise<SubjectReply>;
}

/** A new agent for each question, which sees neither the other questions nor any earlier answer. */
export async function agentSubject(
  choice: Omit<AgentChoice, "confinement">,
  hidden: string[],
  rights: ConfinementChoice,
): Promise<Subject> {
  const confinement = await requireConfinement(hidden, rights);
  const agent = await prepareAgent({ ...choice, confinement });
  const { name, version, model } = agent.about;
  let hasAnswered = false;
  return {
    name: [commandIn(choice.agent) ? choice.agent : name, version, model].filter(Boolean).join(" "),
    // An agent may update itself between two answers, and the one pass must still be able to end.
    identity: [choice.agent, model],
    warnings: confinement.kind === "none" ? [{ code: "unconfined_agent" }] : [],
    async checkReady({ timeoutMs, signal }) {
      if (!hasAnswered) for (const provider of agent.providers({})) tell(providerNotice(provider));
      await agent.requireLogin({}, { rounds: 1, timeoutMs }, signal);
      if (!hasAnswered) await agent.checkLogin({}, signal, "search");
      hasAnswered = true;
    },
    async ask({ slot, tools, record, timeoutMs, signal }) {
      await using workspace = scratchFolder();
      const run = await agent.run({
        prompt: `Answer a seller's question with the tools of the MCP server "search". ${instructions.trim()}\n\nThe question:\n\n${slot.question.ask}`,
        workspace: workspace.path,
        env: {},
        searchMcpUrl: tools.mcpUrl,
        ...{ record, timeoutMs, signal },
      });
      const { costUsd, tokens, contamination, timedOut, lastWords } = run;
      const fault = run.fault ?? searchFault([], agent.connectsToMcp && !tools.wasReached());
      return {
        ...{ costUsd, tokens, contamination },
        trouble: fault ? { code: "agent_fault", fault } : timedOut ? { code: "agent_timeout" } : undefined,
        whyNoReport: { code: "never_submitted", lastWords: lastWords ?? "" },
        fault: fault && environmentError("agent_fault", faultText(fault), faultRemedy(fault)),
      };
    },
  };
}

const WITH_INPUT = 'exec /bin/sh -c "$0" <"$1"';
const CANNOT_RUN = [126, 127];
const DEEPEST = 50;

/** The user's own system, run where pdesk was, with the user's variables but for the search key. */
export function commandSubject(line: string, env: Record<string, string>, warehouseText: string): Subject {
  return {
    name: line,
    identity: line,
    warnings: [],
    checkReady: async () => {},
    async ask({ slot, tools, relayVariables, record, redaction, timeoutMs, signal }) {
      await using scratch = scratchFolder();
      const [question, warehouse] = [join(scratch.path, "question.txt"), join(scratch.path, "warehouse.csv")];
      writeFileSync(question, `${slot.question.ask}\n`);
      writeFileSync(warehouse, warehouseText);
      await using run = await runToEnd({
        argv: ["/bin/sh", "-c", WITH_INPUT, line, question],
        cwd: process.cwd(),
        env: {
          ...withoutSearchKey({ ...inherited(() => true), ...env }),
          ...relayVariables,
          PDESK_QUESTION: slot.question.ask,
          PDESK_WEB: slot.web ? "on" : "off",
          PDESK_WAREHOUSE: warehouse,
          PDESK_SEARCH_MCP_URL: tools.mcpUrl,
        },
        ...{ timeoutMs, signal },
      });
      signal.throwIfAborted();
      const printed = { stdout: redaction.redact(run.stdout), stderr: redaction.redact(run.stderr) };
      mkdirSync(record, { recursive: true });
      for (const [name, text] of Object.entries(printed)) writeFileSync(join(record, `${name}.txt`), text);

      const reply = readReport(run.stdout, redaction);
      if (run.code === 0) return reply;
      if (run.code === null) return { ...reply, trouble: { code: "command_timeout" } };
      const said = lastWords({ stdout: "", stderr: printed.stderr });
      const trouble: SubjectFault = { code: "command_failed", exitCode: run.code, lastWords: said };
      if (!CANNOT_RUN.includes(run.code)) return { ...reply, trouble };
      const remedy = "Mend the program, or give another --subject with a new --out.";
      return { ...reply, trouble, fault: environmentError("no_subject", subjectFaultText(trouble), remedy) };
    },
  };
}

/** The report is all of stdout, or else what begins on the last line that starts with a brace. */
function readReport(stdout: string, redaction: Redaction): SubjectReply {
  const data = [stdout, stdout.slice(stdout.lastIndexOf("\n{") + 1)]
    .map((text) => parseJson(text.trim()))
    .find(isObject);
  if (!data || isTooDeep(data, DEEPEST))
    return {
      whyNoReport: { code: "no_report", deepest: DEEPEST },
    };
  const leaks = Object.entries(data).flatMap(([key, value]) =>
    leaksOf({ [key]: value }, `the report's ${key}`, redaction),
  );
  const parsed = v.safeParse(MarketReport, data);
  if (parsed.success) return { leaks, report: parsed.output };
  const [key, problem] = explainIssues(parsed.issues, liveJsonSchema("report"));
  return { leaks, whyNoReport: { code: "bad_report", key: dotted(key), problem } };
}
