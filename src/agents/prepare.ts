import { usageError } from "../formats/error.ts";
import { requirePosix } from "../process/posix.ts";
import { secretsInCommand, secretsInEnvironment } from "../secrets/find.ts";
import { maskKnownIn, remember } from "../secrets/known.ts";
import { maskKeys } from "../secrets/mask.ts";
import type { Agent, AgentChoice } from "./agent.ts";
import type { Driver } from "./driver.ts";
import { variablesOf } from "./environment.ts";
import { exposureOf } from "./exposure.ts";
import { loginKeeper } from "./logins/check.ts";
import { runAgent } from "./run.ts";
import { refuseSearchKey } from "./search-key.ts";

/** Finds the agent's program. No model is called. */
export async function prepareAgent(choice: AgentChoice): Promise<Agent> {
  requirePosix("Starting an agent");
  remember([...secretsInCommand(choice.agent), ...secretsInEnvironment(choice.env)]);
  refuseSearchKey(choice);
  const driver = await driverFor(choice);
  const login = loginKeeper(driver, choice);
  return {
    about: describe(driver, choice),
    connectsToMcp: driver.connectsToMcp,
    checkLogin: (env, signal) => login.check({ env, signal }),
    exposure: (env) => exposureOf(driver, choice, env),
    run: (assignment) => runAgent(driver, choice, assignment, login),
  };
}

async function driverFor(choice: AgentChoice): Promise<Driver> {
  const { agent } = choice;
  const line = agent.slice(4);
  if (agent === "claude") return (await import("./claude/driver.ts")).claudeDriver(choice);
  if (agent === "codex") return (await import("./codex/driver.ts")).codexDriver(choice);
  if (/^acp:\s*\S/.test(agent)) return (await import("./acp/driver.ts")).acpDriver(line, choice);
  if (/^cmd:\s*\S/.test(agent)) return (await import("./command/driver.ts")).commandDriver(line, choice);
  const problem = /^(acp|cmd):/.test(agent)
    ? `"${agent}" names no command.`
    : `"${maskKeys(agent)}" is not an agent.`;
  throw usageError("unknown_agent", problem, "Use claude, codex, acp:COMMAND or cmd:COMMAND.");
}

function describe(driver: Driver, choice: AgentChoice): Agent["about"] {
  const variables = variablesOf(driver, choice, {});
  const address = variables.ANTHROPIC_BASE_URL ?? variables.OPENAI_BASE_URL;
  const gateway = URL.parse(address ?? "");
  const about = {
    ...driver.about,
    model:
      choice.model ??
      (driver.inherits.test("ANTHROPIC_MODEL") ? variables.ANTHROPIC_MODEL : undefined) ??
      null,
    // A local gateway may come back on another port and still be the same one.
    gateway: gateway ? maskKeys(gateway.hostname + gateway.pathname.replace(/\/$/, "")) : null,
  };
  return maskKnownIn(about);
}
