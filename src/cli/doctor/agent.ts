import { providerText } from "../../record/formats/provider.ts";
import { accessFor } from "../../run/agents/borrowed-access.ts";
import { prepareAgent } from "../../run/agents/prepare.ts";
import { environmentError, PdeskError } from "../../system/error.ts";
import { UNCONFINED } from "../../system/process/confinement.ts";

/** Whether it starts, and which provider and login a trial would be given. Only that provider can say that the login is good. */
export async function lookAtAgent(name: "claude" | "codex", signal: AbortSignal): Promise<string> {
  const agent = await prepareAgent({ agent: name, env: {}, confinement: UNCONFINED }).catch(
    (error: unknown) => {
      // `run` has one code for an agent that is not there and one that does not start.
      const isThere = error instanceof PdeskError && error.code === "no_agent" && Bun.which(name);
      throw isThere ? environmentError("agent_broken", error.message, error.remedy) : error;
    },
  );
  const started = `${name} ${agent.about.version ?? "of unknown version"} started`;
  const providers = agent.providers({});
  if (providers.some(({ login }) => login === null))
    throw environmentError(
      "no_login",
      `${started}, but has no login that a trial can use.`,
      accessFor(name, false).loginRemedy,
    );
  await agent.requireLogin({}, { rounds: 1, timeoutMs: 0 }, signal);
  return `${started}. It would use ${providers.map(providerText).join("; ")}.`;
}
