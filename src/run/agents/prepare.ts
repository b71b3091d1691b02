import type { ProviderSummary } from "../../record/formats/provider.ts";
import { usageError } from "../../system/error.ts";
import { requirePosix } from "../../system/process/posix.ts";
import { secretsInCommand, secretsInEnvironment } from "../../system/secrets/find.ts";
import { maskKnownIn, remember } from "../../system/secrets/known.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import type { Agent, AgentChoice, Assignment } from "./agent.ts";
import type { Driver } from "./driver.ts";
import { exposureOf } from "./exposure.ts";
import { checkLogin } from "./logins/check.ts";
import { endText, lendLogins, RENEWS_EARLY_MS } from "./logins/lend.ts";
import { gatewayName, type Provider } from "./provider.ts";
import { runAgent } from "./run.ts";
import { refuseSearchKey } from "./search-key.ts";

/** For what comes between the rounds of an attempt: setting up, and checking the work. */
const BETWEEN_ROUNDS_MS = 5 * 60_000;

/** Finds the agent's program. No model is called. */
export async function prepareAgent(choice: AgentChoice): Promise<Agent> {
  requirePosix("Starting an agent");
  remember([...secretsInCommand(choice.agent), ...secretsInEnvironment(choice.env)]);
  refuseSearchKey(choice);
  const driver = await driverFor(choice);
  const providersOf = (env: Assignment["env"]): Provider[] => driver.providers({ ...choice.env, ...env });
  return {
    about: describe(driver, choice, providersOf({})),
    connectsToMcp: driver.connectsToMcp,
    providers: (env) => maskKnownIn(providersOf(env).map(summaryOf)),
    async requireLogin(env, { rounds, timeoutMs }, signal) {
      await lendLogins(providersOf(env), rounds * (timeoutMs + BETWEEN_ROUNDS_MS) + RENEWS_EARLY_MS, signal);
    },
    checkLogin: (env, signal, needsMcp) => checkLogin(driver, choice, { env, signal, needsMcp }),
    exposure: (env) => exposureOf(driver, choice, env),
    run: (assignment) => runAgent(driver, choice, assignment),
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

function describe(driver: Driver, choice: AgentChoice, [provider]: Provider[]): Agent["about"] {
  return maskKnownIn({
    ...driver.about,
    model: choice.model ?? provider?.model ?? null,
    gateway: gatewayName(provider?.gateway ?? ""),
  });
}

function summaryOf({ name, urls, login }: Provider): ProviderSummary {
  const end = login?.endsAt === undefined ? "" : `, which ${endText(login.endsAt)}`;
  return {
    provider: name,
    hosts: [...new Set(urls.flatMap((url) => URL.parse(url)?.host ?? []))],
    login: login ? login.name + end : null,
  };
}
