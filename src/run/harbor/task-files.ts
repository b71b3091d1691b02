import type { AppCommand } from "../../grade/app/plan/plan.ts";
import {
  HARBOR_FILES,
  type HarborTask,
  IN_CONTAINER,
  TASK_ORGANIZATION,
} from "../../record/formats/harbor.ts";
import { shellWord } from "../../system/shell/word.ts";
import { yamlText } from "../../system/text/yaml.ts";
import { type FileSet, within } from "./file-set.ts";
import agentImage from "./files/agent.Dockerfile" with { type: "text" };
import baseImage from "./files/base.Dockerfile" with { type: "text" };
import handOver from "./files/hand-over.sh" with { type: "text" };
import sandboxImage from "./files/sandbox.Dockerfile" with { type: "text" };
import solve from "./files/solve.sh" with { type: "text" };
import start from "./files/start.sh" with { type: "text" };
import starterImage from "./files/starter.Dockerfile" with { type: "text" };
import stop from "./files/stop.sh" with { type: "text" };
import verify from "./files/test.sh" with { type: "text" };
import verifierImage from "./files/verifier.Dockerfile" with { type: "text" };
import type { LinuxBinary } from "./linux-binary.ts";

const SIDECAR = "sandbox";
const MACHINE = { build_timeout_sec: 1800, cpus: 2, memory_mb: 4096 };
/** The grader bounds each step itself. This only ends one that hangs. */
const VERIFIER_SECONDS = 3600;
/** Longer than `teardown` may take, and ample to pack an app. */
const STOP_SECONDS = 660;

export interface TaskPlan {
  name: string;
  title: string;
  mode: string;
  task: HarborTask;
  docsMcpUrl: string | undefined;
  /** For the agent. A secret is a `${NAME}` template. */
  env: Record<string, string>;
  /** Names of the user's variables that the scenario's own commands need. */
  passed: readonly string[];
  hasAccount: boolean;
  /** How long the sidecar may take to listen. */
  startSeconds: number;
  image: string;
  binary: LinuxBinary;
  scenarioFiles: FileSet;
  reference: FileSet | undefined;
  /** With the commands that install its packages. */
  starter: { files: FileSet; install: AppCommand[] } | undefined;
}

/** One task's folder. The agent's image is built from none of these files but the starter's. */
export function taskFiles(plan: TaskPlan): FileSet {
  const { task, binary, reference, starter } = plan;
  const base = baseImage.replace("@PLATFORM@", binary.platform).replace("@IMAGE@", () => plan.image);
  const shared: FileSet = new Map([
    ...plan.scenarioFiles,
    ["pdesk", { from: binary.path, executable: true }],
    [HARBOR_FILES.task, `${JSON.stringify(task, null, 2)}\n`],
  ]);
  return new Map([
    ["instruction.md", `${task.instruction}\n`],
    ["task.toml", Bun.TOML.stringify(configOf(plan)) ?? ""],
    ["environment/Dockerfile", base + agentImage + (starter ? starterSteps(starter.install) : "")],
    ...within("environment/starter", starter?.files ?? new Map()),
    ["environment/.dockerignore", `${SIDECAR}\n`],
    ["environment/docker-compose.yaml", `${yamlText(composeOf(plan)).trimEnd()}\n`],
    ...within(
      `environment/${SIDECAR}`,
      new Map([...shared, ["Dockerfile", base + sandboxImage], ["start.sh", start], ["stop.sh", stop]]),
    ),
    ...within("tests", new Map([...shared, ["Dockerfile", base + verifierImage], ["test.sh", verify]])),
    ...(reference ? within("solution", new Map([...within("app", reference), ["solve.sh", solve]])) : []),
  ]);
}

/** The packages are installed as the image is built, and so once for all of a task's trials. */
function starterSteps(install: readonly AppCommand[]): string {
  const lines = install.map(({ line, cwd }) => `(cd ${shellWord(cwd)} && ${line})`);
  // In this form Docker reads nothing of the line as its own.
  return starterImage.replace("@INSTALL@", () => JSON.stringify(["sh", "-c", lines.join(" && ") || "true"]));
}

function configOf({
  name,
  title,
  mode,
  task,
  docsMcpUrl,
  env,
  passed,
  hasAccount,
  startSeconds,
}: TaskPlan): object {
  const { name: scenario, timeoutMs } = task.inputs;
  return {
    schema_version: "1.4",
    task: { name: `${TASK_ORGANIZATION}/${name}`, description: `${title}, in the arm ${task.arm}` },
    metadata: { scenario, ...(task.task && { task: task.task }), arm: task.arm, mode },
    agent: timeoutMs === null ? {} : { timeout_sec: timeoutMs / 1000 },
    environment: {
      ...MACHINE,
      build_timeout_sec: MACHINE.build_timeout_sec + startSeconds,
      // Harbor starts every command of the agent with bash.
      env: { ...env, ...(hasAccount && { BASH_ENV: `${IN_CONTAINER.account}/${HARBOR_FILES.account}` }) },
      mcp_servers: docsMcpUrl ? [{ name: "docs", transport: "streamable-http", url: docsMcpUrl }] : [],
    },
    verifier: {
      timeout_sec: VERIFIER_SECONDS,
      environment_mode: "separate",
      environment: MACHINE,
      env: Object.fromEntries(passed.map((variable) => [variable, `\${${variable}}`])),
      collect: [
        {
          service: "main",
          command: handOver
            .replace(/^#.*\n/gm, "")
            .trim()
            .replaceAll("\n", "; "),
          timeout_sec: STOP_SECONDS,
        },
        { service: SIDECAR, command: "sh /opt/pdesk/stop.sh", timeout_sec: STOP_SECONDS },
      ],
    },
    artifacts: [
      { source: IN_CONTAINER.packed },
      { source: IN_CONTAINER.transcript },
      { source: IN_CONTAINER.record, service: SIDECAR },
    ],
  };
}

/**
 * The two containers share a network, so that the sandbox is on loopback as in `pdesk run`. Its webhooks then reach
 * the app, and the address that the app has built in still holds in the verifier's container.
 */
function composeOf({ passed, hasAccount, startSeconds }: TaskPlan): object {
  const volume = `account:${IN_CONTAINER.account}`;
  const swap = `hand-over:${IN_CONTAINER.handOver}`;
  const variables = passed.map((name) => [name, `\${${name}:?the sandbox needs it}`]);
  return {
    services: {
      main: {
        network_mode: `service:${SIDECAR}`,
        depends_on: { [SIDECAR]: { condition: "service_healthy" } },
        ...(hasAccount && { volumes: [`${volume}:ro`, swap] }),
      },
      [SIDECAR]: {
        build: { context: `./${SIDECAR}` },
        init: true,
        ...(passed.length > 0 && { environment: Object.fromEntries(variables) }),
        ...(hasAccount && { volumes: [volume, swap] }),
        // A request would be logged as one of the agent's.
        healthcheck: {
          test: ["CMD", "test", "-e", `${IN_CONTAINER.state}/${HARBOR_FILES.ready}`],
          interval: "1s",
          retries: startSeconds,
        },
      },
    },
    ...(hasAccount && { volumes: { account: {}, "hand-over": {} } }),
  };
}
