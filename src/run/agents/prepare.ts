import type { ProviderSummary } from "../../record/formats/provider.ts";
import { usageError } from "../../system/error.ts";
import { requirePosix } from "../../system/process/posix.ts";
import { installOf } from "../../system/process/toolchains.ts";
import { secretsInCommand, secretsInEnvironment } from "../../system/secrets/find.ts";
import { maskKnownIn, remember } from "../../system/secrets/known.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import type { Agent, AgentChoice, Assignment } from "./agent.ts";
import { command } from "./command/definition.ts";
import type { KnownAgent } from "./definition.ts";
import type { Driver } from "./driver.ts";
import { agentChoices, commandIn, KNOWN_AGENTS } from "./index.ts";
import { endText, lendLogins, RENEWS_EARLY_MS } from "./logins.ts";
import { requireProgram, versionOf } from "./program.ts";
import { gatewayName, type Provider } from "./provider.ts";
import { checkLogin, runAgent } from "./run.ts";
import { refuseSearchKey } from "./search-key.ts";
import { exposureOf } from "./set-up.ts";

/** For what comes between the rounds of an attempt: setting up, and checking the work. */
const BETWEEN_ROUNDS_MS = 5 * 60_000;

/** Finds the agent's program. No model is called. */
export async function prepareAgent(choice: AgentChoice): Promise<Agent> {
  requirePosix("Starting an agent");
  remember([
    ...[choice.agent, choice.resumeCommand ?? ""].flatMap((line) => secretsInCommand(line)),
    ...secretsInEnvironment(choice.env),
  ]);
  refuseSearchKey(choice);
  const driver = await driverFor(choice);
  const resumer = await resumerFor(driver, choice);
  const providersOf = (env: Assignment["env"]): Provider[] => driver.providers({ ...choice.env, ...env });
  return {
    about: describe(driver, choice, providersOf({})),
    prices: choice.prices,
    connectsToMcp: driver.connectsToMcp,
    canResume: resumer !== undefined,
    providers: (env) => maskKnownIn(providersOf(env).map(summaryOf)),
    async requireLogin(env, { rounds, timeoutMs }, signal) {
      await lendLogins(providersOf(env), rounds * (timeoutMs + BETWEEN_ROUNDS_MS) + RENEWS_EARLY_MS, signal);
    },
    checkLogin: (env, signal, needsMcp) => checkLogin(driver, choice, { env, signal, needsMcp }),
    exposure: (env) => exposureOf(driver, choice, env),
    run: (assignment) => runAgent(driver, choice, assignment, resumer),
  };
}

async function driverFor(choice: AgentChoice): Promise<Driver> {
  const builtIn = KNOWN_AGENTS.find(({ id }) => id === choice.agent);
  if (builtIn) return builtInDriver(builtIn, choice);
  const named = commandIn(choice.agent);
  if (named?.line.trim()) return named.agent.driver(named.line, choice);
  const problem = named
    ? `"${choice.agent}" names no command.`
    : `"${maskKeys(choice.agent)}" is not an agent.`;
  throw usageError("unknown_agent", problem, `Use ${agentChoices()}.`);
}

/** What goes on with a run's conversation. A command of the user's has the provider and the files that the work had. */
async function resumerFor(driver: Driver, choice: AgentChoice): Promise<Driver | undefined> {
  if (choice.resumeCommand === undefined) return driver.isCommand ? undefined : driver;
  const own = await command.driver(choice.resumeCommand, choice);
  const { providers, loginRemedy } = driver;
  return { ...own, providers, loginRemedy, readable: [...driver.readable, ...own.readable] };
}

async function builtInDriver(agent: KnownAgent, choice: AgentChoice): Promise<Driver> {
  const { id, name, builtIn } = agent;
  const program = requireProgram(agent.program, choice, `Install it with \`${builtIn.install}\`.`);
  const needed = Object.entries(builtIn.needs).map(([other, remedy]) =>
    requireProgram(other, choice, remedy),
  );
  return {
    ...agent.access("", choice.model),
    name,
    about: { name: id, version: await versionOf(program, choice), settings: builtIn.settings(choice) },
    connectsToMcp: true,
    readable: [program, ...needed].flatMap((each) => installOf(each)),
    launch: (context) => builtIn.launch(program, choice, context),
  };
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
