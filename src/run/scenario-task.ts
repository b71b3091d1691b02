import { existsSync, mkdirSync } from "node:fs";
import { requireBrowser } from "../grade/browser/find-browser.ts";
import type { StarterInstaller } from "../grade/starter/install.ts";
import { requestIn } from "../record/formats/experiment.ts";
import { type Fault, faultFrom } from "../record/formats/fault.ts";
import { parseMode } from "../record/formats/mode.ts";
import { holdTrial } from "../record/held-trial.ts";
import { maskState } from "../record/trial-secrets.ts";
import type { HostRule } from "../serve/docs/hosts.ts";
import type { Backend } from "../serve/sandbox/api.ts";
import { divertToSandbox } from "../serve/sandbox/production-hosts.ts";
import { awaitUpstream, OUTAGE_WORDS } from "../serve/sandbox/proxy/upstream-health.ts";
import { type Sandbox, startSandbox } from "../serve/sandbox/sandbox.ts";
import { baseUrlVariable } from "../serve/sandbox/trial-plan.ts";
import { mayCallBack } from "../serve/scenario/backend.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { taskOf } from "../serve/scenario/tasks.ts";
import { findCloudflared } from "../serve/tunnel/program.ts";
import { environmentError } from "../system/error.ts";
import { isLoopbackHost } from "../system/http/hosts.ts";
import { progress } from "../system/log.ts";
import type { Enclosure } from "../system/process/confinement.ts";
import { requireGit } from "../system/process/git.ts";
import { addressesOf } from "../system/process/network/addresses.ts";
import type { AgentRun } from "./agents/agent.ts";
import { type AppGrading, gradeApp } from "./grade-app.ts";
import { readSandboxLog } from "./sandbox-fault.ts";
import { seedStarter } from "./seed-workspace.ts";
import { ownFaults, type PlannedArm, type Round, type Setup, type Task, type Trial } from "./task.ts";

export interface ScenarioTaskOptions
  extends AppGrading,
    Pick<Task, "prompt" | "noDocsPrompt" | "digest" | "timeoutMs"> {
  /** The scenario with that arm's docs. */
  scenarioOf(arm: PlannedArm): LoadedScenario;
  /** Whether the docs also get a public address. */
  tunnel?: boolean;
  /** Shared by the tasks of a run. */
  installStarter: StarterInstaller;
}

/** Each attempt has a world of its own. The sandbox runs while the agent does, and a repair meets the same world again. */
export function scenarioTask(options: ScenarioTaskOptions): Task {
  const { scenario, task, scenarioOf, grader, prompt, noDocsPrompt, digest, timeoutMs } = options;
  let starter: AppGrading["starter"];
  return {
    id: task.id ?? scenario.name,
    title: task.source.config.title ?? task.id ?? scenario.corpus.title,
    ...{ prompt, noDocsPrompt, digest, timeoutMs },
    countsRounds: !scenario.servesAnything,
    servesDocs: ({ mode }) => scenario.servesAnything && (mode ?? "none") !== "none",
    requireTools() {
      if (grader && grader.showsPage !== false) requireBrowser();
      if (task.starter) requireGit("A task with a starter");
      if (options.tunnel) findCloudflared();
    },
    async prepare(machine, held) {
      starter = task.starter && (await options.installStarter(await task.starter.read(), machine, held));
    },
    async open(trial, held) {
      if (starter) await seedStarter(starter, trial.workspace, trial.signal);
      const served = scenarioOf(trial.arm);
      return openScenario(
        {
          ...options,
          starter,
          scenario: served,
          task: taskOf(served, task.id),
          prompt: requestIn(trial.arm, prompt),
        },
        trial,
        held,
      );
    },
  };
}

function openScenario(options: ScenarioTaskOptions, trial: Trial, held: AsyncDisposableStack): Setup {
  const { scenario, assigned } = options;
  const { folder, log, signal, now } = trial;
  const { setup, teardown } = scenario.source.config;
  assigned?.seed(trial.workspace);
  // A backend masks its own state. The mock's world holds what the app sent it, such as a token in a webhook's URL.
  if (!scenario.openBackend) held.defer(() => maskState(folder));
  let backend: Backend | undefined;

  return {
    starter: options.starter,
    async startRound(running) {
      await requireApi(scenario, trial);
      // An account lasts for the whole trial, and so must a server that pdesk starts, which may keep it in memory.
      if ((setup ?? teardown) && !backend) {
        mkdirSync(folder, { recursive: true });
        backend = held.use(await scenario.openBackend?.({ folder, signal }));
      }
      return await serveRound(options, trial, backend, running);
    },
    grade: (sealed) => gradeApp(options, trial, sealed, { backend }),
    end() {
      if (!existsSync(log)) return {};
      using recorded = holdTrial(log);
      recorded.endBuild("run", now);
      return {};
    },
  };
}

/** Only before the work begins can an outage be known to be none of its doing. */
async function requireApi({ standingApiUrl }: LoadedScenario, { signal }: Trial): Promise<void> {
  const outage = standingApiUrl && (await awaitUpstream(standingApiUrl, signal));
  if (!outage) return;
  throw environmentError(
    outage,
    `The API ${OUTAGE_WORDS[outage]} before the agent began.`,
    "Check that it is up, and that its base path does not answer a HEAD with no credentials by 429 or 502 to 504.",
  );
}

async function serveRound(
  { scenario, task, starter, prompt, assigned, tunnel }: ScenarioTaskOptions,
  trial: Trial,
  backend: Backend | undefined,
  running: AsyncDisposableStack,
): Promise<Round> {
  const { arm, folder, log, signal, now } = trial;
  const isFirst = !existsSync(log);
  const enclosure = running.use(await trial.confinement.enclose());
  if (mayCallBack(scenario.source.config)) await enclosure.openToCallers([folder]);
  const sandbox = running.use(
    await startSandbox({
      send: enclosure.fetch,
      // Claude Code's WebFetch asks for https, whatever address it is given.
      trusted: scenario.servesAnything ? enclosure.trusted : undefined,
      ...{ scenario, task, prompt, log, backend, signal, now },
      mode: parseMode(arm.mode ?? "none"),
      arm: arm.name,
      runtimeMcp: false,
      docsTunnel: tunnel,
      port: isFirst ? 0 : undefined,
    }),
  );
  const production = running.use(
    await divertToSandbox(enclosure, hostsFor(scenario, enclosure), sandbox.manifest.port),
  );
  const { publicDocs } = sandbox;
  // The trial's own programs can read that address too, with no way out opened for them.
  if (publicDocs)
    running.use(await divertToSandbox(enclosure, [{ url: publicDocs.url, to: "" }], publicDocs.port));
  if (isFirst) progress("the agent is working");
  return {
    assignment: {
      prompt: sandbox.prompt,
      docsMcpUrl: sandbox.docsMcpUrl,
      env: {
        // A starter may read what it is given when it is graded, and has to work for the agent too.
        ...(starter && scenario.servesAnything && { PDESK_SANDBOX_URL: sandbox.url }),
        ...baseUrlVariable(scenario, sandbox.url),
        ...backend?.variables,
      },
      sandboxUrl: scenario.servesAnything ? sandbox.url : undefined,
      publicDocsUrl: publicDocs?.url,
      upstreamUrl: sandbox.upstreamUrl,
      leadsToSandbox: production.covers,
      enclosure,
      fillHome: starter?.packages.fillHome,
      installs: scenario.installs && {
        ...scenario.installs,
        rehost: (text) => scenario.rehost(text, sandbox.url),
      },
      offLimits: assigned?.offLimits,
    },
    finish: async (run) => [...ownFaults(run), ...(await sandboxFaults(sandbox, run, trial))],
  };
}

/** A docs host may serve much else, as github.com does, so one that the user opened is left as it is. */
function hostsFor({ productionHosts: { api, docs } }: LoadedScenario, enclosure: Enclosure): HostRule[] {
  const isClosed = ({ url }: HostRule): boolean =>
    addressesOf(url).every(({ host, port }) => !isLoopbackHost(host) && !enclosure.isOpen(host, port));
  return [...api, ...docs.filter(isClosed)];
}

async function sandboxFaults(sandbox: Sandbox, run: AgentRun, { agent, log }: Trial): Promise<Fault[]> {
  if (Bun.peek.status(sandbox.died) === "fulfilled") return [faultFrom(await sandbox.died, "unknown")];
  const { faults, mcpConnected } = await readSandboxLog(log);
  // An agent's program connects as it starts, before any work, and carries on silently if it cannot.
  const neverConnected =
    sandbox.docsMcpUrl !== undefined && agent.connectsToMcp && !mcpConnected && !run.fault;
  return neverConnected ? [{ code: "never_connected", server: "docs", cause: "outside" }, ...faults] : faults;
}
