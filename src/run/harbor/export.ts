import { join } from "node:path";
import { version } from "../../../package.json";
import { planApp } from "../../grade/app/plan/plan.ts";
import { requestIn } from "../../record/formats/experiment.ts";
import { TASK_ORGANIZATION, taskNameOf } from "../../record/formats/harbor.ts";
import { MCP_PATH } from "../../serve/docs/mcp-tools.ts";
import { listFolder } from "../../serve/docs/source/files.ts";
import { DEFAULT_PORT } from "../../serve/sandbox/sandbox.ts";
import { baseUrlVariable, promptFor } from "../../serve/sandbox/trial-plan.ts";
import type { ScenarioArm } from "../../serve/scenario/arms.ts";
import { type LoadedScenario, loadScenario } from "../../serve/scenario/load.ts";
import { type ScenarioTask, tasksOf } from "../../serve/scenario/tasks.ts";
import type { ExportResult } from "../../show/export.ts";
import { type RunWarning, runWarningText } from "../../show/run-warning.ts";
import { usageError } from "../../system/error.ts";
import { isSecret } from "../../system/secrets/find.ts";
import { recordedArms, recordedTasks } from "../manifest.ts";
import type { Plan, RunRequest } from "../plan.ts";
import { planScenario } from "../scenario-plan.ts";
import { type Carried, carry } from "./carry.ts";
import { type FileSet, filesOfApp, refuseUsedFolder, within, writeWhole } from "./file-set.ts";
import { type LinuxBinary, linuxBinary } from "./linux-binary.ts";
import { containerWarnings, refuseOutAmongSources, refuseWhatStaysHere } from "./obstacles.ts";
import { armsToExport, instructionFor } from "./open-task.ts";
import { rehearse } from "./rehearse.ts";
import { refuseSecrets } from "./secrets.ts";
import { taskFiles } from "./task-files.ts";

/** As long as `setup` may take, with a minute to load the docs. */
const START_SECONDS = 660;

export interface ExportRequest
  extends Pick<RunRequest, "builtins" | "arms" | "only" | "timeoutMs" | "signal" | "now"> {
  scenario: string;
  out: string;
  image: string;
  binary: string | undefined;
  port: number | undefined;
  /** Names of the user's variables that the scenario's own commands need. */
  passed: readonly string[];
  hasTestKeys: boolean;
}

/** One of the scenario's tasks in one arm, which is a task to Harbor. */
interface Cell {
  name: string;
  task: ScenarioTask;
  arm: ScenarioArm;
}

/** Writes a task for each of the scenario's tasks in each arm, or nothing at all. */
export async function exportToHarbor(request: ExportRequest): Promise<ExportResult> {
  const { builtins, out, passed } = request;
  refuseUsedFolder(out);
  const binary = await linuxBinary(request.binary);
  const plan = await planScenario(request.scenario, {
    ...request,
    agents: [],
    env: {},
    repairs: 0,
    command: [],
  });
  const scenario = await loadScenario(request.scenario, { builtins });
  const arms = await armsToExport(scenario, request.arms, builtins);
  const chosen = tasksOf(scenario, request.only);
  const cells = chosen.flatMap((task) =>
    arms.map((arm) => ({ name: taskNameOf(scenario.name, arm.name, task.id), task, arm })),
  );
  refuseSameNames(cells);
  const { source } = scenario;
  // A starter leaves out an export that lies in it.
  const read = plan.sources.filter((path) => !scenario.tasks.some(({ starter }) => starter?.folder === path));
  refuseOutAmongSources(out, source, read);
  refuseWhatStaysHere(source, arms);
  const carried = await carry(scenario);
  const account = await rehearse(carried, arms, request);

  const shared: SharedByCells = {
    ...{ scenario, plan, carried, binary, request },
    armOfTask: Object.fromEntries(cells.map(({ name, arm }) => [name, arm.name])),
    idOfTask: plan.suite && Object.fromEntries(cells.map(({ name, task }) => [name, task.id ?? ""])),
    accountNames: Object.keys(account),
  };
  const tasks = await Promise.all(cells.map((cell) => taskOfCell(cell, shared)));
  const files: FileSet = new Map(tasks.flatMap((task) => [...within(task.name, task.files)]));
  const ours = new Map(
    [...files].filter(([, file]) => typeof file === "string" || file.from !== binary.path),
  );
  const contents = { ...carried, source, arms, files: ours, account, hasTestKeys: request.hasTestKeys };
  if (!source.builtIn) await refuseSecrets(contents, request.signal);
  request.signal.throwIfAborted();
  writeWhole(out, files);

  const warnings: RunWarning[] = [
    ...plan.warnings,
    ...chosen.flatMap(({ id, reference }): RunWarning[] =>
      reference ? [] : [{ code: "no_reference", task: id }],
    ),
    ...containerWarnings(source, passed),
  ];
  return {
    format: 1,
    out,
    tasks: tasks.map(({ name, task, arm }) => ({
      name: `${TASK_ORGANIZATION}/${name}`,
      task: task.id,
      arm: arm.name,
      mode: arm.mode.name,
      folder: join(out, name),
    })),
    oracle: chosen.every(({ reference }) => reference),
    variables: [...new Set([...passed, ...tasks.flatMap(({ variables }) => variables)])],
    warnings: warnings.map(runWarningText),
  };
}

interface SharedByCells {
  request: ExportRequest;
  scenario: LoadedScenario;
  plan: Plan;
  carried: Carried;
  binary: LinuxBinary;
  armOfTask: Record<string, string>;
  idOfTask: Record<string, string> | undefined;
  /** The variables that `setup` prints. */
  accountNames: string[];
}

/** `variables` stand for the arm's secrets, and must be set where Harbor runs. */
async function taskOfCell(
  { name, task, arm }: Cell,
  { request, scenario, plan, carried, binary, armOfTask, idOfTask, accountNames }: SharedByCells,
): Promise<Cell & { files: FileSet; variables: string[] }> {
  const { image, passed, port = DEFAULT_PORT } = request;
  const url = `http://127.0.0.1:${port}`;
  const variables: string[] = [];
  const env = Object.entries(arm.env).map(([variable, value]) => {
    if (!isSecret(variable, value)) return [variable, value];
    // Two arms may differ in just this secret.
    variables.push(
      `${taskNameOf(plan.name, arm.name)}_${variable}`.toUpperCase().replace(/\W|^(?=\d)/g, "_"),
    );
    return [variable, `\${${variables.at(-1)}}`];
  });
  const prompt = promptFor(
    { promptTemplate: requestIn(arm, task.prompt), mode: arm.mode.name, runtimeMcp: false },
    url,
    scenario,
    accountNames,
  );
  const inputs = {
    name: plan.name,
    suite: plan.suite,
    tasks: recordedTasks(plan),
    timeoutMs: plan.timeoutMs,
    arms: recordedArms(plan),
    digests: { ...plan.digests, pdesk: version },
  };
  const starter = await task.starter?.read();
  const files = taskFiles({
    ...{ name, mode: arm.mode.name, passed, image, binary },
    title: task.source.config.title ?? task.id ?? scenario.corpus.title,
    reference: task.reference === undefined ? undefined : filesOf(task.reference),
    starter: starter && { files: filesOfApp(starter), install: planApp(starter.folder, []).install },
    task: {
      ...{
        format: 1,
        scenario: carried.name,
        task: task.id,
        arm: arm.name,
        port,
        inputs,
        armOfTask,
        idOfTask,
      },
      instruction: instructionFor(prompt, task),
      docsDigest: arm.scenario.corpus.digest,
      warnings: plan.warnings.map(runWarningText),
    },
    docsMcpUrl: arm.mode.surfaces.has("mcp") ? url + MCP_PATH : undefined,
    env: { ...baseUrlVariable(scenario, url), ...Object.fromEntries(env) },
    hasAccount: accountNames.length > 0,
    startSeconds: START_SECONDS + (scenario.source.config.api?.startTimeoutSeconds ?? 0),
    scenarioFiles: carried.files,
  });
  return { name, task, arm, files, variables };
}

function filesOf(folder: string): FileSet {
  return new Map(Array.from(listFolder(folder).files, ([path, from]) => [path, { from }]));
}

function refuseSameNames(cells: readonly Cell[]): void {
  const named = new Map<string, Cell>();
  for (const cell of cells) {
    const other = named.getOrInsert(cell.name, cell);
    if (other === cell) continue;
    const problem =
      other.task === cell.task
        ? `The arms ${other.arm.name} and ${cell.arm.name} would give their tasks one name.`
        : `The tasks ${other.task.id} and ${cell.task.id} would both be named ${cell.name}.`;
    throw usageError("usage", problem, "Rename one.");
  }
}
