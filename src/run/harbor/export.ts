import { join } from "node:path";
import { version } from "../../../package.json";
import { TASK_ORGANIZATION, taskNameOf } from "../../record/formats/harbor.ts";
import { MCP_PATH } from "../../serve/docs/mcp-tools.ts";
import { listFolder } from "../../serve/docs/source/files.ts";
import { DEFAULT_PORT } from "../../serve/sandbox/sandbox.ts";
import { baseUrlVariable, promptFor } from "../../serve/sandbox/trial-plan.ts";
import type { ScenarioArm } from "../../serve/scenario/arms.ts";
import { type LoadedScenario, loadScenario } from "../../serve/scenario/load.ts";
import type { ExportResult } from "../../show/export.ts";
import { type RunWarning, runWarningText } from "../../show/run-warning.ts";
import { usageError } from "../../system/error.ts";
import { isSecret } from "../../system/secrets/find.ts";
import { recordedArms, recordedTasks } from "../manifest.ts";
import type { Plan, RunRequest } from "../plan.ts";
import { planScenario } from "../scenario-plan.ts";
import { type Carried, carry } from "./carry.ts";
import { type FileSet, refuseUsedFolder, within, writeWhole } from "./file-set.ts";
import { type LinuxBinary, linuxBinary } from "./linux-binary.ts";
import { containerWarnings, refuseOutAmongSources, refuseWhatStaysHere } from "./obstacles.ts";
import { armsToExport, instructionFor } from "./open-task.ts";
import { rehearse } from "./rehearse.ts";
import { refuseSecrets } from "./secrets.ts";
import { taskFiles } from "./task-files.ts";

/** As long as `setup` may take, with a minute to load the docs. */
const START_SECONDS = 660;

export interface ExportRequest
  extends Pick<RunRequest, "builtins" | "arms" | "timeoutMs" | "signal" | "now"> {
  scenario: string;
  out: string;
  image: string;
  binary: string | undefined;
  port: number | undefined;
  /** Names of the user's variables that the scenario's own commands need. */
  passed: readonly string[];
}

/** Writes a task for each arm, or nothing at all. */
export async function exportToHarbor(request: ExportRequest): Promise<ExportResult> {
  const { builtins, out, passed } = request;
  refuseUsedFolder(out);
  const binary = await linuxBinary(request.binary);
  const plan = await planScenario(request.scenario, {
    ...request,
    agent: "",
    env: {},
    repairs: 0,
    command: [],
  });
  const scenario = await loadScenario(request.scenario, { builtins });
  const arms = await armsToExport(scenario, request.arms, builtins);
  const armOfTask = namesOf(scenario.name, arms);
  const { source } = scenario;
  refuseOutAmongSources(out, source, plan.sources);
  refuseWhatStaysHere(source, arms);
  const carried = await carry(scenario);
  const reference = scenario.reference === undefined ? undefined : filesOf(scenario.reference);
  const account = await rehearse(carried, arms, request);

  const shared: SharedByArms = {
    ...{ scenario, plan, carried, binary, reference, armOfTask, request },
    accountNames: Object.keys(account),
  };
  const tasks = arms.map((arm) => taskOfArm(arm, shared));
  const files: FileSet = new Map(tasks.flatMap((task) => [...within(task.name, task.files)]));
  const ours = new Map(
    [...files].filter(([, file]) => typeof file === "string" || file.from !== binary.path),
  );
  const contents = { ...carried, source, arms, files: ours, account };
  const keysHeld = source.builtIn ? [] : await refuseSecrets(contents, request.signal);
  request.signal.throwIfAborted();
  writeWhole(out, files);

  const warnings: RunWarning[] = [
    ...plan.warnings,
    ...(reference ? [] : [{ code: "no_reference" } as const]),
    ...containerWarnings(source, passed),
    ...keysHeld,
  ];
  return {
    format: 1,
    out,
    tasks: tasks.map(({ name, arm }) => ({
      name: `${TASK_ORGANIZATION}/${name}`,
      arm: arm.name,
      mode: arm.mode.name,
      folder: join(out, name),
    })),
    oracle: reference !== undefined,
    variables: [...passed, ...tasks.flatMap(({ variables }) => variables)],
    warnings: warnings.map(runWarningText),
  };
}

interface SharedByArms {
  request: ExportRequest;
  scenario: LoadedScenario;
  plan: Plan;
  carried: Carried;
  binary: LinuxBinary;
  reference: FileSet | undefined;
  armOfTask: Record<string, string>;
  /** The variables that `setup` prints. */
  accountNames: string[];
}

/** `variables` stand for the arm's secrets, and must be set where Harbor runs. */
function taskOfArm(
  arm: ScenarioArm,
  { request, scenario, plan, carried, binary, reference, armOfTask, accountNames }: SharedByArms,
): { name: string; arm: ScenarioArm; files: FileSet; variables: string[] } {
  const { image, passed, port = DEFAULT_PORT } = request;
  const url = `http://127.0.0.1:${port}`;
  const name = taskNameOf(plan.name, arm.name);
  const variables: string[] = [];
  const env = Object.entries(arm.env).map(([variable, value]) => {
    if (!isSecret(variable, value)) return [variable, value];
    // Two arms may differ in just this secret.
    variables.push(`${name}_${variable}`.toUpperCase().replace(/\W|^(?=\d)/g, "_"));
    return [variable, `\${${variables.at(-1)}}`];
  });
  const prompt = promptFor(
    { promptTemplate: arm.prompt ?? scenario.prompt, mode: arm.mode.name, runtimeMcp: false },
    url,
    scenario,
    accountNames,
  );
  const inputs = {
    name: plan.name,
    tasks: recordedTasks(plan),
    timeoutMs: plan.timeoutMs,
    arms: recordedArms(plan),
    digests: { ...plan.digests, pdesk: version },
  };
  const files = taskFiles({
    ...{ name, title: scenario.corpus.title, mode: arm.mode.name, passed, image, binary, reference },
    task: {
      ...{ format: 1, scenario: carried.name, arm: arm.name, port, inputs, armOfTask },
      instruction: instructionFor(prompt),
      docsDigest: arm.scenario.corpus.digest,
      warnings: plan.warnings.map(runWarningText),
    },
    docsMcpUrl: arm.mode.surfaces.has("mcp") ? url + MCP_PATH : undefined,
    env: { ...baseUrlVariable(scenario, url), ...Object.fromEntries(env) },
    hasAccount: accountNames.length > 0,
    startSeconds: START_SECONDS + (scenario.source.config.api?.startTimeoutSeconds ?? 0),
    scenarioFiles: carried.files,
  });
  return { name, arm, files, variables };
}

function filesOf(folder: string): FileSet {
  return new Map(Array.from(listFolder(folder).files, ([path, from]) => [path, { from }]));
}

function namesOf(scenario: string, arms: readonly ScenarioArm[]): Record<string, string> {
  const names = new Map<string, string>();
  for (const { name } of arms) {
    const other = names.getOrInsert(taskNameOf(scenario, name), name);
    if (other !== name)
      throw usageError(
        "usage",
        `The arms ${other} and ${name} would give their tasks one name.`,
        "Rename one.",
      );
  }
  return Object.fromEntries(names);
}
