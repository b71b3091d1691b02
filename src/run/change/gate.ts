import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { findingsAcross } from "../../findings/across-trials.ts";
import { addedFindings, onWrittenLines } from "../../findings/added.ts";
import { type AuditOptions, auditDocs } from "../../findings/audit.ts";
import type { Audit } from "../../record/formats/audit.ts";
import type { Gate, Obstacle, Side } from "../../record/formats/change.ts";
import type { MergedFinding } from "../../record/formats/finding.ts";
import { roundsTest } from "../../score/statistics/rounds.ts";
import { SNAPSHOT_FILE } from "../../serve/docs/load-corpus.ts";
import { writtenTexts } from "../../serve/docs/written-text.ts";
import type { ScenarioArm } from "../../serve/scenario/arms.ts";
import { type LoadedScenario, loadScenario } from "../../serve/scenario/load.ts";
import { pathFrom, readScenarioFile } from "../../serve/scenario/scenario-file.ts";
import { isFolder, isInside, realPathToBe } from "../../system/disk-paths.ts";
import { EXIT, PdeskError, usageError } from "../../system/error.ts";
import { progress } from "../../system/log.ts";
import { changesSince, hasSubmodule, trackedFiles } from "../../system/process/git-history.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { count } from "../../system/text/plural.ts";
import type { Plan, RunRequest } from "../plan.ts";
import { repositoryOf } from "../repository.ts";
import { prepare } from "../run.ts";
import { planLoaded } from "../scenario-plan.ts";
import { harmQuestion, openBeforeAfter, type Spending, taskChange, totalOf } from "./before-after.ts";
import { earlierPlaces } from "./earlier-places.ts";
import { docsPathsOf, otherVersion, refuseInsideDocs } from "./other-version.ts";
import { defaultStore, resultsIn } from "./store.ts";
import {
  armToTry,
  changedParts,
  earlierReading,
  idOf,
  touchedTasks,
  ungradedTasks,
} from "./touched-tasks.ts";

/** What `gate` and `fix` are both asked. With no agent in `run`, nothing is spent. */
export interface ChangeRequest {
  scenario: string;
  run: RunRequest;
  arm?: string;
  /** Earlier results of the scenario. */
  results: string[];
  send: AuditOptions["send"];
}

type Versions = Record<Side, LoadedScenario>;
type Tried = Pick<Gate, "arm" | "changed" | "tasks" | "untouched" | "findings" | "obstacles"> & {
  charges: Spending[];
};

/** Judges the docs as they are on disk against those of a git ref. Both meet today's tasks and API. */
export async function judgeChange(request: ChangeRequest, ref: string): Promise<Gate> {
  await using scratch = scratchFolder();
  const { versions, commit, isSame } = await versionsSince(request, ref, scratch.path);
  const { run, send } = request;
  if (run.out !== undefined) refuseInsideDocs(versions.after, run.out);
  const audit = async (side: Side): Promise<Audit | undefined> =>
    isSame ? undefined : await auditDocs(versions[side], { send, signal: run.signal });
  const audits = { before: await audit("before"), after: await audit("after") };
  const [before = [], after = []] = [audits.before?.findings, audits.after?.findings];
  const added = addedFindings(before, after);

  const tried: Tried = {
    arm: null,
    changed: [],
    tasks: [],
    untouched: [],
    findings: [],
    obstacles: [],
    charges: [],
  };
  if (run.agents.length > 0)
    await tryTasks(request, versions, scratch.path, tried).catch((error: unknown) => {
      if (!(error instanceof PdeskError) || error.exitCode !== EXIT.environment || run.signal.aborted)
        throw error;
      tried.obstacles.push({ code: "error", text: `${error.message} ${error.remedy}` });
    });

  const known = new Set(after.flatMap(({ id, status }) => (status === "confirmed" ? id : [])));
  const met = tried.findings.filter(({ id }) => !known.has(id));
  const findings = [...met, ...added.filter(({ id }) => !met.some((each) => each.id === id))];
  const unsure = auditObstacles(Object.values(audits).flatMap((each) => each ?? []));
  const obstacles = [...unsure, ...tried.obstacles];
  // Where one audit saw less than the other, an old finding may look new.
  const addsFault = confirmedIn(unsure.some(({ code }) => code === "uneven_audit") ? met : findings) > 0;
  const isHarm = addsFault || tried.tasks.some(({ verdict }) => verdict === "harm");
  return {
    verdict: isHarm ? "harm" : obstacles.length > 0 ? "unfinished" : "pass",
    base: { ref, commit },
    changed: [...new Set([...changedParts(versions.before, versions.after), ...tried.changed])],
    findings,
    mended: confirmedIn(addedFindings(after, before)),
    old: confirmedIn(after) - confirmedIn(added),
    ...{
      arm: tried.arm,
      tasks: tried.tasks,
      untouched: tried.untouched,
      spent: totalOf(tried.charges),
      obstacles,
    },
  };
}

function confirmedIn(findings: readonly MergedFinding[]): number {
  return findings.filter(({ status }) => status === "confirmed").length;
}

async function versionsSince(
  { scenario: name, run: { builtins } }: ChangeRequest,
  ref: string,
  scratch: string,
): Promise<{ versions: Versions; commit: string; isSame: boolean }> {
  const { folder, config, builtIn } = await readScenarioFile(name);
  const docs = pathFrom(folder, config.docs?.folder ?? ".");
  const [ofDocs, ofScenario] = [docs, folder].map((path) => repositoryOf(realPathToBe(path)));
  // Where the docs are a submodule, the base is a commit of the repository that holds it.
  const isHeld = ofDocs && ofScenario && (await hasSubmodule(ofScenario, ofDocs));
  const root = builtIn ? undefined : isHeld ? ofScenario : ofDocs;
  if (!root)
    throw usageError(
      "no_repository",
      `The docs of ${name} are in no git repository, so they have no earlier version.`,
      "Give the folder of a scenario whose docs are committed.",
    );
  const refresh = await isBuiltInRepository(folder, config.docs?.site);
  const spare = (side: Side): (() => string) => {
    mkdirSync(join(scratch, side));
    return () => join(scratch, side);
  };
  const after = await loadScenario(name, { builtins, refresh, spareFolder: spare("after") });
  const read = [...docsPathsOf(after), ...after.specFiles.map(({ path }) => path)].map(realPathToBe);
  const holdsDocs = (submodule: string): boolean =>
    read.some((path) => isInside(submodule, path) || isInside(path, submodule));
  const { commit, earlier } = await changesSince(root, ref, scratch, holdsDocs);
  const places = earlierPlaces(name, after, earlier);
  const into = join(scratch, "base");
  const options = { name, into, builtins, refresh, places, spareFolder: spare("before") };
  const { scenario: before, files } = await otherVersion(after, earlier, options).catch((error: unknown) => {
    if (!(error instanceof PdeskError)) throw error;
    const problem = `The docs at ${ref} cannot be read with today's scenario.yaml: ${error.message}`;
    throw new PdeskError(error.code, problem, "`pdesk audit` judges today's docs alone.", EXIT.environment);
  });
  const isSame = places === undefined && files.isDisjointFrom(new Set(earlier.keys()));
  return { versions: { before, after }, commit, isSame };
}

/** A site has an earlier version only where git tracks its built files, or else its snapshot. */
async function isBuiltInRepository(folder: string, site: string | undefined): Promise<boolean> {
  if (site === undefined) return false;
  const built = pathFrom(folder, site);
  if (isFolder(built) && (await trackedFiles(built)).length > 0) return true;
  const snapshot = join(folder, SNAPSHOT_FILE);
  if (existsSync(snapshot) && (await trackedFiles(folder)).includes(snapshot)) return false;
  throw usageError(
    "untracked_site",
    `git tracks neither the site ${site} nor its ${SNAPSHOT_FILE}, so it has no earlier version.`,
    "Name the docs' source in docs.folder, or commit the snapshot and refresh it with each change.",
  );
}

/** A check that could not be made is no sign that nothing is wrong. */
export function auditObstacles(audits: readonly Audit[]): Obstacle[] {
  const counts = (...codes: string[]): number[] =>
    audits.map(({ checks }) =>
      Math.sumPrecise(
        checks.flatMap(({ unchecked }) =>
          unchecked.map(({ code, count }) => (codes.includes(code) ? count : 0)),
        ),
      ),
    );
  const [unstarted, failed] = [counts("not_started"), counts("no_answer", "checker_failed")];
  const isUneven = [unstarted, failed].some((each) => each.some(Boolean) && !each.every(Boolean));
  return [
    ...(unstarted.some(Boolean) ? [{ code: "no_test_server" } as const] : []),
    ...(isUneven ? [{ code: "uneven_audit" } as const] : []),
  ];
}

/** It fills `tried` as it goes, so that what was spent and seen before an error is not lost. */
async function tryTasks(
  request: ChangeRequest,
  versions: Versions,
  scratch: string,
  tried: Tried,
): Promise<void> {
  const { after: scenario } = versions;
  const after = await armToTry(scenario, request.arm);
  const before = await armToTry(versions.before, after.name);
  const store = request.run.out ?? (await defaultStore(scenario.source.folder, request.run.now()));
  const kept = resultsIn(store).flatMap(({ folder, experiment }) =>
    experiment.inputs.name === scenario.name ? folder : [],
  );
  const touched = touchedTasks(before, after, await earlierReading(scenario, [...request.results, ...kept]));
  const ids = scenario.tasks.map((task) => idOf(task, scenario));
  tried.arm = after.name;
  tried.changed = changedParts(before.scenario, after.scenario);
  tried.untouched = ids.filter((id) => !touched.has(id));
  const ungraded = await ungradedTasks(scenario, request.run);
  const only = ids.filter((id) => touched.has(id) && !ungraded.includes(id));
  tried.obstacles.push(
    ...ungraded.filter((id) => touched.has(id)).map((task) => ({ code: "no_grader", task }) as const),
  );
  if (only.length === 0) return;

  progress(
    `The change touches ${only.length} of ${count(ids.length, "task")}. Their attempts are kept in ${store}.`,
  );
  const run = { ...request.run, arms: [after.name], only, out: undefined };
  // A plan knows an arm's own docs only by their pages' Markdown, and attempts are reused only if all is the same.
  const planOf = async (side: Side, { scenario: { corpus } }: ScenarioArm): Promise<Plan> => {
    const plan = await planLoaded(versions[side], request.scenario, run);
    return { ...plan, digests: { ...plan.digests, docs: corpus.digest } };
  };
  const plans = { before: await planOf("before", before), after: await planOf("after", after) };
  const prepared = await prepare({ ...plans.after, sources: [...plans.after.sources, store, scratch] }, run);
  await using trials = await openBeforeAfter({ scenario, plans, prepared, request: run, store });
  const test = roundsTest(only.length);
  const questions = only.map((task) => harmQuestion(task, test));
  tried.charges = trials.charges;
  try {
    tried.obstacles.push(...(await trials.settle(questions)));
  } finally {
    tried.tasks = questions.map((question) => taskChange(trials, question, touched, tried.changed));
    const scores = only.flatMap((task) => trials.attempts(task, "after").flatMap(({ score }) => score ?? []));
    tried.findings = onWrittenLines(
      findingsAcross(scores),
      writtenTexts(before.scenario.corpus),
      writtenTexts(after.scenario.corpus),
    );
  }
}
