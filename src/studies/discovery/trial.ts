import type { Agent } from "../../run/agents/agent.ts";
import type { Outcome, Plan, TrialSetting } from "../../run/plan.ts";
import { type Discovery, discover } from "./discover.ts";
import { sealDiscovery } from "./record.ts";

interface DiscoveryTask extends Omit<Discovery, "now"> {
  promptFor(asked: string): string;
}

/** A trial of the plain team room, whose agent searches. Its choice is sealed before the trial gets to judge its app. */
export async function discoveryTrial(
  setting: TrialSetting,
  plain: Plan,
  task: DiscoveryTask,
): Promise<Outcome> {
  const { agent, stem, now } = setting;
  const flags: string[] = [];
  const searcher: Agent = {
    ...agent,
    async run(assignment) {
      const prompt = task.promptFor(assignment.prompt);
      const found = await discover(agent, { ...assignment, prompt }, { ...task, now });
      await sealDiscovery(`${stem}.trial`, found.files, now());
      flags.push(...found.flags);
      return found.run;
    },
  };
  const outcome = await plain.runTrial({ ...setting, agent: searcher });
  return {
    ...outcome,
    flags: [...flags, ...(outcome.flags ?? [])],
    // The four figures belong to assigned use.
    repairs: undefined,
    discovery: { target: task.target?.name ?? null, hermetic: task.provider.hermetic },
  };
}
