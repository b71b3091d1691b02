import { join } from "node:path";
import { version } from "../../../package.json";
import { TASK_ORGANIZATION, taskNameOf } from "../../record/formats/harbor.ts";
import { MCP_PATH } from "../../serve/docs/mcp-tools.ts";
import { listFolder } from "../../serve/docs/source/files.ts";
import { DEFAULT_PORT } from "../../serve/sandbox/sandbox.ts";
import { baseUrlVariable, promptFor } from "../../serve/sandbox/trial-plan.ts";
import type { ScenarioArm } from "../../serve/scenario/arms.ts";
import { loadScenario } from "../../serve/scenario/load.ts";
import type { ExportResult } from "../../show/export.ts";
import { runWarningText } from "../../show/run-warning.ts";
import { usageError } from "../../system/error.ts";
import { isSecret } from "../../system/secrets/find.ts";
import { recordedArms, recordedTasks } from "../manifest.ts";
import type { RunRequest } from "../plan.ts";
import { planScenario } from "../scenario-plan.ts";
import { armsToExport } from "./arms.ts";
import { carry } from "./carry.ts";
import { type FileSet, refuseUsedFolder, within, writeWhole } from "./file-set.ts";
import { instructionFor } from "./instruction.ts";
import { linuxBinary } from "./linux-binary.ts";
import { doubtsAbout, refuseOutAmongSources, refuseWhatStaysHere } from "./obstacles.ts";
import { rehearse } from "./rehearse.ts";
import { refuseSecrets } from "./secrets.ts";
import { taskFiles } from "./task-files.ts";

/** As long as `setup` may take, with a minute to load the docs. */
const START_SECONDS = 660;

export interface ExportRequest
  extends Pick<RunRequest, "builtins" | "arms" | "timeoutMs" | "signal" | "now" | "onProgress"> {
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
  const { builtins, out, image, passed, port = DEFAULT_PORT, onProgress } = request;
  refuseUsedFolder(out);
  const binary = await linuxBinary(request.binary);
  const plan = await planScenario(request.scenario, {
    ...request,
    agent: "",
    env: {},
    repairs: 0,
    command: [],
  });
  const scenario = await loadScenario(request.scenario, { builtins, onProgress });
  const arms = await armsToExport(scenario, request.arms, builtins);
  const armOfTask = namesOf(scenario.name, arms);
  const { source } = scenario;
  refuseOutAmongSources(out, source, plan.sources);
  refuseWhatStaysHere(source, arms);
  const carried = await carry(scenario);
  const reference = scenario.reference === undefined ? undefined : filesOf(scenario.reference);
  const printed = await rehearse(carried, arms, request);
  const account = Object.keys(printed);

  const url = `http://127.0.0.1:${port}`;
  const { name, timeoutMs } = plan;
  const planWarnings = plan.warnings.map(runWarningText);
  const inputs = {
    name,
    tasks: recordedTasks(plan),
    timeoutMs,
    arms: recordedArms(plan),
    digests: { ...plan.digests, pdesk: version },
  };
  const files: FileSet = new Map();
  const variables = [...passed];
  const written = arms.map((arm) => {
    const taskName = taskNameOf(name, arm.name);
    const env = Object.entries(arm.env).map(([variable, value]) => {
      if (!isSecret(variable, value)) return [variable, value];
      // Two arms may differ in just this secret.
      variables.push(`${taskName}_${variable}`.toUpperCase().replace(/\W|^(?=\d)/g, "_"));
      return [variable, `\${${variables.at(-1)}}`];
    });
    const prompt = promptFor(
      { promptTemplate: arm.prompt ?? scenario.prompt, mode: arm.mode.name, runtimeMcp: false },
      url,
      scenario,
      account,
    );
    const own = taskFiles({
      ...{
        name: taskName,
        title: scenario.corpus.title,
        mode: arm.mode.name,
        passed,
        image,
        binary,
        reference,
      },
      task: {
        ...{ format: 1, scenario: carried.name, arm: arm.name, port, inputs, armOfTask },
        instruction: instructionFor(prompt),
        docsDigest: arm.scenario.corpus.digest,
        warnings: planWarnings,
      },
      docsMcpUrl: arm.mode.surfaces.has("mcp") ? url + MCP_PATH : undefined,
      env: { ...baseUrlVariable(scenario, url), ...Object.fromEntries(env) },
      hasAccount: account.length > 0,
      startSeconds: START_SECONDS + (source.config.api?.startTimeoutSeconds ?? 0),
      scenarioFiles: carried.files,
    });
    for (const [path, content] of within(taskName, own)) files.set(path, content);
    return {
      name: `${TASK_ORGANIZATION}/${taskName}`,
      arm: arm.name,
      mode: arm.mode.name,
      folder: join(out, taskName),
    };
  });
  const ours = new Map(
    [...files].filter(([, file]) => typeof file === "string" || file.from !== binary.path),
  );
  const exposure = { ...carried, source, arms, files: ours, account: printed };
  const keysHeld = source.builtIn ? [] : await refuseSecrets(exposure, request.signal);
  request.signal.throwIfAborted();
  writeWhole(out, files);

  const warnings = [
    ...planWarnings,
    !reference && "The scenario names no `reference` app, so the tasks have no oracle to test them with.",
    ...doubtsAbout(source, passed),
    ...keysHeld,
  ].filter((warning) => typeof warning === "string");
  return { format: 1, out, tasks: written, oracle: reference !== undefined, variables, warnings };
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
