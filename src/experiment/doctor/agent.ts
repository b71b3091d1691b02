import type { AgentChoice } from "../../agents/agent.ts";
import { accessFor } from "../../agents/borrowed-access.ts";
import type { Access } from "../../agents/driver.ts";
import { variablesOf } from "../../agents/environment.ts";
import { readLogin } from "../../agents/logins/files.ts";
import { prepareAgent } from "../../agents/prepare.ts";
import { environmentError, PdeskError } from "../../formats/error.ts";
import { UNCONFINED } from "../../process/confinement.ts";
import { secretsInLogin } from "../../secrets/find.ts";

/** Whether it starts, and which login a trial would be given. Only the model's provider can say that the login is good. */
export async function lookAtAgent(agent: "claude" | "codex"): Promise<string> {
  const choice: AgentChoice = { agent, env: {}, confinement: UNCONFINED };
  const { about } = await prepareAgent(choice).catch((error: unknown) => {
    // `run` has one code for an agent that is not there and one that does not start.
    const isThere = error instanceof PdeskError && error.code === "no_agent" && Bun.which(agent);
    throw isThere ? environmentError("agent_broken", error.message, error.remedy) : error;
  });
  const started = `${agent} ${about.version ?? "of unknown version"} started`;
  const access = accessFor(agent, false);
  const login = loginOf(access, variablesOf(access, choice, {}));
  if (!login)
    throw environmentError(
      "no_login",
      `${started}, but has no login that a trial can use.`,
      access.loginRemedy,
    );
  return `${started}, with a login from ${login}${about.gateway ? `, for the gateway ${about.gateway}` : ""}.`;
}

/** The names of the variables, or else the path of the file. */
function loginOf({ logins }: Access, variables: Record<string, string>): string | undefined {
  const names = Object.entries(variables).flatMap(([name, value]) =>
    logins.some((login) => login.isReplacedBy({ [name]: value })) ? name : [],
  );
  if (names.length > 0) return names.sort().join(" and ");
  return logins
    .find((login) => secretsInLogin(login.forTrial(readLogin(login.source()))).length > 0)
    ?.source();
}
