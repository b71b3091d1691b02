import { providerText } from "../../record/formats/provider.ts";
import type { AgentChoice } from "../../run/agents/agent.ts";
import { commandIn } from "../../run/agents/index.ts";
import { prepareAgent } from "../../run/agents/prepare.ts";
import { quoted } from "../../score/quote.ts";
import { faultRemedy, faultText } from "../../show/fault.ts";
import { environmentError } from "../../system/error.ts";
import { type ConfinementChoice, requireConfinement } from "../../system/process/find-confinement.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { searchFault } from "../discovery/search-fault.ts";
import instructions from "./market/instructions.txt" with { type: "text" };
import type { Subject } from "./subject.ts";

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
    warnings:
      confinement.kind === "none"
        ? ["The agent ran unconfined, with your own rights to files and the network."]
        : [],
    async checkReady({ timeoutMs, signal }, onProgress) {
      if (!hasAnswered)
        for (const provider of agent.providers({})) onProgress(`Provider: ${providerText(provider)}.`);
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
        trouble: fault ? faultText(fault) : timedOut ? "The agent ran out of time." : undefined,
        silence: `The agent never called submit_report.${lastWords?.trim() ? ` It said: ${quoted(lastWords)}` : ""}`,
        fault: fault && environmentError("agent_fault", faultText(fault), faultRemedy(fault)),
      };
    },
  };
}
