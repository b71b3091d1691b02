import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { graderOf } from "../../grade/grader.ts";
import { latestCheck } from "../../record/check-results.ts";
import { statusOf, type Undecided } from "../../record/formats/fault.ts";
import { HARBOR_FILES, type HarborGrade, IN_CONTAINER } from "../../record/formats/harbor.ts";
import { buildHasEnded } from "../../record/log-writer.ts";
import { configFolder, publicKeyFile } from "../../record/seals/keys.ts";
import { writeStored } from "../../record/stored-json.ts";
import { transcriptsIn } from "../../record/transcripts/files.ts";
import { filesIn } from "../../record/transcripts/folder.ts";
import { readTranscript } from "../../record/transcripts/read.ts";
import { trialFolderOf } from "../../record/trial-paths.ts";
import { recallSecrets } from "../../record/trial-secrets.ts";
import { contaminationLines } from "../../show/contamination.ts";
import { attemptReason, faultText } from "../../show/fault.ts";
import { PdeskError } from "../../system/error.ts";
import { UNCONFINED } from "../../system/process/confinement.ts";
import { confinementIfPossible } from "../../system/process/find-confinement.ts";
import { runToEnd } from "../../system/process/shell-run.ts";
import { copyFolderMasked } from "../../system/secrets/files.ts";
import { contaminationFinder } from "../agents/contamination.ts";
import { gradeApp } from "../grade-app.ts";
import { readSandboxLog } from "../sandbox-fault.ts";
import { sealWorkspace } from "../seal-workspace.ts";
import { openTask, pathIn, type StepRequest } from "./open-task.ts";

const UNPACK_MS = 600_000;
/** The agent's container holds nothing secret, but a look at where Harbor keeps such things is worth knowing of. */
const WORK_AREA = {
  ...UNCONFINED,
  workspace: IN_CONTAINER.app,
  home: "/root",
  readable: () => ["/"],
  hidden: ["/tests", "/solution", IN_CONTAINER.verifier],
};

/** Grades what Harbor collected, and leaves the whole trial beside the reward. The work is over by then, and may be behind any fault here. */
export async function verify(request: StepRequest): Promise<HarborGrade> {
  const folder = pathIn(request, IN_CONTAINER.verifier);
  const graded = join(folder, HARBOR_FILES.graded);
  const rewardFile = join(folder, "reward.json");
  for (const old of [graded, rewardFile]) rmSync(old, { recursive: true, force: true });
  mkdirSync(graded, { recursive: true });
  const log = join(graded, HARBOR_FILES.log);
  const grade = await gradeOf(request, log).catch((error: unknown) => {
    request.signal.throwIfAborted();
    if (error instanceof PdeskError) return unjudged({ code: "verifier_failed", error });
    throw error;
  });
  writeStored(join(graded, HARBOR_FILES.grade), grade);
  // The key ends with the container, and without its public half nobody could check the seals.
  const key = publicKeyFile();
  if (existsSync(key)) cpSync(key, join(graded, basename(key)));
  writeFileSync(rewardFile, `${JSON.stringify(rewardsOf(grade, log))}\n`);
  return grade;
}

async function gradeOf(request: StepRequest, log: string): Promise<HarborGrade> {
  const { signal, now } = request;
  const workspace = pathIn(request, IN_CONTAINER.app);
  const record = pathIn(request, IN_CONTAINER.record);
  const transcript = pathIn(request, IN_CONTAINER.transcript);
  const trial = trialFolderOf(log);
  if (existsSync(record)) cpSync(record, dirname(log), { recursive: true });
  if (!existsSync(log) || !existsSync(trial)) return unjudged({ code: "trial_not_collected" });
  if (!buildHasEnded(log)) return unjudged({ code: "sandbox_ended_early" });
  if (existsSync(transcript)) {
    await recallSecrets(trial, filesIn(transcript, true), signal);
    await copyFolderMasked(transcript, join(trial, "transcript"), signal);
  }
  const lost = await unpackApp(request, workspace);
  if (lost) return unjudged(lost);

  const { exported, arm, task } = await openTask(request);
  const { scenario, mode } = arm;
  const { faults, mcpConnected } = await readSandboxLog(log);
  const confinement = await confinementIfPossible(
    [dirname(request.file), record, dirname(dirname(log)), configFolder()],
    {},
  );
  const grading = { scenario, task, grader: await graderOf(scenario, task, request.builtins) };
  const place = { folder: trial, log, workspace, confinement, signal, now };
  const sealed = await sealWorkspace(place, await task.starter?.read());
  const grade = await gradeApp(grading, place, sealed);
  const sandboxUrl = scenario.servesAnything ? `http://127.0.0.1:${exported.port}` : undefined;
  const { status, fault } = statusOf({ faults, checked: grade.fault ?? grade.status });
  return {
    format: 1,
    status,
    checks: grade.checks,
    flags: [...new Set([...grade.flags, ...sealed.flags])],
    reason: attemptReason({ fault, undecided: grade.undecided }),
    doubt: faults[0] && faultText(faults[0]),
    mcpConnected: mode.surfaces.has("mcp") ? mcpConnected : undefined,
    contamination: await contaminationIn(trial, sandboxUrl),
  };
}

/** Says why, where the app did not arrive whole. Scripts that are run by hand leave it in place, unpacked. */
async function unpackApp(request: StepRequest, workspace: string): Promise<Undecided | undefined> {
  const archive = join(pathIn(request, IN_CONTAINER.packed), HARBOR_FILES.packed);
  mkdirSync(workspace, { recursive: true });
  if (!existsSync(archive))
    return readdirSync(workspace).length > 0 ? undefined : { code: "app_not_collected" };
  await using tar = await runToEnd({
    argv: ["tar", "-xzf", archive, "--no-same-owner"],
    cwd: workspace,
    env: { PATH: process.env.PATH ?? "" },
    timeoutMs: UNPACK_MS,
    signal: request.signal,
  });
  request.signal.throwIfAborted();
  return tar.code === 0 ? undefined : { code: "app_not_unpacked" };
}

function unjudged(undecided: Undecided): HarborGrade {
  return { format: 1, status: "undetermined", reason: attemptReason({ undecided }) };
}

/** What is undetermined has no number. */
function rewardsOf({ status, mcpConnected }: HarborGrade, log: string): Record<string, number> {
  const decided = (latestCheck(trialFolderOf(log))?.checks ?? []).filter(
    (check) => check.status !== "undetermined",
  );
  return {
    ...(status !== "undetermined" && { reward: Number(status === "pass") }),
    undetermined: Number(status === "undetermined"),
    ...Object.fromEntries(decided.map((check) => [`outcome_${check.id}`, Number(check.status === "pass")])),
    ...(mcpConnected !== undefined && { mcp_connected: Number(mcpConnected) }),
  };
}

async function contaminationIn(trial: string, sandboxUrl: string | undefined): Promise<string[] | undefined> {
  const files = transcriptsIn(trial);
  if (files.length === 0) return undefined;
  try {
    const { calls } = await readTranscript(files, contaminationFinder(WORK_AREA, { sandboxUrl }));
    return contaminationLines(calls.flatMap(({ kept }) => kept));
  } catch (error) {
    // The report says that the trajectory cannot be read. The app is no worse for it.
    if (error instanceof PdeskError) return undefined;
    throw error;
  }
}
