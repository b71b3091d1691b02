import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { auditDocs } from "../../findings/audit.ts";
import type { Edit, Fix, FixChange, LeftOut, Obstacle } from "../../record/formats/change.ts";
import type { MergedFinding } from "../../record/formats/finding.ts";
import type { TrialScore } from "../../score/score-trial.ts";
import { type LoadedScenario, loadScenario } from "../../serve/scenario/load.ts";
import { faultRemedy, faultText } from "../../show/fault.ts";
import { isFolder } from "../../system/disk-paths.ts";
import { EXIT, environmentError, PdeskError, usageError, writeError } from "../../system/error.ts";
import { loggedAs, progress } from "../../system/log.ts";
import { once } from "../../system/once.ts";
import { requireGit } from "../../system/process/git.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import type { RunRequest } from "../plan.ts";
import { checkMachine, type Prepared, prepare } from "../run.ts";
import { planLoaded } from "../scenario-plan.ts";
import { openBeforeAfter, type Spending, totalOf } from "./before-after.ts";
import { changesFor, findingsToMend } from "./changes.ts";
import { clearAudit } from "./clear-audit.ts";
import { editedText, overlap, type SourceFile, sourceFile, writeEdited, writePatch } from "./edits.ts";
import { evidentEdits } from "./evident-edit.ts";
import { auditObstacles, type ChangeRequest } from "./gate.ts";
import { keepWithTrials } from "./keep-patch.ts";
import { otherVersion, refuseInsideDocs } from "./other-version.ts";
import { answerFinder } from "./pasted-answer.ts";
import { planRerun, rerun } from "./rerun.ts";
import { armToTry, earlierReading, ungradedTasks } from "./touched-tasks.ts";
import { writeEdits } from "./writer.ts";

export const FIX_FILES = {
  patch: "fix.patch",
  summary: "summary.md",
  attempts: "attempts",
  writers: "writers",
};
/** For each finding of a change. More than this is a rewrite. */
const MOST_LINES = 30;
/** How many changes an agent is asked to write at one start. */
const MOST_WRITTEN = 10;

export interface FixRequest extends ChangeRequest {
  out: string;
  /** Those of `results`. */
  findings: readonly MergedFinding[];
  trials: readonly TrialScore[];
  apply: boolean;
}

/** What the steps of a fix share. */
interface Fixing {
  request: FixRequest;
  scenario: LoadedScenario;
  fileOf(source: string | null): SourceFile | LeftOut;
  /** For the arm that is tried, with every task. The agent is looked for only when it is first needed. */
  machine(): Promise<{ run: RunRequest; prepared: Prepared }>;
  charges: Spending[];
}

/** Writes a patch for the findings of an audit and of earlier trials, and keeps the changes that stand up to testing. */
export async function makeFix(request: FixRequest): Promise<Fix> {
  const { run, out, send } = request;
  const { builtins, signal } = run;
  const scenario = await loadScenario(request.scenario, { builtins });
  const folder = docsFolderOf(scenario);
  requireGit("A patch");
  const earlier = await earlierReading(scenario, request.results);
  openOut(scenario, out);
  await using scratch = scratchFolder();
  let folders = 0;
  const newFolder = (): string => join(scratch.path, String(folders++));
  const arm = run.agents.length > 0 ? (await armToTry(scenario, request.arm)).name : null;

  const opened = new Map<string | null, SourceFile | LeftOut>();
  const files = (): SourceFile[] => [
    ...new Map([...opened.values()].flatMap((each) => ("path" in each ? [[each.path, each]] : []))).values(),
  ];
  const fixing: Fixing = {
    ...{ request, scenario, charges: [] },
    fileOf: (source) => opened.getOrInsertComputed(source, () => sourceFile(folder, source)),
    machine: once(async () => {
      const own = { ...run, arms: [arm ?? "html"], out: undefined };
      const plan = await planLoaded(scenario, request.scenario, own);
      const sources = [...plan.sources, resolve(out), scratch.path, ...request.results];
      return { run: own, prepared: await prepare({ ...plan, sources }, own) };
    }),
  };
  const patched = async (edits: readonly Edit[]): Promise<LoadedScenario> => {
    const replaced = writeEdited(files(), edits, newFolder());
    return (await otherVersion(scenario, replaced, { name: request.scenario, into: newFolder(), builtins }))
      .scenario;
  };
  /** Undefined where the edits leave docs that cannot be read. */
  const findingsWith = async (edits: readonly Edit[]): Promise<MergedFinding[] | undefined> => {
    try {
      return (await auditDocs(await patched(edits), { send, signal })).findings;
    } catch (error) {
      if (error instanceof PdeskError && error.exitCode === EXIT.usage) return undefined;
      throw error;
    }
  };

  const audit = await auditDocs(scenario, { send, signal });
  const toMend = findingsToMend(scenario, audit.findings, request.findings);
  const current = toMend.findings.filter((finding) => !toMend.gone.has(finding));
  const changes = changesFor(toMend, await evidentEdits(current, fixing.fileOf, findingsWith), fixing.fileOf);
  const kept = (): FixChange[] => changes.filter(({ leftOut }) => !leftOut);
  const stopped = await writeChanges(fixing, changes);
  const obstacles = [...auditObstacles([audit]), ...(stopped ? [stopped] : [])];
  await clearAudit(kept(), audit.findings, findingsWith);

  let tasks: Fix["tasks"] = [];
  const plan =
    arm === null ? undefined : planRerun(scenario, kept(), earlier, await ungradedTasks(scenario, run));
  if (plan && plan.tasks.length > 0 && !stopped) {
    const machine = await fixing.machine();
    const own = { ...machine.run, only: plan.tasks, budget: budgetLeft(fixing) };
    const tried = kept();
    const plans = {
      before: await planLoaded(scenario, request.scenario, own),
      after: await planLoaded(await patched(tried.flatMap(({ edits }) => edits)), request.scenario, own),
    };
    const store = join(out, FIX_FILES.attempts);
    await using trials = await openBeforeAfter({
      scenario,
      plans,
      prepared: machine.prepared,
      request: own,
      store,
    });
    const result = await rerun(trials, plan);
    tasks = result.tasks;
    obstacles.push(...result.obstacles);
    fixing.charges.push(...trials.charges);
    // One change may have leant on another that has now been left out.
    if (kept().length < tried.length) await clearAudit(kept(), audit.findings, findingsWith);
  }

  const [edits, patch] = [kept().flatMap((change) => change.edits), join(out, FIX_FILES.patch)];
  await writePatch(files(), edits, newFolder(), resolve(patch));
  const inReport = keepWithTrials(request.trials, scenario, { patch, changes }, fixing.fileOf);
  const applied = request.apply && edits.length > 0 && obstacles.length === 0;
  if (applied)
    applyEdits(
      files().filter(({ name }) => edits.some(({ source }) => source === name)),
      edits,
      patch,
    );
  return {
    patch,
    applied,
    inReport,
    changes,
    leads: toMend.leads,
    arm,
    tasks,
    spent: totalOf(fixing.charges),
    obstacles,
  };
}

function docsFolderOf({ docs: { folder }, source, name }: LoadedScenario): string {
  if (folder !== undefined && !source.builtIn) return realpathSync(folder);
  throw usageError(
    "no_source",
    `${name} has no folder of your own that holds its docs' source, so there is nothing to patch.`,
    "Give a scenario whose docs.folder names your Markdown or MDX files.",
  );
}

function openOut(scenario: LoadedScenario, out: string): void {
  refuseInsideDocs(scenario, out);
  const isOurs = (name: string): boolean => name.startsWith(".") || Object.values(FIX_FILES).includes(name);
  if (existsSync(out) && !(isFolder(out) && readdirSync(out).every(isOurs)))
    throw usageError("bad_out", `${out} holds something other than a fix.`, "Give --out a new folder.");
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    throw writeError(out, error);
  }
}

function budgetLeft({
  request: {
    run: { budget },
  },
  charges,
}: Fixing): RunRequest["budget"] {
  return budget && { ...budget, amount: budget.amount - (totalOf(charges)[budget.unit] ?? 0) };
}

/** Has the agent write each change that the evidence does not spell out. Gives what stopped it, if anything did. */
async function writeChanges(fixing: Fixing, changes: readonly FixChange[]): Promise<Obstacle | undefined> {
  const { request, scenario, fileOf, charges } = fixing;
  const isAnswer = once(() => answerFinder(scenario));
  const ready = once(async () => {
    const { prepared, run } = await fixing.machine();
    await checkMachine(prepared, run);
    return prepared.grid.runnerOf({}).agent;
  });

  let stopped: Obstacle | undefined;

  async function write(change: FixChange, number: number): Promise<LeftOut | undefined> {
    const { findings } = change;
    const own = findings.map(({ source }) => fileOf(source)).filter((file) => "path" in file);
    if (request.run.agents.length === 0) return { code: "needs_agent" };
    if (charges.length >= MOST_WRITTEN) return { code: "over_limit" };
    if ((budgetLeft(fixing)?.amount ?? 1) <= 0) stopped ??= { code: "budget" };
    if (stopped) return { code: stopped.code === "budget" ? "budget" : "writer_failed" };

    const { timeoutMs, signal } = request.run;
    const [agent, record] = [await ready(), resolve(request.out, FIX_FILES.writers, String(number))];
    const { edits, spending, fault } = await loggedAs(`change ${number}`, () => {
      progress("the agent is writing");
      return writeEdits({
        agent,
        findings,
        files: [...new Map(own.map((file) => [file.path, file])).values()],
        record,
        timeoutMs,
        signal,
      });
    });
    charges.push(spending);
    if (fault?.cause === "outside")
      stopped = { code: "error", text: `${faultText(fault)} ${faultRemedy(fault)}` };
    if (!Array.isArray(edits)) return edits;
    Object.assign(change, { by: "agent", edits });
    const lines = Math.sumPrecise(edits.map(({ added, removed }) => Math.max(added.length, removed.length)));
    return lines > MOST_LINES * findings.length ? { code: "too_long" } : undefined;
  }

  const taken: FixChange["edits"] = [];
  for (const [index, change] of changes.entries()) {
    if (change.by === null) change.leftOut ??= await write(change, index + 1);
    // The evidence's own edit swaps one name, so it cannot carry an answer.
    if (change.by === "agent" && isAnswer()(change.edits))
      Object.assign(change, { leftOut: { code: "pastes_answer" }, edits: [] });
    if (change.edits.some((edit) => taken.some((other) => overlap(edit, other))))
      change.leftOut ??= { code: "overlaps" };
    if (change.leftOut) change.verdict = "not_patched";
    else taken.push(...change.edits);
  }
  return stopped;
}

/** A rerun takes long enough for somebody to have edited a page meanwhile. */
function applyEdits(files: readonly SourceFile[], edits: FixChange["edits"], patch: string): void {
  const moved = files.find(({ path, saved }) => !existsSync(path) || readFileSync(path, "utf8") !== saved);
  if (moved)
    throw environmentError(
      "docs_changed",
      `${moved.path} was edited while pdesk worked, so nothing was applied.`,
      `Apply ${patch} with \`patch -p1\`.`,
    );
  for (const file of files)
    try {
      writeFileSync(file.path, editedText(file, edits));
    } catch (error) {
      throw writeError(file.path, error);
    }
}
